"""A request, checked and turned into a trip: days on their clocks, and places by their indices."""

import os
import re
from collections.abc import Mapping
from dataclasses import dataclass, replace
from datetime import date, datetime, timedelta
from itertools import pairwise
from numbers import Integral
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nextstop.core.arguments import check_number, several
from nextstop.core.errors import RequestError
from nextstop.geo.hours import DAY_MINUTES
from nextstop.geo.streets.network import MODES, Mode
from nextstop.geo.travel import travel_times
from nextstop.messages import say
from nextstop.planning.bookmarks.bookmark import Bookmark, bookmarks_of
from nextstop.planning.days import Clock, Outing, wall_minutes
from nextstop.planning.destination import Destination
from nextstop.planning.editing.resuming import days_of, resume
from nextstop.planning.itinerary import Day, Point
from nextstop.planning.request import Booking, PlanRequest
from nextstop.ranking.request import checked_position, checked_time

MOST_DAYS, MOST_MUST, MOST_BOOKINGS, MOST_AVOIDED, MOST_SECONDS = 14, 100, 50, 5_000, 60
_END_OF_NIGHT = 6 * 60
_POSITION = re.compile(r"\(?\s*([+-]?\d+\.?\d*)\s*,\s*([+-]?\d+\.?\d*)\s*\)?")


class Pace(NamedTuple):
    lingering: float  # times the usual stay
    rest: int  # minutes after each stop
    most_sights: int  # in nine hours


PACES = {"full": Pace(1.0, 0, 10), "relaxed": Pace(1.25, 10, 6)}


class Booked(NamedTuple):
    place: int
    at: datetime
    minutes: int | None


@dataclass(frozen=True)
class Trip:
    outings: list[Outing]
    behind: dict[date, Day]  # what is kept of a previous plan
    mode: Mode
    pace: Pace
    meals: dict[str, tuple[int, int]]  # when each may begin, in minutes on the local clock
    must: list[int]
    avoid: list[int]
    bookings: list[Booked]
    bookmarks: list[Bookmark]
    only: bool
    categories: object
    kept: dict[date, list[str]]  # the stops of a plan that is being changed


def trip_of(request: PlanRequest, destination: Destination, known: set[int]) -> Trip:
    """`known` holds the places where the visitor has been."""
    check_number(request.days, "days", 1, MOST_DAYS, whole=True)
    check_number(request.seed, "seed", 0, 2**31 - 1, whole=True)
    if request.time_limit is not None:
        check_number(request.time_limit, "time_limit", 0.01, MOST_SECONDS)
    for name, choices in (("mode", MODES), ("pace", tuple(PACES))):
        if not isinstance(chosen := getattr(request, name), str) or chosen not in choices:
            raise RequestError(f"`{name}` must be {' or '.join(choices)}, not {chosen!r}.")
    if not isinstance(request.only, bool | np.bool_ | None):
        raise RequestError(f"`only` is True or False, not {request.only!r}. Give the places as `must` or `bookmarks`.")
    must = [destination.place(each) for each in _at_most(request.must, "must", MOST_MUST)]
    avoid = [destination.place(each) for each in _at_most(request.avoid, "avoid", MOST_AVOIDED)]
    bookings = [_booked(each, destination) for each in _at_most(request.bookings, "bookings", MOST_BOOKINGS)]
    if both := sorted({*must, *(booking.place for booking in bookings)} & {*avoid}):
        raise RequestError(f"{destination.places.ids[both[0]]!r} is both asked for and avoided. Drop one of the two.")
    bookmarks = _bookmarks(request.bookmarks)
    if request.only and not (bookmarks or must or bookings):
        raise RequestError("`only` keeps to the bookmarks, must-sees and bookings, and there are none. Give some.")
    outings = [_connected(outing, request.mode, destination) for outing in _outings(request, destination, known)]
    here = None if request.here is None else _point(request.here, "here", destination, known)
    outings, behind = resume(outings, request, here, destination)
    outings = [_connected(outing, request.mode, destination) for outing in outings]  # `here` may be an island
    meals = {
        meal: _meal_time(text, meal)
        for meal in ("lunch", "dinner")
        if str(text := getattr(request, meal)).lower() not in ("none", "false", "")
    }
    pace = PACES[request.pace]
    categories = several(request.categories)
    kept = {day.date: [stop.place_id for stop in day.stops] for day in days_of(request.keep, "keep", destination.zone)}
    return Trip(
        outings, behind, request.mode, pace, meals, must, avoid, bookings, bookmarks, request.only, categories, kept
    )


