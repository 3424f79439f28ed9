"""The streets of an OpenStreetMap file, as segments with a time for each kind of traveller."""

from array import array
from functools import lru_cache
from itertools import chain, groupby
from pathlib import Path

import numpy as np
import osmium
import shapely

from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.geo.distance import EARTH_RADIUS_KM, distance_km
from nextstop.geo.streets.network import Streets
from nextstop.geo.streets.preparing import prepare_streets
from nextstop.geo.streets.segments import PROFILES, Segments, graph_of
from nextstop.importing.osm import street_tags
from nextstop.importing.osm.map_file import STREETS_MARGIN_KM, Around, MapFile, Node, Tags, open_map
from nextstop.importing.osm.squares import Square, is_square, squares_of_several_ways

_SMALLEST_EXTRACT_DEGREES = 0.005  # round its edge; a smaller file is a square or a path that someone has drawn
_OPEN_ROAD_KM = 0.5  # between junctions
# Left out, so that ways which differ only in these share one reading of their tags.
_NO_BEARING = ("name", "ref", "source", "note", "wiki", "tiger", "addr", "old_", "alt_", "parking", "turn")
_OPEN_ROAD = len(PROFILES)  # the row of a way's speeds that is for cars there
_DRIVE = PROFILES.index("drive")


class _Lines:
    """Stretches of ways, in flat arrays: a city's would take gigabytes as objects."""

    def __init__(self) -> None:
        self.points, self.lengths = array("d"), array("q")  # id, lat and lon of each node; nodes in each line
        self.speeds, self.waits, self.in_tunnel = array("f"), array("f"), array("b")

    def add(self, tags: Tags, *ways: list[Node | None]) -> None:
        if not any(kmh := _speeds(tuple(tag for tag in tags.items() if not tag[0].startswith(_NO_BEARING)))):
            return
        wait = street_tags.ferry_wait_minutes(tags) if street_tags.is_ferry(tags) else 0
        for nodes in ways:
            if wait and (minutes := street_tags.minutes_of(tags.get("duration", ""))) and (km := _km([nodes])):
                kmh = tuple(60 * km / minutes * bool(each) for each in kmh)
            for kept, run in groupby(nodes, bool):
                if kept and len(points := array("d", chain.from_iterable(run))) > 3:  # type: ignore[arg-type]
                    self.points += points
                    self.lengths.append(len(points) // 3)
                    self.speeds.extend(kmh)
                    self.waits.append(wait)
                    self.in_tunnel.append(tags.get("tunnel") == "yes")

    def ids(self) -> Ints:
        return np.asarray(self.points)[::3].astype(np.int64)


def read_streets(path: Path, around: Around | None = None) -> Streets | None:
    """None if the file, or the circle, has no streets."""
    with open_map(path, around) as file:
        segments = read_segments(file)
    return segments and prepare_streets(segments)


def read_segments(file: MapFile) -> Segments | None:
    lines, squares, ferries = _Lines(), squares_of_several_ways(file), _ferries_of_several_ways(file)
    for way, nodes in file.ways(osmium.filter.KeyFilter("highway", "route", "man_made"), STREETS_MARGIN_KM):
        if is_square(tags := dict(way.tags)):
            squares.append(Square(tags, [nodes]))
        elif way.id in ferries and street_tags.is_ferry(tags):
            ferries[way.id] = ferries[way.id][0] | tags, nodes
        else:
            lines.add(tags, nodes)
    for tags, nodes in ferries.values():
        lines.add(tags, nodes)
    if squares:
        outlines = [node[0] for square in squares for nodes in square.outlines for node in set(nodes) if node]
        ids, mentions = np.unique(np.concatenate((lines.ids(), outlines)), return_counts=True)
        junctions = set(np.intersect1d(ids[mentions > 1], outlines).tolist())
        for square in squares:
            lines.add(square.tags, *square.outlines, *square.crossings(junctions))
    return _segments(lines, file) if lines.lengths else None


def claimed_area(file: MapFile, segments: Segments) -> shapely.Geometry:
    """In lon and lat: the bounds that the file states, or else what its streets span, and within the circle."""
    if stated := file.stated_bounds():
        south, west, north, east = stated
        area: shapely.Geometry = shapely.box(west, south, east, north)
    else:
        area = shapely.LineString(np.c_[segments.lon, segments.lat]).convex_hull
        if shapely.length(area) < _SMALLEST_EXTRACT_DEGREES:
            return shapely.Polygon()
    if file.around:
        lat, lon, km = file.around
        north, angles = np.degrees(km / EARTH_RADIUS_KM), np.linspace(0, 2 * np.pi, 64, endpoint=False)
        east = north / np.cos(np.radians(lat))
        area = shapely.intersection(
            area, shapely.Polygon(np.c_[lon + east * np.cos(angles), lat + north * np.sin(angles)])
        )
    return area


@lru_cache(4096)
def _speeds(tags: tuple[tuple[str, str], ...]) -> tuple[float, ...]:
    rows = [street_tags.speeds(dict(tags), profile) for profile in PROFILES]
    return tuple(chain(*rows, street_tags.speeds(dict(tags), "drive", open_road=True)))


def _km(ways: list[list[Node | None]]) -> float:
    """0 if the extract has cut one of them."""
    if any(None in nodes for nodes in ways):
        return 0.0
    points = [np.array(nodes)[:, 1:] for nodes in ways]
    return float(sum(distance_km(*each[:-1].T, *each[1:].T).sum() for each in points))


def _ferries_of_several_ways(file: MapFile) -> dict[int, tuple[Tags, list[Node | None]]]:
    """The ways of ferry routes that are relations, each with the route's tags and its share of the duration."""
    routes = [
        (dict(route.tags), [each.ref for each in route.members if each.type == "w" and each.ref > 0 and not each.role])
        for route in file.relations(osmium.filter.TagFilter(("route", "ferry")))
    ]
    if not routes:
        return {}
    members = file.ways(osmium.filter.IdFilter(way for _, ways in routes for way in ways), STREETS_MARGIN_KM)
    afloat = {way.id: nodes for way, nodes in members if "highway" not in way.tags and "man_made" not in way.tags}
    ferries = {}
    for tags, ways in routes:
        minutes = street_tags.minutes_of(tags.pop("duration", ""))
        km = _km([afloat.get(way, [None]) for way in ways])
        for way in afloat.keys() & ways:
            share = {"duration": f"PT{round(60 * minutes * _km([afloat[way]]) / km)}S"} if minutes and km else {}
            ferries[way] = tags | share, afloat[way]
    return ferries


def _segments(lines: _Lines, file: MapFile) -> Segments:
    ids, first_mention, node = np.unique(lines.ids(), return_index=True, return_inverse=True)
    lat, lon = np.reshape(lines.points, (-1, 3))[first_mention, 1:].T
    line_of_point = np.arange(len(lines.lengths), dtype=np.int32).repeat(lines.lengths)
    step = np.flatnonzero(line_of_point[1:] == line_of_point[:-1])
    line, ends = line_of_point[step], np.array([node[step], node[step + 1]], np.int32)
    km = distance_km(lat[ends[0]], lon[ends[0]], lat[ends[1]], lon[ends[1]]).clip(1e-6).astype(np.float32)
    speeds = np.reshape(lines.speeds, (-1, len(PROFILES) + 1, 2))
    open_road = _open_roads(speeds[:, _DRIVE].max(axis=1) > 0, line, ends, km)
    speeds[open_road, _DRIVE] = speeds[open_road, _OPEN_ROAD]
    waits, in_tunnel = np.asarray(lines.waits)[line], np.asarray(lines.in_tunnel, bool)[line]
    ashore, in_daylight = (
        np.bincount(ends[:, ~mask].ravel(), minlength=len(ids)) > 0 for mask in (waits > 0, in_tunnel)
    )
    graphs = {}
    for at, (profile, blocked) in enumerate(zip(PROFILES, _barriers(file, ids), strict=True)):
        with np.errstate(divide="ignore"):
            minutes = 60 * km / speeds[line, at].T + waits * ashore[ends]
        minutes[:, blocked[ends].any(axis=0)] = np.inf
        graphs[profile] = graph_of(len(ids), ends.ravel(), ends[::-1].ravel(), minutes.ravel())
    return Segments(lat, lon, graphs, ~in_daylight, ends[:, waits > 0].T)


def _open_roads(drivable: Mask, line: Ints, ends: Ints, km: Floats) -> Mask:
    """The lines that are long for their number of junctions."""
    at_junction = np.bincount(ends[:, drivable[line]].ravel(), minlength=ends.max() + 1)[ends] > 2
    stretches = np.maximum(np.bincount(line, at_junction.sum(axis=0)) / 2, 1)
    return np.bincount(line, km) / stretches >= _OPEN_ROAD_KM


def _barriers(file: MapFile, ids: Ints) -> Mask:
    """For each profile, which of the nodes it cannot pass."""
    blocked = np.zeros((len(PROFILES), len(ids)), bool)
    for node in file.nodes(osmium.filter.KeyFilter(*street_tags.NODE_KEYS)):
        if (at := ids.searchsorted(node.id)) < len(ids) and ids[at] == node.id:
            tags = dict(node.tags)
            blocked[:, at] = [street_tags.blocks(tags, profile) for profile in PROFILES]
    return blocked
