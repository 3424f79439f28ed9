"""The default ranker's network at request time, in NumPy. `network_fitting` holds the same network in PyTorch."""

from collections.abc import Callable
from typing import Self

import numpy as np

from nextstop.core.arrays import Bundle, Floats
from nextstop.models.nn.layers import layer
from nextstop.models.rankers.blend import BLEND, blend_weights
from nextstop.models.rankers.signal_ranker import SignalRanker
from nextstop.models.signal_names import (
    ANY_PLACE_NAMES,
    CANDIDATE_NAMES,
    REQUEST_NAMES,
    Alignment,
    signal_names,
    stored_names,
    without_names,
)


class Network(SignalRanker):
    """Corrects the blend that it was fitted on, by two hidden layers over a candidate's signals.

    The request shifts the first layer and weighs the second.
    """

    def __init__(self, weights: Bundle) -> None:
        self._weights, self.signals = weights, len(weights["first"])

    @classmethod
    def from_stored(cls, arrays: Bundle) -> Self:
        weights, stored = without_names(arrays), stored_names(arrays, "candidate")[: len(arrays["first"])]
        candidate = Alignment(stored, ANY_PLACE_NAMES if set(stored) <= set(ANY_PLACE_NAMES) else CANDIDATE_NAMES)
        request = Alignment.of(arrays, "request", REQUEST_NAMES)
        weights["first"] = candidate.apply(weights["first"])
        no_blend = np.zeros((len(BLEND), len(stored)), np.float32)  # format 1
        weights["blend_weights"] = candidate.apply(weights.get("blend_weights", no_blend), axis=1)
        for name in ("steering", "steering_bias"):  # they end in the direct weights
            weights[name] = candidate.apply(weights[name], axis=-1, start=sum(weights["second"].shape))
        for name in ("request", "request_low", "request_high"):
            weights[name] = request.apply(weights[name])
        return cls(weights)

    def save(self) -> Bundle:
        return self._weights | signal_names(candidate=CANDIDATE_NAMES[: self.signals], request=REQUEST_NAMES)

    def scorer(self, request: Floats) -> Callable[[Floats], Floats]:
        w = self._weights
        blend = blend_weights(request[None], w["blend_weights"])[0]
        # A request unlike any in training, such as one years after the last visit, counts as the nearest one seen.
        request = np.minimum(np.maximum(request, w["request_low"]), w["request_high"])
        steering = layer(request[None], w["request"], w["request_bias"])[0].dot(w["steering"]) + w["steering_bias"]
        first, second = w["second"].shape
        shift, out, direct = steering[:first], steering[first : first + second], steering[first + second :] + blend

        def score(rows: Floats) -> Floats:
            return layer(layer(rows, w["first"], shift), w["second"], w["second_bias"]).dot(out) + rows.dot(direct)

        return score
