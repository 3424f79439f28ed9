"""How alike two places are, from 0 to 1. Steering, variety and `similar` all go by this."""

from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Floats, Ints, frozen
from nextstop.core.attributes import Trait
from nextstop.core.kinds import KINDS
from nextstop.core.places import Places
from nextstop.signals.compiled import kernel
from nextstop.signals.crowd import SIMILAR, Crowd

_GROUP, _KIND, _CATEGORY, _CUISINE, _TRAITS = 0.2, 0.35, 0.2, 0.15, 0.1  # shares of the likeness of two descriptions
_TELLING_TRAITS = int(Trait.VEGAN | Trait.HALAL | Trait.KOSHER | Trait.CHEAP | Trait.KIDS | Trait.CHAIN | Trait.HIKING)
_TEXT_REFINES, _TEXT_ALONE = 0.25, 0.7  # how much unlike texts take from that likeness, and like texts add without it
_VISITORS = 0.6  # the same, for places with all their visitors in common
_FEWEST_SHARED = 4  # visitors; fewer could be told apart
_GROUPS = frozen(np.unique([kind.group for kind in KINDS], return_inverse=True)[1])


class _Profiles(NamedTuple):
    """By place, with 0 for unknown."""

    kind: Ints
    category: Ints
    cuisine: Ints
    traits: Ints
    themes: Floats


class Likeness:
    def __init__(self, places: Places, crowd: Crowd) -> None:
        columns = (frozen(column.view()) for column in (places.kind, places.category, places.cuisine, places.traits))
        self._profiles, self._crowd = _Profiles._make([*columns, crowd.arrays.themes]), crowd

    def between(self, some: Ints, others: Ints) -> Floats:
        """A row for each of `some`, by what the places are: kind, category, cuisine, attributes and text."""
        return _likeness(self._profiles, _GROUPS, np.asarray(some, np.int64), np.asarray(others, np.int64))

    def to(self, place: int) -> Floats:
        """Of every place, by what it is and by the visitors that it shares with this one."""
        likeness, norms = self.between(np.array([place]), np.arange(len(self._crowd)))[0], self._crowd.arrays.norms
        linked, cosines = self._crowd.links(SIMILAR, place)
        borne_out = np.rint(cosines * norms[place] * norms[linked]) >= _FEWEST_SHARED
        likeness[linked] += (1 - likeness[linked]) * _VISITORS * np.sqrt(cosines) * borne_out
        return likeness


@kernel
def _likeness(profiles: _Profiles, groups: Ints, some: Ints, others: Ints) -> Floats:
    kind, category, cuisine, traits, themes = profiles
    likeness = np.zeros((len(some), len(others)), np.float32)
    across = np.empty((themes.shape[1], len(others)), np.float32)  # so that the cosines' loop vectorises
    for column, other in enumerate(others):
        for dimension in range(len(across)):
            across[dimension, column] = themes[other, dimension]
    for row, place in enumerate(some):
        cosines, has_text = likeness[row], False
        for dimension in range(len(across)):
            weight = themes[place, dimension]
            has_text |= weight != 0
            for column in range(len(others)):
                cosines[column] += weight * across[dimension, column]
        for column, other in enumerate(others):
            same_category = category[place] != 0 and category[place] == category[other]
            same_kind = kind[place] == kind[other] and (kind[place] != 0 or same_category)
            alike = _CATEGORY * same_category
            if same_kind:
                same_traits = (traits[place] ^ traits[other]) & _TELLING_TRAITS == 0
                alike += _GROUP + _KIND + _CUISINE * (cuisine[place] == cuisine[other]) + _TRAITS * same_traits
            elif kind[place] != 0 and groups[kind[place]] == groups[kind[other]]:
                alike += _GROUP
            if has_text:
                cosine = min(max(cosines[column], 0), 1)
                alike = alike * (1 - _TEXT_REFINES * (1 - cosine)) + (1 - alike) * _TEXT_ALONE * cosine**2
            likeness[row, column] = 1 if place == other else alike
    return likeness
