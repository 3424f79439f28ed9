"""Comparing an experiment's arms, with intervals that hold however often one looks at them.

They are the asymptotic confidence sequences of "Time-uniform central limit theory and asymptotic confidence sequences":
Robbins's normal mixture, with the variance estimated from the sample.
"""

from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Floats, Ints, or_none
from nextstop.evaluation.intervals import Estimate

METRICS = ("click_rate", "ave_rating", "mrr", "distance_km")
FEWEST_VISITORS = 30  # below this a sample's variance is too rough a guess
_RISK = 0.05
_MIXTURE = 50  # visitors. The intervals are at their best at about ten times as many, and change slowly from there
_LARGEST = np.array([1, 5, 1, 0])  # of each metric; a distance has no bound


class Comparison(NamedTuple):
    """For each arm, an estimate of each of `METRICS`."""

    values: list[dict[str, Estimate]]
    differences: list[dict[str, Estimate]]  # from the first arm


def compare_arms(per_visitor: Floats, arm: Ints, arms: int) -> Comparison:
    """From each visitor's own means of `METRICS`, so that a visitor counts once however many lists they asked for.

    The differences share the risk: between equal arms, the chance that any of them ever excludes zero is at most 5%.
    """
    largest = np.fmax(_LARGEST, np.fmax.reduce(per_visitor, axis=0, initial=0))
    counts, means, variances = np.stack([_moments(per_visitor[arm == at], largest) for at in range(arms)], axis=1)
    differences = _radius(counts + counts[0], variances + variances[0], _RISK / (len(METRICS) * (arms - 1)))
    radius = _radius(counts, variances, _RISK)
    ceilings = np.where(_LARGEST, _LARGEST, np.inf)
    return Comparison(
        _estimates(means, np.maximum(means - radius, 0), np.minimum(means + radius, ceilings)),
        _estimates(means - means[0], means - means[0] - differences, means - means[0] + differences),
    )


def _moments(values: Floats, largest: Floats) -> Floats:
    """Each column's count, mean, and the variance of that mean, which is NaN for too few values.

    One imagined outlier adds to the variance, so that an arm in which nobody has chosen yet is not taken as certain.
    """
    count = np.isfinite(values).sum(axis=0)
    with np.errstate(invalid="ignore", divide="ignore"):
        mean = np.nansum(values, axis=0) / count
        variance = (np.nansum((values - mean) ** 2, axis=0) + largest**2) / count**2
    return np.array([count, mean, np.where(count < FEWEST_VISITORS, np.nan, variance)])


def _radius(count: Floats, variance: Floats, risk: float) -> Floats:
    grown = np.maximum(count, 1) / _MIXTURE
    return np.sqrt(variance * (1 + 1 / grown) * np.log((1 + grown) / risk**2))


def _estimates(*columns: Floats) -> list[dict[str, Estimate]]:
    return [
        dict(zip(METRICS, map(Estimate, *map(or_none, of_arm)), strict=True)) for of_arm in zip(*columns, strict=True)
    ]
