"""The kind of every place of a table: the one that its source states, or else its category's, or else its name's."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from nextstop.core.arrays import Ints
from nextstop.core.kinds import KINDS, NAMED, NUMBERS, RESTAURANT, UNKNOWN, Role
from nextstop.places.cuisines import cuisines_in, diets_in
from nextstop.places.kinds import (
    BY_CATEGORY,
    BY_NAME,
    CLOSER_BY_NAME,
    FOOD_RULES,
    LONGEST,
    SECTIONS,
    KindRule,
    pattern_of,
)

_FEW_SIGHTS = 0.05  # of the places whose kind is told; below this the guide is one of places to eat
_TAIL = r"(?i) (of|at|d[aeiou]s?|del|della|am|im) .*"
_FIRST_NAMED = 10  # cuisines among a guide's categories; with fewer, "Roman" or "Chinese" may be a style of building


def kinds_of(table: pl.DataFrame) -> Ints:
    """Positions in KINDS."""
    stated = table["kind"].replace_strict({name: NUMBERS[kind] for name, kind in NAMED.items()}, default=0)
    numbers = stated.fill_null(0).cast(pl.Int8).to_numpy(writable=True)
    untold = np.flatnonzero(numbers == 0)
    if len(untold):
        numbers[untold] = _by_category(table[untold])
        untold = np.flatnonzero(numbers == 0)
        numbers[untold] = _by_name(table[untold], _is_guide_to_food(numbers))
    return numbers


def has_word(texts: pl.Series, vocabulary: str) -> pl.Series:
    return _folded(texts).str.contains(pattern_of(vocabulary))


def _by_category(table: pl.DataFrame) -> Ints:
    categories = table["category"].fill_null("")
    distinct = categories.unique()
    positions = categories.cast(pl.Enum(distinct)).to_physical().to_numpy()
    found = zip(_folded(distinct), _first_rules(distinct, BY_CATEGORY).tolist(), strict=True)
    rules = [SECTIONS.get(text) or (BY_CATEGORY[at] if at >= 0 else None) for text, at in found]
    cuisines = [at for at, text in enumerate(distinct) if not rules[at] and (cuisines_in(text) or diets_in(text))]
    if len(cuisines) >= _FIRST_NAMED or FOOD_RULES[1] in rules:
        rules = [FOOD_RULES[1] if at in cuisines else rule for at, rule in enumerate(rules)]
    numbers = np.array([NUMBERS[rule[0] if rule else UNKNOWN] for rule in rules], np.int8)[positions]
    for vague, closer in CLOSER_BY_NAME.items():
        rows = np.flatnonzero(np.array([rule == vague for rule in rules])[positions])
        named = _numbers(table["name"][rows], closer)
        numbers[rows] = np.where(named > 0, named, numbers[rows])
    return numbers


def _by_name(table: pl.DataFrame, of_food: bool) -> Ints:
    has_none = table["category"].is_null().to_numpy()
    if of_food:
        named = _numbers(table["name"], FOOD_RULES)
        return np.where((named == 0) & has_none, NUMBERS[RESTAURANT], named)
    named = _numbers(table["name"], BY_NAME)
    # A firm is often named after the park, the square or the church that it stands by.
    is_telling = np.array([kind.role != Role.SIGHT or kind.group in ("culture", "fun") for kind in KINDS])
    return np.where(has_none | is_telling[named], named, 0)


def _is_guide_to_food(numbers: Ints) -> bool:
    counts = np.bincount(numbers, minlength=len(KINDS))
    sights, meals = (counts[[kind.role == role for kind in KINDS]].sum() for role in (Role.SIGHT, Role.MEAL))
    told = counts[1:].sum()
    return bool(sights < _FEW_SIGHTS * told and 2 * meals > told)


def _numbers(texts: pl.Series, rules: Sequence[KindRule]) -> Ints:
    """Of names. In "Fountain of the Museum", what comes before "of" decides if it can."""
    numbers = np.array([*(NUMBERS[kind] for kind, _ in rules), NUMBERS[UNKNOWN]], np.int8)
    found = _first_rules(texts, rules).copy()
    rows = np.flatnonzero(found >= 0)
    by_head = _first_rules(texts[rows].str.replace(_TAIL, ""), rules)
    found[rows] = np.where(by_head >= 0, by_head, found[rows])
    return numbers[found]


def _first_rules(texts: pl.Series, rules: Sequence[KindRule]) -> Ints:
    """For each text, the position of the first rule that has one of its words, or -1."""
    if not len(texts):
        return np.zeros(0, np.int8)
    found = (pl.when(pl.first().str.contains(pattern_of(words))).then(at) for at, (_, words) in enumerate(rules))
    return _folded(texts).to_frame().select(pl.coalesce(*found, -1)).to_series().to_numpy()


def _folded(texts: pl.Series) -> pl.Series:
    """As `lookup.folded` does it."""
    plain = texts.fill_null("").str.head(LONGEST).str.to_lowercase().str.replace_many(["ß", "ς", "’"], ["ss", "σ", "'"])
    return plain.str.normalize("NFKD").str.replace_all("[\u0300-\u036f]", "").str.replace_all(r"[\s_]+", " ")
