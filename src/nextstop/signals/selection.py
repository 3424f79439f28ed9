"""Picking the largest of many values inside a kernel."""

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.signals.compiled import kernel

_INFINITY_BITS = 0x7F800000


@kernel
def largest(values: Floats, count: int) -> Ints:
    """Ascending indices of the `count` largest positive float32 values, or of all if there are fewer.

    Positive floats sort as their bits do, so the threshold is found by bisection. Counting passes vectorise,
    which makes this several times faster than a partition. Earlier indices win ties.
    """
    bits = values.view(np.int32)
    low, high, above_high = 0, _INFINITY_BITS if len(bits) > count else 1, 0
    while high - low > 1 and above_high < count:
        middle = np.int32((low + high) // 2)
        above = np.int32(0)
        for i in range(len(bits)):
            above = np.int32(above + (bits[i] > middle))
        if above > count:
            low = int(middle)
        else:
            high, above_high = int(middle), int(above)
    chosen = np.empty(count, np.int64)
    found, ties = 0, count - above_high
    for i in range(len(bits)):
        if bits[i] >= high and (bits[i] > high or ties > 0):
            ties -= bits[i] == high
            chosen[found] = i
            found += 1
    return chosen[:found]
