"""The default ranker's network at request time, in NumPy. `network_fitting` holds the same network in PyTorch."""

from collections.abc import Callable

import numpy as np

from nextstop.core.arrays import Bundle, Floats
from nextstop.models.signal_ranker import SignalRanker

# Rows multiplied at once. For more, BLAS wakes its threads, and on a busy machine waits milliseconds for them.
_BLOCK = 20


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
        steering = np.maximum(request @ w["request"] + w["request_bias"], 0) @ w["steering"] + w["steering_bias"]
        first, second = w["second"].shape
        shift, out, direct = steering[:first], steering[first : first + second], steering[first + second :]

        def score(rows: Floats) -> Floats:
            blocks = in_blocks(rows)
            hidden = blocks @ w["first"]
            hidden += shift
            hidden = np.maximum(hidden, 0, out=hidden) @ w["second"]
            hidden += w["second_bias"]
            return (np.maximum(hidden, 0, out=hidden) @ out + blocks @ direct).ravel()[: len(rows)]

        return score


def in_blocks(rows: Floats) -> Floats:
    """The rows in stacks of _BLOCK, the last filled up with zeros."""
    blocks = np.zeros((-(-len(rows) // _BLOCK), _BLOCK, rows.shape[1]), np.float32)
    blocks.reshape(-1, rows.shape[1])[: len(rows)] = rows
    return blocks
