"""When and where each day of a trip starts and ends, with what is booked in it."""

import math
import re
from collections.abc import Iterator, Mapping
from dataclasses import replace
from datetime import date, datetime, timedelta
from itertools import pairwise
from numbers import Integral
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from nextstop.core.arguments import check_number
from nextstop.core.errors import RequestError
from nextstop.geo.distance import distance_km
from nextstop.geo.hours import DAY_MINUTES
from nextstop.geo.legs import Point
from nextstop.geo.routing import MARGIN_MINUTES, Travel
from nextstop.messages import say
from nextstop.planning.days import END_OF_NIGHT, Clock, Outing, wall_minutes
from nextstop.planning.destination import Destination
from nextstop.planning.itinerary import Passage
from nextstop.planning.request import BookedJourney, PlanRequest
from nextstop.ranking.request import checked_position, checked_time

_POSITION = re.compile(r"\(?\s*([+-]?\d+\.?\d*)\s*,\s*([+-]?\d+\.?\d*)\s*\)?")
_OTHER_TOWN_KM = 25


class Appointment(NamedTuple):
    point: Point
    at: datetime
    minutes: int


def outings_of(
    request: PlanRequest, passages: list[Passage], destination: Destination, known: set[int]
) -> list[Outing]:
    """One for each day. `known` holds the places where the visitor has been."""
    first_day = date_of(request.first_day, "first_day", destination.zone)
    dates = [first_day + timedelta(days=day) for day in range(request.days)]
    own = _per_day(request.per_day, dates, destination.zone)
    if request.end is not None:
        own[-1].setdefault("end", request.end)
    if strays := [each for each in passages if each.depart.date() not in dates]:
        when = f"{strays[0].depart:%Y-%m-%d}"
        raise RequestError(f"A booked journey leaves on {when}, and the trip is from {dates[0]} to {dates[-1]}.")
    base, outings = point_of(request.start, "start", destination, known), []
    for changes, (clock, first, last) in zip(own, hours_of(request, dates, destination.zone), strict=True):
        start = point_of(changes["start"], "start", destination, known) if "start" in changes else base
        booked = tuple(each for each in passages if each.depart.date() == clock.date)
        if booked and "start" not in changes and _is_elsewhere(start, booked[0].start, booked[0].end):
            start = booked[0].start  # the traveller arrives by it
        if "end" in changes:
            base = point_of(changes["end"], "end", destination, known)  # one sleeps there
        elif booked and _is_elsewhere(base, booked[-1].end, booked[-1].start):
            base = booked[-1].end
        outings.append(Outing(clock, first, last, start, base, passages=booked))
    return outings


def hours_of(request: PlanRequest, dates: list[date], zone: ZoneInfo) -> list[tuple[Clock, int, int]]:
    """Each day's clock, and its first and last minute."""
    hours = []
    for day, changes in zip(dates, _per_day(request.per_day, dates, zone), strict=True):
        first = wall_minutes(changes.get("from", request.from_), "from")
        last = wall_minutes(changes.get("until", request.until), "until")
        if last <= min(first - 1, END_OF_NIGHT):
            last += DAY_MINUTES
        if last <= first:
            raise RequestError(f"On {day}, `until` is not after `from`. A day may run past midnight, until 06:00.")
        clock = Clock(day, zone)
        hours.append((clock, clock.earliest(first), clock.latest(last)))
    for (clock, _, last), (next_clock, first, _) in pairwise(hours):
        if last > clock.minute(next_clock.moment(first)):
            raise RequestError(f"{next_clock.date} would begin before the day before it ends. Begin it later.")
    return hours


