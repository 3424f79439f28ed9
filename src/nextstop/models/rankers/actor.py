"""What feedback has taught, at request time, in NumPy. `online.trainer` learns it."""

import numpy as np

from nextstop.core.arrays import Bundle, Floats, Ints
from nextstop.core.context import Context
from nextstop.models.base import Features, Scoring
from nextstop.models.nn.layers import product

POOL = 200  # the ranker's best places, which the actor may reorder
LEAST_CHANCE = -15.0  # as a logarithm; a place that the ranker rules out counts as no less likely than this
TASKS = FIRST_STOP, DISCOVER, RETURN = range(3)  # where people start is not where they go on to


def task_of(context: Context) -> int:
    return RETURN if context.revisits else DISCOVER if len(context.history) else FIRST_STOP


class Actor:
    """Adds to a frozen ranker's scores: linear weights of its features, item biases, and for TRACE a small head."""

    def __init__(self, weights: Bundle, update: int | None = None) -> None:
        self.weights, self.update = weights, update
        self.tasks = weights.get("tasks", np.ones(len(TASKS), bool))  # those whose lists it changes

    def steer(self, scoring: Scoring, places: Ints, context: Context) -> Scoring:
        if scoring.features is None or not len(places) or not self.tasks[task_of(context)]:
            return scoring
        scores = scoring.scores
        pool = pool_of(scores)
        residual = self.residual(scoring.features(pool), log_chances(scores[pool]), places[pool], task_of(context))
        shift = np.full(len(scores), residual.min())  # so the rest stay below the pool
        shift[pool] = residual
        return scoring._replace(scores=scores + shift)

    def residual(self, features: Features, chances: Floats, places: Ints, task: int) -> Floats:
        w = self.weights
        linear_weights = w["linear_weights"][task]
        residual = features.actions @ linear_weights[:-1]
        residual += np.maximum(chances, LEAST_CHANCE, dtype=np.float32) * linear_weights[-1]
        if "out" in w:
            hidden = product(features.actions, w["of_action"])
            hidden += features.state @ w["of_state"] + w["by_task"][task]
            hidden += np.exp(chances, dtype=np.float32)[:, None] * w["of_chance"]
            residual += np.maximum(hidden, 0, out=hidden) @ w["out"]
        # The last bias is 0, and stands for any newer place.
        return residual + w["item_biases"][task].take(places, mode="clip")


def pool_of(scores: Floats) -> Ints:
    return np.arange(len(scores)) if len(scores) <= POOL else np.argpartition(-scores, POOL)[:POOL]


def log_chances(scores: Floats) -> Floats:
    shifted = scores - scores.max()
    return shifted - np.log(np.exp(shifted).sum())
