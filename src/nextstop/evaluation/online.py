"""TRACE's online metrics: what visitors made of the lists that they were shown."""

from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.evaluation.intervals import Estimate, estimate, resampled_means

METRICS = ("click_rate", "ave_rating", "mrr", "distance_km")
UNRATED = 3.0  # the middle of the scale, and the same for every arm, which a model's expected stars would not be
FEWEST_VISITORS = 30  # below this a resampled interval is far narrower than it should be
_MOST_GROUPS = 2000


class Comparison(NamedTuple):
    """For each arm, an estimate of each of `METRICS`."""

    values: list[dict[str, Estimate]]
    differences: list[dict[str, Estimate]]  # from the first arm


def list_metrics(chosen: Mask, ratings: Floats, km: Floats, k: int) -> Floats:
    """Lists × `METRICS`, from arrays of lists × positions in which NaN is a rating or a distance that is not known."""
    chosen, ratings, km = chosen[:, :k], ratings[:, :k], km[:, :k]
    choices = chosen.sum(axis=1)
    rating = (chosen * np.nan_to_num(ratings, nan=UNRATED)).sum(axis=1) / np.maximum(choices, 1)
    reciprocal_rank = (chosen / np.arange(1, chosen.shape[1] + 1)).max(axis=1, initial=0)
    with np.errstate(invalid="ignore"):
        distance = np.nansum(km, axis=1) / np.isfinite(km).sum(axis=1)
    return np.column_stack([choices > 0, rating, reciprocal_rank, distance])


def compare_arms(per_visitor: Floats, arm: Ints, arms: int) -> Comparison:
    """From each visitor's own means of `METRICS`, so that a visitor counts once however many lists they asked for.

    Many visitors are dealt into groups, which are as independent as they are, and far quicker to resample.
    """
    groups = np.arange(len(arm)) % _MOST_GROUPS
    columns = np.full((len(arm), arms, len(METRICS)), np.nan, np.float64)
    columns[np.arange(len(arm)), arm] = per_visitor
    if len(arm):
        means = resampled_means(columns.reshape(len(arm), -1), groups).reshape(-1, arms, len(METRICS))
    else:
        means = np.full((1, arms, len(METRICS)), np.nan)
    means[1:, np.isfinite(columns).sum(axis=0) < FEWEST_VISITORS] = np.nan
    return Comparison(_estimates(means), _estimates(means - means[:, :1]))


def _estimates(means: Floats) -> list[dict[str, Estimate]]:
    return [dict(zip(METRICS, map(estimate, of_arm), strict=True)) for of_arm in means.transpose(1, 2, 0)]
