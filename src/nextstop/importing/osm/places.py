"""Sights, food, lodging and stations from an OpenStreetMap file, as a places table."""

import re
import unicodedata
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import osmium
import polars as pl
from scipy.spatial import KDTree

from nextstop.core.errors import InputError
from nextstop.geo.distance import beside, distance_km, in_space
from nextstop.importing.osm import tags as osm_tags
from nextstop.importing.osm.map_file import Around, MapFile, Tags, open_map
from nextstop.importing.osm.tags import FOOD, LODGING, SIGHT, STATION, OsmKind

_COLUMNS = dict.fromkeys(
    ("place_id", "name", "category", "description", "opening_hours", "other_names", "website", "cuisine"), pl.String
) | dict.fromkeys(("lat", "lon", "importance"), pl.Float64)
_LARGEST_PLACE_KM = 5.0
_SAME_PLACE_KM = {SIGHT: 0.15, STATION: 0.25, LODGING: 0.05, FOOD: 0.025}  # a chain's branches can face each other


@dataclass(eq=False)
class _Feature:
    id: str
    tags: Tags
    kind: OsmKind
    lat: float
    lon: float
    radius_km: float

    @cached_property
    def identities(self) -> set[str]:
        """Two features near each other that share one of these are one place."""
        names = (unicodedata.normalize("NFKD", name).casefold() for name in osm_tags.names_of(self.tags))
        links = (self.tags.get(key) for key in ("wikidata", "wikipedia"))
        return set(filter(None, [*(re.sub(r"[\s\u0300-\u036f'’.,-]", "", name) for name in names), *links]))

    def importance(self) -> float:
        return osm_tags.importance(self.kind, self.tags, self.radius_km)


def read_osm(path: Path, around: Around | None = None, left_out: Counter[str] | None = None) -> pl.DataFrame:
    """The file's places, most important first. `left_out` gains the number of objects left out for each reason."""
    left_out = Counter() if left_out is None else left_out
    features = []
    with open_map(path, around) as file:
        for feature in _features(file, left_out):
            if fault := _fault(feature.tags):
                left_out[fault] += 1
            else:
                features.append(feature)
    if not features:
        where = f" within {around[2]:g} km of {around[0]:g},{around[1]:g}" if around else ""
        mend = "Check that the latitude comes first, and that the file covers it" if around else "Use a fuller extract"
        raise InputError(f"{path} has no named sights, food or lodging{where}. {mend}.")
    places = _merged(features)
    if len(places) < len(features):
        left_out["merged with a duplicate"] += len(features) - len(places)
    return pl.DataFrame(map(_row, places), _COLUMNS).sort("importance", "place_id", descending=[True, False])


def _fault(tags: Tags) -> str | None:
    if not osm_tags.names_of(tags):
        return "unnamed"
    if osm_tags.is_private(tags):
        return "private"
    return "closed for good" if osm_tags.is_gone(tags) else None


def _features(file: MapFile, left_out: Counter[str]) -> Iterator[_Feature]:
    for id_, tags, outline in _outlines(file):
        if not (kind := osm_tags.kind_of(tags)):
            continue
        if outline:
            feature = _Feature(id_, tags, kind, *_middle(outline))
            if file.covers(feature.lat, feature.lon):
                yield feature
        elif file.around is None or id_.startswith("w"):  # a relation's ways may only be far from the circle
            left_out["whose outline is not in the file"] += 1


def _outlines(file: MapFile) -> Iterator[tuple[str, Tags, list[tuple[float, float]]]]:
    """The id, tags and points of each object that may be a place."""
    wanted = osmium.filter.KeyFilter(*osm_tags.KEYS)
    for node in file.nodes(wanted):
        if (at := node.location).valid() and file.covers(at.lat, at.lon):
            yield f"n{node.id}", dict(node.tags), [(at.lat, at.lon)]
    for way, nodes in file.ways(wanted, _LARGEST_PLACE_KM):
        yield f"w{way.id}", dict(way.tags), [node[1:] for node in nodes if node]

    areas = [
        (f"r{relation.id}", tags, [way.ref for way in relation.members if way.type == "w" and way.role != "inner"])
        for relation in file.relations(wanted)
        if osm_tags.kind_of(tags := dict(relation.tags)) and tags.get("type") not in ("route", "network")
    ]
    members = osmium.filter.IdFilter(way for _, _, ways in areas for way in ways if way > 0)
    edges = {way.id: [node[1:] for node in nodes if node] for way, nodes in file.ways(members, _LARGEST_PLACE_KM)}
    for id_, tags, ways in areas:
        yield id_, tags, [point for way in ways for point in edges.get(way, ())]


def _middle(outline: list[tuple[float, float]]) -> tuple[float, float, float]:
    """The lat and lon of the middle of an outline's extent, and its radius in km."""
    if len(outline) == 1:
        return *outline[0], 0.0
    lats, lons = zip(*outline, strict=True)
    across = beside(lons, lons[0])
    south, north, west, east = min(lats), max(lats), across.min(), across.max()
    lon = float(beside((west + east) / 2, 0))
    return round((south + north) / 2, 7), round(lon, 7), float(distance_km(south, west, north, east)) / 2


def _merged(features: list[_Feature]) -> list[_Feature]:
    """Of the objects that map one place, the most important stands for it and takes the tags that it lacks."""
    features = sorted(features, key=lambda feature: (-feature.importance(), feature.id))
    points = in_space([feature.lat for feature in features], [feature.lon for feature in features]).T
    tree = KDTree(points)
    keeper = np.arange(len(features))
    for index, feature in enumerate(features):
        reach = _SAME_PLACE_KM[feature.kind.group] + min(feature.radius_km, _LARGEST_PLACE_KM)
        for near in tree.query_ball_point(points[index], reach):
            other = features[near]
            if other.kind.group == feature.kind.group and not other.identities.isdisjoint(feature.identities):
                keeper[[index, near]] = keeper[[index, near]].min()
    for index in np.flatnonzero(keeper < np.arange(len(features)))[::-1]:
        kept, duplicate = features[keeper[index]], features[index]
        kept.tags = duplicate.tags | kept.tags
        kept.radius_km = max(kept.radius_km, duplicate.radius_km)
        if kept.kind.category == "Attraction":
            kept.kind = duplicate.kind
    return [feature for index, feature in enumerate(features) if keeper[index] == index]


def _row(place: _Feature) -> dict[str, Any]:
    tags = place.tags
    name, *other_names = osm_tags.names_of(tags)
    return {
        "place_id": place.id,
        "name": name,
        "category": place.kind.category,
        "description": tags.get("description:en", tags.get("description")),
        "opening_hours": tags.get("opening_hours"),
        "other_names": "; ".join(other_names) or None,
        "website": tags.get("website", tags.get("contact:website")),
        "cuisine": tags.get("cuisine", "").replace("_", " ").replace(";", ", ") or None,
        "lat": place.lat,
        "lon": place.lon,
        "importance": place.importance(),
    }
