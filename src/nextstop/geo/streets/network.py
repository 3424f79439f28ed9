"""A destination's streets as arrays, with a network for each way of getting about."""

from functools import cached_property
from itertools import pairwise
from typing import Literal, NamedTuple, TypeAlias, get_args

import numpy as np
from numba import njit

from nextstop.core.arrays import Bundle, Floats, Ints, within
from nextstop.geo.distance import EARTH_RADIUS_KM, in_space
from nextstop.geo.streets.hierarchy import Hierarchy

Mode: TypeAlias = Literal["walk", "cycle", "drive"]
MODES: tuple[Mode, ...] = get_args(Mode)
Variant: TypeAlias = Literal["wheelchair", "hiking"]
VARIANTS: tuple[Variant, ...] = get_args(Variant)
NOWHERE = -1
TICKS_PER_MINUTE = 1200  # networks count in whole ticks, so that equal paths compare equal

_ON_THE_MAP_KM = 0.5
# Paths this near the main network are more likely badly joined than an island, unless they spread as widely as one.
_LOOSE_PATHS_LEEWAY_KM, _ISLAND_LEEWAY_KM, _ISLAND_KM = 0.15, 0.03, 0.5


class StreetNetwork(NamedTuple):
    """The streets that one mode may use."""

    paths: Hierarchy
    parking: Ints  # for each node, the nearest on foot where a journey in this mode can start and end, or NOWHERE
    walk_minutes: Floats  # to that one

    def minutes(self, origins: Ints, targets: Ints) -> Floats:
        """From each node to each, with the walks to and from parking; infinite without a way."""
        starts, ends = self.parking[origins], self.parking[targets]
        ticks = self.paths.costs(starts.clip(0), ends.clip(0))  # the walk to NOWHERE is infinite
        return ticks / TICKS_PER_MINUTE + self.walk_minutes[origins, None] + self.walk_minutes[targets]


class Streets:
    """Nodes are numbered from south to north."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle, self.lat, self.lon = bundle, bundle["lat"], bundle["lon"]
        # Parts that can be crossed on foot, 0 being the largest; NOWHERE for tunnels, motorways and loose ends.
        self.land: Ints = bundle["land"]
        self.knows_steps = "ferries" in bundle  # streets imported into format 1 know of neither
        self.ferries: Ints = bundle.get("ferries", np.empty((0, 2), np.int32))  # pairs of nodes
        self.networks: dict[Mode, StreetNetwork] = {}
        for mode in MODES:
            arrays = within(mode, bundle)
            parking, walk_minutes = arrays.pop("parking"), arrays.pop("walk_minutes")
            self.networks[mode] = StreetNetwork(Hierarchy(**arrays), parking, walk_minutes)
        self._variants: dict[Variant, Streets] = {}

    def variant(self, name: Variant) -> "Streets":
        """The streets as they are for someone in a wheelchair, or for a hiker."""
        if name not in self._variants:
            own = within(name, self.bundle)
            self._variants[name] = Streets(self.bundle | own) if own else self
        return self._variants[name]

    def has_ferry(self, path: list[int]) -> bool:
        return any(frozenset(step) in self._crossings for step in pairwise(path)) if self._crossings else False

    @cached_property
    def _crossings(self) -> set[frozenset[int]]:
        return set(map(frozenset, self.ferries.tolist()))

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
