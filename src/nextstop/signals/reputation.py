"""What everyone's ratings say of each place, and the ratings that a rater learns from."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Array, Floats, Ints
from nextstop.core.context import Dataset
from nextstop.core.moments import DAY
from nextstop.core.visits import Visits

REPUTATION = 9  # columns of `reputations`
_BLOCKS = 16
_FIRST_SHARE = 0.05  # of the ratings; these only ever describe later ones


class Standing(NamedTuple):
    """The two facts of a place that raters read from the current crowd, so that they follow later imports."""

    rating: Floats  # the mean, drawn toward everyone's
    visitors: Floats

    @classmethod
    def of(cls, visits: Visits, size: int) -> "Standing":
        """A visitor counts once for a place, with the first rating that they gave it."""
        rated_visits = visits.where(~np.isnan(visits.records["rating"]))
        first, rated = (each.records.compress(each.is_discovery) for each in (visits, rated_visits))
        overall = rated["rating"].mean(dtype=np.float64) if len(rated) else 0.0
        sums, counts = (np.bincount(rated["place"], weights, size) for weights in (rated["rating"], None))
        visitors = np.bincount(first["place"], minlength=size)
        return cls(((sums + 5 * overall) / (counts + 5)).astype(np.float32), visitors.astype(np.float32))


def rated_blocks(data: Dataset, most: int) -> Iterator[tuple[Dataset, Ints]]:
    """The latest rated visits in blocks of time, earliest first, each with all that came before its block."""
    visits = data.visits
    is_rated, instants = ~np.isnan(visits.records["rating"]), visits.records["instant"]
    rated = visits.where(is_rated)
    first = max(_FIRST_SHARE, 1 - most / max(len(rated), 1))
    cuts = np.unique([*rated.cuts(np.linspace(first, 1, _BLOCKS, endpoint=False).tolist()), np.inf])
    in_order = visits.time_order[is_rated[visits.time_order]]
    for start, end in pairwise(cuts):
        low, high = np.searchsorted(instants[in_order], [start, end])
        yield data.before(start), in_order[low:high][-most:]


def reputations(data: Dataset, rating: Floats, tones: Floats | None = None) -> Floats:
    """How each place departs from its mean `rating`. All zeros stand for a place of which nothing is known.

    `tones` holds the rating that each record's text suggests, and NaN without a text.
    """
    keep = ~np.isnan(data.visits.records["rating"])
    records, size = data.visits.records.compress(keep), len(data.places)
    tones = np.full(len(records), np.nan) if tones is None else tones[keep]
    place, user, stars = (np.ascontiguousarray(records[name]) for name in ("place", "user", "rating"))
    days_ago = (records["instant"].max() - records["instant"]) / DAY
    surprise = stars - rating[place]
    ratings_given = np.bincount(user)[user]
    generosity = (np.bincount(user, surprise)[user] - surprise) / (ratings_given + 2)  # at the other places

    def lean(values: Array, weights: Array, doubt: float, groups: Ints = place) -> Floats:
        """Each group's mean less the overall one, with the weight of `doubt` ratings on there being no difference."""
        overall = (values * weights).sum() / max(weights.sum(), 1e-9)
        length = max(size, len(data.places.categories))
        return np.bincount(groups, (values - overall) * weights, length) / (
            np.bincount(groups, weights, length) + doubt
        )

    everyone, category = np.ones(len(place)), data.places.category
    columns = [
        lean(surprise, np.exp(-days_ago / 120), 15),
        lean(surprise, np.exp(-days_ago / 500), 15),
        lean(surprise, ratings_given > 2, 10),
        lean(generosity, everyone, 5),
        lean(surprise**2, everyone, 10),
        lean(stars == 5, everyone, 5),
        lean(np.nan_to_num(tones - stars), ~np.isnan(tones), 10),
        lean(np.exp(-days_ago / 365), everyone, 5),
        lean(stars, 1 / np.bincount(place)[place].clip(10), 1, category[place])[category],
    ]
    return np.stack([column[:size] for column in columns], axis=1, dtype=np.float32)
