"""Travel times between a trip's places and the ends of its days, in whole minutes."""

from collections.abc import Iterator

import numpy as np

from nextstop.core.arrays import Ints
from nextstop.geo.travel import travel_times
from nextstop.planning.candidates import Candidate, Window
from nextstop.planning.destination import Destination
from nextstop.planning.itinerary import Point
from nextstop.planning.trip import Trip

NO_WAY = 10_000  # minutes; longer than any day
EASY_MINUTES = {"walk": 30, "cycle": 35, "drive": 60}  # a longer leg is a chore


class Journeys:
    def __init__(self, candidates: list[Candidate], trip: Trip, destination: Destination) -> None:
        self._outings = trip.outings
        ends = [point for outing in trip.outings for point in (outing.start, outing.end)]
        spots: list[Candidate | Point] = list(dict.fromkeys([*ends, *candidates]))
        self._number = {spot: number for number, spot in enumerate(spots)}
        self._end_numbers = np.array([self._number[point] for point in ends])
        lat, lon = np.array([(spot.lat, spot.lon) for spot in spots]).T
        minutes, self._by_street = travel_times(lat, lon, trip.mode, destination.streets)
        self._minutes = np.where(np.isinf(minutes), NO_WAY, np.ceil(minutes).clip(0, NO_WAY - 1)).astype(np.int64)

    def minutes(self, origin: Candidate | Point, target: Candidate | Point) -> int:
        return self._minutes.item(self._number[origin], self._number[target])

    def on_map(self, spot: Candidate | Point) -> bool:
        return self._by_street.item(self._number[spot], self._number[spot])

    def between(self, candidates: list[Candidate]) -> Ints:
        """From each to each: the wishes, then each day's start and end."""
        numbers = [*(self._number[candidate] for candidate in candidates), *self._end_numbers]
        return self._minutes.take(numbers, 0).take(numbers, 1)

    def in_time(self, candidate: Candidate, windows: list[list[Window]]) -> Iterator[tuple[int, Window]]:
        """Of each day's windows, those that the day could use if it held no other visit."""
        number, ends = self._number[candidate], self._end_numbers
        there, back = self._minutes[ends[::2], number].tolist(), self._minutes[number, ends[1::2]].tolist()
        for day, outing in enumerate(self._outings):
            for window in windows[day]:
                begins = max(window.opens, outing.first + there[day])
                if begins <= window.latest and begins + window.minutes + back[day] <= outing.last:
                    yield day, window
