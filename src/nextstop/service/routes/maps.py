"""The map: tiles of basemap and of places, and ways along the streets."""

import gzip
from functools import lru_cache
from hashlib import blake2b
from typing import TYPE_CHECKING, Annotated, Any, NamedTuple, Self

import orjson
from fastapi import APIRouter, Depends, Path, Request, Response
from pydantic import Field

from nextstop.geo.basemap.tiles import DEEPEST, Tile
from nextstop.geo.streets.network import Mode
from nextstop.geo.travel import joined
from nextstop.service.http.access import PublicGuide
from nextstop.service.http.bodies import Body, Short

if TYPE_CHECKING:
    from nextstop.serving.tile_service import TileService

router = APIRouter(prefix="/map", tags=["map"])

_MOST_STOPS = 100
_TILES_KEPT = 512
_Lat = Annotated[float, Field(ge=-90, le=90)]
_Lon = Annotated[float, Field(ge=-180, le=180)]


class PathBody(Body):
    stops: list[tuple[_Lat, _Lon]] = Field(min_length=1, max_length=_MOST_STOPS)
    mode: Mode = "walk"


class WalksBody(Body):
    start: tuple[_Lat, _Lon]
    ends: list[tuple[_Lat, _Lon]] = Field(max_length=_MOST_STOPS)


class RidesBody(WalksBody):
    at: Short = "now"


class _Packed(NamedTuple):
    gzipped: bytes
    tag: str

    @classmethod
    def of(cls, content: dict[str, Any]) -> Self:
        text = orjson.dumps(content)
        return cls(gzip.compress(text, 4), f'"{blake2b(text, digest_size=12).hexdigest()}"')

    def answer(self, request: Request, caching: str) -> Response:
        headers = {"ETag": f"W/{self.tag}", "Cache-Control": caching, "Vary": "Accept-Encoding"}
        if self.tag in request.headers.get("If-None-Match", ""):
            return Response(status_code=304, headers=headers)
        if "gzip" in request.headers.get("Accept-Encoding", ""):
            return Response(self.gzipped, headers=headers | {"Content-Encoding": "gzip"}, media_type="application/json")
        return Response(gzip.decompress(self.gzipped), headers=headers, media_type="application/json")


async def _tile(z: Annotated[int, Path(ge=0, le=DEEPEST)], x: int, y: int) -> Tile:
    return Tile(z, x, y)


_Tile = Annotated[Tile, Depends(_tile)]


@router.get("/scenery/{z}/{x}/{y}")
def scenery(guide: PublicGuide, tile: _Tile, request: Request) -> Response:
    """Water, parks, buildings, streets and their names. © OpenStreetMap contributors, ODbL."""
    return _basemap(guide.map, guide.map.basemap_version(), tile).answer(request, "public, max-age=600")


@router.get("/places/{z}/{x}/{y}")
def places(guide: PublicGuide, tile: _Tile, request: Request) -> Response:
    """Dots for the listed places, and the names of the best known."""
    # Asked about again each time, so that a place which is unlisted or closed goes at once.
    return _Packed.of(guide.map.places(tile)).answer(request, "no-cache")


@router.post("/path")
def path(guide: PublicGuide, body: PathBody) -> dict[str, Any]:
    """The way through the stops, along the streets where the guide has them: whole, and leg by leg."""
    ways = guide.map.ways(body.stops, body.mode)
    legs = [{"points": way.points.round(6).tolist(), "estimated": way.estimated} for way in ways]
    return {"points": joined(body.stops[0], ways), "legs": legs}


@router.post("/walks")
def walks(guide: PublicGuide, body: WalksBody) -> dict[str, list[int | None]]:
    """Minutes on foot from the start to each end, as a plan counts them; null where no street leads."""
    return {"minutes": guide.map.walks(body.start, body.ends)}


@router.post("/rides")
def rides(guide: PublicGuide, body: RidesBody) -> dict[str, list[int | None]]:
    """Minutes by public transport to each end, waits included; null where walking is about as quick."""
    return {"minutes": guide.map.rides(body.start, body.ends, body.at)}


@lru_cache(_TILES_KEPT)
def _basemap(tile_service: "TileService", version: str | None, tile: Tile) -> _Packed:
    """`version` only tells the tiles of one import from the next's."""
    return _Packed.of(tile_service.scenery(tile))
