"""Adding up the vectors of many reviews without ever holding them all as floats."""

import numpy as np
from scipy.sparse import csr_array

from nextstop.core.arrays import Floats, Ints
from nextstop.core.text_vectors import NO_TEXT, TextVectors

_BLOCK = 20_000


def review_sums(text: TextVectors, places: Ints, reviews: Ints, size: int) -> tuple[Floats, Floats]:
    """For each of `size` places, the sum of its reviews' vectors, and their number as a column."""
    places, reviews = places[reviews != NO_TEXT], reviews[reviews != NO_TEXT]
    sums = np.zeros((size, text.dimensions), np.float32)
    for start in range(0, len(places), _BLOCK):
        block, rows = np.unique(places[start : start + _BLOCK], return_inverse=True)
        owners = csr_array((np.ones(len(rows), np.float32), (rows, np.arange(len(rows)))))
        sums[block] += owners @ text.vectors.take(reviews[start : start + _BLOCK])
    return sums, np.bincount(places, minlength=size).astype(np.float32)[:, None]
