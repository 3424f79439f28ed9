"""Travel between a trip's places and the ends of its days, in whole minutes."""

import math
from collections.abc import Iterator, Sequence
from dataclasses import replace
from datetime import date, datetime
from itertools import pairwise
from typing import NamedTuple, TypeAlias

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.geo.legs import Journey, Leg, Point
from nextstop.geo.routing import MARGIN_MINUTES, Travel
from nextstop.planning.candidates import Candidate, Window
from nextstop.planning.days import Clock
from nextstop.planning.resuming import VEHICLES
from nextstop.planning.trip import Trip

NO_WAY = 10_000  # minutes; longer than any day
_HIKERS_EASY_MINUTES = 120
_EASY_MINUTES = {"walk": 30, "cycle": 35, "drive": 60, "transit": 35}
_A_LITTLE_LATE, _LONG_AFTER = 10, 60  # minutes
_FAR = 90  # minutes, there and back

Spot: TypeAlias = Candidate | Point


def easy_minutes(trip: Trip) -> int:
    """A longer leg is a chore."""
    return _HIKERS_EASY_MINUTES if trip.travel.hiking else _EASY_MINUTES[trip.mode]


class Hop(NamedTuple):
    """The way from one spot of a day to the next."""

    origin: Spot
    target: Spot
    minutes: int  # only typical, where there is a timetable
    vehicle: Spot | None = None  # where the car or bicycle is fetched from; None if none is used


