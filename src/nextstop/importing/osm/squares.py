"""Squares, which a map holds as outlines: people walk along their edges, and straight across."""

from collections.abc import Iterator
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import osmium
import shapely

from nextstop.core.arrays import Floats
from nextstop.importing.osm.map_file import STREETS_MARGIN_KM, MapFile, Node, Tags

_MOST_DOORS = 24  # of a square, since every two are joined


class Square(NamedTuple):
    tags: Tags
    outlines: list[list[Node | None]]  # of its holes too

    def crossings(self, junctions: set[float]) -> Iterator[list[Node | None]]:
        """Between the junctions on its outline that are in sight of each other."""
        edges = [(a[1:], b[1:]) for outline in self.outlines for a, b in pairwise(outline) if a and b]
        doors = list(dict.fromkeys(node for nodes in self.outlines for node in nodes if node and node[0] in junctions))
        if not edges or not (pairs := list(combinations(doors[:: 1 + len(doors) // (_MOST_DOORS + 1)], 2))):
            return
        ground = shapely.build_area(shapely.union_all(shapely.linestrings(edges)))
        shapely.prepare(ground)
        lines: Floats = np.array(pairs)[:, :, 1:]
        for pair in np.flatnonzero(shapely.covers(ground, shapely.linestrings(lines))):
            yield list(pairs[pair])


def is_square(tags: Tags) -> bool:
    is_area = tags.get("area") == "yes" or tags.get("type") == "multipolygon"
    return is_area and tags.get("highway") in ("pedestrian", "footway")


def squares_of_several_ways(file: MapFile) -> list[Square]:
    found = [
        (tags, [member.ref for member in relation.members if member.type == "w" and member.ref > 0])
        for relation in file.relations(osmium.filter.KeyFilter("highway"))
        if is_square(tags := dict(relation.tags))
    ]
    members = osmium.filter.IdFilter(way for _, ways in found for way in ways)
    outlines = {way.id: nodes for way, nodes in file.ways(members, STREETS_MARGIN_KM)}
    return [Square(tags, [outlines[way] for way in ways if way in outlines]) for tags, ways in found]
