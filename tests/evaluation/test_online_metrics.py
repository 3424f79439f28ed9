import numpy as np
import pytest

from nextstop.core.outcomes import list_metrics
from nextstop.evaluation.online import METRICS, compare_arms


def test_metrics_are_those_worked_out_by_hand():
    assert list_metrics({1: 5, 3: 2}, 4) == (1, 3.5, 1 / 2)
    assert list_metrics({1: 5, 3: 2}, 3) == (1, 5, 1 / 2)
    assert list_metrics({3: 4}, 3) == list_metrics({}, 3) == (0, 0, 0)


def simulated_visitors(rng, count, eagerness=0.0):
    """Each visitor's means and lists. Some ask far more often than others, and each has a leaning of their own."""
    owner = np.repeat(np.arange(count), rng.geometric(0.15, count))
    leaning = np.clip(rng.beta(0.6, 1.2, count) + eagerness, 0, 1)[owner]
    chosen = rng.random(len(owner)) < leaning
    km = rng.gamma(4, 0.3, count)[owner] * rng.random(len(owner))
    metrics = chosen, chosen * rng.integers(1, 6, len(owner)), chosen / rng.geometric(0.4, len(owner)), km
    return np.column_stack([np.bincount(owner, column) / np.bincount(owner) for column in metrics])


def test_simulated_a_a_experiments_name_no_winner_however_often_one_looks():
    rng, runs, looks = np.random.default_rng(0), 100, np.geomspace(60, 1500, 30).astype(int)
    truth = simulated_visitors(rng, 100_000).mean(axis=0)
    winners, fixed_winners, misses = 0, 0, np.zeros(len(METRICS))
    for _ in range(runs):
        visitors, arm = simulated_visitors(rng, looks[-1]), rng.integers(2, size=looks[-1])
        found = [compare_arms(visitors[:seen], arm[:seen], 2) for seen in looks]
        differences = np.array([list(each.differences[1].values()) for each in found], float)
        winners += ((differences[..., 1] > 0) | (differences[..., 2] < 0)).any()
        values = np.array([list(each.values[0].values()) for each in found], float)
        misses += ((values[..., 1] > truth) | (values[..., 2] < truth)).any(axis=0)
        fixed_winners += (abs(differences[..., 0]) > 1.96 * visitors.std(axis=0) * np.sqrt(4 / looks[:, None])).any()
    assert max(winners, *misses) <= 0.05 * runs
    assert fixed_winners > 0.4 * runs  # by intervals that hold for one look


def test_a_real_difference_is_found_with_the_interval_that_theory_gives():
    rng = np.random.default_rng(1)
    first, second = simulated_visitors(rng, 20_000), simulated_visitors(rng, 20_000, eagerness=0.03)
    found = compare_arms(np.vstack([first, second]), np.repeat([0, 1], 20_000), 2).differences[1]["click_rate"]
    error = np.sqrt((first[:, 0].var() + second[:, 0].var()) / 20_000)
    assert found.value == pytest.approx(second[:, 0].mean() - first[:, 0].mean())
    assert found.high - found.low == pytest.approx(2 * 3.933 * error, rel=0.01)  # √(801/800 ln(801 / 0.0125²))
    assert found.low > 0


def test_arms_in_which_nobody_has_chosen_yet_are_not_taken_as_certain():
    visitors = np.zeros((80, len(METRICS)))
    visitors[-2:, :3] = 1
    found = compare_arms(visitors, np.repeat([0, 1], 40), 2)
    assert found.values[0]["click_rate"].high > 0.05
    assert found.differences[1]["click_rate"].low < 0


def test_a_small_arm_gets_no_interval_and_an_empty_one_no_value():
    found = compare_arms(simulated_visitors(np.random.default_rng(2), 59), np.repeat([0, 1], [30, 29]), 3)
    enough, small, empty = (arm["click_rate"] for arm in found.values)
    assert enough.low < enough.value < enough.high
    assert small.value > 0
    assert small.low is found.differences[1]["click_rate"].low is None
    assert empty == (None, None, None)