def lengthened(outings: list[Outing], appointments: list[Appointment], travel: Travel) -> list[Outing]:
    """Each day starts early enough and ends late enough for what is booked in it."""
    days = list(outings)
    for point, at, minutes in appointments:
        number = min(range(len(days)), key=lambda number: _minutes_outside(days[number], at))
        day, begins = days[number], days[number].clock.whole_minute(at)
        part = next(each for each in reversed(parts_of(day)) if each.first <= begins or each.first == day.first)
        first = min(day.first, begins - _way(part.start, point, travel, at, is_due=True))
        last = max(day.last, begins + minutes + _way(point, part.end, travel, day.clock.moment(begins + minutes)))
        earliest, latest = _bounds(days, number)
        if earliest <= first and last <= latest:
            days[number] = replace(day, first=int(first), last=int(last))
    for number, day in enumerate(days):
        if day.passages:
            early = day.passages[0].early_minutes
            due = day.passages[0].depart - timedelta(minutes=early)
            there = _way(day.start, day.passages[0].start, travel, due, is_due=True) + early
            first = day.clock.minute(day.passages[0].depart) - min(there, DAY_MINUTES)
            onward = _way(day.passages[-1].end, day.end, travel, day.passages[-1].arrive)
            last = day.clock.whole_minute(day.passages[-1].arrive) + (onward if onward < DAY_MINUTES else 0)
            days[number] = day = replace(day, first=min(day.first, int(first)), last=max(day.last, int(last)))
            for later in range(number + 1, len(days)):  # after a night on the way
                arrived = days[later].clock.whole_minute(day.clock.moment(last))
                days[later] = replace(days[later], first=max(days[later].first, arrived))
    return days


def parts_of(day: Outing) -> list[Outing]:
    """The time before, between and after a day's booked journeys."""
    parts, rest = [], replace(day, passages=())
    for passage in day.passages:
        last = math.floor(day.clock.minute(passage.depart)) - passage.early_minutes
        parts.append(replace(rest, last=min(last, day.last), end=passage.start))
        first = max(day.first, day.clock.whole_minute(passage.arrive))
        rest = replace(rest, first=first, start=passage.end, vehicle=None)
    return [*parts, rest]


def connected(day: Outing, travel: Travel) -> Outing:
    """A day whose end cannot be reached ends where it is."""
    start = day.passages[-1].end if day.passages else day.start
    if math.isfinite(_way(start, day.end, travel, day.clock.moment(day.first))):
        return day
    return replace(day, end=start, notes=(say("end_unreachable", place=start.name or f"{start.lat}, {start.lon}"),))


def passages_of(given: list[Any], destination: Destination, known: set[int]) -> list[Passage]:
    passages = sorted((_passage(each, destination, known) for each in given), key=lambda each: each.depart.timestamp())
    for earlier, later in pairwise(passages):
        if later.depart.timestamp() < earlier.arrive.timestamp():
            raise RequestError(f"The journey booked for {later.depart:%Y-%m-%d %H:%M} leaves before the last arrives.")
    return passages


def date_of(value: object, name: str, zone: ZoneInfo) -> date:
    if (when := checked_time("now" if value == "today" else value, zone, name)) is None:
        raise RequestError(f"`{name}` must be a date, such as 2027-04-03.")
    return when.date() if isinstance(when, datetime) else when


def moment_of(value: object, name: str, zone: ZoneInfo) -> datetime:
    if not isinstance(moment := checked_time(value, zone, name), datetime):
        raise RequestError(f"`{name}` needs a date and a time, such as 2027-04-03T14:00.")
    return moment


def day_number(key: object, name: str, dates: list[date], zone: ZoneInfo) -> int:
    """From 0, for a day that is given by its date or by its number from 1."""
    numbered = re.fullmatch(r"[0-9]{1,3}", str(key))
    number = int(str(key)) - 1 if numbered else (date_of(key, name, zone) - dates[0]).days
    if not 0 <= number < len(dates):
        raise RequestError(f"`{name}` names day {key}. The trip has days 1 to {len(dates)}, from {dates[0]}.")
    return number


