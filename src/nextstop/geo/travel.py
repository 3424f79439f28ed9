"""Door-to-door travel times and drawn paths: along the streets where they are known, estimated elsewhere."""

from math import ceil
from typing import NamedTuple, TypeAlias

import numpy as np

from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.geo.distance import distance_km
from nextstop.geo.streets.network import NOWHERE, Mode, Streets

Point: TypeAlias = tuple[float, float]

DETOUR = 1.3  # streets over the straight line
WALKING_KMH = 4.5
CYCLING_KMH = 14.0
_TOWN_KM = 6.0  # an estimated journey is on the open road after this
_TOWN_AND_OPEN_KMH = {"walk": (WALKING_KMH, WALKING_KMH), "cycle": (CYCLING_KMH, CYCLING_KMH), "drive": (24.0, 55.0)}
_PARKING_MINUTES = {"walk": 0.0, "cycle": 2.0, "drive": 5.0}


class TravelTimes(NamedTuple):
    minutes: Floats  # [from, to]; infinite where streets do not connect the two
    by_street: Mask  # False where the time is estimated from the straight line


def travel_times(lat: Floats, lon: Floats, mode: Mode = "walk", streets: Streets | None = None) -> TravelTimes:
    """Between every two points. A rider or driver parks at each stop, and walks wherever that is quicker."""
    km = distance_km(lat[:, None], lon[:, None], lat, lon)
    minutes = np.minimum(_estimate(km, "walk"), _estimate(km, mode))
    by_street: Mask = np.zeros(km.shape, bool)
    if streets is not None:
        nodes = streets.entrances(lat, lon)
        on_map = nodes != NOWHERE
        nodes, by_street = nodes[on_map], np.outer(on_map, on_map)
        access = 60 / WALKING_KMH * distance_km(lat[on_map], lon[on_map], streets.lat[nodes], streets.lon[nodes])
        between = np.min(list(_choices(streets, nodes, mode).values()), axis=0)
        minutes[np.ix_(on_map, on_map)] = access[:, None] + between + access
    minutes[km == 0] = 0
    return TravelTimes(minutes, by_street)


def travel_path(origin: Point, destination: Point, mode: Mode = "walk", streets: Streets | None = None) -> Floats:
    """Rows of lat and lon along the way that `travel_times` takes; only the two ends where no street is known."""
    ends = np.array([origin, destination], float)
    if streets is None or origin == destination or NOWHERE in (nodes := streets.entrances(*ends.T)):
        return ends
    choices = _choices(streets, nodes, mode)
    quicker = min(choices, key=lambda way: choices[way][0, 1])
    if np.isinf(choices[quicker][0, 1]):
        return ends
    path = streets.path(int(nodes[0]), int(nodes[1]), quicker)
    return np.vstack((origin, np.column_stack((streets.lat[path], streets.lon[path])), destination))


def walk_minutes(straight_km: Floats) -> list[int | None]:
    """Whole minutes on foot, as a plan counts them where it knows no streets. None for a distance that is NaN."""
    return [ceil(60 * (DETOUR * km / WALKING_KMH)) if km == km else None for km in straight_km.tolist()]


def _choices(streets: Streets, nodes: Ints, mode: Mode) -> dict[Mode, Floats]:
    """Minutes between nodes on foot, and in `mode` if that is another."""
    ways: dict[Mode, None] = {"walk": None, mode: None}
    return {way: streets.networks[way].minutes(nodes) + _PARKING_MINUTES[way] for way in ways}


def _estimate(straight_km: Floats, mode: Mode) -> Floats:
    km = DETOUR * straight_km
    in_town, (town_kmh, open_kmh) = np.minimum(km, _TOWN_KM), _TOWN_AND_OPEN_KMH[mode]
    return 60 * (in_town / town_kmh + (km - in_town) / open_kmh) + _PARKING_MINUTES[mode]
