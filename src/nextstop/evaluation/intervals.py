"""Intervals for means over cases. One visitor's cases are not independent, so visitors are what is resampled."""

from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Floats, Ints

RESAMPLES = 1000
_RESAMPLES_AT_ONCE = 100


class Estimate(NamedTuple):
    value: float | None
    low: float | None  # a 95% interval
    high: float | None


def resampled_means(values: Floats, visitors: Ints) -> Floats:
    """Each column's mean, without its NaNs: in row 0 over the cases as they are, then over resamples of visitors.

    All columns share the resamples, so the difference of two is a paired one.
    """
    count = int(visitors.max()) + 1
    sums, sizes = np.zeros((2, count, values.shape[1]))
    np.add.at(sums, visitors, np.nan_to_num(values))
    np.add.at(sizes, visitors, ~np.isnan(values))
    rng, means = np.random.default_rng(0), []
    for batch in range(1 + (RESAMPLES // _RESAMPLES_AT_ONCE if count > 1 else 0)):
        weights = np.ones((1, count))
        if batch:
            draws = rng.integers(count, size=(_RESAMPLES_AT_ONCE, count))
            weights = np.array([np.bincount(draw, minlength=count) for draw in draws], float)
        with np.errstate(invalid="ignore"):
            means.append(weights @ sums / (weights @ sizes))
    return np.vstack(means)


def estimate(means: Floats) -> Estimate:
    """From one column of `resampled_means`."""
    resamples = means[1:][~np.isnan(means[1:])]
    low, high = np.percentile(resamples, [2.5, 97.5]).tolist() if len(resamples) else (None, None)
    return Estimate(None if np.isnan(means[0]) else float(means[0]), low, high)
