"""How well expected stars put one visitor's rated places in order, beside what a random order would get."""

import numpy as np

from nextstop.core.arrays import Floats

RELEVANT = 3.5  # stars
ORDER_METRICS = ["precision", "random_precision", "recall", "random_recall", "ndcg", "random_ndcg"]


def order_metrics(expected: Floats, given: Floats, n: int) -> list[float]:
    """ORDER_METRICS of the first `n` places. Recall is NaN where none is relevant. Ties count as shuffled."""
    relevant, discounts = given >= RELEVANT, 1 / np.log2(np.arange(n) + 2)
    ideal = np.sort(given)[::-1][:n] @ discounts

    def figures(scores: Floats) -> tuple[float, float, float]:
        _, tie, sizes = np.unique(-scores, return_inverse=True, return_counts=True)
        hits, gains = (np.repeat(np.bincount(tie, each) / sizes, sizes)[:n] for each in (relevant, given))
        return (
            hits.sum() / n,
            hits.sum() / relevant.sum() if relevant.any() else np.nan,
            float(gains @ discounts / ideal),
        )

    return [figure for pair in zip(figures(expected), figures(np.zeros(len(given))), strict=True) for figure in pair]
