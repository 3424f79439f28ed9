"""Distances over the globe."""

import math
from typing import Any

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
    maths: Any = math if type(lat) is type(lon) is float else np  # NumPy is slow for one point
    north, east = maths.radians(lat), maths.radians(lon)
    x, y, z = maths.cos(north) * maths.cos(east), maths.cos(north) * maths.sin(east), maths.sin(north)
    return np.array([EARTH_RADIUS_KM * x, EARTH_RADIUS_KM * y, EARTH_RADIUS_KM * z])