def _outings(request: PlanRequest, destination: Destination, known: set[int]) -> list[Outing]:
    dates = [_date(request.first_day, "first_day", destination) + timedelta(days=day) for day in range(request.days)]
    own = _per_day(request.per_day, dates, destination)
    if request.end is not None:
        own[-1].setdefault("end", request.end)
    base, outings = _point(request.start, "start", destination, known), []
    for day, changes in zip(dates, own, strict=True):
        start = _point(changes["start"], "start", destination, known) if "start" in changes else base
        base = _point(changes["end"], "end", destination, known) if "end" in changes else base  # one sleeps there
        first = wall_minutes(changes.get("from", request.from_), "from")
        last = wall_minutes(changes.get("until", request.until), "until")
        if last <= min(first - 1, _END_OF_NIGHT):
            last += DAY_MINUTES
        if last <= first:
            raise RequestError(f"On {day}, `until` is not after `from`. A day may run past midnight, until 06:00.")
        clock = Clock(day, destination.zone)
        outings.append(Outing(clock, clock.earliest(first), clock.latest(last), start, base))
    for earlier, later in pairwise(outings):
        if earlier.last > earlier.clock.minute(later.clock.moment(later.first)):
            raise RequestError(f"{later.clock.date} would begin before the day before it ends. Begin it later.")
    return outings


def _connected(outing: Outing, mode: Mode, destination: Destination) -> Outing:
    lat, lon = np.array([outing.start[:2], outing.end[:2]]).T
    if outing.start == outing.end or np.isfinite(travel_times(lat, lon, mode, destination.streets).minutes[0, 1]):
        return outing
    instead = outing.start.name or f"{outing.start.lat}, {outing.start.lon}"
    return replace(outing, end=outing.start, notes=(say("end_unreachable", place=instead),))


def _per_day(given: object, dates: list[date], destination: Destination) -> list[dict[str, Any]]:
    own: list[dict[str, Any]] = [{} for _ in dates]
    if not isinstance(given, Mapping | None):
        raise RequestError('`per_day` maps days to their changes, as in {3: {"until": "13:00"}}.')
    for key, changes in (given or {}).items():
        numbered = re.fullmatch(r"[0-9]{1,3}", str(key))
        day = int(key) - 1 if numbered else (_date(key, "per_day", destination) - dates[0]).days
        if not 0 <= day < len(dates):
            raise RequestError(f"`per_day` names day {key}. The trip has days 1 to {len(dates)}, from {dates[0]}.")
        if not isinstance(changes, Mapping) or changes.keys() - {"from", "from_", "until", "start", "end"}:
            raise RequestError(f"A day can have its own from, until, start and end, but day {key} has {changes!r}.")
        own[day] |= {name.rstrip("_"): value for name, value in changes.items()}
    return own


def _date(value: object, name: str, destination: Destination) -> date:
    if (when := checked_time("now" if value == "today" else value, destination.zone, name)) is None:
        raise RequestError(f"`{name}` must be a date, such as 2027-04-03.")
    return when.date() if isinstance(when, datetime) else when


def _point(where: object, name: str, destination: Destination, known: set[int]) -> Point:
    places = destination.places
    typed = _POSITION.fullmatch(where.strip()) if isinstance(where, str) else None
    if typed and destination.recommender.lookup.by_id(str(where)) is None:
        where = typed.groups()
    if not isinstance(where, str | Integral):
        if (position := checked_position(where[:2] if isinstance(where, Point) else where)) is None:
            raise RequestError(f"`{name}` must be a place, or a position other than (0, 0).")
        return Point(*position)
    place = destination.place(where)
    if not places.located[place] or not (places.listed[place] or place in known):
        raise RequestError(f"`{name}` is {where!r}, whose position is not known. Give it as a latitude and longitude.")
    return Point(float(places.lat[place]), float(places.lon[place]), places.label(place))


def _booked(given: Any, destination: Destination) -> Booked:
    try:
        booking = Booking(**given) if isinstance(given, Mapping) else Booking(*given)
    except TypeError:
        raise RequestError(f"A booking is a place, a time and perhaps its minutes, not {given!r}.") from None
    if not isinstance(at := checked_time(booking.at, destination.zone, "at"), datetime):
        raise RequestError(f"The booking at {booking.place!r} needs a date and a time, such as 2027-04-03T14:00.")
    if booking.minutes is not None:
        check_number(booking.minutes, "minutes", 1, DAY_MINUTES)
    return Booked(destination.place(booking.place), at, None if booking.minutes is None else round(booking.minutes))


def _bookmarks(given: object) -> list[Bookmark]:
    if isinstance(given, str | os.PathLike):
        from nextstop.planning.bookmarks.files import read_bookmarks

        return read_bookmarks(Path(given))

    return bookmarks_of(given)


def _meal_time(text: object, meal: str) -> tuple[int, int]:
    times = [wall_minutes(part, meal) for part in re.split("[-–]", str(text))]
    if len(times) > 2 or times[-1] < times[0]:
        raise RequestError(f"`{meal}` is {text!r}. Say when it may begin, such as 12:00-14:00.")
    return times[0], times[-1]


def _at_most(given: object, name: str, limit: int) -> list[object]:
    if len(items := [given] if isinstance(given, Booking) else several(given)) > limit:
        raise RequestError(f"`{name}` holds {len(items):,} places, and the limit is {limit:,}. Give fewer.")
    return list(items)
