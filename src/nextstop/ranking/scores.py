"""Holding a ranker or a router to its contract."""

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.core.errors import NextstopError


def checked_scores(model: object, given: Floats, places: Ints) -> Floats:
    scores = np.asarray(given, np.float64)
    if scores.shape != places.shape or np.count_nonzero(np.isfinite(scores)) < len(scores):
        raise NextstopError(f"{type(model).__name__}.score must give one finite number for each place.")
    return scores
