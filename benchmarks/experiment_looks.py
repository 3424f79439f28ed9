"""How often simulated experiments ever name a winner, when the operator looks at them again and again."""

import argparse

import numpy as np
from scipy.stats import norm

from nextstop.evaluation.online import FEWEST_VISITORS, compare_arms

LOOKS = 100
CASES = {"A/A": (0.3, 0.0), "A/A, rare clicks": (0.02, 0.0), "B has 5 points more clicks": (0.3, 0.05)}


def winners(rng: np.random.Generator, visitors: int, click_rate: float, lift: float) -> tuple[bool, bool]:
    """By the report's intervals, and by 95% intervals for one look. Visitors keep arriving, and come back."""
    arm, arrival = rng.integers(2, size=visitors), rng.random(visitors)
    owner = np.repeat(np.arange(visitors), rng.geometric(0.15, visitors))
    is_first = np.append(True, np.diff(owner) > 0)
    asked = arrival[owner] + rng.exponential(0.1, len(owner)) * ~is_first
    mean = click_rate + lift * arm
    chosen = rng.random(len(owner)) < rng.beta(2 * mean, 2 * (1 - mean))[owner]
    km = rng.gamma(4, 0.3, visitors)[owner] * rng.random(len(owner))
    metrics = chosen, chosen * rng.integers(1, 6, len(owner)), chosen / rng.geometric(0.4, len(owner)), km
    named = once = False
    for now in np.linspace(0, 1, LOOKS + 1)[1:]:
        lists = np.bincount(owner, asked <= now)
        seen = lists > 0
        means = np.column_stack([np.bincount(owner, each * (asked <= now))[seen] / lists[seen] for each in metrics])
        _, low, high = np.array(list(compare_arms(means, arm[seen], 2).differences[1].values()), float).T
        named |= bool(((low > 0) | (high < 0)).any())
        a, b = means[arm[seen] == 0], means[arm[seen] == 1]
        if min(len(a), len(b)) >= FEWEST_VISITORS:
            error = np.sqrt(a.var(axis=0) / len(a) + b.var(axis=0) / len(b))
            once |= bool((abs(a.mean(axis=0) - b.mean(axis=0)) > norm.ppf(0.975) * error).any())
    return named, once


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=100)
    parser.add_argument("--visitors", type=int, default=4000)
    args = parser.parse_args()
    rng = np.random.default_rng(0)
    for name, case in CASES.items():
        named, once = np.mean([winners(rng, args.visitors, *case) for _ in range(args.runs)], axis=0)
        print(f"{name} (simulated): a winner in {named:.1%} of runs; by intervals for one look, in {once:.1%}")


if __name__ == "__main__":
    main()
