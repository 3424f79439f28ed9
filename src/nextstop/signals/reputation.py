"""What everyone's ratings say of each place, and the ratings that a rater learns from."""

from collections.abc import Iterator
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Array, Floats, Ints
from nextstop.core.context import Dataset
from nextstop.core.visits import Records, Visits
from nextstop.signals.compiled import kernel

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
        visitors, raters, sums = _firsts(visits.records, size).T
        overall = sums.sum() / max(raters.sum(), 1)
        return cls(((sums + 5 * overall) / (raters + 5)).astype(np.float32), visitors.astype(np.float32))


@kernel
def _firsts(records: Records, size: int) -> Floats:
    """For each place its visitors, its raters, and the sum of their first ratings. A visitor's records are adjacent."""
    totals, latest = np.zeros((size, 3)), np.full((size, 2), -1, np.int32)
    for i in range(len(records)):
        user, place, rating = records[i]["user"], records[i]["place"], records[i]["rating"]
        totals[place, 0] += latest[place, 0] != user
        latest[place, 0] = user
        if not np.isnan(rating) and latest[place, 1] != user:
            latest[place, 1] = user
            totals[place, 1] += 1
            totals[place, 2] += rating
    return totals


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
    place, user, stars = (data.visits.records[name][keep] for name in ("place", "user", "rating"))
    place, user, size = place.astype(np.intp), user.astype(np.intp), len(data.places)  # or each count converts them
    tones = np.full(len(place), np.nan) if tones is None else tones[keep]
    days_ago = data.visits.days_ago[keep]
    days_ago -= days_ago.min()
    surprise = stars - rating[place]
    ratings_given = np.bincount(user)[user]
    generosity = (np.bincount(user, surprise)[user] - surprise) / (ratings_given + 2)  # at the other places

    def lean(values: Array, weights: Array, prior_strength: float, groups: Ints = place) -> Floats:
        """Each group's mean less the overall one, shrunk toward 0 by `prior_strength` ratings."""
        overall = (values * weights).sum() / max(weights.sum(), 1e-9)
        length = max(size, len(data.places.categories))
        return np.bincount(groups, (values - overall) * weights, length) / (
            np.bincount(groups, weights, length) + prior_strength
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
