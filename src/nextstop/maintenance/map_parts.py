"""The parts that map files give a guide besides places: its streets and its basemap."""

from pathlib import Path

import shapely

from nextstop.core.arrays import Bundle
from nextstop.core.progress import Progress
from nextstop.geo.basemap.layers import Basemap
from nextstop.geo.basemap.tiles import projected
from nextstop.geo.streets.network import Streets
from nextstop.geo.streets.preparing import prepare_streets
from nextstop.geo.streets.segments import Segments, covered, overlaid
from nextstop.importing.osm.basemap import read_basemap
from nextstop.importing.osm.map_file import Around, open_map
from nextstop.importing.osm.streets import claimed_area, read_segments


def map_parts(
    stored: dict[str, Bundle], maps: list[Path], around: Around | None, notes: list[str], progress: Progress
) -> dict[str, Bundle]:
    """Each map replaces the streets and the basemap within its own area. One without streets changes neither."""
    progress("Reading streets", 0.0)
    streets, areas = _streets(stored.get("streets"), maps, around)
    progress("Reading streets", 1.0)
    parts = {"streets": streets.bundle} if streets else {}
    for path, area in areas.items():
        progress("Drawing the map", 0.0)
        where = "" if area is None else " within its area, and the earlier streets elsewhere"
        notes.append(f"Travel times now follow the streets of {path}{where}.")
        if basemap := read_basemap(path, around):
            if area is not None and (older := (stored | parts).get("basemap")):
                frame = shapely.transform(area, lambda points: projected(points[:, 1], points[:, 0]).astype(float))
                basemap = Basemap(older).overlaid(basemap, frame)
            parts["basemap"] = basemap.bundle
        progress("Drawing the map", 1.0)
    return parts


def _streets(
    stored: Bundle | None, maps: list[Path], around: Around | None
) -> tuple[Streets | None, dict[Path, shapely.Geometry | None]]:
    """And the area of each map that has streets: None where it leaves nothing of what came before."""
    segments: Segments | None = None
    areas: dict[Path, shapely.Geometry | None] = {}
    for path in maps:
        with open_map(path, around) as file:
            if (new := read_segments(file)) is None:
                continue
            area = claimed_area(file, new)
        if old := segments or (Segments.of(Streets(stored)) if stored else None):
            area = covered(old, new, area)
        segments = overlaid(old, new, area) if old else new
        areas[path] = None if segments is new else area
    return segments and prepare_streets(segments), areas
