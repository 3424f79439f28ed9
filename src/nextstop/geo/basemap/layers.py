"""What a map shows besides places: land, water, parks, buildings, streets and their names, cut into tiles on demand."""

from collections.abc import Iterable, Iterator
from itertools import chain, pairwise
from typing import Any, NamedTuple, Self

import numpy as np
import shapely

from nextstop.core.arrays import Array, Bundle, Ints, nested, within
from nextstop.core.ids import Texts
from nextstop.geo.basemap.tiles import DEEPEST, EXTENT, Tile, pixel_at

MOST_POINTS = 50_000  # read for one tile; past this the least prominent shapes are left out
_BANDS = (0, 5, 8, 11, 13, 15, DEEPEST + 1)  # each run of zooms has its own copy of the shapes, no finer than it needs
_PIECE_POINTS = 400  # larger shapes are stored in pieces, so that a tile of the coast does not read a whole sea
_SHAPES_AT_ONCE = 20_000  # as objects, their pieces take ten times the memory that they do packed
_TOLERANCE_PIXELS = 0.3
_SMALLEST_AREA_PIXELS = 10
_PIXELS_A_LETTER = 4
_AREA_MARGIN_PIXELS, _NAME_MARGIN_PIXELS = 2, 96  # areas overlap to hide seams; a name may run on past a tile's edge


class Layer(NamedTuple):
    """Shapes of one kind, in the coordinates of `tiles.projected`. With `names`, they only carry those."""

    kind: str
    zoom: int  # the first at which they show
    shapes: Array
    names: Array | None = None

    def inside(self, frame: shapely.Geometry) -> Self:
        shapely.prepare(frame)
        shapes = self.shapes.copy()
        astride = ~shapely.contains(frame, shapes)
        shapes[astride] = shapely.intersection(shapes[astride], frame)
        parts, whole = shapely.get_parts(shapes, return_index=True)
        kept = ~shapely.is_empty(parts) & (shapely.get_dimensions(parts) == shapely.get_dimensions(self.shapes)[whole])
        return self._replace(shapes=parts[kept], names=None if self.names is None else self.names[whole[kept]])


class Basemap:
    """Rows are sorted by band, and within it from the most prominent down."""

    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self._kinds, self._names = list(Texts(within("kinds", bundle))), Texts(within("names", bundle))
        self._named = self._names.present

    @classmethod
    def of(cls, layers: Iterable[Layer]) -> Self:
        layers = list(layers)
        kinds = list(dict.fromkeys(layer.kind for layer in layers))
        kind = np.concatenate([np.full(len(layer.shapes), kinds.index(layer.kind), np.uint8) for layer in layers])
        names = np.concatenate([_names(layer) for layer in layers])
        shapes = np.concatenate([layer.shapes for layer in layers])
        zoom = np.concatenate([_first_zooms(layer) for layer in layers])
        order = np.lexsort((-shapely.length(shapes), zoom))
        kind, names, shapes, zoom = kind[order], names[order], shapes[order], zoom[order]
        bands = [_packed(shapes[zoom < end], end - 1) for end in _BANDS[1:]]
        source, box, points, sizes, packed = map(np.concatenate, zip(*chain(*bands), strict=True))
        return cls(
            {
                "bands": np.cumsum([0, *(sum(len(batch[0]) for batch in band) for band in bands)]),
                "kind": kind[source],
                "zoom": zoom[source],
                "box": box.T,
                "points": points,
                "shapes": packed,
                "starts": np.append(0, sizes.cumsum()),
            }
            | nested("kinds", Texts.of(kinds).bundle)
            | nested("names", Texts.of(names[source]).bundle)
        )

    def overlaid(self, newer: "Basemap", area: shapely.Geometry) -> "Basemap":
        """This map outside `area`, and the newer one there and wherever this one shows nothing."""
        layers = list(self._layers())
        land = shapely.union_all(np.concatenate([layer.shapes for layer in layers if layer.kind == "land"]))
        kept = shapely.difference(land, area)
        beyond = shapely.difference(shapely.box(-1, -1, 2, 2), kept)
        return self.of([*(each.inside(kept) for each in layers), *(each.inside(beyond) for each in newer._layers())])

    def _layers(self) -> Iterator[Layer]:
        """From the deepest band, which has every shape unsimplified."""
        rows = np.arange(*self.bundle["bands"][-2:])
        kind, zoom = self.bundle["kind"][rows], self.bundle["zoom"][rows]
        for number, first in np.unique(np.column_stack((kind, zoom)), axis=0).tolist():
            alike = rows[(kind == number) & (zoom == first)]
            names = np.array([self._names[row] for row in alike.tolist()], object)
            yield Layer(self._kinds[number], first, self._shapes(alike), names)

    def _shapes(self, rows: Ints) -> Array:
        starts, packed = self.bundle["starts"], self.bundle["shapes"].data
        spans = zip(starts[rows].tolist(), starts[rows + 1].tolist(), strict=True)
        return shapely.from_wkb(np.array([bytes(packed[start:end]) for start, end in spans], object))

    def tile(self, tile: Tile) -> dict[str, Any]:
        """`shapes` has each kind's lines or rings, and `labels` the names with their lines or points; see `_paths`."""
        rows = self._rows(tile)
        shapes, named = self._shapes(rows), self._named[rows]
        margins = np.where(named, _NAME_MARGIN_PIXELS, _AREA_MARGIN_PIXELS * (shapely.get_dimensions(shapes) == 2))
        for margin in np.unique(margins).tolist():
            shapes[margins == margin] = shapely.clip_by_rect(shapes[margins == margin], *tile.box(margin))
        drawn: dict[str, list[list[int]]] = {}
        labels = []
        kinds = self.bundle["kind"][rows].tolist()
        for shape, path in _paths(shapes, tile):
            kind = self._kinds[kinds[shape]]
            if named[shape]:
                labels.append({"kind": kind, "name": self._names[rows[shape]], "path": path})
            elif len(path) > 2:
                drawn.setdefault(kind, []).append(path)
        return {"extent": EXTENT, "shapes": drawn, "labels": labels}

    def _rows(self, tile: Tile) -> Ints:
        band = np.searchsorted(_BANDS, tile.zoom, "right") - 1
        first, last = self.bundle["bands"][band : band + 2]
        last = first + np.searchsorted(self.bundle["zoom"][first:last], tile.zoom, "right")
        west, north, east, south = tile.box(_AREA_MARGIN_PIXELS)
        box = self.bundle["box"][:, first:last]
        rows = first + np.flatnonzero((box[0] <= east) & (box[1] <= south) & (box[2] >= west) & (box[3] >= north))
        return rows[np.cumsum(self.bundle["points"][rows]) <= MOST_POINTS]


