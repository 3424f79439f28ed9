"""Streets before they are prepared for searching, and how a newer map's replace an older one's."""

from typing import Literal, NamedTuple, Self, TypeAlias, get_args

import numpy as np
import shapely
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from nextstop.core.arrays import Floats, Ints, Mask, opens_run
from nextstop.geo.distance import distance_km, in_space
from nextstop.geo.streets.network import MODES, NOWHERE, TICKS_PER_MINUTE, VARIANTS, Streets
from nextstop.geo.travel import WALKING_KMH

Profile: TypeAlias = Literal["walk", "cycle", "drive", "wheelchair", "hiking"]
PROFILES: tuple[Profile, ...] = get_args(Profile)

_SAME_NODE_KM, _MOVED_NODE_KM = 0.00005, 0.015
_CELL_DEGREES, _BUILT_UP_NODES, _LEAST_SHARE = 0.01, 300, 0.25


class Segments(NamedTuple):
    lat: Floats
    lon: Floats
    graphs: dict[Profile, csr_array]  # ticks from node to node
    buried: Mask  # one can pass through such a node, but not join the streets there
    ferries: Ints  # pairs of nodes

    @classmethod
    def of(cls, streets: Streets) -> Self:
        graphs: dict[Profile, csr_array] = {mode: streets.networks[mode].paths.graph() for mode in MODES}
        graphs |= {name: streets.variant(name).networks["walk"].paths.graph() for name in VARIANTS}
        if not streets.knows_steps:  # but they are what is walked at half pace
            each = graphs["walk"].tocoo()
            km = distance_km(streets.lat[each.row], streets.lon[each.row], streets.lat[each.col], streets.lon[each.col])
            minutes = each.data / TICKS_PER_MINUTE
            minutes[each.data > 1 + 1.5 * TICKS_PER_MINUTE * 60 * km / WALKING_KMH] = np.inf
            graphs["wheelchair"] = graph_of(len(streets.lat), each.row, each.col, minutes)
        return cls(streets.lat, streets.lon, graphs, streets.land == NOWHERE, streets.ferries)

    def renumbered(self, number: Ints, count: int) -> dict[Profile, csr_array]:
        edges = {profile: graph.tocoo() for profile, graph in self.graphs.items()}
        return {
            profile: csr_array((each.data, (number[each.row], number[each.col])), shape=(count, count))
            for profile, each in edges.items()
        }


def graph_of(count: int, tails: Ints, heads: Ints, minutes: Floats) -> csr_array:
    """The quickest usable segment between each two nodes."""
    usable = np.flatnonzero(np.isfinite(minutes) & (tails != heads))
    pairs = tails[usable].astype(np.int64) * count + heads[usable]
    order = np.argsort(pairs)
    first, usable = np.flatnonzero(opens_run(pairs[order])), usable[order]
    ticks = (np.minimum.reduceat(minutes[usable], first) * TICKS_PER_MINUTE).round().clip(1, 2**28).astype(np.int32)
    return csr_array((ticks, (tails[usable[first]], heads[usable[first]])), shape=(count, count))


def covered(old: Segments, new: Segments, claimed: shapely.Geometry) -> shapely.Geometry:
    """The part of its `claimed` area, in lon and lat, that a new map speaks for.

    An extract cut along a border claims the rectangle around it, and one of a few chosen ways all that lies between
    them. So a built-up square kilometre where it has hardly any streets is not its own.
    """
    inside = shapely.intersects_xy(claimed, old.lon, old.lat)
    old_cells, new_cells = (
        np.floor(lon / _CELL_DEGREES) + 1j * np.floor(lat / _CELL_DEGREES)
        for lon, lat in ((old.lon[inside], old.lat[inside]), (new.lon, new.lat))
    )
    cells, had = np.unique(old_cells, return_counts=True)
    new_cells.sort()
    has = new_cells.searchsorted(cells, "right") - new_cells.searchsorted(cells)
    bare = cells[(had >= _BUILT_UP_NODES) & (has < _LEAST_SHARE * had)]
    corners = np.array([bare.real, bare.imag, bare.real + 1, bare.imag + 1]) * _CELL_DEGREES
    area = shapely.difference(claimed, shapely.union_all(shapely.box(*corners))) if len(bare) else claimed
    shapely.prepare(area)
    return area


def overlaid(old: Segments, new: Segments, area: shapely.Geometry) -> Segments:
    """The new streets, and the old ones that lead outside `area`. They are joined where their nodes coincide."""
    inside = shapely.intersects_xy(area, old.lon, old.lat)
    gaps, twin = KDTree(in_space(new.lat, new.lon).T).query(
        in_space(old.lat, old.lon).T, distance_upper_bound=_MOVED_NODE_KM
    )
    replaced = inside | (gaps < _SAME_NODE_KM)
    edges = {profile: graph.tocoo() for profile, graph in old.graphs.items()}
    kept = {profile: ~(replaced[each.row] & replaced[each.col]) for profile, each in edges.items()}
    used = np.zeros(len(old.lat), bool)
    for profile, each in edges.items():
        used[each.row[kept[profile]]] = used[each.col[kept[profile]]] = True
    if not used.any():
        return new
    added = ~replaced | (used & np.isinf(gaps))
    number, count = np.where(added, len(new.lat) + added.cumsum() - 1, twin), len(new.lat) + int(added.sum())
    graphs = {}
    for profile, each in edges.items():
        fresh, stays = new.graphs[profile].tocoo(), kept[profile]
        tails, heads = np.append(fresh.row, number[each.row[stays]]), np.append(fresh.col, number[each.col[stays]])
        graphs[profile] = graph_of(count, tails, heads, np.append(fresh.data, each.data[stays]) / TICKS_PER_MINUTE)
    ferries = old.ferries[used[old.ferries].all(axis=1) & ~replaced[old.ferries].all(axis=1)]
    lat, lon, buried = (np.append(getattr(new, name), getattr(old, name)[added]) for name in ("lat", "lon", "buried"))
    return Segments(lat, lon, graphs, buried, np.vstack((new.ferries, number[ferries])))
