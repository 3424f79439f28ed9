"""Looking places up: one by its id, several by a search, or all at a glance. Only an id finds an unlisted place."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nextstop.core.arguments import check_number, several
from nextstop.core.arrays import Floats, Ints, or_none
from nextstop.core.attributes import Attributes
from nextstop.core.caller import CallerView
from nextstop.core.errors import RequestError
from nextstop.core.kinds import KINDS
from nextstop.core.places import NO_CATEGORY
from nextstop.geo.centre import centre_of
from nextstop.geo.distance import distance_km
from nextstop.ranking.recommender import Recommender, best_first
from nextstop.ranking.request import position_of

if TYPE_CHECKING:
    from nextstop.places.name_index import NameIndex

MOST_FOUND, LONGEST_QUERY = 10_000, 500
_BY_CATEGORY = 0.7  # a word of a place's category, against one of its name
_ITS_NAME, _ITS_ID = 0.5, 3.0
_PREFERENCE = 0.15  # how much worse a well-known or near place may fit, and still come first


@dataclass(slots=True)
class Place(Attributes):
    place_id: str
    name: str | None
    category: str | None
    lat: float | None
    lon: float | None
    description: str | None
    opening_hours: str | None
    dwell_minutes: float | None
    listed: bool
    closed: bool
    distance_km: float | None  # in a straight line from `near`
    extra: dict[str, Any]


class Directory(CallerView):
    def __init__(self, recommender: Recommender) -> None:
        self._places, self._lookup = recommender.places, recommender.lookup
        self._appeal, self._public = recommender.crowd.arrays.appeal, np.flatnonzero(recommender.places.public)

    def place(self, id_or_name: object) -> Place:
        return self._described(np.array([self._lookup.seen_by(self.caller).place(id_or_name)]), np.full(1, np.nan))[0]

    def search(
        self, query: str | None = None, category: object = None, near: object = None, limit: int = 20
    ) -> list[Place]:
        """The best matches first. Without words: the nearest, or without a position the best known."""
        check_number(limit, "limit", 1, MOST_FOUND, whole=True)
        if not isinstance(query, str | None) or len(query or "") > LONGEST_QUERY:
            raise RequestError(f"A search is a text of up to {LONGEST_QUERY} characters. Give a name or a part of one.")
        places, lookup, query = self._places, self._lookup.seen_by(self.caller), (query or "").strip()
        position = position_of(near, lookup, places)
        found, fits = self._matches(query) if query else (self._public, np.ones(len(self._public)))
        if (categories := several(category)) not in ([], [""]):
            wanted = lookup.in_categories(categories)[found]
            found, fits = found[wanted], fits[wanted]
        if not len(found):
            return []
        km = distance_km(*position, places.lat[found], places.lon[found]) if position else np.full(len(found), np.nan)
        far = np.fmin(km, 1e5)
        preferred = self._appeal[found] ** 0.5 / (1 + far) if query or not position else 1 / (1 + far)
        scores = fits + _PREFERENCE * preferred / (preferred.max() or 1) - places.closed[found]
        best = best_first(scores, int(limit))
        return self._described(found[best], km[best])

    def overview(self) -> dict[str, Any]:
        """How many places anyone may be offered, where they lie, their kinds, and their categories by size."""
        places = self._places
        table = np.zeros((len(places.categories), len(KINDS)), np.int64)
        np.add.at(table, (places.category[places.public], places.kind[places.public]), 1)
        counts, of_kind, usual_kind = table.sum(axis=1), table.sum(axis=0), table.argmax(axis=1)
        counts[NO_CATEGORY] = 0
        points = np.column_stack((places.lat, places.lon))[places.public & places.located]
        return {
            "places": int(places.public.sum()),
            "bounds": [points.min(axis=0).tolist(), points.max(axis=0).tolist()] if len(points) else None,
            "centre": centre_of(*points.T) if len(points) else None,
            "kinds": {kind.name: int(count) for kind, count in zip(KINDS, of_kind, strict=True) if kind.name and count},
            "categories": [
                {
                    "name": places.categories[category],
                    "count": int(counts[category]),
                    "kind": KINDS[usual_kind[category]].name or None,
                }
                for category in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
            ],
        }

    def _matches(self, query: str) -> tuple[Ints, Floats]:
        """The places that hold every word, or failing that, the most words if that is over half; and their fits."""
        from nextstop.places.name_index import WHOLE, words_of

        (names, categories), words = self._indexes, words_of(query)
        by_name, by_category, called = names.fits(words), categories.fits(words), names.called(words)
        held = ((by_name | by_category) > 0).sum(axis=0, dtype=np.uint8)
        is_found = held >= max(held.max(initial=0), len(by_name) // 2 + 1)
        place = self._lookup.seen_by(self.caller).by_id(query)
        is_found[called if place is None else [*called, place]] = True
        found = np.flatnonzero(is_found)
        each = np.maximum(by_name.take(found, axis=1) / WHOLE, _BY_CATEGORY * (by_category.take(found, axis=1) / WHOLE))
        fits = each.sum(axis=0) / max(len(each), 1)
        fits[found.searchsorted(called)] = 1 + _ITS_NAME
        if place is not None:
            at = found.searchsorted(place)
            fits[at] = max(fits[at], 1) if query.isdigit() else _ITS_ID  # "54" may be the start of a name
        return found, fits

    @cached_property
    def _indexes(self) -> "tuple[NameIndex, NameIndex]":
        from nextstop.places.name_index import NameIndex

        places = self._places
        listed, categories = np.flatnonzero(places.listed).tolist(), list(places.categories)
        names = ((place, name) for place in listed for name in (places.label(place), *places.other_names(place)))
        kinds = zip(listed, map(categories.__getitem__, places.category[listed].tolist()), strict=True)
        return NameIndex(names, len(places)), NameIndex(kinds, len(places))

    def _described(self, chosen: Ints, km: Floats) -> list[Place]:
        places = self._places
        columns = zip(
            chosen.tolist(),
            places.category[chosen].tolist(),
            *map(or_none, (places.lat[chosen], places.lon[chosen], places.dwell_minutes[chosen], km)),
            places.listed[chosen].tolist(),
            places.closed[chosen].tolist(),
            strict=True,
        )
        return [
            Place(
                places.ids[place],
                places.names[place] or None,
                places.categories[category] or None,
                lat,
                lon,
                places.descriptions[place] or None,
                places.opening_hours[place] or None,
                dwell,
                listed,
                closed,
                distance,
                json.loads(extra) if (extra := places.extras[place]) else {},
                **places.attributes(place),
            )
            for place, category, lat, lon, dwell, distance, listed, closed in columns
        ]
