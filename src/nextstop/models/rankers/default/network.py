"""The default ranker's network at request time, in NumPy. `network_fitting` holds the same network in PyTorch."""

from collections.abc import Callable

import numpy as np

from nextstop.core.arrays import Bundle, Floats
from nextstop.models.nn.layers import layer
from nextstop.models.rankers.signal_ranker import SignalRanker


class Network(SignalRanker):
    """Two hidden layers over a candidate's signals. The request shifts the first and weighs the second."""

    def __init__(self, weights: Bundle) -> None:
        self._weights, self.signals = weights, len(weights["first"])

    def save(self) -> Bundle:
        return self._weights

    def scorer(self, request: Floats) -> Callable[[Floats], Floats]:
        w = self._weights
        # A request unlike any in training, such as one years after the last visit, counts as the nearest one seen.
        request = np.minimum(np.maximum(request, w["request_low"]), w["request_high"])
        steering = layer(request[None], w["request"], w["request_bias"])[0].dot(w["steering"]) + w["steering_bias"]
        first, second = w["second"].shape
        shift, out, direct = steering[:first], steering[first : first + second], steering[first + second :]

        def score(rows: Floats) -> Floats:
            return layer(layer(rows, w["first"], shift), w["second"], w["second_bias"]).dot(out) + rows.dot(direct)

        return score
