"""Passes over an OpenStreetMap file, keeping to a circle if one is given."""

import math
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cached_property
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, TypeAlias

import osmium

from nextstop.core.errors import InputError
from nextstop.geo.distance import EARTH_RADIUS_KM
from nextstop.importing.options import check_circle

Around: TypeAlias = tuple[float, float, float]
"""A centre's lat and lon, and a radius in km."""
Tags: TypeAlias = dict[str, str]
Node: TypeAlias = tuple[int, float, float]
"""An id, a lat and a lon."""

STREETS_MARGIN_KM = 1.5  # the best way between two places near the edge may leave the circle


class MapFile:
    """Each kind of object has a pass of its own, so their order in the file does not matter."""

    def __init__(self, path: Path, around: Around | None, scratch: str) -> None:
        self._path, self.around = path, around
        # On disk, since a country's nodes take gigabytes and ways refer to them by id.
        self._locations = osmium.NodeLocationsForWays(osmium.index.create_map(f"sparse_file_array,{scratch}/nodes"))
        self._locations.ignore_errors()  # an extract cuts ways at its edge
        with osmium.io.Reader(path, osmium.osm.NODE) as nodes:
            self._box = nodes.header().box()
            osmium.apply(nodes, self._locations)

    def stated_bounds(self) -> tuple[float, float, float, float] | None:
        """South, west, north and east, if the file's header has them."""
        low, high = self._box.bottom_left, self._box.top_right
        return (low.lat, low.lon, high.lat, high.lon) if self._box.valid() and self._box.size() else None

    def nodes(self, wanted: Any) -> Iterator[Any]:
        return iter(osmium.FileProcessor(self._path, osmium.osm.NODE).with_filter(wanted))

    def relations(self, wanted: Any) -> Iterator[Any]:
        return iter(osmium.FileProcessor(self._path, osmium.osm.RELATION).with_filter(wanted))

    def ways(self, wanted: Any, margin_km: float) -> Iterator[tuple[Any, list[Node | None]]]:
        """Ways that start or end near the circle, with their nodes; None for a node that was cut."""
        way: Any
        ways = osmium.FileProcessor(self._path, osmium.osm.WAY).with_filter(wanted)
        for way in ways if self._ways_hold_positions else ways.with_filter(self._locations):
            nodes = way.nodes
            if len(nodes) and (self._may_be_near(nodes[0], margin_km) or self._may_be_near(nodes[-1], margin_km)):
                yield way, [(n.ref, at.lat, at.lon) if (at := n.location).valid() else None for n in nodes]

    def covers(self, lat: float, lon: float, margin_km: float = 0.0) -> bool:
        if self.around is None:
            return True
        centre_lat, centre_lon, km = self.around
        east = math.remainder(lon - centre_lon, 360) * math.cos(math.radians((lat + centre_lat) / 2))
        return EARTH_RADIUS_KM * math.radians(math.hypot(lat - centre_lat, east)) <= km + margin_km

    @cached_property
    def _ways_hold_positions(self) -> bool:
        """As after Overpass's `out geom` or `osmium add-locations-to-ways`, which leave their nodes out."""
        way: Any
        for way in osmium.FileProcessor(self._path, osmium.osm.WAY):
            return any(node.location.valid() for node in way.nodes)
        return False

    def _may_be_near(self, node: Any, margin_km: float) -> bool:
        at = node.location
        return not at.valid() or self.covers(at.lat, at.lon, margin_km)


@contextmanager
def open_map(path: Path, around: Around | None) -> Iterator[MapFile]:
    check_circle(around)
    with TemporaryDirectory(prefix="nextstop-map-", ignore_cleanup_errors=True) as scratch:
        try:
            # Absolute, because osmium would fetch a name that looks like an address.
            yield MapFile(Path(path).absolute(), around, scratch)
        except (RuntimeError, ValueError, osmium.InvalidLocationError) as error:
            raise InputError(
                f"Cannot read {path} as an OpenStreetMap file: {error}. "
                "Check that it is whole, and named .osm.pbf, .osm, .osm.gz or .osm.bz2 as its content is. "
                "If it is from Overpass, end the query with `(._;>;); out;`."
            ) from error
