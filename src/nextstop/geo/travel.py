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
_OFF_THE_STREETS_MINUTES = 3.0  # a longer straight line to the nearest street may cross anything
_PARKING_MINUTES = {"walk": 0.0, "cycle": 2.0, "drive": 5.0}


class TravelTimes(NamedTuple):
    minutes: Floats  # [from, to]; infinite where streets do not connect the two
    by_street: Mask  # False where the time is estimated from the straight line


class Way(NamedTuple):
    minutes: float  # infinite where streets do not connect its ends
    mode: Mode  # on foot, wherever that is quicker
    points: Floats  # rows of lat and lon
    estimated: bool  # it is a straight line, or much of it is
    by_ferry: bool = False


def travel_times(lat: Floats, lon: Floats, mode: Mode = "walk", streets: Streets | None = None) -> TravelTimes:
    """Between every two points. A rider or driver parks at each stop, and walks wherever that is quicker."""
    return travel_times_between((lat, lon), (lat, lon), mode, streets)


def travel_times_between(
    origins: tuple[Floats, Floats], targets: tuple[Floats, Floats], mode: Mode = "walk", streets: Streets | None = None
) -> TravelTimes:
    """From each origin to each target; both are given as latitudes and longitudes."""
    km = distance_km(origins[0][:, None], origins[1][:, None], *targets)
    minutes = np.minimum(estimated_minutes(km, "walk"), estimated_minutes(km, mode))
    by_street: Mask = np.zeros(km.shape, bool)
    if streets is not None:
        (starts, way_out), (ends, way_in) = doors(*origins, streets), doors(*targets, streets)
        rows, columns = starts != NOWHERE, ends != NOWHERE
        between = np.min(list(_choices(streets, starts[rows], ends[columns], mode).values()), axis=0)
        by_street = np.outer(rows, columns)
        minutes[by_street] = (way_out[rows, None] + between + way_in[columns]).ravel()
    minutes[km == 0] = 0
    return TravelTimes(minutes, by_street)


def doors(lat: Floats, lon: Floats, streets: Streets) -> tuple[Ints, Floats]:
    """The node at which each point joins the streets, or NOWHERE, and the minutes on foot to it."""
    nodes = streets.entrances(lat, lon)
    return nodes, 60 / WALKING_KMH * distance_km(lat, lon, streets.lat[nodes], streets.lon[nodes])


def travel_way(origin: Point, destination: Point, mode: Mode = "walk", streets: Streets | None = None) -> Way:
    """The way that `travel_times` takes."""
    ends = np.array([origin, destination], float)
    if origin == destination:
        return Way(0.0, "walk", ends, False)
    nodes, access = (np.array([NOWHERE]), ends[:0]) if streets is None else doors(ends[:, 0], ends[:, 1], streets)
    if streets is None or NOWHERE in nodes:
        km = distance_km(*origin, *destination)
        quicker: Mode = mode if estimated_minutes(km, mode) < estimated_minutes(km, "walk") else "walk"
        return Way(float(estimated_minutes(km, quicker)), quicker, ends, True)
    choices = {way: between.item() for way, between in _choices(streets, nodes[:1], nodes[1:], mode).items()}
    quicker = min(choices, key=choices.__getitem__)
    if choices[quicker] == np.inf:
        return Way(np.inf, quicker, ends, True)
    path = streets.path(int(nodes[0]), int(nodes[1]), quicker)
    points = np.vstack((origin, np.column_stack((streets.lat[path], streets.lon[path])), destination))
    minutes = float(access[0] + choices[quicker] + access[1])
    return Way(minutes, quicker, points, bool(access.max() > _OFF_THE_STREETS_MINUTES), streets.has_ferry(path))


def travel_path(origin: Point, destination: Point, mode: Mode = "walk", streets: Streets | None = None) -> Floats:
    """Rows of lat and lon along the way that `travel_times` takes; only the two ends where no street is known."""
    return travel_way(origin, destination, mode, streets).points


def joined(start: Point, ways: list[Way]) -> list[list[float]]:
    """Lat and lon along ways that follow each other."""
    return np.vstack((start, *(way.points[1:] for way in ways))).round(6).tolist()


def walk_minutes(straight_km: Floats) -> list[int | None]:
    """Whole minutes on foot, as a plan counts them where it knows no streets. None for a distance that is NaN."""
    return [ceil(60 * (DETOUR * km / WALKING_KMH)) if km == km else None for km in straight_km.tolist()]


def _choices(streets: Streets, origins: Ints, targets: Ints, mode: Mode) -> dict[Mode, Floats]:
    """Minutes between nodes on foot, and in `mode` if that is another."""
    ways: dict[Mode, None] = {"walk": None, mode: None}
    return {way: streets.networks[way].minutes(origins, targets) + _PARKING_MINUTES[way] for way in ways}


def estimated_minutes(straight_km: Floats, mode: Mode) -> Floats:
    km = DETOUR * straight_km
    in_town, (town_kmh, open_kmh) = np.minimum(km, _TOWN_KM), _TOWN_AND_OPEN_KMH[mode]
    return 60 * (in_town / town_kmh + (km - in_town) / open_kmh) + _PARKING_MINUTES[mode]
