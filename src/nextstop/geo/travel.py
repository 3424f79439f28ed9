"""Door-to-door travel times and drawn paths: along the streets where they are known, estimated elsewhere."""

from typing import NamedTuple, TypeAlias

import numpy as np

from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.geo.distance import distance_km
from nextstop.geo.streets import NOWHERE, Mode, Streets

__all__ = ["CYCLING_KMH", "DETOUR", "WALKING_KMH", "Mode", "TravelTimes", "travel_path", "travel_times"]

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
    by_street = np.zeros(km.shape, bool)
    if streets is not None:
        walking, on_map = _along_streets(streets, lat, lon, "walk")
        riding = walking if mode == "walk" else _along_streets(streets, lat, lon, mode)[0]
        by_street = np.outer(on_map, on_map)
        minutes[by_street] = np.minimum(walking, riding)[by_street]
    minutes[km == 0] = 0
    return TravelTimes(minutes, by_street)


def travel_path(origin: Point, destination: Point, mode: Mode = "walk", streets: Streets | None = None) -> Floats:
    """Rows of lat and lon along the way that `travel_times` takes; only the two ends where no street is known."""
    ends = np.array([origin, destination], float)
    if streets is None or origin == destination:
        return ends
    minutes = {way: _along_streets(streets, ends[:, 0], ends[:, 1], way)[0][0, 1] for way in ("walk", mode)}
    quicker: Mode = "walk" if minutes["walk"] <= minutes[mode] else mode
    if np.isinf(minutes[quicker]):
        return ends
    nodes = streets.networks[quicker].path(*_entrances(streets, ends[:, 0], ends[:, 1], quicker).tolist())
    return np.vstack((origin, np.column_stack((streets.lat[nodes], streets.lon[nodes])), destination))


def _estimate(straight_km: Floats, mode: Mode) -> Floats:
    km = DETOUR * straight_km
    in_town, (town_kmh, open_kmh) = np.minimum(km, _TOWN_KM), _TOWN_AND_OPEN_KMH[mode]
    return 60 * (in_town / town_kmh + (km - in_town) / open_kmh) + _PARKING_MINUTES[mode]


def _entrances(streets: Streets, lat: Floats, lon: Floats, mode: Mode) -> Ints:
    return np.array([streets.entrance(float(north), float(east), mode) for north, east in zip(lat, lon, strict=True)])


def _along_streets(streets: Streets, lat: Floats, lon: Floats, mode: Mode) -> tuple[Floats, Mask]:
    """Minutes, with the walk to and from the street, and which points reach a street at all."""
    nodes = _entrances(streets, lat, lon, mode)
    joined = nodes != NOWHERE
    minutes = np.full((len(lat), len(lat)), np.inf)
    if joined.any():
        nodes = nodes[joined]
        access = 60 / WALKING_KMH * distance_km(lat[joined], lon[joined], streets.lat[nodes], streets.lon[nodes])
        between = streets.minutes(nodes, mode)
        minutes[np.ix_(joined, joined)] = access[:, None] + between + access + _PARKING_MINUTES[mode]
    return minutes, joined
