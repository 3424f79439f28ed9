"""The part of a suggestion that is the same for every visitor. Most lists repeat places, so it is kept."""

import sys
from typing import Any, NamedTuple

from nextstop.core.places import Places

KEPT_CARDS = 4096


class Card(NamedTuple):
    head: tuple[str, str | None, str | None, float | None, float | None]  # a Suggestion's first fields
    extra: str  # a JSON object, or empty
    attributes: dict[str, Any]
    mutable: tuple[str, ...]  # the attributes that are lists or dictionaries

    def own_attributes(self) -> dict[str, Any]:
        """With values that a caller may change."""
        return self.attributes | {name: self.attributes[name].copy() for name in self.mutable}


def card_of(places: Places, place: int) -> Card:
    lat, lon = (float(places.lat[place]), float(places.lon[place])) if places.located[place] else (None, None)
    head = places.ids[place], places.names[place] or None, places.categories[places.category[place]] or None, lat, lon
    # They become keyword arguments, which Python matches far sooner by identity than by their letters.
    attributes = {sys.intern(name): value for name, value in places.attributes(place).items()}
    mutable = tuple(name for name, value in attributes.items() if isinstance(value, list | dict))
    return Card(head, places.extras[place], attributes, mutable)
