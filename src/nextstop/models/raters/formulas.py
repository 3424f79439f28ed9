"""The formulas that the default rater shares with its fitting."""

import numpy as np

from nextstop.core.arrays import Floats
from nextstop.signals.compiled import kernel, step
from nextstop.signals.opinions import GENEROSITY


@step
def by_rule(signals: Floats) -> Floats:
    return signals[:, 0] + signals[:, GENEROSITY]


@kernel
def tones_of(vectors: Floats, tone: Floats) -> Floats:
    """The rating that each text suggests; NaN for no text. The last of `tone` is the intercept."""
    tones = np.empty(len(vectors), np.float32)
    for index in range(len(vectors)):
        total = length = np.float32(0)
        for dimension in range(vectors.shape[1]):
            total += vectors[index, dimension] * tone[dimension]
            length += abs(vectors[index, dimension])
        tones[index] = total + tone[-1] if length > 0 else np.nan
    return tones
