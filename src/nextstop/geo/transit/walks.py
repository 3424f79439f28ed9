"""Walks to, from and between stops: along the streets where both ends are on the map, and estimated elsewhere."""

from typing import NamedTuple, Self

import numpy as np
from numba import njit

from nextstop.core.arrays import Bundle, Floats, Ints, frozen, nested, within
from nextstop.geo.distance import in_space
from nextstop.geo.streets.contraction import IN, OUT
from nextstop.geo.streets.hierarchy import NO_BUCKETS, Buckets, Hierarchy, climb
from nextstop.geo.streets.network import NOWHERE, TICKS_PER_MINUTE, Streets
from nextstop.geo.transit.raptor import Links
from nextstop.geo.travel import DETOUR, WALKING_KMH, doors

LONGEST_WALK = 45  # minutes to or from a stop
_PAST_THE_NEAREST = 10
_ESTIMATED_MINUTES_A_KM = 60 * DETOUR / WALKING_KMH
_NO_STREETS = Hierarchy(*[frozen(np.zeros(1, np.int32))] * 4)


class Doors(NamedTuple):
    """Some points, and where they join the streets."""

    space: Floats  # rows of x, y and z in km
    node: Ints
    minutes: Floats  # to the node

    @classmethod
    def of(cls, lat: Floats, lon: Floats, streets: Streets | None) -> Self:
        node, minutes = doors(lat, lon, streets) if streets else (np.full(len(lat), NOWHERE), np.zeros(len(lat)))
        return cls(frozen(np.ascontiguousarray(in_space(lat, lon).T)), frozen(node), frozen(minutes))


class StopWalks(NamedTuple):
    stops: Doors
    towards: Buckets  # half of each way to a stop that is on the map
    away: Buckets  # and from one

    @classmethod
    def of(cls, stops: Doors, streets: Streets | None) -> Self:
        if streets is None:
            return cls(stops, NO_BUCKETS, NO_BUCKETS)
        on_map, halves = np.flatnonzero(stops.node != NOWHERE).astype(np.int32), []
        for side in (IN, OUT):
            buckets = streets.networks["walk"].paths.buckets(stops.node[on_map], side, LONGEST_WALK * TICKS_PER_MINUTE)
            halves.append(buckets._replace(source=frozen(on_map[buckets.source])))
        return cls(stops, *halves)

    def to_bundle(self) -> Bundle:
        return {
            name: array for part, each in self._asdict().items() for name, array in nested(part, each._asdict()).items()
        }

    @classmethod
    def from_bundle(cls, bundle: Bundle) -> Self:
        return cls(Doors(**within("stops", bundle)), *(Buckets(**within(part, bundle)) for part in ("towards", "away")))

    def links(self, points: Doors, side: int, streets: Streets | None, usual: int, longest: int) -> Links:
        """For each point, the stops that one may walk to (OUT), or from (IN), within the `usual` minutes.

        Where none is near, those count too that are little further than the nearest, up to the `longest`.
        """
        paths = streets.networks["walk"].paths if streets else _NO_STREETS
        buckets = self.towards if side == OUT else self.away
        return Links(*_links(paths, side, buckets, self.stops, points, usual, longest, paths.scratch()))


@njit(cache=True, nogil=True)
def _links(
    paths: Hierarchy, side: int, buckets: Buckets, stops: Doors, points: Doors, usual: int, longest: int, scratch: Ints
) -> tuple[Ints, Ints, Ints]:
    starts, row = np.zeros(len(points.node) + 1, np.int32), np.empty(len(stops.node))
    other, seconds = [np.int32(0)][:0], [np.int32(0)][:0]
    for point in range(len(points.node)):
        nearest = np.inf
        for limit in (usual, longest):
            row[:] = np.inf
            if points.node[point] != NOWHERE:
                climb(paths, points.node[point], side, limit * TICKS_PER_MINUTE, buckets, row, scratch)
            for stop in range(len(row)):
                if points.node[point] != NOWHERE and stops.node[stop] != NOWHERE:
                    row[stop] = points.minutes[point] + row[stop] * (1 / TICKS_PER_MINUTE) + stops.minutes[stop]
                else:
                    x = points.space[point, 0] - stops.space[stop, 0]
                    y = points.space[point, 1] - stops.space[stop, 1]
                    z = points.space[point, 2] - stops.space[stop, 2]
                    row[stop] = _ESTIMATED_MINUTES_A_KM * np.sqrt(x * x + y * y + z * z)
                nearest = min(nearest, row[stop])
            if nearest + _PAST_THE_NEAREST <= usual or usual == longest:
                break
        reach = min(longest, max(usual, nearest + _PAST_THE_NEAREST))
        for stop in range(len(row)):
            # Off a map, only the nearest stops: a long straight line may cross water.
            is_guessed = len(buckets.first) > 0 and NOWHERE in (points.node[point], stops.node[stop])
            if row[stop] <= (min(reach, nearest + _PAST_THE_NEAREST) if is_guessed else reach):
                other.append(np.int32(stop))
                seconds.append(np.int32(np.ceil(60 * row[stop])))
        starts[point + 1] = len(other)
    return starts, np.array(other), np.array(seconds)
