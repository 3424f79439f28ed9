"""From a map's segments to `Streets`. Only an import does this, so only it loads SciPy's graphs."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from nextstop.core.arrays import Bundle, Ints, Mask, frozen, nested
from nextstop.geo.streets.hierarchy import Hierarchy
from nextstop.geo.streets.network import MODES, NOWHERE, TICKS_PER_MINUTE, VARIANTS, Streets
from nextstop.geo.streets.segments import Profile, Segments

_SMALLEST_LAND = 40  # nodes; fewer are a courtyard's or a mall's loose paths
_AT_ONCE = 2  # networks being contracted, each of which takes about 300 bytes a node meanwhile


def prepare_streets(segments: Segments) -> Streets:
    order = np.argsort(segments.lat, kind="stable")
    number = np.argsort(order).astype(np.int32)
    graphs, buried = segments.renumbered(number, len(order)), segments.buried[order]
    variants = [name for name in VARIANTS if (graphs[name] != graphs["walk"]).nnz]
    profiles: list[Profile] = [*MODES, *variants]
    lat, lon = segments.lat[order], segments.lon[order]
    with ThreadPoolExecutor(_AT_ONCE) as pool:
        hierarchies = pool.map(lambda profile: Hierarchy.of(graphs[profile]), profiles)
        paths = {profile: each._asdict() for profile, each in zip(profiles, hierarchies, strict=True)}
    anywhere = _lands(graphs["hiking"]) != NOWHERE
    bundle = {"lat": lat, "lon": lon, "ferries": number[segments.ferries]} | _footing(graphs, "walk", anywhere, buried)
    for mode in MODES:
        bundle |= nested(mode, paths[mode])
    for name in variants:
        bundle |= nested(name, nested("walk", paths[name]) | _footing(graphs, name, anywhere, buried))
    return Streets({name: frozen(array) for name, array in bundle.items()})


def _footing(graphs: dict[Profile, csr_array], on_foot: Profile, anywhere: Mask, buried: Mask) -> Bundle:
    """Where someone who gets about as `on_foot` says can join the streets, and where they park.

    Ground that others can reach and they cannot, such as a summit or a flight of steps, is a land of its own. A place
    there is then out of reach, and not taken to be off the map.
    """
    land = _lands(graphs[on_foot])
    cut_off = np.flatnonzero(anywhere & (land == NOWHERE))
    land[cut_off] = max(land.max(), 0) + 1 + connected_components(graphs["hiking"][cut_off][:, cut_off])[1]
    edges = graphs[on_foot].tocoo()
    part = connected_components(edges, connection="strong")[1]
    both_ways = part[edges.row] == part[edges.col]  # a one-way path may lead to a car, with no way back
    walking = csr_array((edges.data[both_ways], (edges.row[both_ways], edges.col[both_ways])), shape=edges.shape)
    land[buried] = NOWHERE
    footing: Bundle = {"land": land}
    for mode in MODES:
        spots = np.flatnonzero(land != NOWHERE) if mode == "walk" else _parking_spots(graphs[mode], land)
        ticks, _, nearest = dijkstra(walking, indices=spots, min_only=True, return_predecessors=True)
        minutes = (ticks / TICKS_PER_MINUTE).astype(np.float32)
        footing |= nested(mode, {"parking": nearest.clip(NOWHERE), "walk_minutes": minutes})
    return footing


def _lands(walking: csr_array) -> Ints:
    part = connected_components(walking, connection="strong")[1]
    sizes = np.bincount(part)
    by_size = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes >= min(_SMALLEST_LAND, max(sizes.max(), 2)), by_size, NOWHERE).astype(np.int32)[part]


def _parking_spots(graph: csr_array, land: Ints) -> Ints:
    """Only each land's largest network, so that no journey starts up a one-way street with no way out."""
    part = connected_components(graph, connection="strong")[1]
    size = np.bincount(part)[part]
    largest = np.full(land.max() + 2, 2)  # the last entry is NOWHERE's
    np.maximum.at(largest, land, size)
    return np.flatnonzero((size == largest[land]) & (land != NOWHERE))
