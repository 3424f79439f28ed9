"""Which of a guide's places a bookmark means."""

import re
from collections import defaultdict
from functools import cached_property
from typing import Any

import numpy as np

from nextstop.core.arrays import Floats
from nextstop.core.kinds import Role
from nextstop.core.places import Places
from nextstop.geo.distance import distance_km
from nextstop.places.kinds import kind_of
from nextstop.places.lookup import folded
from nextstop.planning.bookmarks.bookmark import LONGEST_NAME, Bookmark
from nextstop.planning.roles import Kinds

_SAME_NAME_KM, _LIKE_NAME_KM, _SAME_SPOT_KM = 1.0, 0.15, 0.015


class BookmarkMatcher:
    """Only listed places match, so that bookmarks cannot be used to look for homes."""

    def __init__(self, places: Places, appeal: Floats, kinds: Kinds) -> None:
        self._places, self._appeal, self._kinds = places, appeal, kinds

    def match(self, bookmark: Bookmark, base: tuple[float, float]) -> int | None:
        """Of places with one name, a bookmark without a position means the best known near `base`."""
        places = self._places
        by_id = places.ids.find(bookmark.name or "")
        elsewhere = by_id is not None and bookmark.lat is not None and self._km(bookmark[1:], by_id) > _LIKE_NAME_KM
        if by_id is not None and places.listed[by_id] and not elsewhere:  # a waypoint called "12" is not place 12
            return by_id
        name = _plain(bookmark.name or "")
        if bookmark.lat is not None:
            return self._at((bookmark.lat, bookmark.lon), name)
        named = self._called(name) or self._misspelt(name) or self._described(name)

        def likelihood(place: int) -> tuple[bool, float]:
            km = np.nan_to_num(self._km(base, place), nan=1e5)
            return not places.closed[place], self._appeal[place] / (1 + km / 2)

        return max(named, key=likelihood, default=None)

    def _called(self, name: str) -> list[int]:
        """The places with this name in any language."""
        return self._by_name.get(_plain(name), [])

    def _at(self, position: tuple[Any, Any], name: str) -> int | None:
        from rapidfuzz import fuzz

        named = sorted(
            (km, place) for place in self._called(name) if (km := self._km(position, place)) <= _SAME_NAME_KM
        )
        if named:
            return named[0][1]
        band = np.flatnonzero(self._places.listed & (np.abs(self._places.lat - position[0]) < _LIKE_NAME_KM / 110))
        near = sorted(zip(self._km(position, band).tolist(), band.tolist(), strict=True))[:30]
        for km, place in near:
            alike = any(fuzz.token_set_ratio(name, other) >= 85 for other in self._names(place))
            if km <= (_LIKE_NAME_KM if alike else -1):
                return place
        # A sight has names that the guide lacks. A business with another name is the one next door.
        spot = (place for km, place in near if km <= _SAME_SPOT_KM)
        return next((at for at in spot if self._kinds[at].role == Role.SIGHT or not (name and self._names(at))), None)

    def _misspelt(self, name: str) -> list[int]:
        """A name with a slip or with its words in another order; else the one name that holds all of its words."""
        from rapidfuzz import fuzz, process

        best = process.extractOne(" ".join(sorted(name.split())), self._in_order, scorer=fuzz.ratio, score_cutoff=90)
        if best and re.findall(r"\d+", best[0]) == re.findall(r"\d+", " ".join(sorted(name.split()))):
            return list(self._by_name.values())[best[2]]
        holders = [self._by_word.get(word, set()) for word in name.split()]
        holding = set.intersection(*holders) if holders and len(name) > 4 else set()
        return list(holding) if len(holding) == 1 else []

    def _described(self, name: str) -> list[int]:
        """A name with up to two words after it that say what the place is, as in "Ateneum Art Museum"."""
        words = name.split()
        return [
            place
            for more in (1, 2)
            for place in self._called(" ".join(words[:-more]))
            if kind_of(" ".join(words[-more:])) == self._kinds[place]
        ]

    def _km(self, position: tuple[Any, Any], places: Any) -> Any:
        return distance_km(*position, self._places.lat[places], self._places.lon[places])

    def _names(self, place: int) -> list[str]:
        names = [self._places.names[place], *self._places.other_names(place)]
        return [name for name in dict.fromkeys(map(_plain, names)) if name]

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        groups = defaultdict(list)
        for place in np.flatnonzero(self._places.listed).tolist():
            for name in self._names(place):
                groups[name].append(place)
        return dict(groups)

    @cached_property
    def _in_order(self) -> list[str]:
        return [" ".join(sorted(name.split())) for name in self._by_name]

    @cached_property
    def _by_word(self) -> dict[str, set[int]]:
        groups: dict[str, set[int]] = defaultdict(set)
        for name, places in self._by_name.items():
            for word in name.split():
                groups[word].update(places)
        return dict(groups)


def _plain(name: str) -> str:
    return " ".join(re.sub(r"[-–,.:()\"“”]", " ", folded(name[:LONGEST_NAME]).replace("'", "")).split())
