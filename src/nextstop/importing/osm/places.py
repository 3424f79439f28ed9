"""Sights, food, lodging and stations from an OpenStreetMap file, as a places table."""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import polars as pl

from nextstop.core import kinds
from nextstop.core.errors import InputError
from nextstop.core.wording import some
from nextstop.importing.osm import tags as osm_tags
from nextstop.importing.osm.attributes import attributes_of
from nextstop.importing.osm.features import Feature, feature_of, merged, outlines
from nextstop.importing.osm.insides import wholes_of
from nextstop.importing.osm.lifecycle import State, first_day, last_day
from nextstop.importing.osm.map_file import Around, MapFile, Tags, open_map
from nextstop.importing.osm.wilds import for_hikers
from nextstop.storage.tables import PLACES

_UNTOLD = ("listed", "closed", "extra", "fame", "featured")
_COLUMNS = {name: type_ for name, type_ in PLACES.items() if name not in _UNTOLD}
_COLUMNS |= dict.fromkeys(("other_names", "region"), pl.String())
_SETTLEMENTS = {"city", "town", "village", "hamlet", "borough", "suburb", "quarter", "neighbourhood", "municipality"}
_DISTRICT_KM = 0.8  # the radius from which an attraction with no closer description is a district
_LONG = ("citywalls", "aqueduct", "bridge")
_WORTH_A_LOOK = 0.3  # importance
_NOT_ENTERED = {"office", "apartments", "house", "residential", "commercial", "government", "hotel", "university"}
_DWELLINGS = ("building", "house", "manor")
_AT_WORK = {
    "school", "college", "university", "kindergarten", "hospital", "nursing_home", "prison", "police", "courthouse",
    "embassy", "bank", "restaurant",
}  # fmt: skip
_SMALL_ZOO_KM, _SMALL_ZOO_MINUTES = 0.15, 60
_NAMED = 12


class LeftOut(Counter[str]):
    """How many objects were left out for each reason, and the names of the notable ones."""

    def __init__(self) -> None:
        super().__init__()
        self._notable: dict[str, dict[str, None]] = {}

    def add(self, reason: str, tags: Tags) -> None:
        self[reason] += 1
        if osm_tags.is_notable(tags) and (names := osm_tags.names_of(tags)):
            self._notable.setdefault(reason, {})[names[0]] = None

    def notes(self) -> Iterator[str]:
        if self:
            reasons = ", ".join(f"{count:,} {reason}" for reason, count in self.most_common())
            yield f"left out of the map's features: {reasons}."
        for reason, names in self._notable.items():
            yield f"notable, but left out ({reason}): {some(list(names), _NAMED)}."


def read_osm(path: Path, around: Around | None = None, left_out: LeftOut | None = None) -> pl.DataFrame:
    """The file's places, most important first."""
    left_out = LeftOut() if left_out is None else left_out
    with open_map(path, around) as file:
        if not (features := list(_features(file, left_out))):
            where = f" within {around[2]:g} km of {around[0]:g},{around[1]:g}" if around else ""
            mend = (
                "Check that the latitude comes first, and that the file covers it" if around else "Use a fuller extract"
            )
            raise InputError(f"{path} has no named sights, food or lodging{where}. {mend}.")
        places = merged(features)
        hiking = for_hikers(file, places)
    if len(places) < len(features):
        left_out["merged with a duplicate"] += len(features) - len(places)
    wholes = wholes_of(places)
    rows = (_row(place, wholes.get(place), place in hiking) for place in places)
    return pl.DataFrame(rows, _COLUMNS).sort("importance", "place_id", descending=[True, False])


def _features(file: MapFile, left_out: LeftOut) -> Iterator[Feature]:
    for id_, tags, lines in outlines(file):
        if not (category := osm_tags.category_of(tags)):
            continue
        if any(lines):
            feature = feature_of(id_, tags, category, lines)
            if not file.covers(feature.lat, feature.lon):
                continue
            if fault := _fault(feature):
                left_out.add(fault, tags)
            else:
                yield feature
        elif file.around is None or id_.startswith("w"):  # a relation's ways may only be far from the circle
            left_out.add("whose outline is not in the file", tags)


