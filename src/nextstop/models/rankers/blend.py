"""The ranker of an untrained guide: the simple rules and the visitor's taste in categories, with fixed weights."""

from collections.abc import Callable

import numpy as np

from nextstop.core.arrays import Floats
from nextstop.models.rankers.signal_ranker import SignalRanker
from nextstop.signals.catalog import CANDIDATE

_WEIGHTS = {
    "visitors": 0.3,
    "fame_this_quarter": 0.3,
    "importance": 1.5,
    "distance_km": -0.6,
    "on_street": 0.1,
    "move_chance": 0.3,
    "like_history": 0.3,
    "category_places": 0.2,
    "hour_lift": 0.5,
    "visits": 0.5,
    "visits_14d": 0.5,
    "after_last": 0.4,
    "at_hour": 0.4,
    "is_last": -4.0,
}
_VECTOR = np.array([_WEIGHTS.get(signal.name, 0) for signal in CANDIDATE], np.float32)


class Blend(SignalRanker):
    reads_text = False

    def scorer(self, request: Floats) -> Callable[[Floats], Floats]:
        return lambda rows: rows @ _VECTOR
