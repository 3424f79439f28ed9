"""Everyone's trips as sequences of places, indexed so that those through one place are quick to read."""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from nextstop.core.arrays import Bundle, Ints, Mask, distinct, steps_in_runs
from nextstop.core.visits import Visits
from nextstop.signals.situation import TRIP_BREAK

LONGEST_TRIP = 30  # places; a longer one is cut into several
_STOPS_READ = 1500  # at one place; more would hardly change a count's logarithm
_TRIPS_READ = 8  # of one visitor at one place, so that nobody can crowd the others out


class TripStops(NamedTuple):
    """Each trip's first visit to each of its places: trip after trip, and visitor after visitor."""

    positions: Ints  # in the visits' records
    starts: Ints  # trip t has positions[starts[t] : starts[t + 1]]

    @classmethod
    def of(cls, visits: Visits) -> Self:
        """A trip is a visitor's visits with one trip_id or, without any, a run of them with no long pause."""
        records = visits.records
        stated = records["trip"] >= 0
        run = np.cumsum((visits.gaps > TRIP_BREAK) | np.roll(stated, 1))
        trip = np.where(stated, -1 - records["trip"].astype(np.int64), run)
        kept = np.sort(np.unique(trip << 32 | records["place"], return_index=True)[1])
        if stated.any():  # stated trips may interleave
            kept = kept[np.lexsort((-trip[kept], records["user"][kept]))]
        step = steps_in_runs(trip[kept])
        return cls(kept, np.append(np.flatnonzero(step % LONGEST_TRIP == 0), len(kept)))


class Company(NamedTuple):
    """For every place, how many visitors' trips joined it with a given one. At most _STOPS_READ, so 16 bits do."""

    together: Ints
    adjacent: Ints  # just before or after
    between: Ints  # on the way to or from a second given place


@dataclass(frozen=True, eq=False)
class Trips:
    """Counts are of visitors, not visits, so that one person's habit does not pass for a custom."""

    place: Ints  # by stop, like the next two
    owner: Ints
    trip: Ints
    starts: Ints  # by trip
    at_place: Ints  # stops of trips with company, place after place, in order within each
    place_starts: Ints
    visitors: Ints  # by place, like the next
    passers: Ints  # visitors who had it in the middle of a trip

    @classmethod
    def of(cls, visits: Visits, stops: TripStops, places: int) -> Self:
        place, owner = (visits.records[column][stops.positions] for column in ("place", "user"))
        lengths = np.diff(stops.starts)
        trip = np.repeat(np.arange(len(lengths), dtype=np.int32), lengths)
        by_place = np.argsort(place, kind="stable")
        pair = place[by_place].astype(np.int64) << 32 | owner[by_place]
        accompanied, inner = lengths[trip[by_place]] > 1, _is_inner(by_place, trip, stops.starts)
        at_place = by_place[accompanied][steps_in_runs(pair[accompanied]) < _TRIPS_READ].astype(np.int32)
        visitors, passers = (np.bincount(distinct(pairs) >> 32, minlength=places) for pairs in (pair, pair[inner]))
        place_starts = np.searchsorted(place[at_place], np.arange(places + 1))
        return cls(place, owner, trip, stops.starts, at_place, place_starts, visitors, passers)

    def to_bundle(self) -> Bundle:
        return dict(vars(self))

    def inner_stops(self, counted: Mask) -> Ints:
        """For each trip, how many of its inner stops are at places that `counted` marks."""
        inner = _is_inner(np.arange(len(self.place)), self.trip, self.starts)
        return np.bincount(self.trip[inner & counted[self.place]])

    def fame(self, places: int, without: int | None = None) -> tuple[Ints, Ints]:
        """`visitors` and `passers` for a guide that may have grown, as if one visitor had never come."""
        visitors, passers = np.zeros((2, places), np.int64)
        visitors[: len(self.visitors)], passers[: len(self.passers)] = self.visitors, self.passers
        if without is not None:
            own = np.arange(*self.owner.searchsorted(np.array([without, without + 1], self.owner.dtype)))
            visitors[self.place[own]] -= 1
            passers[self.place[own[_is_inner(own, self.trip, self.starts)]]] -= 1
        return visitors, passers

    def company(self, place: int, other_end: int, places: int, without: int | None = None) -> Company:
        here = self._stops_at(place)
        here = here[self.owner[here] != without] if without is not None else here
        first = self.starts[self.trip[here]]
        lengths = self.starts[self.trip[here] + 1] - first
        which = np.repeat(np.arange(len(here)), lengths)
        stop = np.arange(len(which)) + (first - lengths.cumsum() + lengths)[which]
        met, steps = self.place[stop], stop - here[which]
        steps_to_end = np.zeros(len(here), np.int64)
        steps_to_end[which[met == other_end]] = steps[met == other_end]
        between = steps * (steps_to_end[which] - steps) > 0
        pair = self.owner[stop].astype(np.int64) << 32 | met
        counts = np.zeros((3, places), np.uint16)
        for row, chosen in zip(counts, (steps != 0, abs(steps) == 1, between), strict=True):
            np.add.at(row, distinct(np.sort(pair[chosen])) & 0xFFFFFFFF, np.uint16(1))
        return Company(*counts)

    def moves(self, among: Ints) -> Ints:
        """How many visitors went straight from each of these different places to each."""
        size, number = len(among), np.full(max(len(self.visitors), among.max() + 1), -1, np.int16)
        number[among] = np.arange(size)
        here = np.concatenate([self._stops_at(place) for place in among.tolist()])
        here = here[number.take(self.place.take(here + 1, mode="clip")) >= 0]
        here = here[here + 1 < self.starts[self.trip[here] + 1]]
        cells = number[self.place[here]].astype(np.int64) * size + number[self.place[here + 1]]
        return np.bincount(distinct(np.sort(cells << 32 | self.owner[here])) >> 32, minlength=size**2).reshape(size, -1)

    def _stops_at(self, place: int) -> Ints:
        if place >= len(self.visitors):
            return self.at_place[:0]
        stops = self.at_place[self.place_starts[place] : self.place_starts[place + 1]]
        return stops[-_STOPS_READ:]


def _is_inner(stops: Ints, trip: Ints, starts: Ints) -> Mask:
    return (stops > starts[trip[stops]]) & (stops + 1 < starts[trip[stops] + 1])
