"""A guide's places as arrays. A place's index is its row, and is never reused."""

import json
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Any, Self

import numpy as np

from nextstop.core.arrays import Bundle, Floats, Ints, Mask, nested, within
from nextstop.core.ids import Ids, Texts

NO_CATEGORY = 0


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
    closed: Mask

    def __len__(self) -> int:
        return len(self.ids)

    def label(self, place: int) -> str:
        """What to call a place in a sentence."""
        return self.names[place] or self.ids[place]

    def other_names(self, place: int) -> list[str]:
        """From the optional column `other_names`, separated by semicolons."""
        extra = self.extras[place]
        names = json.loads(extra).get("other_names") if '"other_names"' in extra else None
        return [name.strip() for name in names.split(";")] if isinstance(names, str) else []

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
