"""What each place is to a plan. One of no known kind is a sight only on evidence."""

from functools import cached_property

import numpy as np

from nextstop.core.arrays import Ints, Mask
from nextstop.core.attributes import Trait
from nextstop.core.kinds import ERRAND, KINDS, LEISURE, MONUMENT, NUMBERS, OFFICE, SHOP, SIGHT, UNKNOWN, Kind, Role
from nextstop.core.places import NO_CATEGORY, Places
from nextstop.signals.crowd import Crowd

_KNOWN, _FAMOUS = 0.3, 0.72  # importance; at the second, even baths or a fairground are a sight
_SIGHTSEERS = 5
_ERRAND_VISITS = 2.5  # a visitor's mean visits to one place of a category; people do not return so often to sights
_MANY_FIRMS = 0.2  # of a guide's places; with more, it is a directory of firms and not a choice of places to go
_MOSTLY_FOOD = 0.8  # of a guide's places; with more, an odd category is likelier a kind of food than a sight


def from_outside(kind: Kind) -> Kind:
    return MONUMENT._replace(name=kind.name, group=kind.group, role=kind.role, minutes=15, most_a_day=kind.most_a_day)


class Kinds:
    def __init__(self, places: Places, crowd: Crowd) -> None:
        self._places, self._facts = places, crowd.facts

    def __getitem__(self, place: int) -> Kind:
        kind = KINDS[self._numbers[place]]
        return from_outside(kind) if self._places.traits[place] & Trait.OUTSIDE_ONLY else kind

    def with_role(self, role: Role) -> Mask:
        return np.array([kind.role == role for kind in KINDS])[self._numbers]

    @cached_property
    def _numbers(self) -> Ints:
        places, facts = self._places, self._facts
        is_sight = (places.importance >= _KNOWN) | places.having(Trait.FEATURED)
        if places.of_kinds([ERRAND, OFFICE, SHOP]).mean() <= _MANY_FIRMS:
            is_sight |= places.category == NO_CATEGORY
            is_visited_once = (facts["visitors"] >= _SIGHTSEERS) & (facts["category_loyalty"] <= _ERRAND_VISITS)
            is_sight |= is_visited_once & (places.serving_food.mean() <= _MOSTLY_FOOD)
            is_sight |= not places.with_role(Role.SIGHT).any()  # its categories are in a language that is not known
        is_famous = places.of_kinds([LEISURE]) & (places.importance >= _FAMOUS)
        return np.where(places.of_kinds([UNKNOWN]) & is_sight | is_famous, NUMBERS[SIGHT], places.kind)
