"""Looking places up: one by its id, several by a search, or all at a glance. Only an id finds an unlisted place."""

import json
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Any

import numpy as np

from nextstop.core.arrays import Floats
from nextstop.core.errors import RequestError
from nextstop.core.places import NO_CATEGORY
from nextstop.geo.distance import distance_km
from nextstop.ranking.numbers import check_number
from nextstop.ranking.recommender import Recommender, best_first
from nextstop.ranking.request import checked_position

if TYPE_CHECKING:
    from nextstop.ranking.name_index import NameIndex

MOST_FOUND, LONGEST_QUERY = 10_000, 500
_BY_CATEGORY = 0.7  # a word of a place's category, against one of its name
_ITS_NAME, _ITS_ID = 0.5, 3.0
_PREFERENCE = 0.15  # how much worse a well-known or near place may fit, and still come first


@dataclass(slots=True)
class Place:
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


class Directory:
    def __init__(self, recommender: Recommender) -> None:
        self._places, self._lookup = recommender.places, recommender.lookup
        self._appeal = recommender.crowd.arrays.appeal

    def place(self, id_or_name: object) -> Place:
        return self._described(self._lookup.place(id_or_name), np.nan)

    def search(
        self, query: str | None = None, category: object = None, near: object = None, limit: int = 20
    ) -> list[Place]:
        """The best matches first. Without words: the nearest, or without a position the best known."""
        check_number(limit, "limit", 1, MOST_FOUND, whole=True)
        if not isinstance(query, str | None) or len(query or "") > LONGEST_QUERY:
            raise RequestError(f"A search is a text of up to {LONGEST_QUERY} characters. Give a name or a part of one.")
        places, position, query = self._places, checked_position(near), (query or "").strip()
        fits = self._fits(query) if query else places.public.astype(float)
        if category not in (None, "", []):
            fits *= self._lookup.in_categories(category)
        found = np.flatnonzero(fits)
        if not len(found):
            return []
        km = distance_km(*position, places.lat[found], places.lon[found]) if position else np.full(len(found), np.nan)
        far = np.nan_to_num(km, nan=1e5)
        preferred = self._appeal[found] ** 0.5 / (1 + far) if query or not position else 1 / (1 + far)
        scores = fits[found] + _PREFERENCE * preferred / (preferred.max() or 1) - places.closed[found]
        return [self._described(int(found[at]), km[at]) for at in best_first(scores, int(limit))]

    def overview(self) -> dict[str, Any]:
        """How many places anyone may be offered, where they lie, and their categories, the largest first."""
        places = self._places
        counts = np.bincount(places.category[places.public], minlength=len(places.categories))
        counts[NO_CATEGORY] = 0
        points = np.column_stack((places.lat, places.lon))[places.public & places.located]
        return {
            "places": int(places.public.sum()),
            "bounds": [points.min(axis=0).tolist(), points.max(axis=0).tolist()] if len(points) else None,
            "centre": np.median(points, axis=0).tolist() if len(points) else None,
            "categories": [
                {"name": places.categories[category], "count": int(counts[category])}
                for category in np.argsort(-counts, kind="stable")[: np.count_nonzero(counts)].tolist()
            ],
        }

    def _fits(self, query: str) -> Floats:
        """Above 0 for the places that hold every word, or failing that, the most words if that is over half."""
        from nextstop.ranking.name_index import words_of

        (names, categories), words = self._indexes, words_of(query)
        by_category = _BY_CATEGORY * categories.fits(words)[:, self._places.category] * self._places.listed
        each = np.maximum(names.fits(words), by_category)
        held = np.count_nonzero(each, axis=0)
        fits = each.sum(axis=0) / max(len(each), 1) * (held >= max(held.max(initial=0), len(each) // 2 + 1))
        fits[names.called(words)] = 1 + _ITS_NAME
        if (place := self._lookup.by_id(query)) is not None:
            fits[place] = max(fits[place], 1) if query.isdigit() else _ITS_ID  # "54" may be the start of a name
        return fits

    @cached_property
    def _indexes(self) -> "tuple[NameIndex, NameIndex]":
        from nextstop.ranking.name_index import NameIndex

        places = self._places
        listed = np.flatnonzero(places.listed).tolist()
        names = ((place, name) for place in listed for name in (places.label(place), *places.other_names(place)))
        return NameIndex(names, len(places)), NameIndex(enumerate(places.categories), len(places.categories))

    def _described(self, place: int, km: float) -> Place:
        places = self._places
        numbers = places.lat[place], places.lon[place], places.dwell_minutes[place], km
        lat, lon, dwell, distance = (None if np.isnan(number) else float(number) for number in numbers)
        return Place(
            places.ids[place],
            places.names[place] or None,
            places.categories[places.category[place]] or None,
            lat,
            lon,
            places.descriptions[place] or None,
            places.opening_hours[place] or None,
            dwell,
            bool(places.listed[place]),
            bool(places.closed[place]),
            distance,
            json.loads(places.extras[place] or "{}"),
        )
