"""A guide's map: tiles of its basemap and of its places, and ways along its streets."""

from collections.abc import Callable, Sequence
from datetime import datetime
from functools import lru_cache
from itertools import pairwise
from math import ceil
from pathlib import Path
from typing import Any, NamedTuple, Self

import numpy as np

from nextstop.core.arrays import Floats
from nextstop.core.kinds import KINDS, Role
from nextstop.core.places import Places
from nextstop.geo.basemap.dots import Dots
from nextstop.geo.basemap.layers import Basemap
from nextstop.geo.basemap.tiles import EXTENT, LONGEST_NAME, POLAR_LAT, Tile
from nextstop.geo.streets.network import Mode, Streets
from nextstop.geo.travel import Point, Way, joined, travel_times_between, travel_way
from nextstop.ranking.list_request import When
from nextstop.ranking.request import checked_time
from nextstop.serving.loaded_version import LoadedVersion
from nextstop.storage.latest import Latest
from nextstop.storage.snapshot import Snapshot

_TILES_KEPT = 256  # thinning one takes time in proportion to its places
_GROUPS = {Role.SIGHT: "sight", Role.MEAL: "food", Role.TREAT: "food", Role.NEITHER: "other"}
_PROMINENCE = {"sight": 1.0, "food": 0.2, "other": 0.5}  # people find their way by sights and stations


class _Ground(NamedTuple):
    version: str | None
    basemap: Basemap | None
    streets: Streets | None

    @classmethod
    def load(cls, snapshot: Snapshot) -> Self:
        basemap, streets = snapshot.optional_bundle("basemap"), snapshot.optional_bundle("streets")
        return cls(
            snapshot.manifest.parts.get("basemap"),
            Basemap(basemap) if basemap else None,
            Streets(streets) if streets else None,
        )


class _PublicPlaces:
    def __init__(self, places: Places, appeal: Floats) -> None:
        self.places = places
        groups = [_GROUPS[kind.role] for kind in KINDS]
        shown = np.flatnonzero(places.public & (np.abs(places.lat) < POLAR_LAT))
        prominence = appeal[shown] * np.array([_PROMINENCE[group] for group in groups])[places.kind[shown]]
        self._order = shown[np.argsort(-prominence, kind="stable")]
        self._groups = np.array(groups)[places.kind[self._order]]
        self._dots = lru_cache(_TILES_KEPT)(Dots(places.lat[self._order], places.lon[self._order]).tile)

    def tile(self, tile: Tile) -> dict[str, Any]:
        ranks, steps, named = self._dots(tile)
        groups, ids = self._groups[ranks], self.places.ids
        columns = (column[named].tolist() for column in (groups, self._order[ranks], ranks, steps))
        labels = [
            {"kind": group, "name": name[:LONGEST_NAME], "place_id": ids[place], "rank": rank, "path": point}
            for group, place, rank, point in zip(*columns, strict=True)
            if (name := self.places.names[place])
        ]
        dots = {group: steps[groups == group].ravel().tolist() for group in _PROMINENCE}
        return {"extent": EXTENT, "dots": dots, "labels": labels}


class TileService:
    def __init__(self, guide: Path, loaded: Callable[[], LoadedVersion]) -> None:
        self._ground, self._loaded_version = Latest(guide, _Ground.load), loaded
        self._public: _PublicPlaces | None = None

    def basemap_version(self) -> str | None:
        """Changes when a map file is imported, and only then."""
        return self._ground.get().version

    def scenery(self, tile: Tile) -> dict[str, Any]:
        """Empty where the guide has no map."""
        basemap = self._ground.get().basemap
        return basemap.tile(tile) if basemap else {"extent": EXTENT, "shapes": {}, "labels": []}

    def places(self, tile: Tile) -> dict[str, Any]:
        """Dots for the places that anyone may see, and the names of the best known, with their rank in the guide."""
        recommender, public = self._loaded_version().recommender, self._public
        if public is None or public.places is not recommender.places:
            public = self._public = _PublicPlaces(recommender.places, recommender.crowd.arrays.appeal)
        return public.tile(tile)

    def walks(self, start: Point, ends: Sequence[Point]) -> list[int | None]:
        """Whole minutes on foot to each end, as a plan counts them. None where no street leads there."""
        minutes = travel_times_between(_columns([start]), _columns(ends), "walk", self._ground.get().streets).minutes
        return [ceil(each) if np.isfinite(each) else None for each in minutes[0]]

    def rides(self, start: Point, ends: Sequence[Point], at: When = "now") -> list[int | None]:
        """Whole minutes by public transport to each end, waits included.

        None where walking is about as quick, and where the timetable does not cover the date.
        """
        destination = self._loaded_version().destination
        when, travel = checked_time(at, destination.zone, "at"), destination.travel("transit")
        if not isinstance(when, datetime) or not travel.is_known_on(when.date()):
            return [None] * len(ends)
        riding, walking = (
            each.times_at(_columns([start]), _columns(ends), [when])[0, 0]
            for each in (travel, destination.travel("walk"))
        )
        return [ceil(ride) if ride < walk else None for ride, walk in zip(riding, walking, strict=True)]

    def path(self, stops: Sequence[Point], mode: Mode = "walk") -> list[list[float]]:
        """Lat and lon through all the stops: along the streets where they are known, and straight elsewhere."""
        return joined(stops[0], self.ways(stops, mode))

    def ways(self, stops: Sequence[Point], mode: Mode = "walk") -> list[Way]:
        """From each stop to the next."""
        streets = self._ground.get().streets
        return [travel_way(*leg, mode, streets) for leg in pairwise(stops)]


def _columns(points: Sequence[Point]) -> tuple[Floats, Floats]:
    lat, lon = np.array(points, float).reshape(-1, 2).T
    return lat, lon
