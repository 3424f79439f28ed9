"""What the default router knows of each place, given the two ends of a journey and who makes it."""

from collections.abc import Iterator
from copy import copy
from functools import cached_property
from typing import Self

import numpy as np

from nextstop.core.arrays import Array, Floats, Ints
from nextstop.core.places import NO_CATEGORY
from nextstop.models.trips.base import RouteQuery
from nextstop.models.trips.trip_index import Company, Trips
from nextstop.signals.catalog import Reason
from nextstop.signals.crowd import Crowd

# Each signal's reason, and its weight before any trip is seen. Fitting moves a weight only as far as the trips demand.
SIGNALS = {
    "visitors": (Reason.POPULAR, 0.3),
    "passers": (Reason.POPULAR, 0.0),
    "together": (Reason.TOGETHER, 0.3),
    "adjacent": (Reason.TOGETHER, 0.3),
    "between": (Reason.TOGETHER, 0.1),
    "next_chance": (Reason.TOGETHER, 0.0),
    "distance": (Reason.NEAR, -0.5),
    "detour": (Reason.NEAR, -0.3),
    "density": (None, 0.0),  # of places around; it tells how much of a place's traffic is owed to its neighbours
    "importance": (Reason.NOTABLE, 6.0),
    "taste": (Reason.TASTE, 0.5),
    "known": (Reason.HABIT, 0.0),  # keeps residents' returns out of the other weights
}
_LOOK_BACK = 200
_SECRET = -1
_ALONE = Company(*np.zeros((3, 1), np.uint16))


def _log(values: Floats | Ints, offset: float) -> Floats:
    """In single precision, for which alone NumPy's logarithm is vectorised on most processors."""
    return np.log(np.add(values, offset, dtype=np.float32))


def _at(values: Array, places: Ints | None) -> Array:
    """None is every place. A single value stands for all places."""
    return values if places is None else values.take(places, mode="clip")


class Terrain:
    """What is the same for every journey, each column in one piece. `left_out` is a visitor who does not count."""

    def __init__(self, trips: Trips, crowd: Crowd) -> None:
        self.trips, self.crowd = trips, crowd
        self.located, self.importance = crowd.facts["located"] > 0, crowd.facts["importance"].copy()
        self.density = _log(crowd.facts["places_around"], 0.1)
        self.category = crowd.arrays.category.astype(np.intp)
        self._count(None)

    def without(self, visitor: int) -> Self:
        twin = copy(self)
        twin._count(visitor)
        return twin

    def _count(self, left_out: int | None) -> None:
        visitors, passers = self.trips.fame(len(self.crowd), left_out)
        self.left_out, self.mass = left_out, np.add(visitors, 1, dtype=np.float32)
        self.visitors, self.passers = np.log(self.mass), _log(passers, 1)
        self.by_category = np.bincount(self.category, self.mass)


