"""Conditions on places, as rules and requests write them: "kind=museum|gallery", "price<=2", "partner"."""

import json
import operator
import re
from collections.abc import Callable, Collection, Hashable
from dataclasses import fields
from difflib import get_close_matches
from functools import cached_property, lru_cache
from typing import Any, NamedTuple, Self

import numpy as np

from nextstop.core.arguments import several
from nextstop.core.arrays import Ints, Mask, frozen
from nextstop.core.attributes import Attributes, Trait
from nextstop.core.caller import Caller
from nextstop.core.errors import RequestError
from nextstop.core.kinds import KINDS
from nextstop.core.places import Places
from nextstop.places.lookup import folded

MOST_CONDITIONS, LONGEST_CONDITION = 20, 5000
_ATTRIBUTES = [each.name for each in fields(Attributes) if each.name not in ("kind", "names")]
BUILT_IN = ("place_id", "name", "category", "kind", "chain", *_ATTRIBUTES)
_FORM = re.compile(r"\s*([^=!<>]*[^=!<>\s])\s*(?:(!=|<=|>=|=|<|>)(?![=<>])\s*(.*\S)\s*)?", re.S)
_ORDERS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_YES, _NO = ("true", "yes"), ("false", "no")
_KEPT_BYTES = 32_000_000


class Condition(NamedTuple):
    field: str
    relation: str | None  # None asks for any value but false, no or 0
    values: tuple[str, ...]  # any of which will do

    @classmethod
    def of(cls, text: object) -> Self:
        if not isinstance(text, str) or len(text) > LONGEST_CONDITION or not (form := _FORM.fullmatch(text)):
            raise RequestError(
                f'A condition is a text of up to {LONGEST_CONDITION:,} characters, such as "kind=museum|gallery", '
                f'"price<=2" or "partner"; not {repr(text)[:80]}.'
            )
        field, relation, value = form.groups()
        if relation in _ORDERS and _number(value) is None:
            raise RequestError(f"{text[:80]!r} compares by size, so it needs a number after {relation}.")
        return cls(field, relation, tuple(each.strip() for each in (value or "").split("|")))

    def test(self) -> Callable[[object], bool]:
        """Of one value. What is not known meets no condition but `!=`, which is turned round afterwards."""
        if self.relation is None:
            return lambda value: _plain(value) not in (False, 0, "")
        if self.relation in _ORDERS:
            bound, compare = float(self.values[0]), _ORDERS[self.relation]
            return lambda value: (number := _number(value)) is not None and compare(number, bound)
        wanted = set(map(_plain, self.values))
        return lambda value: _plain(value) in wanted


class Conditions:
    def __init__(self, places: Places, public_columns: Collection[str] = ()) -> None:
        self._places, self._public = places, public_columns
        self._column: Callable[[str], tuple[Ints, list[Any]]] = lru_cache(32)(self._read_column)
        self._meeting: Callable[[Condition], Mask] = lru_cache(max(8, min(256, _KEPT_BYTES // (len(places) + 1))))(
            self._evaluate
        )

    def checked(self, texts: object, caller: Caller) -> list[Condition]:
        """Only the owner may ask about a private column, since a filter would give its values away."""
        if len(texts := several(texts)) > MOST_CONDITIONS:
            raise RequestError(f"There are {len(texts):,} conditions, and the limit is {MOST_CONDITIONS}.")
        conditions = [Condition.of(text) for text in texts]
        for field in (each.field for each in conditions if each.field not in BUILT_IN):
            if field not in (known := self.fields(caller)):
                near = get_close_matches(field[:100], known, 1)
                mend = f"Did you mean {near[0]!r}?" if near else f"The fields: {', '.join(known[:60])}."
                raise RequestError(f"Places have no field {field[:80]!r}. {mend}")
        return conditions

    def fields(self, caller: Caller) -> list[str]:
        own = (each for each in self._own_columns if caller.is_owner or each in self._public)
        return list(dict.fromkeys([*BUILT_IN, *own]))

    def meeting(self, conditions: Collection[Condition]) -> Mask:
        """The places that meet them all."""
        return np.logical_and.reduce([np.ones(len(self._places), bool), *map(self._meeting, conditions)])

    def _evaluate(self, condition: Condition) -> Mask:
        if condition.field == "place_id" and condition.relation in ("=", "!="):
            met = np.zeros(len(self._places), bool)
            met[[place for place in map(self._places.ids.find, condition.values) if place is not None]] = True
        else:
            (numbers, values), test = self._column(condition.field), condition.test()
            met = np.array([any(map(test, several(value))) for value in values], bool).take(numbers)
        return frozen(~met if condition.relation == "!=" else met)

    def _read_column(self, field: str) -> tuple[Ints, list[Any]]:
        """The distinct values of a field, and each place's position among them."""
        places = self._places
        if field == "category":
            return places.category, list(places.categories)
        if field == "kind":
            return places.kind, [kind.name for kind in KINDS]
        if field == "chain":
            return places.having(Trait.CHAIN).astype(np.int8), [False, True]
        texts = places.attribute_texts if field in _ATTRIBUTES else places.extras
        own = {"name": places.names, "place_id": places.ids}.get(field)
        values = own or (json.loads(text).get(field) if text else None for text in texts)
        distinct: dict[Hashable, int] = {}
        numbers = [distinct.setdefault(_hashable(value), len(distinct)) for value in values]
        return np.array(numbers, np.int32), list(distinct)

    @cached_property
    def _own_columns(self) -> list[str]:
        return sorted({column for text in self._places.extras if text for column in json.loads(text)})


def _hashable(value: object) -> Hashable:
    if isinstance(value, list):
        return tuple(map(_hashable, value))
    return json.dumps(value) if isinstance(value, dict) else value


def _number(value: object) -> float | None:
    try:
        return float(value)  # type: ignore[arg-type]
    except (TypeError, ValueError):
        return None


def _plain(value: object) -> Hashable:
    """So that "Gold" is "gold", 2 is "2.0", and "yes" is true."""
    text = folded(str(value).replace("_", " "))
    return text in _YES if text in _YES + _NO else text if (number := _number(text)) is None else number
