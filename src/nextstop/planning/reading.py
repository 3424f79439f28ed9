"""A plan from its JSON, as any release has written it."""

from collections.abc import Iterator
from contextlib import contextmanager
from datetime import date, datetime
from typing import Any
from zoneinfo import ZoneInfo

from nextstop.core.errors import RequestError
from nextstop.geo.legs import Leg, Point
from nextstop.messages import Why, say, verbatim
from nextstop.messages.sentences import checked
from nextstop.places.localising import Localiser, checked_language
from nextstop.planning.itinerary import Break, Day, Itinerary, Passage, Resumed, Skipped, Stop
from nextstop.ranking.request import checked_position

# A plan saved before sentences had codes holds only their words. These are the ones that mean something to an edit.
_SAID = [*map(say, ("booked", "must_see", "bookmarked")), *(say("meal", meal=meal) for meal in ("lunch", "dinner"))]
_BY_WORDS = {why["text"]: why for why in _SAID}


def days_of(plan: Any, name: str, zone: ZoneInfo) -> list[Day]:
    """Of a plan that was given back as the option `name`."""
    if plan is None:
        return []
    with _as_a_plan(f"`{name}`"):
        return [day_from(day, zone) for day in (plan.to_dict() if isinstance(plan, Itinerary) else plan)["days"]]


def itinerary_from(plan: Any) -> Itinerary:
    with _as_a_plan("What was saved"):
        zone = ZoneInfo(plan["timezone"])
        days = [day_from(day, zone) for day in plan["days"]]
        if not days:
            raise ValueError("it has no days")
        return Itinerary(
            days, list(map(_skipped, plan["skipped"])), _why(plan, "notes"), zone.key, plan.get("language")
        )


def in_language(plan: dict[str, Any], lang: object, localiser: Localiser) -> dict[str, Any]:
    """A plan is made and stored in English with local names, and put into a language on its way out."""
    return plan if lang is None else localiser.plain(plan, lang) | {"language": checked_language(lang)}


def localised(plan: Itinerary, lang: object, localiser: Localiser) -> Itinerary:
    return plan if lang is None else itinerary_from(in_language(plan.to_dict(), lang, localiser))


def day_from(fields: Any, zone: ZoneInfo) -> Day:
    resumed = fields.get("resumed")
    return Day(
        date=date.fromisoformat(fields["date"]),
        stops=[_stop(stop, zone) for stop in fields["stops"]],
        back=_moment(fields["back"], zone),
        depart=_moment(fields["depart"], zone),
        start=_point(fields["start"]),
        end=_point(fields["end"]),
        travel_minutes_back=int(fields["travel_minutes_back"]),
        breaks=[
            Break(str(pause["meal"]), _moment(pause["begin"], zone), _moment(pause["end"], zone))
            for pause in fields["breaks"]
        ],
        why=_why(fields, "notes"),
        legs_back=_legs(fields.get("legs_back"), zone),
        booked_journeys=[_passage(each, zone) for each in fields.get("booked_journeys", [])],
        resumed=Resumed(_point(resumed["point"]), _moment(resumed["at"], zone)) if resumed else None,
    )


@contextmanager
def _as_a_plan(what: str) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, OverflowError, AttributeError) as error:
        mend = "Give one as it was returned, or as `json.load` reads a saved one."
        raise RequestError(f"{what} is not a plan ({error!r}). {mend}") from None


def _stop(fields: Any, zone: ZoneInfo) -> Stop:
    point, why = _point(fields), _why(fields, "reasons")
    return Stop(
        place_id=str(fields["place_id"]),
        name=point.name,
        category=fields["category"] and str(fields["category"]),
        lat=point.lat,
        lon=point.lon,
        arrive=_moment(fields["arrive"], zone),
        leave=_moment(fields["leave"], zone),
        travel_minutes=int(fields["travel_minutes"]),
        open=True if fields["open"] else None,
        why=why,
        stars=None if fields.get("stars") is None else float(fields["stars"]),
        meal=fields["meal"] and str(fields["meal"]),
        done=bool(fields.get("done")),
        pinned=bool(fields.get("pinned", any(each["code"] == "booked" for each in why))),
        rest_minutes=int(fields.get("rest_minutes", 0)),
        legs=_legs(fields.get("legs"), zone),
        kind=fields.get("kind") and str(fields["kind"]),
        local_name=fields.get("local_name") and str(fields["local_name"]),
        names={str(language): str(name) for language, name in fields.get("names", {}).items()},
    )


def _passage(fields: Any, zone: ZoneInfo) -> Passage:
    return Passage(
        name=fields["name"] and str(fields["name"]),
        start=_point(fields["start"]),
        end=_point(fields["end"]),
        depart=_moment(fields["depart"], zone),
        arrive=_moment(fields["arrive"], zone),
        early_minutes=int(fields["early_minutes"]),
        travel_minutes=int(fields["travel_minutes"]),
        legs=_legs(fields["legs"], zone),
    )


def _skipped(fields: Any) -> Skipped:
    why = checked([fields["why"]])[0] if "why" in fields else verbatim(str(fields["reason"]))
    return Skipped(fields["place_id"], why, fields["name"], bool(fields.get("asked")))


def _why(fields: Any, words: str) -> list[Why]:
    if "why" in fields:
        return checked(fields["why"])
    return [_BY_WORDS.get(text) or verbatim(text) for text in map(str, fields[words])]


def _legs(legs: Any, zone: ZoneInfo) -> list[Leg]:
    return [Leg.from_dict(leg, zone) for leg in legs or []]


def _point(fields: Any) -> Point:
    lat, lon = checked_position((fields["lat"], fields["lon"])) or (0.0, 0.0)
    return Point(lat, lon, fields["name"] and str(fields["name"]))


def _moment(text: str, zone: ZoneInfo) -> datetime:
    return datetime.fromisoformat(text).astimezone(zone)
