"""Counting visits into a crowd. Ages and trends are measured from the newest visit, never from the clock."""

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.spatial import KDTree
from threadpoolctl import threadpool_limits

from nextstop.core.arrays import Array, Floats, Ints
from nextstop.core.moments import CLOCK, DATE, DAY, HOUR
from nextstop.core.places import Places
from nextstop.core.text_vectors import TextVectors, blocks_of, unit
from nextstop.core.visits import Visits
from nextstop.geo.distance import in_space
from nextstop.signals.catalog import PLACE, PLACE_ROW
from nextstop.signals.clock import THURSDAY, month_of
from nextstop.signals.crowd import NOWHERE, Crowd
from nextstop.signals.links import find_links
from nextstop.signals.regions import Cells
from nextstop.signals.reputation import Standing
from nextstop.signals.themes import find_themes, latest_reviewed

MOST_CATEGORIES = 400
LARGE = 10_000  # places; fewer are quicker to weigh all than to choose from
_AROUND = 10  # the density around a place is read from the distance to this many neighbours
_PRIOR_PAIRS = 3


class Aggregator:
    """Builds crowds over one set of places; what depends on the places alone is worked out once."""

    def __init__(self, places: Places, text: TextVectors | None = None) -> None:
        self._places = places
        self._size = len(places)
        self._category = places.common_categories(MOST_CATEGORIES)
        self._categories = int(self._category.max(initial=0)) + 1
        self._importance = places.importance
        points = in_space(places.lat[places.located], places.lon[places.located])
        self._centre = np.median(points, axis=1) if points.size else np.zeros(3)
        self._xyz = np.full((3, self._size), NOWHERE, np.float32)
        self._xyz[:, places.located] = points - self._centre[:, None]
        self._cells = Cells(self._xyz, places.located) if self._size > LARGE else None
        self._text, self._content = text, np.zeros((self._size, 0), np.float32)
        if text is not None:
            content = text.of_places(np.arange(self._size))
            self._content, usual = content, content.mean(axis=0)
            for block in blocks_of(content):
                block[:] = unit(block - usual) * block.any(axis=1, keepdims=True)
        self._density, self._around = np.zeros(self._size), np.tile(np.arange(self._size)[:, None], _AROUND)
        if points.shape[1] > _AROUND:
            distances, nearest = KDTree(points.T).query(points.T, k=range(2, _AROUND + 2))
            self._around[places.located], radius = np.flatnonzero(places.located)[nearest], distances[:, -1]
            self._density[places.located] = _AROUND / (np.pi * (radius + 0.01) ** 2)

    def crowd(self, visits: Visits) -> Crowd:
        # BLAS's threads gain little here, stall on a busy machine, and would round by the number of cores.
        with threadpool_limits(1, "blas"):
            return self._crowd(visits)

    def _crowd(self, visits: Visits) -> Crowd:
        facts, reviewed = self._facts(visits), latest_reviewed(self._text, visits)
        appeal = (facts["expected_fame"] + facts["fame_this_quarter"] + 0.2) * (0.1 + self._importance) ** 2
        appeal /= appeal.sum()
        clocked = 2 * np.count_nonzero(visits.records["precision"] == CLOCK) > len(visits)
        return Crowd.from_bundle(
            {
                "facts": facts.view(np.float32).reshape(self._size, len(PLACE)),
                "rhythm": self._rhythm(visits),
                "appeal": appeal.astype(np.float32),
                "mass": np.sqrt(appeal, dtype=np.float32),
                "xyz": self._xyz,
                "centre": self._centre,
                "category": self._category,
                "category_moves": self._category_moves(visits),
                **find_themes(self._content, self._text, reviewed),
                "witnesses": self._witnesses(visits),
                **find_links(visits, self._size),
                **(self._cells.regions(appeal)._asdict() if self._cells else {}),
                "public": self._places.public.copy(),
                "closed": self._places.closed.copy(),
                "precision": np.array([CLOCK if clocked else DATE]),
            }
        )

    def _facts(self, visits: Visits) -> Array:
        place, new, days_ago = visits.records["place"].astype(np.intp), visits.is_discovery, visits.days_ago

        def total(weights: Array | None) -> Floats:
            return np.bincount(place, weights, self._size).astype(np.float64)

        def by_category(values: Floats) -> Floats:
            return np.bincount(self._category, values).astype(np.float64)[self._category]

        facts = np.zeros(self._size, PLACE_ROW)
        facts["rating"], facts["visitors"] = Standing.of(visits, self._size)
        visitors, count = facts["visitors"].astype(np.float64), total(None)
        facts["raters"] = total(new & ~np.isnan(visits.records["rating"]))
        facts["fame"] = _lift(visitors)
        for name, span in (("fame_this_year", 365), ("fame_this_quarter", 90), ("fame_lately", 20)):
            facts[name] = _lift(total(new * np.exp(-days_ago / span)))
        facts["shrunk_fame"] = _lift(total(new * np.exp(-days_ago / 365)) + _gamma_shape(visitors))
        facts["fame_as_first_stop"] = _lift(total((visits.steps == 0) * np.exp(-days_ago / 365)))
        facts["importance"], facts["unvisited"] = self._importance, visitors == 0
        facts["fame_around"] = np.sqrt(facts["fame"])[self._around].mean(axis=1) ** 2 * self._places.located
        if len(sample := np.flatnonzero(visitors)[:: 1 + self._size // 8000]):
            content, fame = self._content[sample], np.log(facts["fame"][sample])
            slope = np.linalg.solve(
                content.T @ content + 3 * np.eye(content.shape[1]), content.T @ (fame - fame.mean())
            )
            facts["expected_fame"] = np.where(visitors == 0, np.exp(fame.mean() + self._content @ slope), facts["fame"])
        loyalty = (by_category(count) + 1) / (by_category(visitors) + 1)
        facts["visits_per_visitor"] = (count + loyalty) / (visitors + 1)
        facts["category_loyalty"] = loyalty
        facts["category_fame"] = by_category(facts["fame"]) / by_category(np.ones(self._size))
        self._add_comings_and_goings(facts, visits)
        age, idle = np.zeros(self._size), np.full(self._size, np.inf)
        np.maximum.at(age, place, days_ago)
        np.minimum.at(idle, place, days_ago)
        facts["age_days"], facts["idle_days"] = age, np.minimum(idle, age)
        facts["places_around"], facts["located"] = self._density, self._places.located
        return facts

    def _add_comings_and_goings(self, facts: Array, visits: Visits) -> None:
        """How far and how soon people go on from each place, and how they first came to it."""
        arrivals = np.flatnonzero(visits.steps > 0)
        origin, place = visits.records["place"][arrivals - 1], visits.records["place"][arrivals]
        log_km = np.log(np.sqrt(sum((axis[place] - axis[origin]) ** 2 for axis in self._xyz)).clip(0.03, 50))
        gaps, new = visits.gaps[arrivals], visits.is_discovery[arrivals]
        facts["repeats"] = self._mean_by_place(origin, (place == origin) & (gaps <= DAY))
        facts["onward_km"] = np.exp(self._mean_by_place(origin, log_km))
        facts["inward_km"] = np.exp(self._mean_by_place(place[new], log_km[new]))
        facts["quick_onward"] = self._mean_by_place(origin, gaps < HOUR / 2)
        facts["quick_inward"] = self._mean_by_place(place[new], gaps[new] < HOUR / 2)

    def _mean_by_place(self, place: Ints, values: Array, prior_strength: float = 3) -> Floats:
        """Smoothed toward the category's mean, and that toward everyone's."""

        def mean(groups: Ints, size: int, prior: Floats) -> Floats:
            return (np.bincount(groups, values, size) + prior_strength * prior) / (
                np.bincount(groups, None, size) + prior_strength
            )

        overall = np.array(values.sum() / max(len(values), 1))
        return mean(place, self._size, mean(self._category[place], self._categories, overall)[self._category])

    def _rhythm(self, visits: Visits) -> Floats:
        records = visits.records
        local = records["instant"] + records["offset"]
        day = (local // DAY).astype(np.int64)
        weekday = (day + THURSDAY) % 7
        hour = (local % DAY // HOUR).astype(np.int64) + 24 * (weekday >= 5)
        month = month_of(day)

        def counts(slot: Ints, slots: int, weights: Array | None = None) -> Floats:
            cells = np.bincount(records["place"].astype(np.int64) * slots + slot, weights, self._size * slots)
            return cells.astype(np.float32).reshape(self._size, slots)

        hours = counts(hour, 48, records["precision"] == CLOCK).reshape(self._size, 2, 24)
        hours = gaussian_filter1d(hours, 1.0, axis=2, mode="wrap").reshape(self._size, 48)
        profiles = [(hours, 10), (counts(weekday, 7), 15), (counts(month, 12, visits.is_discovery), 40)]
        firsts = counts(hour % 24, 24, visits.is_discovery & (records["precision"] == CLOCK))
        hourly_visitors = np.roll(firsts, 1, axis=1) + firsts + np.roll(firsts, -1, axis=1)
        return np.hstack([*(self._profile_lift(*profile) for profile in profiles), hourly_visitors], dtype=np.float32)

    def _witnesses(self, visits: Visits) -> Ints:
        firsts = visits.records.compress(visits.is_discovery)
        month = month_of(((firsts["instant"] + firsts["offset"]) // DAY).astype(np.int64))
        cells = np.bincount(firsts["place"].astype(np.int64) * 12 + month, minlength=self._size * 12)
        return cells.clip(max=255).astype(np.uint8).reshape(-1, 12)

    def _profile_lift(self, counts: Floats, prior_strength: float) -> Floats:
        """Each place's profile over everyone's, smoothed toward its category's with `prior_strength` visits' weight."""
        overall = _shares(counts.sum(axis=0) + 1)
        of_category = np.stack([np.bincount(self._category, slot, self._categories) for slot in counts.T], axis=1)
        return (
            _shares(counts + prior_strength * _shares(of_category + prior_strength * overall)[self._category]) / overall
        )

    def _category_moves(self, visits: Visits) -> Floats:
        category, size = self._category[visits.records["place"]], self._categories
        arrivals = np.flatnonzero(visits.steps > 0)
        moves = np.bincount(category[arrivals - 1] * size + category[arrivals], minlength=size**2).reshape(size, size)
        expected = moves.sum(axis=1, keepdims=True) * _shares(moves.sum(axis=0) + 1)
        return ((moves + 3) / (expected + 3)).astype(np.float32)


def _shares(counts: Array) -> Floats:
    return counts / counts.sum(axis=-1, keepdims=True)


def _gamma_shape(visitors: Floats) -> float:
    """How many visitors to add to every place's count: few where some places clearly draw far more than others.

    It is the shape of the gamma prior under Poisson counts, from how much more often than by chance two visitors
    chose the same place. Until there are many such pairs it stays near 1.
    """
    pairs, by_chance = (visitors * (visitors - 1)).sum(), visitors.sum() ** 2 / max(len(visitors), 1)
    return float(1 / max((pairs + 2 * _PRIOR_PAIRS) / (by_chance + _PRIOR_PAIRS) - 1, 0.2))


def _lift(counts: Floats) -> Floats:
    return counts / counts.mean() if counts.any() else counts
