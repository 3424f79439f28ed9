"""Which places are for hikers: summits, wild land, and whatever lies far from any street."""

import re

import numpy as np
import osmium
import shapely
from scipy.spatial import KDTree

from nextstop.core.kinds import VIEWPOINT
from nextstop.geo.distance import in_space
from nextstop.importing.osm.features import Feature
from nextstop.importing.osm.map_file import STREETS_MARGIN_KM, MapFile

_WILD = {"peak", "volcano", "saddle", "ridge", "arete", "glacier", "scree", "fell", "mountain_range", "massif"}
_ROADS = (
    "trunk", "primary", "secondary", "tertiary", "unclassified", "residential", "living_street", "pedestrian",
    "service",
)  # fmt: skip
_WILD_LAND_KM = 1.0  # the radius from which a reserve is no stroll
_TOWN_KM, _TOWN_HOUSES = 0.3, 5  # a place with this many inns and cafés so near is in a town
_OFF_ROAD_KM = 0.5
_ALPINE_METRES, _ALPINE_KM = (
    1_500,
    1.5,
)  # so near such a height, a footway is a station's terrace and leads from no town
_SNOW_METRES = 2_500
_STEP_DEGREES = 0.002


def for_hikers(file: MapFile, features: list[Feature]) -> set[Feature]:
    wild = set(filter(_is_wild, features))
    points = in_space([feature.lat for feature in features], [feature.lon for feature in features]).T
    houses = KDTree(points[[feature.sort != "sight" for feature in features]])
    lonely = np.flatnonzero(houses.query_ball_point(points, _TOWN_KM, return_length=True) < _TOWN_HOUSES)
    wild |= {features[index] for index in lonely if _is_high_lookout(features[index])}
    if not len(lonely):
        return wild
    to_road, to_footway = (_km_to(file, highways, points[lonely]) for highways in (_ROADS, ("footway",)))
    heights = KDTree(points[[_metres_up(feature) >= _ALPINE_METRES for feature in features]])
    is_high = heights.query_ball_point(points[lonely], _ALPINE_KM, return_length=True) > 0
    radius = np.array([features[index].radius_km for index in lonely])
    remote = lonely[np.where(is_high, to_road, np.minimum(to_road, to_footway)) > _OFF_ROAD_KM + radius]
    if not np.isfinite(to_road).any() or 2 * len(remote) > len(features):  # the file lacks the streets
        return wild
    return wild | {features[index] for index in remote}


def _is_wild(feature: Feature) -> bool:
    tags = feature.tags
    is_reserve = tags.get("leisure") == "nature_reserve" or tags.get("boundary") in ("national_park", "protected_area")
    return (
        tags.get("natural") in _WILD
        or tags.get("sac_scale", "hiking") != "hiking"
        or tags.get("highway") == "via_ferrata"
        or tags.get("tourism") in ("alpine_hut", "wilderness_hut")
        or "summit:cross" in tags
        or (is_reserve and feature.radius_km > _WILD_LAND_KM and tags.get("leisure") != "park")
    )


def _is_high_lookout(feature: Feature) -> bool:
    """The road to it serves a ski lift, and lies under snow for half the year."""
    return feature.category.kind == VIEWPOINT and _metres_up(feature) >= _SNOW_METRES


def _metres_up(feature: Feature) -> int:
    return int(found[0]) if (found := re.match(r"\d{1,4}", feature.tags.get("ele", ""))) else 0


def _km_to(file: MapFile, highways: tuple[str, ...], points: np.ndarray) -> np.ndarray:
    wanted = osmium.filter.TagFilter(*(("highway", value) for value in highways))
    lines = [
        shapely.linestrings(line)
        for way, nodes in file.ways(wanted, STREETS_MARGIN_KM)
        if len(line := [node[1:] for node in nodes if node]) > 1 and way.tags.get("sac_scale", "hiking") == "hiking"
    ]
    if not lines:
        return np.full(len(points), np.inf)
    along = shapely.get_coordinates(shapely.segmentize(lines, _STEP_DEGREES))
    return KDTree(in_space(*along.T).T, balanced_tree=False).query(points)[0]