def _fault(feature: Feature) -> str | None:
    tags, state = feature.tags, feature.state
    if not osm_tags.names_of(tags):
        return "unnamed"
    if state == State.GONE or (state in (State.PRIVATE, State.DISUSED) and not _is_worth_a_look(feature)):
        return state.value
    is_district = tags.get("place") in _SETTLEMENTS or tags.get("boundary") == "administrative"
    is_district = is_district or tags.get("historic") == "district"
    is_sprawling = (
        feature.category.kind == kinds.SIGHT and feature.radius_km > _DISTRICT_KM and tags.get("historic") not in _LONG
    )
    return "a whole town or district" if osm_tags.is_vague(feature.category) and (is_district or is_sprawling) else None


def _is_worth_a_look(feature: Feature) -> bool:
    """Whether it is notable, and has an outside to see."""
    tags, kind = feature.tags, feature.category.kind
    is_built = bool(tags.keys() & {"building", "historic", "man_made"}) or kind == kinds.MONUMENT
    is_known = osm_tags.is_notable(tags) and feature.importance >= _WORTH_A_LOOK
    return feature.sort == "sight" and kind not in (kinds.PARK, kinds.LEISURE) and is_built and is_known


def _is_seen_from_outside(place: Feature) -> bool:
    """Also a notable building that people live or work in, unless its tags tell that it takes visitors."""
    if place.state != State.OPEN:
        return _is_worth_a_look(place)
    tags = place.tags
    if not osm_tags.is_attraction(tags) and "fee" not in tags:
        is_in_use = "office" in tags or tags.get("amenity") in _AT_WORK
        if is_in_use and place.category.kind in (kinds.CASTLE, kinds.SIGHT):
            return True
        if place.category.name == "Synagogue":  # most are locked between services
            return "opening_hours" not in tags
    is_listed = place.category == osm_tags.HISTORIC_SITE and tags.get("historic") in _DWELLINGS
    is_plain = is_listed or place.category.name == osm_tags.LANDMARK.name or tags.get("building") in _NOT_ENTERED
    takes_visitors = tags.keys() & {"opening_hours", "fee"} and tags.get("amenity") != "townhall"
    return is_plain and osm_tags.is_vague(place.category) and place.category.kind == kinds.SIGHT and not takes_visitors


def _is_small_zoo(place: Feature) -> bool:
    return (
        place.category.name == "Zoo"
        and place.radius_km < _SMALL_ZOO_KM
        and (place.area is not None or not osm_tags.is_linked(place.tags))
    )


def _row(place: Feature, whole: Feature | None, hiking: bool) -> dict[str, Any]:
    tags, attributes = place.tags, attributes_of(place.tags, place.category)
    name, *other_names = osm_tags.names_of(tags)
    return attributes | {
        "place_id": place.id,
        "name": name,
        "category": place.category.name,
        "description": tags.get("description:en", tags.get("description")),
        "opening_hours": None if place.state in (State.PAUSED, State.DISUSED) else tags.get("opening_hours"),
        "other_names": "; ".join(other_names) or None,
        "region": tags.get("addr:state", tags.get("addr:province")),
        "lat": place.lat,
        "lon": place.lon,
        "importance": place.importance,
        "dwell_minutes": _SMALL_ZOO_MINUTES if _is_small_zoo(place) else None,
        "outside_only": _is_seen_from_outside(place),
        "hiking": hiking,
        "part_of": whole and whole.id,
        "temporarily_closed": place.state == State.PAUSED,
        "opening_date": first_day(tags),
        "end_date": None if place.state == State.DISUSED else last_day(tags),
    }
