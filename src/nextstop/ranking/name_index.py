"""Which places a few typed words mean: whole words, beginnings, parts and slips, without case or accents."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from itertools import chain

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from nextstop.core.arrays import Array, Floats, Mask
from nextstop.ranking.lookup import folded

_WHOLE, _BEGINNING, _SLIP, _PART = 1.0, 0.8, 0.6, 0.5
_MOST_WORDS = 8
_BREAKS = re.compile(r"[\s!-/:-@\[-`{-~\u2010-\u2027«»、。・]+")  # not \W, which splits Indic words at their vowels
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "'": None})  # NFKD leaves these


def words_of(text: str) -> list[str]:
    plain = folded(text)
    return _BREAKS.sub(" ", plain.replace("'", "") if plain.isascii() else plain.translate(_PLAIN)).split()


def _letters(words: list[str]) -> Array:
    """For each word, a bit for each letter in it. Letters share bits, so this can only rule words out."""
    codes = np.frombuffer("".join(words).encode("utf-32-le", "replace"), np.uint32)
    starts = np.cumsum([0, *map(len, words)])[:-1]
    return np.bitwise_or.reduceat(np.uint64(1) << codes % 64, starts)


class NameIndex:
    def __init__(self, names: Iterable[tuple[int, str]], size: int) -> None:
        """`names` pairs an index below `size` with one of its names."""
        holders, self._size = defaultdict(list), size
        self._whole: dict[str, list[int]] = {}
        for index, name in names:
            words = words_of(name)
            self._whole.setdefault("".join(words), []).append(index)
            for word in words:
                holders[word].append(index)
        self._words = sorted(holders)
        self._letters, self._lengths = _letters(self._words), np.fromiter(map(len, self._words), np.int32)
        self._starts = np.cumsum([0, *(len(holders[word]) for word in self._words)])
        self._holders = np.fromiter(chain.from_iterable(map(holders.__getitem__, self._words)), np.int32)

    def called(self, words: list[str]) -> list[int]:
        """Those with just this name, however it is spaced or punctuated."""
        return self._whole.get("".join(words), []) if words else []

    def fits(self, words: list[str]) -> Floats:
        """A row for each word: how well each index's names hold it, from 0 to 1."""
        fits = np.zeros((min(len(words), _MOST_WORDS), self._size))
        for row, word in zip(fits, words, strict=False):
            for first, end, fit in self._spans(word):
                row[self._holders[self._starts[first] : self._starts[end]]] = fit
        return fits

    def _spans(self, word: str) -> list[tuple[int, int, float]]:
        """Runs of known words that `word` may mean, the worst fit first."""
        known, spans, [letters] = self._words, [], _letters([word])
        if len(word) > 3 or word >= "\u0e00":  # from Thai on, scripts may put no spaces between words
            holding = self._words_where(self._letters & letters == letters)
            spans += [(at, at + 1, _PART) for at, other in holding.items() if word in other]
        if len(word) > 3 and not word.isdigit():
            most = 1 + (len(word) > 7)  # each slip may bring one letter and take another away
            alike = (np.bitwise_count(self._letters ^ letters) <= 2 * most) & (abs(self._lengths - len(word)) <= most)
            slips = process.extract(word, self._words_where(alike), scorer=OSA.distance, score_cutoff=most, limit=50)
            spans += [(at, at + 1, _SLIP) for _, _, at in slips]
        first = bisect_left(known, word)
        spans.append((first, bisect_left(known, word + "\U0010ffff"), _BEGINNING))
        return spans + [(first, first + 1, _WHOLE)] * (known[first : first + 1] == [word])

    def _words_where(self, chosen: Mask) -> dict[int, str]:
        return {at: self._words[at] for at in np.flatnonzero(chosen).tolist()}