def point_of(where: object, name: str, destination: Destination, known: set[int]) -> Point:
    places = destination.places
    typed = _POSITION.fullmatch(where.strip()) if isinstance(where, str) else None
    if typed and destination.lookup.by_id(str(where)) is None:
        where = typed.groups()
    if not isinstance(where, str | Integral):
        if (position := checked_position(where[:2] if isinstance(where, Point) else where)) is None:
            raise RequestError(f"`{name}` must be a place, or a position other than (0, 0).")
        return Point(*position)
    place = destination.place(where)
    if not places.located[place] or not (places.listed[place] or place in known):
        raise RequestError(f"`{name}` is {where!r}, whose position is not known. Give it as a latitude and longitude.")
    return Point(float(places.lat[place]), float(places.lon[place]), places.label(place))


def _per_day(given: object, dates: list[date], zone: ZoneInfo) -> list[dict[str, Any]]:
    own: list[dict[str, Any]] = [{} for _ in dates]
    if not isinstance(given, Mapping | None):
        raise RequestError('`per_day` maps days to their changes, as in {3: {"until": "13:00"}}.')
    for key, changes in (given or {}).items():
        number = day_number(key, "per_day", dates, zone)
        if not isinstance(changes, Mapping) or changes.keys() - {"from", "from_", "until", "start", "end"}:
            raise RequestError(f"A day can have its own from, until, start and end, but day {key} has {changes!r}.")
        own[number] |= {name.rstrip("_"): value for name, value in changes.items()}
    return own


def _passage(given: Any, destination: Destination, known: set[int]) -> Passage:
    try:
        booked = BookedJourney(**given) if isinstance(given, Mapping) else BookedJourney(*given)
    except TypeError:
        raise RequestError(f"A booked journey is a start, an end, and its two times, not {given!r}.") from None
    start, end = (point_of(getattr(booked, name), name, destination, known) for name in ("start", "end"))
    depart, arrive = (moment_of(getattr(booked, name), name, destination.zone) for name in ("depart", "arrive"))
    check_number(booked.early_minutes, "early_minutes", 0, 6 * 60, whole=True)
    if not 0 < arrive.timestamp() - depart.timestamp() <= 2 * 60 * DAY_MINUTES:
        raise RequestError(f"The journey booked for {depart:%Y-%m-%d %H:%M} must arrive in the 48 hours after that.")
    name = None if booked.name is None else str(booked.name)
    return Passage(name, start, end, depart, arrive, int(booked.early_minutes))


def _is_elsewhere(base: Point, this: Point, other: Point) -> bool:
    """Whether this end of a journey is in another town than the base, and the other end is nearer."""
    here, there = (float(distance_km(*base[:2], *end[:2])) for end in (this, other))
    return here > max(there, _OTHER_TOWN_KM)


def _way(origin: Point, target: Point, travel: Travel, moment: datetime, is_due: bool = False) -> float:
    """Whole minutes, setting out at the moment or arriving by it; infinite without a way."""
    if origin[:2] == target[:2]:
        return 0
    if not travel.timetabled:
        return float(np.ceil(travel.times(*np.array([origin[:2], target[:2]]).T).minutes[0, 1]))
    if is_due:
        journey = travel.journey_by(origin, target, moment - timedelta(minutes=MARGIN_MINUTES))
        return math.ceil((moment - journey.at).total_seconds() / 60) if journey else math.inf
    journey = travel.journey(origin, target, moment)
    return math.ceil(journey.minutes) if journey else math.inf


def _minutes_outside(day: Outing, moment: datetime) -> tuple[bool, float]:
    minute = day.clock.minute(moment)
    of_the_day = day.clock.earliest(0) <= minute <= day.clock.latest(DAY_MINUTES + END_OF_NIGHT)
    return not of_the_day, max(day.first - minute, minute - day.last, 0)


def _bounds(days: list[Outing], number: int) -> Iterator[float]:
    """How far a day may grow at each end."""
    clock, earlier, later = days[number].clock, days[:number][-1:], days[number + 1 :][:1]
    yield max([clock.earliest(0), *(clock.minute(day.clock.moment(day.last)) for day in earlier)])
    yield min([clock.latest(DAY_MINUTES + END_OF_NIGHT), *(clock.minute(day.clock.moment(day.first)) for day in later)])
