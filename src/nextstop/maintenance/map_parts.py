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
    segments: Segments | None = None
    basemap = Basemap(stored["scenery"]) if "scenery" in stored else None
    drawn: dict[str, Bundle] = {}
    for path in maps:
        progress("Reading streets", 0.0)
        with open_map(path, around) as file:
            if (new := read_segments(file)) is None:
                continue
            area = claimed_area(file, new)
        old = segments or (Segments.of(Streets(stored["streets"])) if "streets" in stored else None)
        area = covered(old, new, area) if old else area
        segments = overlaid(old, new, area) if old else new
        where = "" if segments is new else " within its area, and the earlier streets elsewhere"
        notes.append(f"Travel times now follow the streets of {path}{where}.")
        progress("Drawing the map", 0.0)
        if newer := read_basemap(path, around):
            frame = shapely.transform(area, lambda points: projected(points[:, 1], points[:, 0]))
            basemap = basemap.overlaid(newer, frame) if basemap and segments is not new else newer
            drawn["scenery"] = basemap.bundle
        progress("Drawing the map", 1.0)
    if segments is None:
        return {}
    streets = prepare_streets(segments)
    progress("Reading streets", 1.0)
    return drawn | {"streets": streets.bundle}
