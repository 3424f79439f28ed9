import numpy as np
import pytest
from numpy import nan

from nextstop.evaluation.online import METRICS, compare_arms, list_metrics


def test_metrics_are_those_worked_out_by_hand():
    chosen = np.array([[0, 1, 0, 1], [0, 0, 0, 0], [0, 0, 1, 0], [0, 0, 0, 1]], bool)
    ratings = np.array([[nan, 5, nan, 2], [nan] * 4, [nan] * 4, [nan, nan, nan, 4]])
    km = np.array([[1, 2, 3, 10], [nan] * 4, [4, nan, 6, nan], [1, 1, 1, 5]])
    assert list_metrics(chosen, ratings, km, 4) == pytest.approx(
        np.array([[1, 3.5, 1 / 2, 4], [0, 0, 0, nan], [1, 3, 1 / 3, 5], [1, 4, 1 / 4, 2]]), nan_ok=True
    )
    assert list_metrics(chosen, ratings, km, 3)[[0, 3]].tolist() == [[1, 5, 1 / 2, 2], [0, 0, 0, 1]]


def simulated_visitors(rng, count, eagerness=0.0):
    """Each visitor's means and lists. Some ask far more often than others, and each has a leaning of their own."""
    owner = np.repeat(np.arange(count), rng.geometric(0.15, count))
    leaning = np.clip(rng.beta(0.6, 1.2, count) + eagerness, 0, 1)[owner]
    chosen = (rng.random(len(owner)) < leaning)[:, None] & (rng.geometric(0.4, (len(owner), 1)) == np.arange(1, 6))
    km = rng.gamma(4, 0.3, count)[owner, None] * rng.random(chosen.shape)
    metrics = list_metrics(chosen, rng.integers(1, 6, chosen.shape).astype(float), km, 5)
    return np.column_stack([np.bincount(owner, column) / np.bincount(owner) for column in metrics.T])


def test_intervals_of_simulated_a_a_experiments_cover_as_they_claim():
    rng, runs = np.random.default_rng(0), 300
    truth = simulated_visitors(rng, 100_000).mean(axis=0)
    values, differences = np.zeros((2, len(METRICS)))
    for _ in range(runs):
        found = compare_arms(simulated_visitors(rng, 200), rng.integers(2, size=200), 2)
        values += [low <= true <= high for (_, low, high), true in zip(found.values[0].values(), truth, strict=True)]
        differences += [low <= 0 <= high for _, low, high in found.differences[1].values()]
    shares = np.concatenate([values, differences]) / runs
    assert shares == pytest.approx(0.95, abs=0.04)  # three standard errors


def test_grouping_many_visitors_leaves_the_interval_that_theory_gives():
    rng = np.random.default_rng(1)
    first, second = simulated_visitors(rng, 20_000), simulated_visitors(rng, 20_000, eagerness=0.03)
    found = compare_arms(np.vstack([first, second]), np.repeat([0, 1], 20_000), 2).differences[1]["click_rate"]
    error = np.sqrt((first[:, 0].var() + second[:, 0].var()) / 20_000)
    assert found.value == pytest.approx(second[:, 0].mean() - first[:, 0].mean())
    assert found.high - found.low == pytest.approx(2 * 1.96 * error, rel=0.1)
    assert found.low > 0


def test_a_small_arm_gets_no_interval_and_an_empty_one_no_value():
    found = compare_arms(simulated_visitors(np.random.default_rng(2), 59), np.repeat([0, 1], [30, 29]), 3)
    enough, small, empty = (arm["click_rate"] for arm in found.values)
    assert enough.low < enough.value < enough.high
    assert small.value > 0
    assert small.low is found.differences[1]["click_rate"].low is None
    assert empty == (None, None, None)
