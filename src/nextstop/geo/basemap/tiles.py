"""The square tiles of a web map, in the Web Mercator projection. The world runs from 0 to 1, east and south."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nextstop.core.arrays import Floats, Ints
from nextstop.core.errors import RequestError

DEEPEST = 18
PIXELS = 512  # along a tile's side, as it is meant to be shown
EXTENT = 4096  # whole-numbered steps along a tile's side
LONGEST_NAME = 80
POLAR_LAT = 85.0511287798  # where the world becomes a square


def projected(lat: ArrayLike, lon: ArrayLike) -> Floats:
    """Rows of x and y."""
    north = np.arcsinh(np.tan(np.radians(np.clip(lat, -POLAR_LAT, POLAR_LAT))))
    return np.column_stack((0.5 + np.divide(lon, 360), 0.5 - north / (2 * np.pi)))


def pixel_at(zoom: int) -> float:
    """The side of a pixel, as a share of the world's."""
    return 1 / (PIXELS << zoom)


@dataclass(frozen=True)
class Tile:
    zoom: int
    x: int
    y: int

    def __post_init__(self) -> None:
        if not (0 <= self.zoom <= DEEPEST and 0 <= self.x < 1 << self.zoom and 0 <= self.y < 1 << self.zoom):
            raise RequestError(
                f"There is no tile {self.zoom}/{self.x}/{self.y}. "
                f"Give a zoom from 0 to {DEEPEST}, then an x and a y below 2 to that power."
            )

    def box(self, margin_pixels: float = 0) -> tuple[float, float, float, float]:
        """West, north, east and south."""
        side, margin = 1 / (1 << self.zoom), margin_pixels * pixel_at(self.zoom)
        return (
            self.x * side - margin,
            self.y * side - margin,
            (self.x + 1) * side + margin,
            (self.y + 1) * side + margin,
        )

    def steps(self, points: Floats) -> Ints:
        """Points of the world, counted from the tile's top left corner."""
        return np.rint((points * (1 << self.zoom) - (self.x, self.y)) * EXTENT).astype(np.int64)
