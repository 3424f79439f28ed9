"""A request, checked and turned into a trip: days on their clocks, and places by their indices."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass, field, replace
from datetime import date, datetime
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from nextstop.core.arguments import check_number, several
from nextstop.core.attributes import Trait
from nextstop.core.errors import RequestError
from nextstop.core.places import Places
from nextstop.geo.hours import DAY_MINUTES
from nextstop.geo.legs import Point
from nextstop.geo.routing import TRAVEL_MODES, Travel, TravelMode
from nextstop.places.kinds import is_about_hiking
from nextstop.planning.bookmarks.bookmark import BadRow, Bookmark, bookmarks_of
from nextstop.planning.days import Outing, wall_minutes
from nextstop.planning.destination import Destination
from nextstop.planning.itinerary import Day
from nextstop.planning.outings import Appointment, connected, lengthened, outings_of, parts_of, passages_of, point_of
from nextstop.planning.reading import days_of
from nextstop.planning.request import BookedJourney, Booking, PlanRequest
from nextstop.planning.resuming import SoFar, resume, so_far_of
from nextstop.ranking.request import checked_time

_SECONDS_AT_A_STOP = 60  # at the least, before a ride
MOST_DAYS, MOST_MUST, MOST_BOOKINGS, MOST_AVOIDED, MOST_SECONDS = 14, 100, 50, 5_000, 60


class Pace(NamedTuple):
    lingering: float  # times the usual stay
    rest: int  # minutes after each stop
    most_sights: int  # in nine hours


PACES = {"full": Pace(1.0, 0, 10), "relaxed": Pace(1.25, 10, 6)}


class Booked(NamedTuple):
    place: int
    at: datetime
    minutes: int


@dataclass(frozen=True)
class Trip:
    days: list[Outing]
    outings: list[Outing]  # the days, cut in parts by booked journeys
    places: Places
    travel: Travel
    pace: Pace
    meals: dict[str, tuple[int, int]]  # when each may begin, in minutes on the local clock
    needs: list[str]
    like: str | None
    behind: dict[date, Day] = field(default_factory=dict)  # what is kept of a previous plan
    must: list[int] = field(default_factory=list)
    avoid: list[int] = field(default_factory=list)
    bookings: list[Booked] = field(default_factory=list)
    bookmarks: list[Bookmark | BadRow] = field(default_factory=list)
    only: bool = False
    categories: object = None
    kept: dict[date, list[str]] = field(default_factory=dict)  # the stops of a plan that is being changed

    @property
    def mode(self) -> TravelMode:
        return self.travel.mode


def trip_of(request: PlanRequest, destination: Destination, known: set[int], so_far: SoFar | None = None) -> Trip:
    """`known` holds the places where the visitor has been. `so_far` is that of a saved plan."""
    _check(request)
    destination.places.meeting(map(str, several(request.needs)))  # refuses any that is not known
    must = [destination.place(each) for each in _at_most(request.must, "must", MOST_MUST)]
    avoid = [destination.place(each) for each in _at_most(request.avoid, "avoid", MOST_AVOIDED)]
    bookings = [_booked(each, destination) for each in _at_most(request.bookings, "bookings", MOST_BOOKINGS)]
    if both := sorted({*must, *(booking.place for booking in bookings)} & {*avoid}):
        raise RequestError(f"{destination.places.ids[both[0]]!r} is both asked for and avoided. Drop one of the two.")
    bookmarks = bookmarks_in(request.bookmarks)
    if request.only and not (bookmarks or must or bookings):
        raise RequestError("`only` keeps to the bookmarks, must-sees and bookings, and there are none. Give some.")
    trip = trip_without_days(request, destination)
    passages = passages_of(_at_most(request.booked_journeys, "booked_journeys", MOST_BOOKINGS), destination, known)
    days = [connected(day, trip.travel) for day in outings_of(request, passages, destination, known)]
    here = None if request.here is None else point_of(request.here, "here", destination, known)
    so_far = so_far or so_far_of(request, here, destination)
    appointments = [each for booked in bookings if (each := _appointment(booked, trip.pace, destination))]
    for stop in so_far.held if so_far else ():
        appointments.append(Appointment(stop.point, stop.arrive, stop.minutes + trip.pace.rest))
    days = lengthened(days, appointments, trip.travel)
    if so_far:
        days = [connected(day, trip.travel) for day in resume(days, so_far)]  # `here` may be an island
    kept = {day.date: [stop.place_id for stop in day.stops] for day in days_of(request.keep, "keep", destination.zone)}
    return replace(
        trip,
        days=days,
        outings=[part for day in days for part in _with_each_meal_once(parts_of(day), trip.meals)],
        behind=so_far.behind if so_far else {},
        must=must,
        avoid=avoid,
        bookings=bookings,
        bookmarks=bookmarks,
        only=request.only,
        categories=several(request.categories),
        kept=kept,
    )


def trip_without_days(request: PlanRequest, destination: Destination) -> Trip:
    """How the traveller gets about, how fast, and when they eat."""
    meals = {
        meal: _meal_time(text, meal)
        for meal in ("lunch", "dinner")
        if str(text := getattr(request, meal)).lower() not in ("none", "false", "")
    }
    needs = list(map(str, several(request.needs)))
    travel = destination.travel(request.mode, "wheelchair" in needs, _asks_for_hiking(request, destination))
    travel = replace(travel, spare_seconds=_SECONDS_AT_A_STOP)
    return Trip([], [], destination.places, travel, PACES[request.pace], meals, needs, request.like or None)


def _asks_for_hiking(request: PlanRequest, destination: Destination) -> bool:
    """In words, or by naming a summit as a must-see."""
    named = []
    for each in several(request.must):
        with suppress(RequestError):  # a saved plan may name a place that has gone since
            named.append(destination.place(each))
    in_words = any(is_about_hiking(str(words)) for words in (*several(request.categories), *several(request.like)))
    return in_words or bool(destination.places.having(Trait.HIKING)[named].any())


def bookmarks_in(given: object) -> list[Bookmark | BadRow]:
    if isinstance(given, str | os.PathLike):
        from nextstop.planning.bookmarks.files import read_bookmarks

        return read_bookmarks(Path(given))

    return [*bookmarks_of(given)]


def _check(request: PlanRequest) -> None:
    check_number(request.days, "days", 1, MOST_DAYS, whole=True)
    check_number(request.seed, "seed", 0, 2**31 - 1, whole=True)
    if request.time_limit is not None:
        check_number(request.time_limit, "time_limit", 0.01, MOST_SECONDS)
    for name, choices in (("mode", TRAVEL_MODES), ("pace", tuple(PACES))):
        if not isinstance(chosen := getattr(request, name), str) or chosen not in choices:
            raise RequestError(f"`{name}` must be {' or '.join(choices)}, not {chosen!r}.")
    if not isinstance(request.like, str | None):
        raise RequestError(f"`like` is a few words, not {request.like!r}.")
    for name in ("only", "ordered"):
        if not isinstance(chosen := getattr(request, name), bool | np.bool_ | None):
            raise RequestError(f"`{name}` is True or False, not {chosen!r}. Give the places as `must` or `bookmarks`.")


def _with_each_meal_once(parts: list[Outing], meals: dict[str, tuple[int, int]]) -> list[Outing]:
    """A meal belongs to the part of the day that holds most of its time."""
    for meal, (opens, closes) in meals.items() if len(parts) > 1 else ():
        clock = parts[0].clock
        room = [min(part.last - 90, clock.latest(closes)) - max(part.first, clock.earliest(opens)) for part in parts]
        best = room.index(max(room))
        parts = [part if at == best else replace(part, eaten=part.eaten | {meal}) for at, part in enumerate(parts)]
    return parts


def _booked(given: Any, destination: Destination) -> Booked:
    try:
        booking = Booking(**given) if isinstance(given, Mapping) else Booking(*given)
    except TypeError:
        raise RequestError(f"A booking is a place, a time and perhaps its minutes, not {given!r}.") from None
    if not isinstance(at := checked_time(booking.at, destination.zone, "at"), datetime):
        raise RequestError(f"The booking at {booking.place!r} needs a date and a time, such as 2027-04-03T14:00.")
    place = destination.place(booking.place)
    if booking.minutes is None:
        return Booked(place, at, booked_minutes(place, destination))
    check_number(booking.minutes, "minutes", 1, DAY_MINUTES)
    return Booked(place, at, round(booking.minutes))


def booked_minutes(place: int, destination: Destination) -> int:
    """The stay with a booking: a show takes longer than a look at the theatre."""
    least = 0 if destination.places.dwell_minutes[place] > 0 else destination.kinds[place].booked_minutes
    return max(least, destination.usual_minutes(place))


def _appointment(booked: Booked, pace: Pace, destination: Destination) -> Appointment | None:
    """None for a booking that cannot be kept however long its day is."""
    place, at, minutes = booked
    places, minute = destination.places, 60 * at.hour + at.minute
    is_open = any(span.start <= minute < span.end for span in destination.opening_times.spans(place, at.date()))
    if is_open and places.located[place] and not places.closed[place]:
        return Appointment(Point(float(places.lat[place]), float(places.lon[place])), at, minutes + pace.rest)
    return None


def _meal_time(text: object, meal: str) -> tuple[int, int]:
    times = [wall_minutes(part, meal) for part in re.split("[-–]", str(text))]
    if len(times) > 2 or times[-1] < times[0]:
        raise RequestError(f"`{meal}` is {text!r}. Say when it may begin, such as 12:00-14:00.")
    return times[0], times[-1]


def _at_most(given: object, name: str, limit: int) -> list[object]:
    if len(items := [given] if isinstance(given, Booking | BookedJourney) else several(given)) > limit:
        raise RequestError(f"`{name}` holds {len(items):,} places, and the limit is {limit:,}. Give fewer.")
    return list(items)
