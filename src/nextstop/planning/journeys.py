"""Travel times between a trip's places and the ends of its days, in whole minutes."""

import numpy as np

from nextstop.core.arrays import Ints
from nextstop.geo.travel import travel_times
from nextstop.planning.destination import Destination
from nextstop.planning.itinerary import Point
from nextstop.planning.trip import Trip
from nextstop.planning.wishes import Window, Wish

NO_WAY = 10_000  # minutes; longer than any day
BY = {"walk": "on foot", "cycle": "by bicycle", "drive": "by car"}


class Journeys:
    def __init__(self, wishes: list[Wish], trip: Trip, destination: Destination) -> None:
        self._outings = trip.outings
        self._ends = [point for outing in trip.outings for point in (outing.start, outing.end)]
        spots: list[Wish | Point] = list(dict.fromkeys([*self._ends, *wishes]))
        self._number = {spot: number for number, spot in enumerate(spots)}
        lat, lon = np.array([(spot.lat, spot.lon) for spot in spots]).T
        minutes, self._by_street = travel_times(lat, lon, trip.mode, destination.streets)
        self._minutes = np.where(np.isinf(minutes), NO_WAY, np.ceil(minutes).clip(0, NO_WAY - 1)).astype(np.int64)

    def minutes(self, origin: Wish | Point, target: Wish | Point) -> int:
        return self._minutes.item(self._number[origin], self._number[target])

    def by_street(self, origin: Wish | Point, target: Wish | Point) -> bool:
        return self._by_street.item(self._number[origin], self._number[target])

    def between(self, wishes: list[Wish]) -> Ints:
        """From each to each: the wishes, then each day's start and end."""
        numbers = [self._number[spot] for spot in (*wishes, *self._ends)]  # type: ignore[index]
        return self._minutes.take(numbers, 0).take(numbers, 1)

    def has_time(self, wish: Wish, window: Window, day: int) -> bool:
        """Whether a day could hold this visit if it held no other."""
        outing = self._outings[day]
        begins = max(window.opens, outing.first + self.minutes(outing.start, wish))
        return begins <= min(window.latest, outing.last - window.minutes - self.minutes(wish, outing.end))
