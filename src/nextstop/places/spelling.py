"""A name apart from the ways in which sources spell it."""

import re

from nextstop.places.lookup import folded

_ARTICLES = re.compile("the|of|and|at|a|s|l[aeo]s?|l|de[sl]?|du|d[aio]?|el|y|il|della|der|die|das|und|o|e")
_NUMBERS = ("one", "two", "three", "four", "five", "six", "seven", "eight", "nine", "ten", "eleven", "twelve")
_SPELLINGS = {"saint": "st", "sankt": "st", "theater": "theatre", "centre": "center", "caffe": "cafe"} | {
    word: str(number) for number, word in enumerate(_NUMBERS, 1)
}


def telling_words(name: str) -> tuple[str, ...]:
    """`The St. Mary's Theater` and `Saint Marys Theatre` give the same."""
    words = re.findall(r"\w+", re.sub(r"(?<=\w)['.](?=\w\b)", "", folded(name[:200])))
    return tuple(_SPELLINGS.get(word, word) for word in words if not _ARTICLES.fullmatch(word)) or tuple(words)
