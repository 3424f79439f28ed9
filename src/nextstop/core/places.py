"""A guide's places as arrays. A place's index is its row, and is never reused."""

import json
from collections.abc import Iterable
from dataclasses import dataclass, fields
from datetime import date
from functools import cached_property
from typing import Any, Self

import numpy as np
import orjson

from nextstop.core.arrays import Bundle, Floats, Ints, Mask, nested, within
from nextstop.core.attributes import DIETS, NEEDS, Trait
from nextstop.core.errors import RequestError
from nextstop.core.ids import Ids, Texts
from nextstop.core.kinds import KINDS, Kind, Role

NO_CATEGORY = 0
NO_PLACE = -1


@dataclass(frozen=True, eq=False)
class Places:
    ids: Ids
    names: Texts
    descriptions: Texts
    opening_hours: Texts
    extras: Texts  # a JSON object, or empty
    categories: Texts  # the distinct ones; the first, NO_CATEGORY, is empty
    category: Ints
    lat: Floats  # NaN where missing, like the next two
    lon: Floats
    dwell_minutes: Floats
    listed: Mask
    closed: Mask  # for good
    kind: Ints  # a position in KINDS
    traits: Ints  # bits of Trait
    cuisines: Texts  # the distinct ones; the first is empty
    cuisine: Ints  # the first that the place names
    chain: Ints  # the same number for the branches of one chain, or 0
    importance: Floats  # from 0 to 1: how well known it is, apart from the guide's own visits
    part_of: Ints  # the place that it lies in and is seen with, or NO_PLACE
    first_day: Ints  # on which it exists, as a date's ordinal, like the next
    last_day: Ints
    attribute_texts: Texts  # the known fields of Attributes as a JSON object, or empty

    def __len__(self) -> int:
        return len(self.ids)

    def label(self, place: int) -> str:
        """What to call a place in a sentence."""
        return self.names[place] or self.ids[place]

    def other_names(self, place: int) -> list[str]:
        """Those in other languages, and those of the optional column `other_names`, separated by semicolons."""
        extra = self.extras[place]
        names = json.loads(extra).get("other_names") if '"other_names"' in extra else None
        others = [name.strip() for name in names.split(";")] if isinstance(names, str) else []
        return list(dict.fromkeys([*others, *self.names_by_language(place).values()]))

    def names_by_language(self, place: int) -> dict[str, str]:
        return json.loads(text)["names"] if '"names":' in (text := self.attribute_texts[place]) else {}

    def attributes(self, place: int) -> dict[str, Any]:
        """The fields of Attributes that are known."""
        return orjson.loads(text) if (text := self.attribute_texts[place]) else {}

    def kind_of(self, place: int) -> Kind:
        return KINDS[self.kind[place]]

    def of_kinds(self, kinds: Iterable[Kind]) -> Mask:
        wanted = set(kinds)
        return np.array([kind in wanted for kind in KINDS]).take(self.kind)

    def with_role(self, role: Role) -> Mask:
        return self.of_kinds(kind for kind in KINDS if kind.role == role)

    def having(self, trait: Trait) -> Mask:
        return self.traits & int(trait) != 0

    def meeting(self, needs: Iterable[str]) -> Mask:
        """The places that are known to meet every need. A diet binds only places to eat and drink."""
        met = np.ones(len(self), bool)
        for need in needs:
            if need not in NEEDS:
                raise RequestError(f"`needs` takes {', '.join(NEEDS)}; not {repr(need)[:80]}.")
            known = self.having(Trait[need.upper()])
            met &= known | ~self.serving_food if need in DIETS else known
        return met

    def shut_on(self, day: date) -> Mask:
        """Whatever its hours: closed for the time being with nothing to see, not opened yet, or past its last day."""
        number = day.toordinal()
        shut = self.having(Trait.TEMPORARILY_CLOSED) & ~self.having(Trait.OUTSIDE_ONLY)
        return shut | (number < self.first_day) | (number > self.last_day)

    def common_categories(self, most: int) -> Ints:
        """For each place, its category's rank by size, from 1 to `most`; 0 for none or a rarer one."""
        sizes = np.bincount(self.category, minlength=len(self.categories))
        common = 1 + np.argsort(-sizes[1:], kind="stable")[:most]
        number = np.zeros(len(sizes), np.int32)
        number[common] = 1 + np.arange(len(common))
        return number[self.category]

    @cached_property
    def located(self) -> Mask:
        return ~np.isnan(self.lat)

    @cached_property
    def public(self) -> Mask:
        """Places that may be suggested to anyone."""
        return self.listed & ~self.closed

    @cached_property
    def everyday(self) -> Mask:
        """Transport, lodging, offices and errands."""
        return self.of_kinds(kind for kind in KINDS if kind.group == "everyday")

    @cached_property
    def serving_food(self) -> Mask:
        return self.with_role(Role.MEAL) | self.with_role(Role.TREAT)

    @cached_property
    def on_request(self) -> Mask:
        """Summits and wild land, and what is seen with the place that it lies in. Nobody gets these unasked."""
        return self.having(Trait.HIKING) | (self.part_of != NO_PLACE)

    def to_bundle(self) -> Bundle:
        bundle: Bundle = {}
        for field in fields(self):
            value = getattr(self, field.name)
            bundle |= nested(field.name, value.bundle) if isinstance(value, Texts) else {field.name: value}
        return bundle

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        columns: dict[str, Any] = {}
        for field in fields(cls):
            kind: Any = field.type
            columns[field.name] = kind(within(field.name, bundle)) if kind in (Ids, Texts) else bundle[field.name]
        return cls(**columns)
