"""What a place is to a traveller, read from the words of its category, in whatever scheme and language."""

import re
from enum import Enum
from functools import cached_property
from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.core.places import NO_CATEGORY, Places
from nextstop.places import vocabulary as words
from nextstop.places.lookup import folded


class Role(Enum):
    SIGHT = "sight"
    MEAL = "meal"
    TREAT = "treat"  # a coffee or a drink, where the day has room
    NEITHER = "neither"  # planned only when asked for


class Kind(NamedTuple):
    name: str
    role: Role
    words: str
    minutes: int  # the default stay
    weight: float = 1.0  # against others of its role with the same score
    most_a_day: int | None = None
    hours: tuple[int, int] = (9, 18)  # assumed where none are known
    needs_daylight: bool = False
    best_from: int = 0  # the hour before which it is not offered
    booked_minutes: int = 0  # the least default stay with a booking


SIGHT = Kind("sight", Role.SIGHT, words.ANY_SIGHT, 30)
RESTAURANT = Kind("restaurant", Role.MEAL, words.RESTAURANT, 60, hours=(11, 23))
_QUICK_MEAL = Kind("quick meal", Role.MEAL, words.QUICK_MEAL, 40, 0.3, hours=(11, 21))
BAR = Kind("bar", Role.TREAT, words.BAR, 60, most_a_day=1, hours=(17, 24), best_from=17)
_NIGHT_OUT = BAR._replace(words=words.NIGHT_OUT)
EVERYDAY = Kind("everyday", Role.NEITHER, words.EVERYDAY, 30)
_NO_SIGHT = Kind("lodging, transport or office", Role.NEITHER, words.NO_SIGHT, 20)
_DAY_OUT = Kind("zoo or amusement park", Role.SIGHT, words.DAY_OUT, 150, most_a_day=1, hours=(10, 17))
_MUSEUM = Kind("museum", Role.SIGHT, words.MUSEUM, 80, most_a_day=2, hours=(10, 17))
_SIGHTS = (
    _DAY_OUT,
    _MUSEUM,
    Kind("gallery", Role.SIGHT, words.GALLERY, 40, 0.8, most_a_day=2, hours=(11, 17)),
    Kind("castle or palace", Role.SIGHT, words.CASTLE, 75, most_a_day=2, hours=(10, 17)),
    Kind("place of worship", Role.SIGHT, words.WORSHIP, 30, most_a_day=2),
    Kind("park", Role.SIGHT, words.PARK, 40, most_a_day=3, hours=(9, 20), needs_daylight=True),
    Kind("view", Role.SIGHT, words.VIEW, 20, most_a_day=2, hours=(9, 20)),
    Kind("square", Role.SIGHT, words.SQUARE, 20, most_a_day=3, hours=(9, 20)),
    Kind("monument", Role.SIGHT, words.MONUMENT, 10, most_a_day=3, hours=(9, 20)),
    Kind("market", Role.SIGHT, words.MARKET, 40, most_a_day=2, hours=(9, 16)),
    Kind("theatre or stadium", Role.SIGHT, words.VENUE, 15, 0.7, most_a_day=2, booked_minutes=150),
    Kind("shopping", Role.SIGHT, words.SHOPPING, 40, 0.5, most_a_day=1, hours=(10, 18)),
)
# A text is of the first kind that has one of its words.
KINDS = (
    Kind("misleading", Role.NEITHER, words.MISLEADING, 30),
    _QUICK_MEAL,
    RESTAURANT,
    BAR,
    Kind("café", Role.TREAT, words.CAFE, 30, most_a_day=1, best_from=14),
    *_SIGHTS,
    _NIGHT_OUT,
    _NO_SIGHT,
    EVERYDAY,
    SIGHT,
)
# "Attraction" says less than "Igreja de São Francisco" or "Balmoral Hotel" does.
_CLOSER_BY_NAME = {SIGHT: (*_SIGHTS, _NO_SIGHT), _NIGHT_OUT: (_DAY_OUT, _MUSEUM), RESTAURANT: (_QUICK_MEAL,)}
_TOLD_BY_NAME = tuple(kind for kind in KINDS if kind != EVERYDAY)  # "Old College" and "City Walls" are no errands
_OF_FOOD = tuple(kind for kind in KINDS if kind.role in (Role.MEAL, Role.TREAT))
_NUMBER = {kind: number for number, kind in enumerate(KINDS)}
_UNTOLD = -1
_FEW_SIGHTS = 0.05  # of the places whose kind is told; below this the guide is one of places to eat
_ERRAND_VISITS = 2.5  # a visitor's mean visits to one place of a category; people do not return so often to sights


def _finder(kind: Kind) -> re.Pattern[str]:
    """Words match whole, or in the plural, but on a side with a star, or in a script without spaces."""

    def pattern(word: str) -> str:
        core = re.escape(folded(word.strip("*").replace("_", " ")))
        spaced = word[-1] < "\u0e00"
        return r"\b" * (spaced and word[0] != "*") + core + r"(?:e?s)?\b" * (spaced and word[-1] != "*")

    return re.compile("|".join(map(pattern, kind.words.split())))


_FINDERS = {kind: _finder(kind) for kind in KINDS}


def kind_of(text: str, among: tuple[Kind, ...] = KINDS) -> Kind | None:
    text = folded(text[:200].replace("_", " "))
    return next((kind for kind in among if _FINDERS[kind].search(text)), None)


class Kinds:
    """The kind of each of a guide's places."""

    def __init__(self, places: Places, loyalty: Floats) -> None:
        self._places, self._loyalty = places, loyalty

    def __getitem__(self, place: int) -> Kind:
        return KINDS[self._numbers[place]]

    def with_role(self, role: Role) -> Mask:
        return np.array([kind.role == role for kind in KINDS])[self._numbers]

    @cached_property
    def _numbers(self) -> Ints:
        places = self._places
        numbers = np.array([_number(kind_of(category)) for category in places.categories])[places.category]
        for vague, closer in _CLOSER_BY_NAME.items():
            for place in np.flatnonzero((numbers == _NUMBER[vague]) & places.located).tolist():
                numbers[place] = _NUMBER[kind_of(places.names[place], closer) or vague]
        roles = [KINDS[number].role for number in numbers[numbers != _UNTOLD]]
        of_food = roles.count(Role.SIGHT) < _FEW_SIGHTS * len(roles) and 4 * roles.count(Role.MEAL) > len(roles)
        for place in np.flatnonzero((numbers == _UNTOLD) & places.located).tolist():
            errand = places.category[place] != NO_CATEGORY and self._loyalty[place] > _ERRAND_VISITS
            named = kind_of(places.names[place], _OF_FOOD if of_food else _TOLD_BY_NAME)
            numbers[place] = _NUMBER[named or (RESTAURANT if of_food else EVERYDAY if errand else SIGHT)]
        return numbers


def _number(kind: Kind | None) -> int:
    return _UNTOLD if kind is None else _NUMBER[kind]
