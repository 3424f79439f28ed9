"""A plan as iCalendar."""

import re
from collections.abc import Iterator, Mapping
from datetime import UTC, date, datetime, timedelta
from typing import Any, NamedTuple
from uuid import NAMESPACE_URL, uuid5
from zoneinfo import ZoneInfo

from nextstop.geo.legs import Leg
from nextstop.messages import Why, say
from nextstop.messages.languages import translated

_NOT_TEXT = re.compile("[\x00-\x1f\x7f-\x9f\u2028\u2029\ud800-\udfff\ufffe\uffff]")  # no form can hold these
_NEAR_A_CHANGE = timedelta(hours=2)
_REFRESH = timedelta(hours=1)


class CalendarEvent(NamedTuple):
    title: str
    begin: str
    end: str
    location: str | None = None
    position: tuple[float, float] | None = None
    description: str | None = None


def to_ics(plan: dict[str, Any], trip: str = "", sequences: Mapping[str, int] | None = None) -> bytes:
    """The events of a saved plan have ids made from its `trip`, which stay as they move, and rising `sequences`."""
    import icalendar

    calendar, zone = (
        icalendar.Calendar({"PRODID": "-//nextstop//plan//EN", "VERSION": "2.0"}),
        ZoneInfo(plan["timezone"]),
    )
    if trip:
        calendar.add("refresh-interval", icalendar.vDuration(_REFRESH), {"VALUE": "DURATION"})
    for key, each in events_of(plan["days"], plan.get("language")).items():
        event = icalendar.Event()
        name = f"{trip}/{key}" if trip else f"{each.begin[:10]}/{key}"  # so that importing again updates it
        event.add("uid", str(uuid5(NAMESPACE_URL, f"nextstop:{name!r}")))
        event.add("sequence", (sequences or {}).get(key, 0))
        event.add("dtstamp", datetime.now(UTC))
        event.add("summary", each.title)
        for field, text in (("dtstart", each.begin), ("dtend", each.end)):
            # Around a clock change a local time can mean two instants, and calendars differ on which.
            moment = datetime.fromisoformat(text).astimezone(zone)
            changing = (moment - _NEAR_A_CHANGE).utcoffset() != (moment + _NEAR_A_CHANGE).utcoffset()
            event.add(field, moment.astimezone(UTC) if changing else moment)
        for field, value in (("location", each.location), ("geo", each.position), ("description", each.description)):
            if value:
                event.add(field, value)
        calendar.add_component(event)
    first, last = (date.fromisoformat(plan["days"][at]["date"]) for at in (0, -1))
    calendar.add_missing_timezones(first - timedelta(days=2), last + timedelta(days=2))
    return calendar.to_ical()


def events_of(days: list[dict[str, Any]], language: str | None = None) -> dict[str, CalendarEvent]:
    """By a key that a stop keeps when it moves."""
    return {key: event for day in days for key, event in _events(day, language)}


def title(stop: dict[str, Any], language: str | None) -> str:
    return (f"{_meal(stop['meal'], language)}: " if stop["meal"] else "") + as_text(stop["name"] or stop["place_id"])


def remarks(stop: dict[str, Any], language: str | None) -> str:
    return as_text("; ".join([*stop["reasons"], *[_words(say("hours_unknown"), language)] * (stop["open"] is None)]))


def as_text(text: str) -> str:
    return _NOT_TEXT.sub(" ", text)


def _words(why: Why, language: str | None) -> str:
    return as_text((translated(why, language) if language else why)["text"])


def _meal(meal: str, language: str | None) -> str:
    return _words(say("meal", meal=meal), language).capitalize() if meal in ("lunch", "dinner") else as_text(meal)


def _events(day: dict[str, Any], language: str | None) -> Iterator[tuple[str, CalendarEvent]]:
    for stop in day["stops"]:
        where = as_text(stop["name"] or stop["place_id"]), (stop["lat"], stop["lon"])
        yield (
            stop["place_id"],
            CalendarEvent(title(stop, language), stop["arrive"], stop["leave"], *where, remarks(stop, language)),
        )
    for pause in day["breaks"]:
        yield (
            f"#{day['date']} {pause['meal']}",
            CalendarEvent(_meal(pause["meal"], language), pause["begin"], pause["end"]),
        )
    for each in day["booked_journeys"]:
        start, name = each["start"], as_text(each["name"] or _words(say("booked_journey"), language))
        where = as_text(start["name"] or ""), (start["lat"], start["lon"])
        yield f"#{each['depart']}", CalendarEvent(name, each["depart"], each["arrive"], *where)
    yield from _rides(day, language)


def _rides(day: dict[str, Any], language: str | None) -> Iterator[tuple[str, CalendarEvent]]:
    """Each by where it leads, and its place among the rides there."""
    ways = {stop["place_id"]: stop["legs"] for stop in day["stops"]} | {f"{day['date']} back": day["legs_back"]}
    for goal, legs in (ways | {each["depart"]: each["legs"] for each in day["booked_journeys"]}).items():
        for number, plain in enumerate(leg for leg in legs if leg.get("trip_id")):
            ride = Leg.from_dict(plain, UTC)
            alighting = _words(say("get_off", stop=ride.to, count=ride.stops), language)
            where = as_text(ride.from_ or ""), ride.path[0], alighting
            yield (
                f"#ride {number} {goal}",
                CalendarEvent(_words(ride.how(), language), plain["depart"], plain["arrive"], *where),
            )