class Survey:
    """Every place as seen from one journey."""

    def __init__(self, terrain: Terrain, journey: RouteQuery) -> None:
        start, end, count = journey.start, journey.end, len(terrain.crowd)
        self.terrain, self.journey = terrain, journey
        self._located, self._known = terrain.located.copy(), np.zeros(count, bool)
        self._located[list(journey.secret)], self._known[journey.history["place"]] = False, True
        told = [_SECRET if place in journey.secret else place for place in (start, end)]
        self._ends = [
            _ALONE if place == _SECRET else terrain.trips.company(place, other, count, terrain.left_out)
            for place, other in (told, told[::-1])
        ]
        self._km = self._km_from(start), self._km_from(end)
        self._gravities = [self._gravity(km) for km in self._km]

    def plausibility(self) -> Floats:
        """A rough chance of each place's being a stop, cheap enough to work out for all."""
        together = self._ends[0].together + self._ends[1].together
        return (self._gravities[0] + self._gravities[1]) / 4 + together / (2 * together.sum() + 1)

    def signals(self, places: Ints) -> Floats:
        """Places × SIGNALS."""
        return np.array(list(self._columns(places)), np.float32).T

    def scores(self, weights: Floats) -> Floats:
        """Of every place. One signal at a time, so that a country's places stay in the processor's cache."""
        scores = np.zeros(len(self._known), np.float32)
        for weight, column in zip(weights.astype(np.float32), self._columns(None), strict=True):
            scores += weight * column
        return scores

    def figures(self, places: Ints) -> dict[Reason, Floats | Ints]:
        """What a reason can quote."""
        on_the_map = self._located[places] & self._located[[self.journey.start, self.journey.end]].all()
        return {
            Reason.POPULAR: self.terrain.crowd.facts["visitors"][places],
            Reason.TOGETHER: np.maximum(*(_at(end.together, places) for end in self._ends)),
            Reason.NEAR: np.where(on_the_map, self._detour_km(places), np.nan),
            Reason.NOTABLE: self.terrain.importance[places],
            Reason.TASTE: self._taste(places),
        }

    def _columns(self, places: Ints | None) -> Iterator[Array]:
        terrain, (start, end) = self.terrain, self._ends
        yield _at(terrain.visitors, places)
        yield _at(terrain.passers, places)
        yield _log(_at(start.together, places), 1) + _log(_at(end.together, places), 1)
        yield _log(_at(start.adjacent, places), 1) + _log(_at(end.adjacent, places), 1)
        yield _log(_at(start.between, places), 1)
        from_start, from_end = (
            (_at(each.adjacent, places) + 2 * _at(gravity, places)) / float(each.adjacent.sum(dtype=np.uint16) + 2)
            for each, gravity in zip(self._ends, self._gravities, strict=True)
        )
        yield _log(from_start + from_end, 1e-3)
        yield _log(_at(self._km[0], places), 0.1) + _log(_at(self._km[1], places), 0.1)
        yield _log(self._detour_km(places), 0.1)
        yield _at(terrain.density, places)
        yield _at(terrain.importance, places)
        yield self._taste(places)
        yield _at(self._known, places)

    def _km_from(self, place: int) -> Floats:
        """A place without coordinates counts as middling far; from one, everything is equally near."""
        if not self._located[place]:
            return np.zeros(1, np.float32)
        xyz = self.terrain.crowd.arrays.xyz
        offsets = xyz - xyz[:, place, None]
        km = np.sqrt(np.einsum("ap,ap->p", offsets, offsets))
        return km if self._located.all() else np.where(self._located, km, km.mean(where=self._located))

    def _detour_km(self, places: Ints | None) -> Floats:
        from_start, from_end = self._km
        direct = max(from_start.take(self.journey.end, mode="clip"), from_end.take(self.journey.start, mode="clip"))
        return np.maximum(_at(from_start, places) + _at(from_end, places) - direct, 0)

    def _gravity(self, km: Floats) -> Floats:
        """Where someone would go next by gravity alone. It stands in for moves from a place that few have left."""
        gravity = self.terrain.mass / (km + 0.2) ** 2
        gravity[self.journey.start] = gravity[self.journey.end] = 0
        gravity /= gravity.sum()
        return gravity

    def _taste(self, places: Ints | None) -> Floats:
        return _at(self._tastes, _at(self.terrain.category, places))

    @cached_property
    def _tastes(self) -> Floats:
        """The log of how much more the visitor enjoys each category than everyone's visits would suggest."""
        history, usual = self.journey.history[-_LOOK_BACK:], self.terrain.by_category
        been, poor = self.terrain.category[history["place"]], history["rating"] < 3
        enjoyed, regretted = (np.bincount(been[which], minlength=len(usual)) for which in (~poor, poor))
        taste = np.log((enjoyed + 1) / (usual * (enjoyed.sum() / usual.sum()) + regretted + 1))
        taste[NO_CATEGORY] = 0
        return taste.astype(np.float32)