def _names(layer: Layer) -> Array:
    return np.full(len(layer.shapes), "", object) if layer.names is None else layer.names


def _first_zooms(layer: Layer) -> Ints:
    """An area waits until it can be seen, and a line's name until the line has room for it."""
    letters = np.fromiter(map(len, _names(layer)), float)
    area_side = np.sqrt(shapely.area(layer.shapes) / _SMALLEST_AREA_PIXELS)
    with np.errstate(divide="ignore", invalid="ignore"):
        line_room = shapely.length(layer.shapes) / (_PIXELS_A_LETTER * letters)
        largest_pixel = np.choose(shapely.get_dimensions(layer.shapes), [np.inf, line_room, area_side])
        legible = np.ceil(np.log2(pixel_at(0) / largest_pixel))
    return np.fmax(legible, layer.zoom).clip(0, DEEPEST + 1).astype(np.uint8)


def _packed(shapes: Array, zoom: int) -> list[tuple[Array, ...]]:
    """In batches, for each piece: its shape's number, box, points and size in bytes; and all those bytes."""
    batches: list[tuple[Array, ...]] = []
    for first in range(0, len(shapes), _SHAPES_AT_ONCE):
        pieces, rows = _pieces(shapes[first : first + _SHAPES_AT_ONCE], zoom)
        packed = shapely.to_wkb(pieces)
        sizes, joined = np.fromiter(map(len, packed), np.int64), np.frombuffer(b"".join(packed), np.uint8)
        batches.append((first + rows, shapely.bounds(pieces), shapely.get_num_coordinates(pieces), sizes, joined))
    return batches


def _pieces(shapes: Array, zoom: int) -> tuple[Array, Ints]:
    """What the shapes become at `zoom`, in their order, and the shape that each piece is of."""
    pieces, rows = shapes, np.arange(len(shapes))
    if zoom < DEEPEST:
        pieces = shapely.simplify(pieces, _TOLERANCE_PIXELS * pixel_at(zoom), preserve_topology=False)
    done = []
    while True:
        pieces, whole = shapely.get_parts(pieces, return_index=True)
        rows, sizes = rows[whole], shapely.get_num_coordinates(pieces)
        west, north, east, south = shapely.bounds(pieces).T
        large = (sizes > _PIECE_POINTS) & (np.maximum(east - west, south - north) > 256 * pixel_at(zoom))
        kept = ~large & (sizes > 0)
        done.append((pieces[kept], rows[kept]))
        if not large.any():
            break
        pieces = np.array([half for piece in pieces[large] for half in _halves(piece, zoom)], object)
        rows = rows[large].repeat(2)
    pieces, rows = (np.concatenate(column) for column in zip(*done, strict=True))
    order = np.argsort(rows, kind="stable")
    return pieces[order], rows[order]


def _halves(shape: shapely.Geometry, zoom: int) -> Iterator[shapely.Geometry]:
    corners = np.reshape(shapely.bounds(shape), (2, 2))
    axis, overlap = np.argmax(corners[1] - corners[0]), 4 * pixel_at(zoom)
    for side, outward in enumerate((-overlap, overlap)):
        half = corners + np.array([[-overlap], [overlap]])
        half[side, axis] = corners[:, axis].mean() + outward
        yield shapely.intersection(shape, shapely.box(*half.ravel()))


def _paths(shapes: Array, tile: Tile) -> Iterator[tuple[int, list[int]]]:
    """Each point, line and ring with its shape's number: x and y of the first point, then of each step to the next.

    Holes run the other way round, so a kind's rings can be filled all at once.
    """
    parts, owner = shapely.get_parts(shapely.orient_polygons(shapes), return_index=True)
    is_area = shapely.get_dimensions(parts) == 2
    rings, area = shapely.get_rings(parts[is_area], return_index=True)
    lines, owner = np.concatenate((parts[~is_area], rings)), np.concatenate((owner[~is_area], owner[is_area][area]))
    lines = shapely.simplify(lines, _TOLERANCE_PIXELS * pixel_at(tile.zoom), preserve_topology=False)
    points = tile.steps(shapely.get_coordinates(lines))
    sizes = shapely.get_num_coordinates(lines)
    starts = np.cumsum([0, *sizes[sizes > 0]])
    steps = np.diff(points, axis=0, prepend=0)
    steps[starts[:-1]] = points[starts[:-1]]
    flat = steps.ravel().tolist()
    for shape, (start, end) in zip(owner[sizes > 0].tolist(), pairwise(starts.tolist()), strict=True):
        yield shape, flat[2 * start : 2 * end]
