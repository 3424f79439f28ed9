"""The static encoder: a text is the weighted sum of one fixed vector for each of its word pieces."""

from collections.abc import Sequence
from itertools import chain

import numba
import numpy as np
from tokenizers import Tokenizer

from nextstop.core.arrays import Array, Bundle, Floats, Ints, frozen
from nextstop.core.text_vectors import Packed, unit

_COMMON_SHARE = 0.015  # the piece this far down the vocabulary, commonest first, counts half as much as a rare one
_BLOCK = 20_000


class StaticEncoder:
    def __init__(self, arrays: Bundle) -> None:
        self._tokenizer = Tokenizer.from_str(str(arrays["tokenizer"].data, "utf-8")).compile()
        self._codes, self._scales = frozen(arrays["codes"].view()), frozen(arrays["scales"].view())

    def encode(self, texts: Sequence[str]) -> Floats:
        encodings = self._tokenizer.encode_batch(
            [text.lower() for text in texts], add_special_tokens=False, padding=None, truncation=None
        )
        ends = np.cumsum(np.fromiter(map(len, encodings), np.int64, len(texts)))
        pieces = np.fromiter(chain.from_iterable(encoding.ids for encoding in encodings), np.int32)
        return unit(_sums(pieces, ends, self._codes, self._scales))


def static_arrays(tokenizer: str, table: Floats, weighted: bool) -> Bundle:
    """From a tokenizer's JSON and a vector for each piece.

    A table that is not `weighted` yet, such as a transformer's first layer, is centred, and its common pieces are
    given less weight, as in "A Simple but Tough-to-Beat Baseline for Sentence Embeddings".
    """
    compiled = Tokenizer.from_str(tokenizer).compile()
    size = max(compiled.get_vocab().values()) + 1
    if table.ndim != 2 or len(table) < size:
        raise ValueError(f"its tokenizer has {size:,} pieces, and its table of vectors has the shape {table.shape}")
    table, weights, centre = table[:size], np.ones(size), np.float32(0)
    if not weighted:
        # Vocabularies are in order of frequency, apart from WordPiece's reserved and one-letter pieces at the top.
        pieces = (compiled.id_to_token(piece) or "" for piece in range(size))
        ranks = 10 + np.cumsum([len(piece) > 1 and not piece.startswith("[") for piece in pieces])
        weights, centre = ranks / (ranks + _COMMON_SHARE * size), table.mean(axis=0, dtype=np.float32)
    weights[list(compiled.added_tokens)] = 0  # such as the piece for "unknown"
    blocks = (table[start : start + _BLOCK].astype(np.float32) - centre for start in range(0, size, _BLOCK))
    codes, scales = map(
        np.concatenate, zip(*(Packed.of(block if weighted else unit(block)) for block in blocks), strict=True)
    )
    return {
        "tokenizer": np.frombuffer(tokenizer.encode(), np.uint8),
        "codes": codes,
        "scales": (scales * weights).astype(np.float32),
    }


@numba.njit(cache=True, nogil=True)
def _sums(pieces: Ints, ends: Ints, codes: Array, scales: Floats) -> Floats:
    sums = np.zeros((len(ends), codes.shape[1]), np.float32)
    start = 0
    for text, end in enumerate(ends):
        total = sums[text]
        for piece in pieces[start:end]:
            code, scale = codes[piece], scales[piece]
            for dimension in range(len(total)):
                total[dimension] += scale * np.float32(code[dimension])
        start = end
    return sums
