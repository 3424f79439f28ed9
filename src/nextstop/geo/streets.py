"""A destination's streets as arrays, with a network for each way of getting about."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Literal, Self, TypeAlias, get_args

import numpy as np
from numba import njit
from scipy.sparse import csr_array
from scipy.sparse.csgraph import connected_components

from nextstop.core.arrays import Bundle, Floats, Ints, frozen, nested, within
from nextstop.geo.distance import EARTH_RADIUS_KM
from nextstop.geo.streets_hierarchy import Hierarchy

Mode: TypeAlias = Literal["walk", "cycle", "drive"]
MODES: tuple[Mode, ...] = get_args(Mode)
NOWHERE = -1

_TICKS_PER_MINUTE = 1200  # networks count in whole ticks, so that equal paths compare equal
_SMALLEST_LAND = 40  # nodes; fewer are a courtyard's or a mall's loose paths
_ON_THE_MAP_KM = 0.5
_MAINLAND_LEEWAY_KM = 0.15  # paths this near the main network are more likely badly joined than an island
_PARKING_KM = 2.0


@dataclass(frozen=True, eq=False)
class Streets:
    """Nodes are numbered from south to north. A land is a part that can be crossed on foot; 0 is the largest."""

    lat: Floats
    lon: Floats
    lands: dict[Mode, Ints]  # for each node, its land if a journey in this mode may start there, else NOWHERE
    networks: dict[Mode, Hierarchy]

    @classmethod
    def of(cls, lat: Floats, lon: Floats, tails: Ints, heads: Ints, minutes: dict[Mode, Floats]) -> Self:
        """From directed segments between nodes. A segment's minutes are infinite in a mode that may not use it."""
        order = np.argsort(lat, kind="stable")
        number = np.argsort(order)
        graphs = {mode: _graph(len(lat), number[tails], number[heads], minutes[mode]) for mode in MODES}
        land = _lands(graphs["walk"])
        with ThreadPoolExecutor() as pool:
            networks = dict(zip(MODES, pool.map(Hierarchy.of, graphs.values()), strict=True))
        lands = {mode: frozen(_well_connected(graph, land)) for mode, graph in graphs.items()}
        return cls(frozen(lat[order]), frozen(lon[order]), lands, networks)

    def to_bundle(self) -> Bundle:
        bundle: Bundle = {"lat": self.lat, "lon": self.lon}
        for mode in MODES:
            bundle |= {f"lands.{mode}": self.lands[mode]} | nested(mode, self.networks[mode]._asdict())
        return bundle

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        lands = {mode: bundle[f"lands.{mode}"] for mode in MODES}
        return cls(bundle["lat"], bundle["lon"], lands, {mode: Hierarchy(**within(mode, bundle)) for mode in MODES})

    def entrance(self, lat: float, lon: float, mode: Mode) -> int:
        """The node where a journey from this point joins the network; NOWHERE off the map or far from any road."""
        on_foot = _nearest(self.lat, self.lon, self.lands["walk"], NOWHERE, lat, lon, _ON_THE_MAP_KM)
        if mode == "walk" or on_foot == NOWHERE:
            return on_foot
        return _nearest(self.lat, self.lon, self.lands[mode], int(self.lands["walk"][on_foot]), lat, lon, _PARKING_KM)

    def minutes(self, nodes: Ints, mode: Mode) -> Floats:
        """From each node to each; infinite without a way."""
        return self.networks[mode].costs(nodes) / _TICKS_PER_MINUTE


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
    return np.where(sizes >= min(_SMALLEST_LAND, max(sizes.max(), 2)), by_size, NOWHERE)[part]


def _well_connected(graph: csr_array, land: Ints) -> Ints:
    """Keep each land's largest network, so that no journey starts up a one-way street with no way out."""
    part = connected_components(graph, connection="strong")[1]
    size = np.bincount(part)[part]
    largest = np.full(land.max() + 2, 2)  # the last entry is NOWHERE's
    np.maximum.at(largest, land, size)
    return np.where(size == largest[land], land, NOWHERE).astype(np.int32)


@njit(cache=True, nogil=True)
def _nearest(lats: Floats, lons: Floats, lands: Ints, land: int, lat: float, lon: float, reach_km: float) -> int:
    """The nearest node of this land, or of any if that is NOWHERE. Scans north, then south, while one may be nearer."""
    km_per_degree, narrowing = EARTH_RADIUS_KM * np.pi / 180, np.cos(np.radians(lat))
    found, middle = NOWHERE, np.searchsorted(lats, lat)
    for node, step in ((middle, 1), (middle - 1, -1)):
        while 0 <= node < len(lats) and abs(lats[node] - lat) * km_per_degree < reach_km:
            if lands[node] != NOWHERE and (land == NOWHERE or lands[node] == land):
                km = km_per_degree * np.sqrt((lats[node] - lat) ** 2 + (narrowing * (lons[node] - lon)) ** 2)
                km += _MAINLAND_LEEWAY_KM * (lands[node] > 0)
                if km < reach_km:
                    found, reach_km = node, km
            node += step
    return found
