"""Points on a map, thinned for each tile so that only the most prominent of any crowd shows."""

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.geo.basemap.tiles import EXTENT, PIXELS, Tile, projected

MOST_DOTS, MOST_NAMED = 1500, 64  # in one tile
_DOT_PIXELS, _NAME_PIXELS = 5, 20  # a square of this side holds one


class Dots:
    def __init__(self, lat: Floats, lon: Floats) -> None:
        """The points come from the most prominent down."""
        points = projected(lat, lon) % 1  # 180° east is 180° west
        self._west_to_east = np.argsort(points[:, 0], kind="stable")
        self._x, self._y = np.ascontiguousarray(points[self._west_to_east].T)
        self._points = points

    def tile(self, tile: Tile) -> tuple[Ints, Ints, Ints]:
        """The points to show, in order; the x and y of each in the tile; and which of those rows to name."""
        west, north, east, south = tile.box()
        strip = slice(*np.searchsorted(self._x, [west, east]))
        inside = np.sort(self._west_to_east[strip][(self._y[strip] >= north) & (self._y[strip] < south)])
        steps = tile.steps(self._points[inside])
        shown = _first_in_each_square(steps, _DOT_PIXELS)[:MOST_DOTS]
        named = np.arange(len(shown)) if len(shown) <= MOST_NAMED else _first_in_each_square(steps[shown], _NAME_PIXELS)
        return inside[shown], steps[shown], named[:MOST_NAMED]


def _first_in_each_square(steps: Ints, pixels: int) -> Ints:
    column, row = (steps // (pixels * EXTENT // PIXELS)).T
    return np.sort(np.unique(column * EXTENT + row, return_index=True)[1])
