"""From a map's segments to `Streets`. Only an import does this, so only it loads SciPy's graphs."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from nextstop.core.arrays import Floats, Ints, Mask, frozen
from nextstop.geo.streets.hierarchy import Hierarchy
from nextstop.geo.streets.network import MODES, NOWHERE, TICKS_PER_MINUTE, Mode, StreetNetwork, Streets

_SMALLEST_LAND = 40  # nodes; fewer are a courtyard's or a mall's loose paths


def prepare_streets(
    lat: Floats, lon: Floats, tails: Ints, heads: Ints, minutes: dict[Mode, Floats], buried: Mask
) -> Streets:
    """From directed segments between nodes. A segment's minutes are infinite in a mode that may not use it.

    One can pass through a `buried` node, but not join the streets there.
    """
    order = np.argsort(lat, kind="stable")
    number = np.argsort(order)
    graphs = {mode: _graph(len(lat), number[tails], number[heads], minutes[mode]) for mode in MODES}
    land = _lands(graphs["walk"])
    land[buried[order]] = NOWHERE
    with ThreadPoolExecutor() as pool:
        networks = pool.map(lambda graph: _network(graph, graphs["walk"], land), graphs.values())
        return Streets(frozen(lat[order]), frozen(lon[order]), frozen(land), dict(zip(MODES, networks, strict=True)))


def _graph(count: int, tails: Ints, heads: Ints, minutes: Floats) -> csr_array:
    """The quickest usable segment between each two nodes."""
    usable = np.flatnonzero(np.isfinite(minutes) & (tails != heads))
    usable = usable[np.argsort(minutes[usable], kind="stable")]
    kept = usable[np.unique(tails[usable] * count + heads[usable], return_index=True)[1]]
    ticks = (minutes[kept] * TICKS_PER_MINUTE).round().clip(1).astype(np.int32)
    return csr_array((ticks, (tails[kept], heads[kept])), shape=(count, count))


def _lands(walking: csr_array) -> Ints:
    part = connected_components(walking, connection="strong")[1]
    sizes = np.bincount(part)
    by_size = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes >= min(_SMALLEST_LAND, max(sizes.max(), 2)), by_size, NOWHERE).astype(np.int32)[part]


def _network(graph: csr_array, walking: csr_array, land: Ints) -> StreetNetwork:
    """One parks only in each land's largest network, so that no journey starts up a one-way street with no way out."""
    part = connected_components(graph, connection="strong")[1]
    size = np.bincount(part)[part]
    largest = np.full(land.max() + 2, 2)  # the last entry is NOWHERE's
    np.maximum.at(largest, land, size)
    spots = np.flatnonzero((size == largest[land]) & (land != NOWHERE))
    ticks, _, nearest = dijkstra(walking, indices=spots, min_only=True, return_predecessors=True)
    return StreetNetwork(Hierarchy.of(graph), nearest.clip(NOWHERE), (ticks / TICKS_PER_MINUTE).astype(np.float32))
