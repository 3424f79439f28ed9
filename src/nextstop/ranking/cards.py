"""The part of a suggestion that is the same for every visitor. Most lists repeat places, so it is kept."""

import sys
from typing import Any, NamedTuple

from nextstop.core.places import Places

KEPT_CARDS = 4096


class Card(NamedTuple):
    place_id: str
    name: str | None
    category: str | None
    lat: float | None
    lon: float | None
    extra: str  # a JSON object, or empty
    attributes: dict[str, Any]
    mutable: tuple[str, ...]  # the attributes that are lists or dictionaries

    def own_attributes(self) -> dict[str, Any]:
        """With values that a caller may change."""
        return self.attributes | {name: self.attributes[name].copy() for name in self.mutable}


def card_of(places: Places, place: int) -> Card:
    lat, lon = (float(places.lat[place]), float(places.lon[place])) if places.located[place] else (None, None)
    name, category = places.names[place] or None, places.categories[places.category[place]] or None
    # They become keyword arguments, which Python matches far sooner by identity than by their letters.
    attributes = {sys.intern(key): value for key, value in places.attributes(place).items()}
    mutable = tuple(key for key, value in attributes.items() if isinstance(value, list | dict))
    return Card(places.ids[place], name, category, lat, lon, places.extras[place], attributes, mutable)
