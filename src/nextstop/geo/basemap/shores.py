"""Which part of a map is water, when the edge of an extract has cut its shores short."""

import numpy as np
import shapely
from scipy.spatial import KDTree
from shapely import Geometry

from nextstop.core.arrays import Array, Floats

_HAIR = 1e-10  # of the world's width: 4 mm
_SLIVER = 1e-15  # of the world's area: under 2 m²


def sea(coastlines: Array, frame: Geometry) -> Array:
    """The polygons of `frame` that lie to the right of the coastlines, as one sees a map whose y runs south."""
    coasts = _joined(coastlines, frame, directed=True)
    if not len(coasts):
        return coasts
    faces = _faces(coasts, frame)
    points, coast = shapely.get_coordinates(coasts, return_index=True)
    same = coast[1:] == coast[:-1]
    middle, along = (points[1:] + points[:-1])[same] / 2, np.diff(points, axis=0)[same]
    length = np.hypot(*along.T)
    right = _HAIR * along[:, ::-1] * (-1, 1) / length[:, None].clip(_HAIR)
    # Every stretch votes by its length, so that one drawn backwards does not flood a town.
    votes = np.zeros(len(faces))
    for side in (1, -1):
        face, stretch = shapely.STRtree(shapely.points(middle + side * right)).query(faces, "contains")
        np.add.at(votes, face, side * length[stretch])
    return faces[votes > 0]


def lake(banks: Array, frame: Geometry, dry: Floats) -> Array:
    """The polygons of a lake or river. Banks have no direction, so water is the side with fewer of the `dry` points."""
    banks = _joined(banks, frame, directed=False)
    if not len(banks):
        return banks
    if len(faces := _faces(banks, frame)) < 2:
        return faces[:0]
    shore = shapely.multilinestrings([*banks, *_mends(banks, frame)])
    inside = shapely.get_coordinates(shapely.point_on_surface(faces))
    sight_lines = shapely.linestrings(np.stack(np.broadcast_arrays(inside[0] + _HAIR, inside), axis=1))
    met = shapely.intersection(sight_lines, shore)
    across = shapely.get_num_coordinates(met) % 2 == 1

    def dryness(side: Array) -> tuple[float, float]:
        area = shapely.area(side).sum()
        return shapely.contains_xy(shapely.multipolygons(side), dry).sum() / area, area

    return min(faces[across], faces[~across], key=dryness) if 0 < across.sum() < len(faces) else faces[:0]


def _joined(lines: Array, frame: Geometry, directed: bool) -> Array:
    parts = shapely.get_parts(shapely.line_merge(shapely.multilinestrings(lines), directed=directed))
    return parts[shapely.intersects(frame, parts)] if len(lines) else lines


def _faces(shores: Array, frame: Geometry) -> Array:
    edges = shapely.union_all([*shores, *_mends(shores, frame), shapely.boundary(frame)])
    faces = shapely.get_parts(shapely.polygonize(shapely.get_parts(edges)))
    faces = faces[shapely.area(faces) > _SLIVER]
    return faces[shapely.contains(frame, shapely.point_on_surface(faces))]


def _mends(shores: Array, frame: Geometry) -> list[Geometry]:
    """Lines that take each loose end over the frame's edge, or to another loose end where that is much nearer."""
    cut = shores[~shapely.is_closed(shores)]
    ends = np.concatenate((shapely.get_point(cut, 0), shapely.get_point(cut, -1)))
    ends = ends[shapely.intersects(frame, ends)]
    if not len(ends):
        return []
    ways_out = shapely.shortest_line(ends, shapely.boundary(shapely.buffer(frame, _HAIR, join_style="mitre")))
    points, to_edge = shapely.get_coordinates(ends), shapely.length(ways_out)
    gaps, others = KDTree(points).query(points, k=range(1, min(len(ends), 8) + 1))
    loose, bridges = set(range(len(ends))), []
    for end, rank in zip(*np.unravel_index(np.argsort(gaps, axis=None), gaps.shape), strict=True):
        other = others[end, rank]
        if end != other and {end, other} <= loose and gaps[end, rank] < (to_edge[end] + to_edge[other]) / 2:
            loose -= {end, other}
            bridges.append(shapely.LineString(points[[end, other]]))
    return [*bridges, *ways_out[sorted(loose)]]
