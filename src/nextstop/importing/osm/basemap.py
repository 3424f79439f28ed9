"""The basemap of an OpenStreetMap file: its land, water, parks, buildings and streets, as shapes to draw."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from pathlib import Path
from typing import TypeAlias

import numpy as np
import osmium
import shapely
from shapely import Geometry

from nextstop.core.arrays import Array
from nextstop.geo.basemap import shores
from nextstop.geo.basemap.layers import Basemap, Layer
from nextstop.geo.basemap.tiles import LONGEST_NAME, pixel_at, projected
from nextstop.geo.distance import EARTH_RADIUS_KM
from nextstop.importing.osm import basemap_tags as looks
from nextstop.importing.osm.basemap_tags import COAST, LAND, WATER, Look
from nextstop.importing.osm.map_file import STREETS_MARGIN_KM, Around, MapFile, Node, Tags, open_map

_REACH_KM = 10.0  # a shore or a forest's edge may start and end far from where it passes
_NAMED_WATER_PIXELS = 60  # the side of a lake that has room for its name
_DRY_POINTS = 5000
_LINES_AT_ONCE = 20_000

_Lines: TypeAlias = list[bytes]  # each holds its points' lat and lon, which takes a tenth of the memory of a list


class _Drawing:
    """What the passes over a file have found."""

    def __init__(self) -> None:
        self.lines: dict[Look, dict[str, _Lines]] = defaultdict(lambda: defaultdict(list))  # by name
        self.rings: dict[Look, _Lines] = defaultdict(list)
        self.outlined: list[tuple[Look, str, _Lines]] = []  # areas that are named, cut or made of several ways
        self.points: list[tuple[Look, str, float, float]] = []

    def add_way(self, tags: Tags, nodes: list[Node | None], is_closed: bool) -> None:
        if is_closed and (look := looks.area_look(tags)):
            if look == WATER or None in nodes:
                self.outlined.append((look, _name(tags), _runs(nodes)))
            elif len(nodes) > 3:
                self.rings[look] += _runs(nodes)
        if (look := looks.line_look(tags)) and (runs := _runs(nodes)):
            self.lines[look][_name(tags) if look.name_kind else ""] += runs


def read_basemap(path: Path, around: Around | None = None) -> Basemap | None:
    """None if the file has no street or other line to draw."""
    with open_map(path, around) as file:
        drawing, stated = _drawing(file), file.stated_bounds()
    lines = {look: {name: _shapes(runs) for name, runs in named.items()} for look, named in drawing.lines.items()}
    if not lines:
        return None
    every_line = np.concatenate([shapes for named in lines.values() for shapes in named.values()])
    frame = _frame(every_line, stated, around)
    coasts = lines.pop(COAST, {"": every_line[:0]})[""]
    streets = [shapes for look, named in lines.items() if look.name_kind == "street" for shapes in named.values()]
    dry = shapely.get_coordinates(np.concatenate([every_line[:0], *streets]))
    layers = [
        Layer(LAND.kind, LAND.zoom, np.array([frame])),
        Layer(WATER.kind, WATER.zoom, shores.sea(coasts, frame)),
        *(Layer(look.kind, look.zoom, _polygons(_shapes(rings))) for look, rings in drawing.rings.items()),
        *_outlined_layers(drawing, frame, dry[:: 1 + len(dry) // _DRY_POINTS]),
        *_line_layers(lines),
        *(
            Layer(look.kind, look.zoom, np.array([shapely.Point(projected(lat, lon))]), np.array([name], object))
            for look, name, lat, lon in drawing.points
        ),
    ]
    return Basemap.of(layer.inside(frame) for layer in layers if len(layer.shapes))


def _drawing(file: MapFile) -> _Drawing:
    drawing, wanted = _Drawing(), osmium.filter.KeyFilter(*looks.KEYS)
    for node in file.nodes(osmium.filter.KeyFilter(*looks.POINT_KEYS)):
        tags, at = dict(node.tags), node.location
        if (look := looks.point_look(tags)) and _name(tags) and at.valid() and file.covers(at.lat, at.lon):
            drawing.points.append((look, _name(tags), at.lat, at.lon))
    for way, nodes in file.ways(wanted, _REACH_KM):
        drawing.add_way(dict(way.tags), nodes, way.is_closed())
    areas = [
        (look, _name(tags), {member.ref for member in relation.members if member.type == "w" and member.ref > 0})
        for relation in file.relations(wanted)
        if (tags := dict(relation.tags)).get("type") == "multipolygon" and (look := looks.area_look(tags))
    ]
    members = osmium.filter.IdFilter(way for _, _, ways in areas for way in ways)
    edges = {way.id: _runs(nodes) for way, nodes in file.ways(members, _REACH_KM)}
    drawing.outlined += [
        (look, name, [run for way in ways for run in edges.get(way, ())]) for look, name, ways in areas
    ]
    return drawing


def _name(tags: Tags) -> str:
    return " ".join(tags.get("name", "").split())[:LONGEST_NAME]


def _runs(nodes: list[Node | None]) -> _Lines:
    """The stretches of a way that the extract has kept."""
    runs = ([node[1:] for node in run if node] for _, run in groupby(nodes, bool))
    return [np.array(run).tobytes() for run in runs if len(run) > 1]


def _shapes(lines: _Lines) -> Array:
    lat, lon = np.frombuffer(b"".join(lines)).reshape(-1, 2).T
    line = np.arange(len(lines)).repeat([len(points) // 16 for points in lines])
    return np.asarray(shapely.linestrings(projected(lat, lon), indices=line))


def _polygons(outlines: Array) -> Array:
    """An outline that is open is closed by a straight line."""
    points, ring = shapely.get_coordinates(outlines, return_index=True)
    polygons = np.asarray(shapely.polygons(shapely.linearrings(points, indices=ring)))
    crossed = ~shapely.is_valid(polygons)
    polygons[crossed] = shapely.make_valid(polygons[crossed], method="structure", keep_collapsed=False)
    return polygons


def _frame(lines: Array, stated: tuple[float, float, float, float] | None, around: Around | None) -> Geometry:
    """Where the map is known. An extract may keep whole ways that run on past the bounds that it states."""
    frame: Geometry = shapely.box(*shapely.total_bounds(lines) + pixel_at(14) * np.array([-1, -1, 1, 1]))
    if stated:
        south, west, north, east = stated
        box = shapely.box(*projected([north, south], [west, east]).ravel())
        frame = box if shapely.intersects(box, frame) else frame
    if around:
        lat, lon, km = around
        radius = (km + STREETS_MARGIN_KM) / (2 * math.pi * EARTH_RADIUS_KM * math.cos(math.radians(lat)))
        centres = shapely.MultiPoint(projected([lat] * 3, [lon - 360, lon, lon + 360]))  # it may cross the date line
        frame = shapely.intersection(frame, shapely.buffer(centres, radius, quad_segs=64))
    shapely.prepare(frame)
    return frame


def _outlined_layers(drawing: _Drawing, frame: Geometry, dry: Array) -> Iterator[Layer]:
    for look, name, runs in drawing.outlined:
        if not runs:
            continue
        outlines = _merged(_shapes(runs))
        if look == WATER and not shapely.is_closed(outlines).all():
            parts = shores.lake(outlines, frame, dry)
        else:
            rings = _polygons(outlines[shapely.get_num_points(outlines) > 2]) if len(outlines) else outlines
            parts = shapely.get_parts(shapely.build_area(shapely.union_all(shapely.boundary(rings))))
        yield Layer(look.kind, look.zoom, parts)
        if name and look.name_kind and (area := shapely.area(parts)).any():
            zoom = math.ceil(math.log2(_NAMED_WATER_PIXELS * pixel_at(0) / math.sqrt(area.max())))
            middle = shapely.get_point(shapely.maximum_inscribed_circle(parts[[area.argmax()]]), 0)
            yield Layer(look.name_kind, zoom, middle, np.array([name], object))


def _line_layers(lines: dict[Look, dict[str, Array]]) -> Iterator[Layer]:
    """A street is mapped in short ways. Joined, they simplify better and have room for a name."""
    by_name: dict[tuple[str, int], dict[str, list[Geometry]]] = defaultdict(lambda: defaultdict(list))
    for look, named in lines.items():
        yield Layer(look.kind, look.zoom, _merged(np.concatenate(list(named.values()))))
        for name, shapes in named.items():
            if name and look.name_kind:
                by_name[look.name_kind, look.name_zoom][name].extend(shapes)
    for (kind, zoom), ways in by_name.items():
        streets = [_merged(np.array(shapes)) for shapes in ways.values()]
        yield Layer(kind, zoom, np.concatenate(streets), np.array(list(ways), object).repeat(list(map(len, streets))))


def _merged(lines: Array) -> Array:
    """Many lines are joined a strip of the map at a time, since that takes about a kilobyte for each."""
    if len(lines) > _LINES_AT_ONCE:
        by_west = lines[np.argsort(shapely.bounds(lines)[:, 0])]
        return np.concatenate([_merged(strip) for strip in np.array_split(by_west, 1 + len(lines) // _LINES_AT_ONCE)])
    return shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines)))
