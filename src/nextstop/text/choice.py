"""The default encoder: the English one where it can read the text, since it is better at English and loads faster."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np
from tokenizers import Tokenizer

from nextstop.core.arrays import Bundle

_WORD = re.compile(r"[^\W\d_]+")
_SAMPLE = 1000
_FEWEST_LETTERS = 20  # a shorter text may be nothing but a name
_MOST_FOREIGN_REVIEWS, _MOST_FOREIGN_PLACES = 0.05, 0.15  # names are often foreign where the language is not


def can_read(encoder: Bundle, reviews: Sequence[str], places: Sequence[str]) -> bool:
    """A text is foreign to an encoder if under half of its letters are in words that the encoder knows whole."""
    tokenizer = Tokenizer.from_str(str(encoder["tokenizer"].data, "utf-8")).compile()

    @cache
    def known_letters(word: str) -> int:
        return len(word) if tokenizer.token_to_id(word) else 0

    def foreign_share(texts: Sequence[str]) -> float:
        foreign = []
        for text in texts[:: max(1, len(texts) // _SAMPLE)]:
            words = _WORD.findall(text.lower())
            if (letters := sum(map(len, words))) >= _FEWEST_LETTERS:
                foreign.append(2 * sum(map(known_letters, words)) < letters)
        return float(np.mean(foreign)) if foreign else 0.0

    return foreign_share(reviews) <= _MOST_FOREIGN_REVIEWS and foreign_share(places) <= _MOST_FOREIGN_PLACES
