"""`nextstop plan`."""

import json as json_text
from pathlib import Path
from typing import Annotated, Any, Literal

from cyclopts import Parameter

from nextstop.cli.arguments import DatabaseUrl, Id, Json, Position, Several, open_guide
from nextstop.cli.output import print_json
from nextstop.cli.plan_table import print_plan
from nextstop.core.errors import InputError, RequestError
from nextstop.geo.routing import TravelMode
from nextstop.planning.request import BookedJourney, Booking, PlanRequest


def run(
    guide: Path,
    /,
    *,
    start: Annotated[str, Parameter(allow_leading_hyphen=True)],
    date: Annotated[str, Parameter(alias="--first-day")],
    days: int = 1,
    end: Position = None,
    from_: Annotated[str, Parameter(name="--from")] = str(PlanRequest.from_),
    until: str = str(PlanRequest.until),
    per_day: Several = None,
    mode: TravelMode = PlanRequest.mode,
    pace: Literal["full", "relaxed"] = PlanRequest.pace,
    lunch: str = str(PlanRequest.lunch),
    dinner: str = str(PlanRequest.dinner),
    user: Id = None,
    visited: Several = None,
    revisits: bool = False,
    like: str | None = None,
    needs: Several = None,
    category: Several = None,
    must: Several = None,
    ordered: bool = False,
    avoid: Several = None,
    booking: Several = None,
    booked_journey: Several = None,
    bookmarks: Path | None = None,
    only: bool = False,
    previous: Path | None = None,
    missed: Several = None,
    now: str | None = None,
    here: Position = None,
    keep: Path | None = None,
    lang: str | None = None,
    time_limit: float | None = None,
    seed: int = 0,
    save: bool = False,
    out: list[Path] | None = None,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Plan days out that keep to opening hours and travel times.

    Args:
        guide: The guide's folder.
        start: Where each day starts and ends: a place, or LAT,LON.
        date: The first day, such as 2027-04-03, or "today".
        days: How many days, from 1 to 14.
        end: Where the last day ends, such as the station.
        from_: When each day starts.
        until: When each day ends. Up to 06:00 is in the night that follows.
        per_day: One day's own from, until, start or end, such as 3:until=13:00. Repeat it for several.
        mode: How to get about.
        pace: A relaxed day has fewer and longer visits, with rests between.
        lunch: When lunch may begin, or "none".
        dinner: When dinner may begin, or "none". It is planned on days that last long enough.
        user: A visitor's id. One never seen is a new visitor.
        visited: A place already seen, by id or name. Repeat it for several.
        revisits: Let places that the visitor knows compete.
        like: What the visitor is in the mood for, such as "parks and gardens".
        needs: What every stop must meet, such as wheelchair or vegan. Repeat it for several.
        category: Visit this category in place of the usual sights. Repeat it for several.
        must: A place that must be in the plan. Repeat it for several.
        ordered: Keep the must-sees, and then the bookmarks, in the order given.
        avoid: A place to leave out. Repeat it for several.
        booking: PLACE@2027-04-03T14:00, with /90 after it for its minutes. Repeat it for several.
        booked_journey: A flight or a train, as START@2027-04-03T10:00>END@2027-04-03T11:30. Repeat it for several.
        bookmarks: A file of names, or CSV, GPX, KML, KMZ or GeoJSON. They are favoured, and shape taste.
        only: Plan nothing but the bookmarks, must-sees and bookings.
        previous: A plan saved as JSON. Its stops until now are kept, and the rest is planned again.
        missed: A stop of the previous plan that did not happen. Repeat it for several.
        now: Plan from this time on, such as 2027-04-03T14:00, or "now".
        here: Where the visitor is now. By default at the last stop done.
        keep: A plan saved as JSON, to change as little as --must and --avoid allow.
        lang: The language of names and reasons, such as de.
        time_limit: Search for this many seconds. The plan may then differ from run to run.
        seed: Another seed gives another search.
        save: Keep it as the plan of --user, for `nextstop edit-plan`.
        out: Also write the plan to a .ics, .gpx, .geojson or .json file. Repeat it for several.
    """
    if out:
        from nextstop.planning.exports.formats import writer_of

        for path in out:  # a wrong ending is refused before the search
            writer_of(path.suffix or path.name)
    plan = open_guide(guide, user, database).plan(
        start,
        date,
        days,
        end=end,
        from_=from_,
        until=until,
        per_day=_per_day(per_day or []),
        mode=mode,
        pace=pace,
        lunch=lunch,
        dinner=dinner,
        user=user,
        visited=visited,
        revisits=revisits,
        like=like,
        needs=needs,
        categories=category,
        must=must,
        ordered=ordered,
        avoid=avoid,
        bookings=[_booking(text) for text in booking or []],
        booked_journeys=[_booked_journey(text) for text in booked_journey or []],
        bookmarks=bookmarks,
        only=only,
        previous=previous and _saved(previous),
        missed=missed,
        now=now,
        here=here,
        keep=keep and _saved(keep),
        lang=lang,
        time_limit=time_limit,
        seed=seed,
        save=save,
    )
    for path in out or []:
        plan.save(path)
    if json:
        print_json(plan.to_dict())
    else:
        print_plan(plan)


def _per_day(texts: list[str]) -> dict[str, dict[str, str]]:
    own: dict[str, dict[str, str]] = {}
    for text in texts:
        day, _, change = text.partition(":")
        name, _, value = change.partition("=")
        if not value:
            raise RequestError(f"--per-day is {text!r}. Write it as 3:until=13:00 or 2027-04-03:start=PLACE.")
        own.setdefault(day.strip(), {})[name.strip()] = value.strip()
    return own


def _booking(text: str) -> Booking:
    place, _, when = text.rpartition("@")
    at, slash, minutes = when.partition("/")
    if not place or (slash and not minutes.strip().isdecimal()):
        raise RequestError(f"--booking is {text!r}. Write it as PLACE@2027-04-03T14:00, or PLACE@2027-04-03T14:00/90.")
    return Booking(place.strip(), at, float(minutes) if slash else None)


def _booked_journey(text: str) -> BookedJourney:
    ends = [end.rpartition("@") for end in text.split(">")]
    if len(ends) != 2 or not all(place.strip() for place, *_ in ends):
        raise RequestError(f"--booked-journey is {text!r}. Write it as START@2027-04-03T10:00>END@2027-04-03T11:30.")
    (start, _, depart), (end, _, arrive) = ends
    return BookedJourney(start.strip(), end.strip(), depart.strip(), arrive.strip())


def _saved(path: Path) -> Any:
    from nextstop.planning.bookmarks.files import read_small

    try:
        return json_text.loads(read_small(path)) or {}
    except (ValueError, RecursionError) as error:
        raise InputError(f"{path} is not JSON ({error}). Give a plan that was saved with --out plan.json.") from error
