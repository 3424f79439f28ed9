"""A place's kind from the words of its category and name, in whatever scheme and language."""

import re
from collections.abc import Iterable
from functools import cache

import numpy as np

from nextstop.core import kinds
from nextstop.core.arrays import Ints
from nextstop.core.ids import Texts
from nextstop.core.kinds import KINDS, NUMBERS, SIGHT, UNKNOWN, Kind, Role
from nextstop.core.places import NO_CATEGORY
from nextstop.places import vocabulary as words
from nextstop.places.lookup import folded

Rule = tuple[Kind, str]

_MISLEADING = (
    (kinds.ERRAND, words.MISLEADING_ERRAND),
    (kinds.OFFICE, words.MISLEADING_OFFICE),
    (kinds.TRANSPORT, words.MISLEADING_TRANSPORT),
    (kinds.LODGING, words.MISLEADING_LODGING),
    (kinds.LEISURE, words.MISLEADING_LEISURE),
    (kinds.SHOP, words.MISLEADING_SHOP),
)
_FOOD = (
    (kinds.FAST_FOOD, words.FAST_FOOD),
    (kinds.RESTAURANT, words.RESTAURANT),
    (kinds.BAR, words.BAR),
    (kinds.CAFE, words.CAFE),
)
_DAYS_OUT = ((kinds.ZOO, words.ZOO), (kinds.THEME_PARK, words.THEME_PARK), (kinds.MUSEUM, words.MUSEUM))
_SIGHTS = (
    *_DAYS_OUT,
    (kinds.GALLERY, words.GALLERY),
    (kinds.CASTLE, words.CASTLE),
    (kinds.WORSHIP, words.WORSHIP),
    (kinds.PARK, words.PARK),
    (kinds.NATURE, words.NATURE),
    (kinds.VIEWPOINT, words.VIEWPOINT),
    (kinds.SQUARE, words.SQUARE),
    (kinds.MONUMENT, words.MONUMENT),
    (kinds.MARKET, words.MARKET),
    (kinds.VENUE, words.VENUE),
    (kinds.MALL, words.MALL),
)
_NO_SIGHTS = ((kinds.LODGING, words.LODGING), (kinds.TRANSPORT, words.TRANSPORT), (kinds.OFFICE, words.OFFICE))
_NIGHT_OUT, _ANY_SIGHT = (kinds.BAR, words.NIGHT_OUT), (SIGHT, words.ANY_SIGHT)
_ANY_FOOD = (kinds.RESTAURANT, "food")
# A text is of the first rule that has one of its words.
_BY_CATEGORY = (
    *_MISLEADING,
    *_FOOD,
    *_SIGHTS,
    _NIGHT_OUT,
    *_NO_SIGHTS,
    (kinds.LEISURE, words.LEISURE),
    (kinds.ERRAND, words.ERRAND),
    (kinds.OFFICE, words.BUSINESS),
    (kinds.TRANSPORT, words.ON_THE_WAY),
    (kinds.SHOP, words.SHOP),
    _ANY_SIGHT,
    _ANY_FOOD,
)
_BY_NAME = (*_FOOD, *_SIGHTS, *_NO_SIGHTS, _ANY_SIGHT)  # "Old College" and "City Walls" are no errands
# "Attraction" says less than "Igreja de São Francisco" or "Balmoral Hotel" does.
_CLOSER_BY_NAME: dict[Rule | None, tuple[Rule, ...]] = {
    _ANY_SIGHT: (*_SIGHTS, *_NO_SIGHTS),
    _NIGHT_OUT: _DAYS_OUT,
    _ANY_FOOD: _FOOD,
    _FOOD[1]: _FOOD[:1],
}
_FEW_SIGHTS = 0.05  # of the places whose kind is told; below this the guide is one of places to eat


@cache
def _finder(vocabulary: str) -> re.Pattern[str]:
    """Words match whole, or in the plural, but on a side with a star, or in a script without spaces."""

    def pattern(word: str) -> str:
        core = re.escape(folded(word.strip("*").replace("_", " ")))
        spaced = word[-1] < "\u0e00"
        return r"\b" * (spaced and word[0] != "*") + core + r"(?:e?s)?\b" * (spaced and word[-1] != "*")

    return re.compile("|".join(map(pattern, vocabulary.split())))


def _first_rule(text: str, rules: Iterable[Rule]) -> Rule | None:
    text = folded(text[:200].replace("_", " "))
    return next((rule for rule in rules if _finder(rule[1]).search(text)), None)


def kind_of(text: str, rules: Iterable[Rule] = _BY_CATEGORY) -> Kind | None:
    """What a category, or a few words for a sort of place, mean."""
    return rule[0] if (rule := _first_rule(text, rules)) else None


def kinds_of(stated: Ints, category: Ints, categories: Texts, names: Texts) -> Ints:
    """Each place's position in KINDS: the one `stated`, or else its category's, or else its name's."""
    rules = [_first_rule(each, _BY_CATEGORY) for each in categories]
    told = np.array([NUMBERS[rule[0] if rule else UNKNOWN] for rule in rules], np.int8)
    numbers = np.where(stated > 0, stated, told[category])
    is_vague = np.array([rule in _CLOSER_BY_NAME for rule in rules])
    for place in np.flatnonzero(is_vague[category] & (stated == 0)).tolist():
        if closer := kind_of(names[place], _CLOSER_BY_NAME[rules[category[place]]]):
            numbers[place] = NUMBERS[closer]
    of_food = _is_guide_to_food(numbers)
    for place in np.flatnonzero(numbers == 0).tolist():
        if of_food:
            numbers[place] = NUMBERS[kind_of(names[place], _FOOD) or kinds.RESTAURANT]
        # A firm is often named after the park or the square that it stands by.
        elif (named := kind_of(names[place], _BY_NAME)) and (category[place] == NO_CATEGORY or named.has_door):
            numbers[place] = NUMBERS[named]
    return numbers


def _is_guide_to_food(numbers: Ints) -> bool:
    counts = np.bincount(numbers, minlength=len(KINDS))
    sights, meals = (counts[[kind.role == role for kind in KINDS]].sum() for role in (Role.SIGHT, Role.MEAL))
    told = counts[1:].sum()
    return bool(sights < _FEW_SIGHTS * told and 2 * meals > told)
