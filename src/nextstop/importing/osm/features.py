"""The objects of a map that may be places, with their shapes."""

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import osmium
import shapely
from scipy.spatial import KDTree

from nextstop.core.kinds import LEISURE, LODGING, TRANSPORT, Role
from nextstop.geo.distance import beside, distance_km, in_space
from nextstop.importing.osm import tags as osm_tags
from nextstop.importing.osm.importance import importance
from nextstop.importing.osm.lifecycle import State, state_of
from nextstop.importing.osm.map_file import MapFile, Tags
from nextstop.importing.osm.tags import MapCategory

Line = list[tuple[float, float]]

_LARGEST_PLACE_KM = 5.0
_SAME_PLACE_KM = {"sight": 0.15, "station": 0.25, "lodging": 0.05, "food": 0.025}  # branches can face each other


@dataclass(eq=False)
class Feature:
    id: str
    tags: Tags
    category: MapCategory
    state: State
    lat: float
    lon: float
    radius_km: float
    area: shapely.Geometry | None  # in degrees of latitude and longitude

    @property
    def sort(self) -> str:
        """Only features of one sort can be one place."""
        kind = self.category.kind
        if kind.role == Role.SIGHT or kind == LEISURE:
            return "sight"
        return {LODGING: "lodging", TRANSPORT: "station"}.get(kind, "food")

    @cached_property
    def identities(self) -> set[str]:
        """Two features near each other that share one of these are one place."""
        names = (unicodedata.normalize("NFKD", name).casefold() for name in osm_tags.names_of(self.tags))
        links = (self.tags.get(key) for key in ("wikidata", "wikipedia"))
        return set(filter(None, [*(re.sub(r"[\s\u0300-\u036f'’.,-]", "", name) for name in names), *links]))

    @cached_property
    def importance(self) -> float:
        return importance(self.category, self.tags, self.radius_km)


def outlines(file: MapFile) -> Iterator[tuple[str, Tags, list[Line]]]:
    """The id, tags and outer lines of each object that may be a place."""
    wanted = osmium.filter.KeyFilter(*osm_tags.KEYS)
    for node in file.nodes(wanted):
        if (at := node.location).valid() and file.covers(at.lat, at.lon):
            yield f"n{node.id}", _tags_of(node), [[(at.lat, at.lon)]]
    for way, nodes in file.ways(wanted, _LARGEST_PLACE_KM):
        yield f"w{way.id}", _tags_of(way), [[node[1:] for node in nodes if node]]

    areas = [
        (f"r{relation.id}", tags, [way.ref for way in relation.members if way.type == "w" and way.role != "inner"])
        for relation in file.relations(wanted)
        if osm_tags.category_of(tags := _tags_of(relation)) and tags.get("type") not in ("route", "network")
    ]
    members = osmium.filter.IdFilter(way for _, _, ways in areas for way in ways if way > 0)
    edges = {way.id: [node[1:] for node in nodes if node] for way, nodes in file.ways(members, _LARGEST_PLACE_KM)}
    for id_, tags, ways in areas:
        yield id_, tags, [edges[way] for way in ways if way in edges]


def _tags_of(mapped: osmium.osm.OSMObject[Any]) -> Tags:
    return osm_tags.without_borrowed_link(dict(mapped.tags))


def feature_of(id_: str, tags: Tags, category: MapCategory, lines: list[Line]) -> Feature:
    """It stands in the middle of its extent, or, if that is off a bent or a long one, at the nearest point on it."""
    points = [point for line in lines for point in line]
    feature = Feature(id_, tags, category, state_of(tags), *points[0], 0.0, None)
    if len(points) == 1:
        return feature
    lats, lons = zip(*points, strict=True)
    across = beside(lons, lons[0])
    south, north, west, east = min(lats), max(lats), across.min(), across.max()
    lat, lon = (south + north) / 2, float(beside((west + east) / 2, 0))
    drawn = [shapely.linestrings(line) for line in lines if len(set(line)) > 1]
    if feature.sort == "sight" and drawn and max(lons) - min(lons) < 180:
        edges = shapely.union_all(drawn)
        area = shapely.union_all(shapely.get_parts(shapely.polygonize(shapely.get_parts(edges))))  # without holes
        feature.area = None if area.is_empty else area
        lat, lon = shapely.shortest_line(feature.area or edges, shapely.Point(lat, lon)).coords[0]
    feature.lat, feature.lon = round(lat, 7), round(lon, 7)
    feature.radius_km = float(distance_km(south, west, north, east)) / 2
    return feature


def merged(features: list[Feature]) -> list[Feature]:
    """Of the objects that map one place, the most important stands for it and takes the tags that it lacks."""
    features = sorted(features, key=lambda feature: (feature.state == State.DISUSED, -feature.importance, feature.id))
    points = in_space([feature.lat for feature in features], [feature.lon for feature in features]).T
    tree, sorts = KDTree(points), [feature.sort for feature in features]
    keeper = np.arange(len(features))
    for index, feature in enumerate(features):
        reach = _SAME_PLACE_KM[sorts[index]] + min(feature.radius_km, _LARGEST_PLACE_KM)
        for near in tree.query_ball_point(points[index], reach):
            if sorts[near] == sorts[index] and not features[near].identities.isdisjoint(feature.identities):
                keeper[[index, near]] = keeper[[index, near]].min()
    for index in np.flatnonzero(keeper < np.arange(len(features)))[::-1]:
        kept, duplicate = features[keeper[index]], features[index]
        if duplicate.state == State.DISUSED:
            continue
        kept.tags = duplicate.tags | kept.tags
        kept.state = (
            duplicate.state
            if kept.state == State.OPEN and not kept.tags.keys() & {"opening_hours", "fee"}
            else kept.state
        )
        kept.radius_km, kept.area = max(kept.radius_km, duplicate.radius_km), kept.area or duplicate.area
        if osm_tags.is_vague(kept.category) and duplicate.category.name != osm_tags.LANDMARK.name:
            kept.category = duplicate.category
        if osm_tags.is_attraction(duplicate.tags) and not osm_tags.is_attraction(kept.tags):
            kept.tags["tourism"] += ";attraction"
        kept.importance = max(kept.importance, importance(kept.category, kept.tags, kept.radius_km))
    return [feature for index, feature in enumerate(features) if keeper[index] == index]
