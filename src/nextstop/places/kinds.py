"""A kind from the words of a category or a name, in whatever scheme and language."""

import re
from collections import defaultdict
from collections.abc import Iterable
from functools import cache

from nextstop.core import kinds
from nextstop.core.kinds import Kind
from nextstop.places import vocabulary as words
from nextstop.places.lookup import folded

KindRule = tuple[Kind, str]

LONGEST = 200  # characters that are read

_ODD_SHOP, _HOTEL = (kinds.SHOP, words.MISLEADING_SHOP), (kinds.LODGING, words.HOTEL)
_MISLEADING = (
    (kinds.ERRAND, words.MISLEADING_ERRAND),
    (kinds.OFFICE, words.MISLEADING_OFFICE),
    (kinds.TRANSPORT, words.MISLEADING_TRANSPORT),
    (kinds.LODGING, words.MISLEADING_LODGING),
    (kinds.LEISURE, words.MISLEADING_LEISURE),
    (kinds.SIGHT, words.MISLEADING_SIGHT),
    (kinds.CAFE, words.MISLEADING_CAFE),
    _ODD_SHOP,
)
FOOD_RULES = (
    (kinds.FAST_FOOD, words.FAST_FOOD),
    (kinds.RESTAURANT, words.RESTAURANT),
    (kinds.BAR, words.BAR),
    (kinds.CAFE, words.CAFE),
)
_DAYS_OUT = ((kinds.ZOO, words.ZOO), (kinds.THEME_PARK, words.THEME_PARK), (kinds.MUSEUM, words.MUSEUM))
SIGHT_RULES = (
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
_SIGHTS_BUT_HOTELS = (*_DAYS_OUT, _HOTEL, *SIGHT_RULES[len(_DAYS_OUT) :])
_NO_SIGHTS = ((kinds.LODGING, words.LODGING), (kinds.TRANSPORT, words.TRANSPORT), (kinds.OFFICE, words.OFFICE))
_NIGHT_OUT, _ANY_SIGHT = (kinds.BAR, words.NIGHT_OUT), (kinds.SIGHT, words.ANY_SIGHT)
_SHOP, _ANY_FOOD = (kinds.SHOP, words.SHOP), (kinds.RESTAURANT, "food")
_DRINK, _LANDMARK = (kinds.BAR, "drink"), (kinds.SIGHT, words.LANDMARK)
# A text is of the first rule that has one of its words.
BY_CATEGORY = (
    *_MISLEADING,
    *FOOD_RULES,
    *_SIGHTS_BUT_HOTELS,
    _NIGHT_OUT,
    *_NO_SIGHTS,
    (kinds.LEISURE, words.LEISURE),
    _LANDMARK,
    (kinds.ERRAND, words.ERRAND),
    (kinds.OFFICE, words.BUSINESS),
    (kinds.TRANSPORT, words.ON_THE_WAY),
    _SHOP,
    _ANY_SIGHT,
    _ANY_FOOD,
)
# "Old College" and "City Walls" are no errands.
BY_NAME = (*FOOD_RULES, _ODD_SHOP, *_SIGHTS_BUT_HOTELS, *_NO_SIGHTS, _ANY_SIGHT)
# "Attraction" says less than "Igreja de São Francisco" or "Balmoral Hotel" does.
CLOSER_BY_NAME: dict[KindRule, tuple[KindRule, ...]] = {
    **dict.fromkeys((_ANY_SIGHT, _LANDMARK), ((kinds.ERRAND, words.HOUSING), *SIGHT_RULES, *_NO_SIGHTS)),
    _SHOP: ((kinds.MARKET, words.MARKET), (kinds.MALL, words.MALL)),
    _NIGHT_OUT: _DAYS_OUT,
    _ANY_FOOD: FOOD_RULES,
    _DRINK: FOOD_RULES[-1:],
    FOOD_RULES[1]: FOOD_RULES[:1],
}
# The whole category, as guidebooks head their sections.
SECTIONS: dict[str, KindRule] = {
    **dict.fromkeys(("see", "sightseeing"), _ANY_SIGHT),
    **dict.fromkeys(("eat", "dining"), _ANY_FOOD),
    **dict.fromkeys(("buy", "shop"), _SHOP),
    **dict.fromkeys(("sleep", "stay"), _NO_SIGHTS[0]),
    **dict.fromkeys(("drink", "drinks"), _DRINK),
}


@cache
def pattern_of(vocabulary: str) -> str:
    """For folded text. Words match whole or in the plural, but on a starred side or in a script without spaces."""
    sides = defaultdict(list)
    for word in vocabulary.split():
        spaced = word[-1] < "\u0e00"
        sides[spaced and word[0] != "*", spaced and word[-1] != "*"].append(folded(word.strip("*").replace("_", " ")))
    # Polars is slow with \b outside ASCII.
    return "|".join(
        r"(?:^|\W)" * starts + f"(?:{'|'.join(cores)})" + r"(?:e?s)?(?:\W|$)" * ends
        for (starts, ends), cores in sides.items()
    )


def kind_of(text: str, rules: Iterable[KindRule] = BY_CATEGORY) -> Kind | None:
    """What a category, or a few words for a sort of place, mean."""
    text = folded(text[:LONGEST].replace("_", " "))
    return next((kind for kind, vocabulary in rules if re.search(pattern_of(vocabulary), text)), None)


def is_about_hiking(text: str) -> bool:
    return kind_of(text, [(kinds.NATURE, f"{words.HIKING} nature")]) is not None
