"""The streets of an OpenStreetMap file: who may use each, in which direction, and how fast."""

from array import array
from itertools import pairwise
from pathlib import Path

import numpy as np
import osmium

from nextstop.geo.distance import distance_km
from nextstop.geo.streets.network import MODES, Mode, Streets
from nextstop.geo.streets.preparing import prepare_streets
from nextstop.geo.travel import CYCLING_KMH, WALKING_KMH
from nextstop.importing.osm.map_file import STREETS_MARGIN_KM, Around, Node, Tags, open_map
from nextstop.importing.osm.squares import Square, is_square, squares_of_several_ways

_DRIVING_KMH = {  # averages in town traffic, junctions included
    "motorway": 80, "trunk": 55, "primary": 32, "secondary": 28, "tertiary": 25, "unclassified": 22, "road": 20,
    "residential": 18, "service": 10, "living_street": 8,
}  # fmt: skip
_CYCLE_PATHS = {"cycleway", "path", "track"}
_FOOTPATHS = {"footway", "pedestrian", "steps", "bridleway", "corridor", "platform", "elevator", "trail"}
_ACCESS_KEYS: dict[Mode, tuple[str, ...]] = {  # the most specific first
    "walk": ("foot", "access"),
    "cycle": ("bicycle", "vehicle", "access"),
    "drive": ("motorcar", "motor_vehicle", "vehicle", "access"),
}
_REFUSED = {"no", "private", "military", "agricultural", "forestry", "delivery", "emergency", "psv", "bus", "dismount"}
_WELCOME = {"yes", "designated", "permissive"}
_FERRY_KMH = 15.0
_FERRY_WAIT_MINUTES = 15.0  # timetables are not in the map


def read_streets(path: Path, around: Around | None = None) -> Streets | None:
    """None if the file, or the circle, has no streets."""
    ends, speeds, waits = array("d"), array("f"), array("f")  # for each segment: 6, 2 a mode, and 1 number
    in_tunnel = array("b")

    def add(tags: Tags, *ways: list[Node | None]) -> None:
        kmh = [speed for mode in MODES for speed in _speeds(tags, mode)]
        segments = [(*tail, *head) for nodes in ways for tail, head in pairwise(nodes) if tail and head]
        for segment in segments if any(kmh) else []:
            ends.extend(segment)
            speeds.extend(kmh)
            waits.append(_FERRY_WAIT_MINUTES / len(segments) if _is_ferry(tags) else 0)
            in_tunnel.append(tags.get("tunnel") == "yes")

    with open_map(path, around) as file:
        squares = squares_of_several_ways(file)
        for way, nodes in file.ways(osmium.filter.KeyFilter("highway", "route", "man_made"), STREETS_MARGIN_KM):
            if is_square(tags := dict(way.tags)):
                squares.append(Square(tags, [nodes]))
            else:
                add(tags, nodes)
    for square in squares:
        add(square.tags, *square.outlines)
    ids, mentions = np.unique(ends[::3], return_counts=True)
    junctions = set(ids[mentions > 2].tolist())
    for square in squares:
        add(square.tags, *square.crossings(junctions))
    if not ends:
        return None
    points = np.reshape(ends, (-1, 3))
    _, first_mention, node = np.unique(points[:, 0], return_index=True, return_inverse=True)
    km = distance_km(*points[0::2, 1:].T, *points[1::2, 1:].T).clip(1e-6)
    with np.errstate(divide="ignore"):
        minutes = 60 * km[:, None, None] / np.reshape(speeds, (-1, len(MODES), 2)) + np.reshape(waits, (-1, 1, 1))
    lat, lon = points[first_mention, 1:].T
    opposite = node.reshape(-1, 2)[:, ::-1].ravel()
    buried = np.bincount(node, np.repeat(np.logical_not(in_tunnel), 2)) == 0
    by_mode = {mode: minutes[:, at].ravel() for at, mode in enumerate(MODES)}
    return prepare_streets(lat, lon, node, opposite, by_mode, buried)


def _is_ferry(tags: Tags) -> bool:
    return tags.get("route") == "ferry"


def _speeds(tags: Tags, mode: Mode) -> tuple[float, float]:
    """In km/h, along the way and against it; 0 where it may not be used."""
    kmh = _speed(tags, mode)
    forward, backward = _directions(tags, mode)
    pushing = _speed(tags, "walk") if mode == "cycle" else 0.0
    return max(kmh * forward, pushing), max(kmh * backward, pushing)


def _speed(tags: Tags, mode: Mode) -> float:
    key = next((key for key in _ACCESS_KEYS[mode] if key in tags), "access")
    if tags.get(key) in _REFUSED:
        return 0.0
    invited = key != "access" and tags[key] in _WELCOME
    if _is_ferry(tags):
        return _FERRY_KMH * (mode != "drive" or invited)
    kind = tags.get("highway", "footway" if tags.get("man_made") == "pier" else "").removesuffix("_link")
    if mode == "drive":
        return _DRIVING_KMH.get(kind, 0)
    if kind not in _DRIVING_KMH and kind not in _CYCLE_PATHS and kind not in _FOOTPATHS:
        return 0.0
    if (kind == "motorway" or tags.get("motorroad") == "yes") and not invited:
        return 0.0
    if mode == "walk":
        return WALKING_KMH / 2 if kind == "steps" else WALKING_KMH
    return CYCLING_KMH * (kind != "steps" and (kind not in _FOOTPATHS or invited))


def _directions(tags: Tags, mode: Mode) -> tuple[bool, bool]:
    implied = tags.get("junction") in ("roundabout", "circular") or tags.get("highway") == "motorway"
    one_way = tags.get("oneway", "yes" if implied else "no")
    if mode == "cycle":
        one_way = "no" if tags.get("cycleway", "").startswith("opposite") else tags.get("oneway:bicycle", one_way)
    return mode == "walk" or one_way != "-1", mode == "walk" or one_way not in ("yes", "true", "1")