class Journeys:
    def __init__(self, spots: Sequence[Spot], trip: Trip) -> None:
        self._outings, self._travel, self.timetabled = trip.outings, trip.travel, trip.travel.timetabled
        ends = [point for outing in trip.outings for point in (outing.start, outing.end)]
        others = [point for day in trip.days for each in day.passages for point in (each.start, each.end)]
        others += [day.vehicle for day in trip.days if day.vehicle]
        spots = list(dict.fromkeys([*ends, *others, *spots]))
        self._number = {spot: number for number, spot in enumerate(spots)}
        self._end_numbers = np.array([self._number[point] for point in ends])
        lat, lon = np.array([(spot.lat, spot.lon) for spot in spots]).T
        during = [
            (each.clock.moment(each.first), each.clock.moment(each.last)) for each in trip.outings if each.minutes
        ]
        minutes, self._by_street = self._travel.times(lat, lon, during)
        self._minutes = self._quickest = self._on_foot = _whole(minutes)
        self._walking, self._has_vehicle = self._travel, trip.mode in VEHICLES
        if self._has_vehicle:
            self._walking = replace(self._travel, mode="walk")
            self._on_foot = _whole(self._walking.times(lat, lon).minutes)
            # Whoever leaves the vehicle and walks on must also walk back.
            walked = self._quickest >= self._on_foot
            self._minutes = np.minimum(self._quickest * (1 + walked), NO_WAY)
        self._timed: dict[tuple[Spot, Spot, float], Journey | None] = {}
        self._reached: dict[tuple[Spot, Spot, date, int], tuple[int, int]] = {}
        self._drawn: dict[tuple[float, float, float, float, str], Leg] = {}

    def allow_for_departures(self, asked: list[Candidate]) -> None:
        """Give what is asked for the times of the right departures, from a day's start and to its end.

        Where rides are rare, typical times would rule it out.
        """
        for candidate in asked if self.timetabled else ():
            for outing in self._outings:
                clock, ends = outing.clock, (outing.start, outing.end)
                if candidate.booked and outing.first <= (begins := clock.whole_minute(candidate.booked)) <= outing.last:
                    there = self._travel.journey_by(ends[0], candidate, clock.moment(begins - MARGIN_MINUTES))
                    back = self._travel.journey(candidate, ends[1], clock.moment(begins + candidate.minutes))
                elif (
                    not candidate.booked and self.minutes(ends[0], candidate) + self.minutes(candidate, ends[1]) > _FAR
                ):
                    there = self._travel.journey(ends[0], candidate, clock.moment(outing.first))
                    back = self._travel.journey_by(candidate, ends[1], clock.moment(outing.last))
                else:
                    continue
                for journey, pair in ((there, (ends[0], candidate)), (back, (candidate, ends[1]))):
                    if journey and journey.legs:
                        arc = self._number[pair[0]], self._number[pair[1]]
                        minutes = math.ceil((journey.arrive - journey.legs[0].depart).total_seconds() / 60)
                        self._minutes[arc] = min(self._minutes[arc], minutes)
                if there and back and max(there.minutes, back.minutes) < outing.minutes:
                    break

    def minutes(self, origin: Spot, target: Spot) -> int:
        """A typical time, to choose by. Only `hops` and `reach` give times to plan by."""
        return self._minutes.item(self._number[origin], self._number[target])

    def on_map(self, spot: Spot) -> bool:
        return self._by_street.item(self._number[spot], self._number[spot])

    def between(self, candidates: list[Candidate]) -> Ints:
        """From each to each: the candidates, then each day's start and end."""
        numbers = [*(self._number[candidate] for candidate in candidates), *self._end_numbers]
        return self._minutes.take(numbers, 0).take(numbers, 1)

    def in_time(self, candidate: Candidate, windows: list[list[Window]]) -> Iterator[tuple[int, Window]]:
        """Of each day's windows, those that the day could use if it held no other visit."""
        number, ends = self._number[candidate], self._end_numbers
        there, back = self._quickest[ends[::2], number].tolist(), self._quickest[number, ends[1::2]].tolist()
        for day, outing in enumerate(self._outings):
            for window in windows[day]:
                begins = max(window.opens, outing.first + there[day])
                if begins <= window.latest and begins + window.minutes + back[day] <= outing.last:
                    yield day, window

    def hops(self, spots: list[Spot], vehicle: Spot | None = None) -> list[Hop]:
        """The quickest way through the spots. A vehicle stays where it was parked, and must end up at the last."""
        if not self._has_vehicle:
            return [Hop(origin, target, self.minutes(origin, target)) for origin, target in pairwise(spots)]
        number, walk, ride = self._number, self._on_foot.item, self._quickest.item
        best: dict[Spot, tuple[int, list[Hop]]] = {vehicle or spots[0]: (0, [])}  # by where the vehicle stands
        for left, (origin, target) in zip(range(len(spots) - 2, -1, -1), pairwise(spots), strict=True):
            start, end, rides = number[origin], number[target], []
            for parked, (total, hops) in best.items():
                at = number[parked]
                if not left or ride(at, end) < walk(at, end):
                    minutes = walk(start, at) + ride(at, end)
                    rides.append((total + minutes, [*hops, Hop(origin, target, minutes, parked)]))
            on_foot = Hop(origin, target, walk(start, end))
            best = {at: (total + on_foot.minutes, [*hops, on_foot]) for at, (total, hops) in best.items() if left}
            if rides:
                best[target] = min([*rides, *([best[target]] if target in best else [])], key=lambda way: way[0])
        return best[spots[-1]][1]

    def reach(self, hop: Hop, clock: Clock, leaving: int) -> tuple[int, int]:
        """The minute of arriving, and the minutes to keep in hand before a booking or a closing time."""
        if not self.timetabled:
            return leaving + hop.minutes, 0
        if (key := (hop.origin, hop.target, clock.date, leaving)) not in self._reached:
            found = self._travel.arrival(hop.origin, hop.target, clock.moment(leaving))
            self._reached[key] = (clock.whole_minute(found[0]), found[1]) if found else (leaving + NO_WAY, 0)
        return self._reached[key]

    def may_strand(self, hop: Hop, clock: Clock, leaving: int, due: int) -> bool:
        """Whether setting out a little late would mean arriving long after `due`, as when the last bus is missed."""
        return self.timetabled and self.reach(hop, clock, leaving + _A_LITTLE_LATE)[0] > due + _LONG_AFTER

    def journey(self, hop: Hop, leaving: datetime) -> Journey | None:
        """By the timetable."""
        if (key := (hop.origin, hop.target, leaving.timestamp())) not in self._timed:
            self._timed[key] = self._travel.journey(hop.origin, hop.target, leaving)
        return self._timed[key]

    def street_legs(self, hop: Hop, clock: Clock, leaving: int) -> list[Leg]:
        """Where there is no timetable."""
        stretches = [(hop.origin, hop.vehicle or hop.target, self._walking, self._on_foot)]
        if hop.vehicle:
            stretches.append((hop.vehicle, hop.target, self._travel, self._quickest))
        legs = []
        for origin, target, travel, matrix in stretches:
            minutes = matrix.item(self._number[origin], self._number[target])
            if 0 < minutes < NO_WAY:
                times = {"depart": clock.moment(leaving), "arrive": clock.moment(leaving := leaving + minutes)}
                legs += [replace(leg, **times) for leg in self._street_leg(origin, target, travel, times["depart"])]  # type: ignore[arg-type]
        return legs

    def remember(self, origin: Point, target: Point, legs: list[Leg]) -> None:
        """The legs that a plan already has, which saves finding their way along the streets again."""
        if len(legs) == 1 and (legs[0].from_, legs[0].to) == (origin.name, target.name):
            self._drawn[*origin[:2], *target[:2], legs[0].mode] = legs[0]

    def _street_leg(self, origin: Spot, target: Spot, travel: Travel, at: datetime) -> list[Leg]:
        if known := self._drawn.get((origin.lat, origin.lon, target.lat, target.lon, travel.mode)):
            return [replace(known, from_=origin.name, to=target.name)]
        journey = travel.journey(origin, target, at)
        return [replace(leg, mode=travel.mode) for leg in journey.legs] if journey else []


def _whole(minutes: Floats) -> Ints:
    return np.where(minutes == math.inf, NO_WAY, np.ceil(minutes).clip(0, NO_WAY - 1)).astype(np.int64)
