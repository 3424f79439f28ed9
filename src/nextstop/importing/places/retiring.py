"""Which of a map's earlier places a newer one has lost, within the area that it covers."""

from pathlib import Path

import numpy as np
import osmium
import polars as pl
import shapely
from scipy.spatial import KDTree

from nextstop.core.arrays import Floats, Mask
from nextstop.geo.distance import beside, distance_km, in_space
from nextstop.importing.options import ImportOptions

_MOVED_KM = 0.3  # farther off, a node with a place's id is another object, as in a file drawn by hand
_EDGE_KM, _BEYOND_KM, _OUTLYING_KM = 0.25, 1.0, 10.0
_NEIGHBOURS = 20
_FEW, _MOST_SHARE = 10, 0.3
_KM_PER_DEGREE = 111.2


def lost(path: Path, earlier: pl.DataFrame, present: pl.DataFrame, options: ImportOptions) -> tuple[Mask, int]:
    """`earlier` has `place_id`, `lat`, `lon` and `is_missing`; `present` is the newer map's places.

    Also returns how many more are missing, if they are too many to believe: a file of only the restaurants
    covers a city as well.
    """
    lat, lon, missing = (earlier[name].to_numpy() for name in ("lat", "lon", "is_missing"))
    if options.around:
        missing = missing & (distance_km(lat, lon, *options.around[:2]) <= options.around[2])
    if not missing.any():
        return missing, 0
    is_there, box = _still_drawn(path, earlier.filter(missing))
    km = _km_outside(present, lat, lon)
    changed = missing & earlier["place_id"].is_in(is_there).to_numpy() & (km <= _OUTLYING_KM)
    if box:
        inside = (box[0] <= lat) & (lat <= box[2]) & (box[1] <= lon) & (lon <= box[3])
    else:
        # Where nothing is missing a little farther out, the file is no cut-out, and reaches past its outermost places.
        is_cut_out = (missing & (km > _EDGE_KM) & (km < _BEYOND_KM)).any()
        inside = km <= (0 if is_cut_out else _EDGE_KM)
    deleted = missing & ~changed & inside
    unexplained = int(deleted.sum())
    if unexplained > max(_FEW, _MOST_SHARE * inside.sum()):
        return (missing & (changed | inside), 0) if options.force else (changed, unexplained)
    return changed | _well_within(lat, lon, deleted, missing & ~changed & ~inside, box is not None), 0


def _still_drawn(path: Path, places: pl.DataFrame) -> tuple[list[str], tuple[float, ...] | None]:
    """The ids whose objects the file has, although as no place any more; and its bounds, if it states them."""
    positions = {place_id: (lat, lon) for place_id, lat, lon in places.select("place_id", "lat", "lon").iter_rows()}
    found = []
    for letter, entity in zip("nwr", (osmium.osm.NODE, osmium.osm.WAY, osmium.osm.RELATION), strict=True):
        if numbers := [int(each[1:]) for each in positions if each[0] == letter and each[1:].isdigit()]:
            for each in osmium.FileProcessor(path.absolute(), entity).with_filter(osmium.filter.IdFilter(numbers)):
                place_id, at = f"{letter}{each.id}", getattr(each, "location", None)
                is_near = at is None or (at.valid() and distance_km(at.lat, at.lon, *positions[place_id]) <= _MOVED_KM)
                if is_near:
                    found.append(place_id)
    with osmium.io.Reader(path.absolute(), osmium.osm.NOTHING) as reader:
        box = reader.header().box()
    low, high = box.bottom_left, box.top_right
    return found, (low.lat, low.lon, high.lat, high.lon) if box.valid() and box.size() else None


def _km_outside(present: pl.DataFrame, lat: Floats, lon: Floats) -> Floats:
    """From the convex hull of the places that are present."""
    middle = float(present["lat"].median()), float(present["lon"][0])  # type: ignore[arg-type]

    def flat(lats: Floats, lons: Floats) -> Floats:
        return _KM_PER_DEGREE * np.column_stack([beside(lons, middle[1]) * np.cos(np.radians(middle[0])), lats])

    hull = shapely.convex_hull(shapely.multipoints(flat(present["lat"].to_numpy(), present["lon"].to_numpy())))
    return np.asarray(shapely.distance(hull, shapely.points(flat(lat, lon))))


def _well_within(lat: Floats, lon: Floats, deleted: Mask, beyond: Mask, has_bounds: bool) -> Mask:
    """Of the `deleted`, those that cannot merely lie past the file's edge, as the places `beyond` it do.

    An extract follows a border, so its bounds and its hull both take in land that it does not cover. There most
    places are missing, and the edge runs somewhere among their neighbours.
    """
    if len(lat) <= _NEIGHBOURS or not deleted.any():
        return deleted
    points = in_space(lat, lon).T
    km, near = KDTree(points).query(points[deleted], range(2, _NEIGHBOURS + 2))
    is_close = km <= _BEYOND_KM
    uncovered = np.zeros(len(lat), bool) if has_bounds else beyond.copy()
    uncovered[deleted] = (deleted[near] | (uncovered[near] & is_close)).mean(axis=1) > 0.5
    within = deleted & ~uncovered
    within[deleted] &= ~(uncovered[near] & is_close).any(axis=1)
    return within
