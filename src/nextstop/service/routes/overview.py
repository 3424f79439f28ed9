"""The service as a whole, and each guide at a glance. These paths are absolute."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse
from prometheus_client import CONTENT_TYPE_PLAIN_0_0_4, generate_latest

from nextstop.core.feedback import LONGEST_TEXT
from nextstop.planning.trip import MOST_DAYS
from nextstop.service.http import limits
from nextstop.service.http.access import Calling, bearer, unauthorized
from nextstop.service.http.answers import Category, Json, Named, Summary, Tiles
from nextstop.service.runtime.metrics import Metrics

router = APIRouter(tags=["service"])


@router.get("/healthz", response_model=dict[str, str])
async def health() -> Json:
    """200 while this replica can give lists, which it does with its database down, too."""
    return Json({"status": "ok"})


@router.get("/metrics", response_class=PlainTextResponse)
def metrics(request: Request) -> Response:
    """For Prometheus, of all workers and of the guides that the key opens."""
    service, given = request.app.state.service, bearer(request) or ""
    if not (opened := [served for served in service.guides.values() if served.keys.is_key(given)]):
        raise unauthorized()
    text = generate_latest(Metrics(service.counters, list(service.endpoints), opened))
    return Response(text, media_type=CONTENT_TYPE_PLAIN_0_0_4)


@router.get("/v1/guides", response_model=list[Named])
async def guides(request: Request) -> Json:
    return Json([Named(name) for name in request.app.state.service.guides])


@router.get("/v1/guides/{guide}", response_model=Summary)
def summary(call: Calling) -> Json:
    """What a page needs to begin. It tells nothing of unlisted places."""
    loaded, settings = call.guide.loaded_version(), call.service.settings
    manifest, factor = loaded.snapshot.manifest, settings.rate_factor
    overview = loaded.directory.overview()
    overview["categories"] = [Category(**each) for each in overview["categories"]]
    stated = {
        "k": limits.MOST_K,
        "days": MOST_DAYS,
        "plan_seconds": limits.PLAN_SECONDS,
        "list_length": limits.MOST_LISTED,
        "text_length": LONGEST_TEXT,
        "body_bytes": limits.BODY_BYTES,
        "per_minute": {name: int(most * factor) for name, most in limits.PER_MINUTE.items()} if factor else None,
    }
    return Json(
        Summary(
            name=call.served.name,
            timezone=loaded.snapshot.zone.key,
            notice=manifest.notice,
            brand=call.guide.branding.get(),
            has_streets="streets" in manifest.parts,
            has_transit="transit" in manifest.parts,
            has_ratings=bool(manifest.summary["ratings"]),
            tiles=Tiles(settings.tiles, settings.tiles_credit) if settings.tiles else None,
            limits=stated,
            **overview,
        )
    )
