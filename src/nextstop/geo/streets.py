"""A destination's streets as arrays, with a network for each way of getting about."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple, Self, TypeAlias, get_args

import numpy as np
from numba import njit
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components, dijkstra

from nextstop.core.arrays import Bundle, Floats, Ints, Mask, frozen, nested, within
from nextstop.geo.distance import EARTH_RADIUS_KM, in_space
from nextstop.geo.streets_hierarchy import Hierarchy

Mode: TypeAlias = Literal["walk", "cycle", "drive"]
MODES: tuple[Mode, ...] = get_args(Mode)
NOWHERE = -1

_TICKS_PER_MINUTE = 1200  # networks count in whole ticks, so that equal paths compare equal
_SMALLEST_LAND = 40  # nodes; fewer are a courtyard's or a mall's loose paths
_ON_THE_MAP_KM = 0.5
# Paths this near the main network are more likely badly joined than an island, unless they spread as widely as one.
_LOOSE_PATHS_LEEWAY_KM, _ISLAND_LEEWAY_KM, _ISLAND_KM = 0.15, 0.03, 0.5


class Network(NamedTuple):
    """The streets that one mode may use."""

    paths: Hierarchy
    parking: Ints  # for each node, the nearest on foot where a journey in this mode can start and end, or NOWHERE
    walk_minutes: Floats  # to that one

    def minutes(self, nodes: Ints) -> Floats:
        """From each node to each, with the walks to and from parking; infinite without a way."""
        parking = self.parking[nodes]
        parked = parking != NOWHERE
        minutes = np.full((len(nodes), len(nodes)), np.inf)
        if parked.any():
            minutes[np.ix_(parked, parked)] = self.paths.costs(parking[parked]) / _TICKS_PER_MINUTE
        return minutes + self.walk_minutes[nodes, None] + self.walk_minutes[nodes]


@dataclass(frozen=True, eq=False)
class Streets:
    """Nodes are numbered from south to north."""

    lat: Floats
    lon: Floats
    land: Ints  # parts that can be crossed on foot, 0 being the largest; NOWHERE for tunnels, motorways, loose ends
    networks: dict[Mode, Network]

    @classmethod
    def of(cls, lat: Floats, lon: Floats, tails: Ints, heads: Ints, minutes: dict[Mode, Floats], buried: Mask) -> Self:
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
            return cls(frozen(lat[order]), frozen(lon[order]), frozen(land), dict(zip(MODES, networks, strict=True)))

    def to_bundle(self) -> Bundle:
        bundle: Bundle = {"lat": self.lat, "lon": self.lon, "land": self.land}
        for mode, (paths, parking, walk_minutes) in self.networks.items():
            bundle |= nested(mode, paths._asdict() | {"parking": parking, "walk_minutes": walk_minutes})
        return bundle

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        networks = {}
        for mode in MODES:
            arrays = within(mode, bundle)
            parking, walk_minutes = arrays.pop("parking"), arrays.pop("walk_minutes")
            networks[mode] = Network(Hierarchy(**arrays), parking, walk_minutes)
        return cls(bundle["lat"], bundle["lon"], bundle["land"], networks)

    def entrances(self, lat: Floats, lon: Floats) -> Ints:
        """The node at which someone leaving each point joins the streets; NOWHERE off the map."""
        points = zip(lat.tolist(), lon.tolist(), strict=True)
        nearest = (_nearest(self.lat, self.lon, self.land, self._leeway_km, *point) for point in points)
        return np.fromiter(nearest, np.int64)

    @cached_property
    def _leeway_km(self) -> Floats:
        """For each land, how much nearer than the mainland it must be for a point to belong to it."""
        apart, lands = np.flatnonzero(self.land > 0), max(1, self.land.max() + 1)
        points = in_space(self.lat[apart], self.lon[apart]).T
        low, high = np.full((lands, 3), np.inf), np.full((lands, 3), -np.inf)
        np.minimum.at(low, self.land[apart], points)
        np.maximum.at(high, self.land[apart], points)
        leeway = np.where(np.linalg.norm(high - low, axis=1) > _ISLAND_KM, _ISLAND_LEEWAY_KM, _LOOSE_PATHS_LEEWAY_KM)
        leeway[0] = 0
        return leeway

    def path(self, origin: int, destination: int, mode: Mode) -> list[int]:
        """The nodes of the quickest way, which must exist."""
        walking, riding = self.networks["walk"].paths, self.networks[mode]
        start, end = riding.parking[[origin, destination]].tolist()
        return walking.path(origin, start)[:-1] + riding.paths.path(start, end) + walking.path(end, destination)[1:]


def _graph(count: int, tails: Ints, heads: Ints, minutes: Floats) -> csr_array:
    """The quickest usable segment between each two nodes."""
    usable = np.flatnonzero(np.isfinite(minutes) & (tails != heads))
    usable = usable[np.argsort(minutes[usable], kind="stable")]
    kept = usable[np.unique(tails[usable] * count + heads[usable], return_index=True)[1]]
    ticks = (minutes[kept] * _TICKS_PER_MINUTE).round().clip(1).astype(np.int32)
    return csr_array((ticks, (tails[kept], heads[kept])), shape=(count, count))


def _lands(walking: csr_array) -> Ints:
    part = connected_components(walking, connection="strong")[1]
    sizes = np.bincount(part)
    by_size = np.argsort(np.argsort(-sizes, kind="stable"))
    return np.where(sizes >= min(_SMALLEST_LAND, max(sizes.max(), 2)), by_size, NOWHERE).astype(np.int32)[part]


def _network(graph: csr_array, walking: csr_array, land: Ints) -> Network:
    """One parks only in each land's largest network, so that no journey starts up a one-way street with no way out."""
    part = connected_components(graph, connection="strong")[1]
    size = np.bincount(part)[part]
    largest = np.full(land.max() + 2, 2)  # the last entry is NOWHERE's
    np.maximum.at(largest, land, size)
    spots = np.flatnonzero((size == largest[land]) & (land != NOWHERE))
    ticks, _, nearest = dijkstra(walking, indices=spots, min_only=True, return_predecessors=True)
    return Network(Hierarchy.of(graph), nearest.clip(NOWHERE), (ticks / _TICKS_PER_MINUTE).astype(np.float32))


@njit(cache=True, nogil=True)
def _nearest(lats: Floats, lons: Floats, land: Ints, leeway_km: Floats, lat: float, lon: float) -> int:
    """Scans north, then south, for as long as a nearer node may come."""
    km_per_degree, narrowing = EARTH_RADIUS_KM * np.pi / 180, np.cos(np.radians(lat))
    found, reach_km, middle = NOWHERE, _ON_THE_MAP_KM, int(np.searchsorted(lats, lat))
    for node, step in ((middle, 1), (middle - 1, -1)):
        while 0 <= node < len(lats) and abs(lats[node] - lat) * km_per_degree < reach_km:
            km = km_per_degree * np.sqrt((lats[node] - lat) ** 2 + (narrowing * (lons[node] - lon)) ** 2)
            km += leeway_km[land[node]]
            if km < reach_km and land[node] != NOWHERE:
                found, reach_km = node, km
            node += step
    return found
