"""Distances over the globe."""

import numpy as np
from numpy.typing import ArrayLike

from nextstop.core.arrays import Floats

EARTH_RADIUS_KM = 6371.0088


def distance_km(lat: ArrayLike, lon: ArrayLike, to_lat: ArrayLike, to_lon: ArrayLike) -> Floats:
    """Great-circle distances, broadcast; NaN where a coordinate is."""
    north, to_north, east = np.radians(lat), np.radians(to_lat), np.radians(np.subtract(to_lon, lon))
    haversine = np.sin((to_north - north) / 2) ** 2 + np.cos(north) * np.cos(to_north) * np.sin(east / 2) ** 2
    return 2 * EARTH_RADIUS_KM * np.arcsin(np.sqrt(np.minimum(haversine, 1.0)))


def beside(lon: ArrayLike, other: float) -> Floats:
    """Longitudes within 180° of another, so that they can be averaged across the date line."""
    return np.asarray(lon - 360 * np.round(np.subtract(lon, other) / 360))


def in_space(lat: ArrayLike, lon: ArrayLike) -> Floats:
    """Points in km from the earth's centre, as x, y and z along the first axis. Near distances are Euclidean."""
    north, east = np.radians(lat), np.radians(lon)
    return EARTH_RADIUS_KM * np.array([np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)])
