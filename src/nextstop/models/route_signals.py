"""What the default router knows of each place, given the two ends of a journey and who makes it."""

from functools import cached_property

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.core.places import NO_CATEGORY
from nextstop.models.routing import Journey
from nextstop.models.trips import Company, Trips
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


def _log(values: Floats | Ints, offset: float) -> Floats:
    """In single precision, for which alone NumPy's logarithm is vectorised on most processors."""
    return np.log(np.add(values, offset, dtype=np.float32))


class Survey:
    """Every place as seen from one journey. `without` is a visitor whose own trips are not to count."""

    def __init__(self, trips: Trips, crowd: Crowd, journey: Journey, without: int | None = None) -> None:
        start, end, count = journey.start, journey.end, len(crowd)
        self._crowd, self._journey = crowd, journey
        self._located = crowd.facts["located"] > 0
        self._located[list(journey.secret)] = False
        self._visitors, self._passers = trips.fame(count, without)
        alone = Company(*np.zeros((3, count), np.int64))
        known = [_SECRET if place in journey.secret else place for place in (start, end)]
        self._ends = [
            alone if place == _SECRET else trips.company(place, other, count, without)
            for place, other in (known, known[::-1])
        ]
        self._km = self._km_from(start), self._km_from(end)
        self._pulls = [self._pull(km) for km in self._km]

    def plausibility(self) -> Floats:
        """A rough chance of each place's being a stop, cheap enough to work out for all."""
        together = self._ends[0].together + self._ends[1].together
        return (self._pulls[0] + self._pulls[1]) / 4 + together / (2 * together.sum() + 1)

    def signals(self, places: Ints) -> Floats:
        """Places × SIGNALS."""
        from_start, from_end = (
            (end.adjacent[places].astype(np.float32) + 2 * pull[places]) / float(end.adjacent.sum() + 2)
            for end, pull in zip(self._ends, self._pulls, strict=True)
        )
        columns = [
            _log(self._visitors[places], 1),
            _log(self._passers[places], 1),
            sum(_log(end.together[places], 1) for end in self._ends),
            sum(_log(end.adjacent[places], 1) for end in self._ends),
            _log(self._ends[0].between[places], 1),
            _log(from_start + from_end, 1e-3),
            sum(_log(km[places], 0.1) for km in self._km),
            _log(self._detour_km(places), 0.1),
            _log(self._crowd.facts["places_around"][places], 0.1),
            self._crowd.facts["importance"][places],
            self._taste(places),
            np.bincount(self._journey.history["place"], minlength=len(self._crowd))[places] > 0,
        ]
        return np.array(columns, np.float32).T  # each signal in one piece, which is quicker for a country's places

    def figures(self, places: Ints) -> dict[Reason, Floats | Ints]:
        """What a reason can quote."""
        on_the_map = self._located[places] & self._located[[self._journey.start, self._journey.end]].all()
        return {
            Reason.POPULAR: self._visitors[places],
            Reason.TOGETHER: np.maximum(self._ends[0].together[places], self._ends[1].together[places]),
            Reason.NEAR: np.where(on_the_map, self._detour_km(places), np.nan),
            Reason.NOTABLE: self._crowd.facts["importance"][places],
            Reason.TASTE: self._taste(places),
        }

    def _km_from(self, place: int) -> Floats:
        """A place without coordinates counts as middling far; from one, everything is equally near."""
        if not self._located[place]:
            return np.zeros(len(self._crowd), np.float32)
        offsets = self._crowd.arrays.xyz - self._crowd.arrays.xyz[:, place, None]
        km = np.sqrt(np.einsum("ap,ap->p", offsets, offsets))
        return km if self._located.all() else np.where(self._located, km, km.mean(where=self._located))

    def _detour_km(self, places: Ints) -> Floats:
        direct = max(self._km[0][self._journey.end], self._km[1][self._journey.start])
        return (self._km[0][places] + self._km[1][places] - direct).clip(0)

    def _pull(self, km: Floats) -> Floats:
        """Where someone would go next by gravity alone. It stands in for moves from a place that few have left."""
        pull = (self._visitors + 1).astype(np.float32) / (km + 0.2) ** 2
        pull[[self._journey.start, self._journey.end]] = 0
        return pull / pull.sum()

    def _taste(self, places: Ints) -> Floats:
        return self._tastes[self._crowd.arrays.category[places]]

    @cached_property
    def _tastes(self) -> Floats:
        """The log of how much more the visitor enjoys each category than everyone's visits would suggest."""
        history, category = self._journey.history[-_LOOK_BACK:], self._crowd.arrays.category
        usual = np.bincount(category, self._visitors + 1.0)
        been, poor = category[history["place"]], history["rating"] < 3
        enjoyed, regretted = (np.bincount(been[which], minlength=len(usual)) for which in (~poor, poor))
        taste = np.log((enjoyed + 1) / (usual * (enjoyed.sum() / usual.sum()) + regretted + 1))
        taste[NO_CATEGORY] = 0
        return taste
