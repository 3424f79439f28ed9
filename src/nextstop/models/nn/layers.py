"""A network's layers at request time, without PyTorch."""

import numpy as np

from nextstop.core.arrays import Floats
from nextstop.signals.compiled import kernel

# Multiplications in one call. For more, BLAS wakes its threads, and on a busy machine waits milliseconds for them.
_MOST_WORK = 2**18
_ROWS_AT_ONCE = 8


def product(rows: Floats, weights: Floats) -> Floats:
    block = max(1, _MOST_WORK // weights.size)
    if len(rows) <= block:
        return rows.dot(weights)
    result = np.empty((len(rows), weights.shape[1]), np.float32)
    for start in range(0, len(rows), block):
        rows[start : start + block].dot(weights, result[start : start + block])
    return result


def layer(rows: Floats, weights: Floats, bias: Floats) -> Floats:
    """With a rectifier. Everything is float32."""
    hidden = product(rows, weights)
    _rectify(hidden, bias)
    return hidden


@kernel
def _rectify(hidden: Floats, bias: Floats) -> None:
    """Several rows at a time, since one is too short for the loop to vectorise."""
    biases, values = np.empty(_ROWS_AT_ONCE * len(bias), np.float32), hidden.reshape(-1)
    for row in range(_ROWS_AT_ONCE):
        for unit in range(len(bias)):
            biases[row * len(bias) + unit] = bias[unit]
    for start in range(0, len(values), len(biases)):
        run = values[start : start + len(biases)]
        for at in range(len(run)):
            run[at] = max(run[at] + biases[at], np.float32(0))
