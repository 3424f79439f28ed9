"""The ranker of an untrained guide, and the start of a trained one: fixed weights on shrunk counts and distances."""

from collections.abc import Callable

import numpy as np

from nextstop.core.arrays import Floats
from nextstop.models.rankers.signal_ranker import SignalRanker
from nextstop.signals.catalog import CANDIDATE, REQUEST_ROW
from nextstop.signals.compiled import kernel

_ALWAYS = {
    "shrunk_fame": 0.85,
    "importance": 1.5,
    "located": 2.0,
    "distance_km": -0.2,
    "on_street": 0.15,
    "nearest_known_km": -0.25,
    "shrunk_move_chance": 0.4,
    "shrunk_likeness": 0.35,
    "category_places": 0.2,
    "category_after": 0.4,
    "category_loyalty": -0.8,  # offices and stations have many visitors, and few who come to discover them
    "hour_lift": 0.5,
    "visits": 0.5,
    "visits_14d": 0.5,
    "after_last": 0.4,
    "at_hour": 0.4,
    "is_last": -4.0,
}
# Added as a history grows: a regular has seen the famous places, and keeps to their own area and tastes.
_LONG_HISTORY = {"shrunk_fame": -0.65, "distance_km": -0.2, "category_places": 0.2, "places_around": -0.3}
_UNDERWAY = {"distance_km": -0.2}
_MOVED = {"distance_km": -0.2}  # the signals of the visitor's own area are silent then
_HALF_LONG = 10  # visits

BLEND = np.array(
    [[weights.get(signal.name, 0) for signal in CANDIDATE] for weights in (_ALWAYS, _LONG_HISTORY, _UNDERWAY, _MOVED)],
    np.float32,
)


class Blend(SignalRanker):
    reads_text = False
    holds_visitors = False

    def scorer(self, request: Floats) -> Callable[[Floats], Floats]:
        weights = blend_weights(request[None], BLEND)[0]
        return lambda rows: rows @ weights


@kernel
def blend_weights(requests: Floats, blend: Floats) -> Floats:
    """For each row of logarithms of the REQUEST signals, the weight of each candidate signal."""
    weights = np.empty((len(requests), blend.shape[1]), np.float32)
    for row, asked in enumerate(requests.reshape(-1).view(REQUEST_ROW)):
        history, underway, moved = np.expm1(asked["history"]), np.expm1(asked["underway"]), np.expm1(asked["moved"])
        for signal in range(blend.shape[1]):
            always, if_long, if_underway, if_moved = blend[:, signal]
            long = history / (history + _HALF_LONG)
            weights[row, signal] = always + long * if_long + underway * if_underway + moved * if_moved
    return weights
