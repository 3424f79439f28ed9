"""Where a guide's map and its first list start."""

import numpy as np

from nextstop.core.arrays import Floats
from nextstop.geo.distance import beside, distance_km

_CELL_DEGREES, _TOWN_KM = 0.1, 25.0
_SAMPLE = 20_000


def centre_of(lat: Floats, lon: Floats) -> list[float]:
    """The middle of the densest town. The middle of all the points may be open country, or the globe's far side."""
    step = 1 + len(lat) // _SAMPLE
    lat, lon = lat[::step], lon[::step]
    row, column = np.floor(np.array([lat + 90, lon + 180]) / _CELL_DEGREES).astype(np.int64)
    _, first, count = np.unique(row << 32 | column, return_index=True, return_counts=True)
    seed = first[count.argmax()]
    town = distance_km(lat[seed], lon[seed], lat, lon) <= _TOWN_KM
    east = np.median(beside(lon[town], lon[seed]))
    return [float(np.median(lat[town])), float(beside(east, 0))]
