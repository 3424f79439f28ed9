"""Metrics of a ranking with one right answer, as their expected values under a random order of ties."""

import numpy as np

from nextstop.core.arrays import Floats, Ints


def rank_metrics(above: Ints, tied: Ints, k: int) -> dict[str, Floats]:
    """Each case's Acc@k (with one right answer, that is also Recall@k), MRR@k and NDCG@k."""
    ranks = np.arange(1, k + 1)
    metrics = {}
    for name, gain in (("acc", np.ones(k)), ("mrr", 1 / ranks), ("ndcg", 1 / np.log2(ranks + 1))):
        gained = np.concatenate(([0], np.cumsum(gain)))
        metrics[f"{name}@{k}"] = (gained[np.minimum(above + tied, k)] - gained[np.minimum(above, k)]) / np.maximum(
            tied, 1
        )
    return metrics
