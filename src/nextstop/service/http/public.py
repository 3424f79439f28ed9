"""What a caller without the operator's key is told of places: no private column, and no finer number than they need."""

from collections.abc import Sequence
from typing import TypeVar

from nextstop.core.attributes import TRAVELLERS_COLUMNS
from nextstop.core.suggestion import Suggestion
from nextstop.guide import Guide
from nextstop.serving.directory import Place

Described = TypeVar("Described", Suggestion, Place)
_DECIMALS = 1  # further digits would show each small change in what others have rated and written


def shown(guide: Guide, places: Sequence[Described]) -> Sequence[Described]:
    """To the guide's caller. The places are changed in place."""
    if guide.caller.is_owner:
        return places
    public = TRAVELLERS_COLUMNS.union(guide.loaded_version().snapshot.manifest.public_columns)
    for place in places:
        if place.extra:
            place.extra = {key: value for key, value in place.extra.items() if key in public}
        if isinstance(place, Suggestion):
            place.score, place.stars = round(place.score, _DECIMALS), place.stars and round(place.stars, _DECIMALS)
    return places


def shown_stars(guide: Guide, stars: list[float]) -> list[float]:
    return stars if guide.caller.is_owner else [round(each, _DECIMALS) for each in stars]
