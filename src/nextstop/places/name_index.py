"""Which places a few typed words mean: whole words, beginnings, parts and slips, without case or accents."""

import re
from bisect import bisect_left
from collections import defaultdict
from collections.abc import Iterable
from functools import lru_cache
from itertools import chain

import numpy as np
from rapidfuzz import process
from rapidfuzz.distance import OSA

from nextstop.core.arrays import Ints
from nextstop.places.lookup import folded

WHOLE, _BEGINNING, _SLIP, _PART = 10, 8, 6, 5  # in a byte, since there is one for each word and place
_MOST_WORDS = 8
_BREAKS = re.compile(r"[\s!-/:-@\[-`{-~\u2010-\u2027«»、。・]+")  # not \W, which splits Indic words at their vowels
_PLAIN = str.maketrans({"ø": "o", "ł": "l", "đ": "d", "ı": "i", "æ": "ae", "œ": "oe", "'": None})  # NFKD leaves these


def words_of(text: str) -> list[str]:
    plain = folded(text)
    return _BREAKS.sub(" ", plain.replace("'", "") if plain.isascii() else plain.translate(_PLAIN)).split()


def _letters(word: str) -> int:
    """A bit for each letter, and another if it comes again. Letters share bits, so this can only rule words out."""
    bits = 0
    for letter in word:
        bit = 1 << ord(letter) % 32
        bits |= bit | (bits & bit) << 32
    return bits


class NameIndex:
    def __init__(self, names: Iterable[tuple[int, str]], size: int) -> None:
        """`names` pairs an index below `size` with one of its names."""
        holders, self._size = defaultdict(list), size
        self._whole: dict[str, list[int]] = {}
        split = lru_cache(1024)(words_of)  # many places have one category
        for index, name in names:
            words = split(name)
            self._whole.setdefault("".join(words), []).append(index)
            for word in words:
                holders[word].append(index)
        self._words = sorted(holders)
        self._lacks = ~np.fromiter(map(_letters, self._words), np.uint64)
        self._starts = np.cumsum([0, *(len(holders[word]) for word in self._words)]).data
        self._holders = np.fromiter(chain.from_iterable(map(holders.__getitem__, self._words)), np.intp)

    def called(self, words: list[str]) -> list[int]:
        """Those with just this name, however it is spaced or punctuated."""
        return self._whole.get("".join(words), []) if words else []

    def fits(self, words: list[str]) -> Ints:
        """A row for each word: how well each index's names hold it, from 0 to WHOLE."""
        fits = np.zeros((min(len(words), _MOST_WORDS), self._size), np.uint8)
        for row, word in zip(fits, words, strict=False):
            for first, end, fit in self._spans(word):
                row[self._holders[self._starts[first] : self._starts[end]]] = fit
        return fits

    def _spans(self, word: str) -> list[tuple[int, int, int]]:
        """Runs of known words that `word` may mean, the worst fit first."""
        known, first = self._words, bisect_left(self._words, word)
        # From Thai on, scripts may put no spaces between words.
        spans = self._loosely(word) if len(word) > 3 or word >= "\u0e00" else []
        spans.append((first, bisect_left(known, word + "\U0010ffff", first), _BEGINNING))
        return spans + [(first, first + 1, WHOLE)] * (known[first : first + 1] == [word])

    def _loosely(self, word: str) -> list[tuple[int, int, int]]:
        """Words that hold `word`, then those that are a slip or two away."""
        known, letters = self._words, np.uint64(_letters(word))
        most = 0 if len(word) <= 3 or word.isdigit() else 1 + (len(word) > 7)  # slips; each may swap one letter
        near = np.flatnonzero(np.bitwise_count(self._lacks & letters) <= most)
        lacks = self._lacks[near]
        spans = [(at, at + 1, _PART) for at in near[lacks & letters == 0].tolist() if word in known[at]]
        if most and (alike := near[np.bitwise_count(~(lacks | letters)) <= most].tolist()):
            slips = process.extract(word, [known[at] for at in alike], scorer=OSA.distance, score_cutoff=most, limit=50)
            spans += [(alike[at], alike[at] + 1, _SLIP) for _, _, at in slips]
        return spans
