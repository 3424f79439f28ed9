"""The parts that map files give a guide besides places."""

from pathlib import Path

from nextstop.core.arrays import Bundle
from nextstop.core.progress import Progress
from nextstop.importing.account import ImportAccount
from nextstop.importing.options import ImportOptions


def map_parts(
    maps: list[Path], options: ImportOptions, account: ImportAccount, progress: Progress
) -> dict[str, Bundle]:
    """A guide has one street network, that of the last map which has any, and the basemap of the same map."""
    for path in reversed(maps):
        from nextstop.importing.osm.basemap import read_basemap  # only a map needs osmium and Shapely
        from nextstop.importing.osm.streets import read_streets

        progress("Reading streets", 0.0)
        streets = read_streets(path, options.around)
        progress("Reading streets", 1.0)
        if streets:
            progress("Drawing the map", 0.0)
            basemap = read_basemap(path, options.around)
            progress("Drawing the map", 1.0)
            account.notes.append(f"Travel times now follow the streets of {path}.")
            return {"streets": streets.to_bundle()} | ({"scenery": basemap.bundle} if basemap else {})
    return {}
