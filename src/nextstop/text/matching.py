"""How well each place fits a wish such as "quiet gardens": by its words and, with an encoder, its meaning."""

import numba
import numpy as np

from nextstop.core.arrays import Array, Bundle, Floats, within
from nextstop.core.ids import Ids
from nextstop.core.text_vectors import Packed, TextVectors
from nextstop.text.words import words_of

_UNRELATED, _SAME = 0.15, 0.75  # cosines at which meaning begins to count, and counts in full
_UNKNOWN_WORD_WEIGHT = 1.0
_FLOOR = 0.1  # what is left of a fit where a word is missing, so that all the words beat much of one


class WishMatcher:
    """Reads what `index_places` built."""

    def __init__(self, arrays: Bundle, text: TextVectors | None) -> None:
        self._arrays, self._text = arrays, text
        self._words = Ids(within("words", arrays))
        self._profiles = None if text is None else Packed(**within("profiles", arrays))
        self.size = int(arrays["size"][0])

    def fits(self, wish: str) -> Floats:
        """From 0 to 1 for every place."""
        fits = self._by_words(wish)
        if self._text and self._profiles:
            meant = Packed.of(self._text.encode([wish]))
            _add_meaning(fits, *self._profiles, meant.codes[0].astype(np.int16), meant.scales[0])
        return fits

    def _by_words(self, wish: str) -> Floats:
        """A geometric mean over the words, in which one that describes every place counts for little."""
        arrays, logarithms, total = self._arrays, np.zeros(self.size), 1e-9
        for word in dict.fromkeys(words_of(wish)):
            weight = _UNKNOWN_WORD_WEIGHT
            if (index := self._words.find(word)) is not None:
                span = slice(*arrays["starts"][index : index + 2])
                strengths = arrays["strengths"][span].astype(float)
                weight = np.log((self.size + 1) / strengths.sum())
                logarithms[arrays["places"][span]] += weight * np.log1p(strengths / _FLOOR)
            total += weight
        logarithms /= total  # in place, so that a country's places stay in the processor's cache
        return np.multiply(np.expm1(logarithms, out=logarithms), _FLOOR, out=logarithms)


@numba.njit(cache=True, nogil=True, error_model="numpy")
def _add_meaning(fits: Floats, codes: Array, scales: Floats, wish: Array, scale: float) -> None:
    """On the stored bytes, which processes share. As floats they would take four times the memory, in each."""
    products = np.empty(len(codes), np.int32)
    for place in range(len(codes)):
        total = np.int32(0)
        for dimension in range(len(wish)):
            total = np.int32(total + np.int32(codes[place, dimension]) * np.int32(wish[dimension]))
        products[place] = total
    for place in range(len(fits)):
        cosine = products[place] * np.float64(scales[place] * scale)
        by_meaning = min(max((cosine - _UNRELATED) / (_SAME - _UNRELATED), 0.0), 1.0)
        fits[place] = 1 - (1 - 0.8 * fits[place]) * (1 - 0.7 * by_meaning)
