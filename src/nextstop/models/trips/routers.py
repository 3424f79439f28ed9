"""The default router: a softmax over which places lie in the middle of a trip, given its ends and its length."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Bundle, Floats, Ints, nested, within
from nextstop.core.context import Dataset
from nextstop.core.visits import Visits
from nextstop.models.base import Run
from nextstop.models.signal_names import Alignment, signal_names
from nextstop.models.trips.base import RouteQuery, Router
from nextstop.models.trips.signals import SIGNALS, Survey, Terrain
from nextstop.models.trips.trip_index import Trips, TripStops
from nextstop.signals.catalog import Reason
from nextstop.signals.crowd import Crowd

_PRIOR_STRENGTH = 10.0  # in trips
_MOST_CASES = 1000
_CASES_PER_VISITOR = 20
_SAMPLED_PLACES = 150


def _weights(**by_signal: float) -> Floats:
    """A row for a trip with one inner stop, and a row for the change with the log of the number of those."""
    return np.array([[by_signal.get(name, 0.0) for name in SIGNALS], [0.0] * len(SIGNALS)])


_PRIOR = _weights(**{name: weight for name, (_, weight) in SIGNALS.items()})


class _Case(NamedTuple):
    """One real trip, over a sample of places."""

    signals: Floats
    log_chance: Floats  # of each place's being in the sample
    truth: Floats  # sums to 1 over the trip's inner stops


class CountingRouter(Router):
    """Counts trips, and weighs the signals by rule of thumb. It routes in a guide that has not been trained."""

    reads_text = False
    weights = _PRIOR
    _latest: Survey | None = None

    def fit(self, data: Dataset, run: Run) -> None:
        self.count_trips(data)

    def count_trips(self, data: Dataset) -> None:
        """The trips are all that it keeps of visitors, so after an erasure it can count again and keep its weights."""
        self._stops = TripStops.of(data.visits)
        self._trips = Trips.of(data.visits, self._stops, len(data.places))

    def save(self) -> Bundle:
        return nested("trips", self._trips.to_bundle()) | {"weights": self.weights} | signal_names(route=list(SIGNALS))

    def load(self, arrays: Bundle) -> None:
        self._trips = Trips(**within("trips", arrays))
        self.weights = Alignment.of(arrays, "route", list(SIGNALS)).apply(arrays["weights"], axis=1)

    def score(self, crowd: Crowd, journey: RouteQuery, places: Ints) -> Floats:
        return self._survey(crowd, journey).scores(_by_length(journey) @ self.weights).take(places)

    def moves(self, among: Ints) -> Ints:
        return self._trips.moves(among)

    def grounds(self, crowd: Crowd, journey: RouteQuery, places: Ints) -> list[list[tuple[Reason, float]]]:
        survey, public = self._survey(crowd, journey), np.flatnonzero(crowd.arrays.public)
        usual = survey.signals(public[:: 1 + len(public) // _SAMPLED_PLACES]).mean(axis=0)
        lifts = (survey.signals(places) - usual) * (_by_length(journey) @ self.weights)
        figures = survey.figures(places)
        credits = lifts @ np.array([[reason == each for each in figures] for reason, _ in SIGNALS.values()])
        reasons = list(figures)
        return [
            [(reasons[at], float(figures[reasons[at]][row])) for at in np.argsort(-credit) if credit[at] > 0]
            for row, credit in enumerate(credits)
        ]

    def _survey(self, crowd: Crowd, journey: RouteQuery) -> Survey:
        """The latest is kept, since a route's reasons follow its scores, and its terrain serves the next journey."""
        survey = self._latest
        if survey is None or survey.terrain.trips is not self._trips or survey.terrain.crowd is not crowd:
            survey = Survey(Terrain(self._trips, crowd), journey)
        elif survey.journey is not journey:
            survey = Survey(survey.terrain, journey)
        self._latest = survey
        return survey


class PopularRouter(CountingRouter):
    weights = _weights(visitors=1)


class NearestRouter(CountingRouter):
    weights = _weights(detour=-1)


class TripRouter(CountingRouter):
    def fit(self, data: Dataset, run: Run) -> None:
        from nextstop.signals.aggregator import Aggregator  # slow to import, and requests do without

        run.progress("Learning routes", 0.0)
        super().fit(data, run)
        # Only what the crowd says of places themselves is read, so it needs no visits.
        crowd = Aggregator(data.places).crowd(data.visits.where(np.zeros(len(data.visits), bool)))
        cases = list(self._cases(data.visits, crowd, np.random.default_rng(run.seed)))
        self.weights = _likeliest_weights(cases) if cases else _PRIOR
        run.progress("Learning routes", 1.0)

    def _cases(self, visits: Visits, crowd: Crowd, rng: np.random.Generator) -> Iterator[_Case]:
        """Each is described without its own visitor's trips, as a new visitor's request will be."""
        trips, public, terrain = self._trips, crowd.arrays.public, Terrain(self._trips, crowd)
        usable = np.flatnonzero(trips.inner_stops(public))
        owner = trips.owner[trips.starts[usable]]
        usable = usable[owner.searchsorted(owner, "right") - np.arange(len(owner)) <= _CASES_PER_VISITOR]
        for trip in rng.permutation(usable)[:_MOST_CASES]:
            first, last = trips.starts[trip : trip + 2]
            start, *inner, end = trips.place[first:last].tolist()
            journey = RouteQuery(start, end, len(inner) + 2, visits.history_before(self._stops.positions[first]))
            survey = Survey(terrain.without(trips.owner[first]), journey)
            chance = (_SAMPLED_PLACES * survey.plausibility()).clip(max=1)
            chance[inner], chance[[start, end]] = 1, 0
            sample = np.flatnonzero(public & (rng.random(len(chance)) < chance))
            signals = survey.signals(sample)
            truth = (sample[:, None] == inner).any(axis=1)
            weighted = np.hstack([factor * signals for factor in _by_length(journey)])
            yield _Case(weighted, np.log(chance[sample]), truth / truth.sum())


def _by_length(journey: RouteQuery) -> Floats:
    return np.array([1, np.log(max(journey.stops - 2, 1))])


def _likeliest_weights(cases: list[_Case]) -> Floats:
    from scipy.optimize import minimize
    from threadpoolctl import threadpool_limits

    signals, log_chance, truth = map(np.concatenate, zip(*cases, strict=True))
    sizes = np.array([len(case.truth) for case in cases])
    starts = sizes.cumsum() - sizes
    # A softmax ignores what a case's places share; taking it out lets the search converge in fewer steps.
    signals -= np.repeat(np.add.reduceat(signals, starts) / sizes[:, None], sizes, axis=0)

    def loss(weights: Floats) -> tuple[float, Floats]:
        logits = signals @ weights - log_chance
        logits -= np.repeat(np.maximum.reduceat(logits, starts), sizes)
        odds = np.exp(logits)
        totals, stray = np.add.reduceat(odds, starts), weights - _PRIOR.ravel()
        value = np.log(totals).sum() - truth @ logits + _PRIOR_STRENGTH / 2 * stray @ stray
        return value, (odds / np.repeat(totals, sizes) - truth) @ signals + _PRIOR_STRENGTH * stray

    with threadpool_limits(1, "blas"):  # so that the weights do not depend on the number of cores
        found = minimize(loss, _PRIOR.ravel(), jac=True, method="L-BFGS-B", options={"ftol": 1e-6, "maxcor": 30})
    return found.x.reshape(_PRIOR.shape)
