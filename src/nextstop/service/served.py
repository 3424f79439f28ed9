"""A guide as the service's processes hold it."""

from dataclasses import dataclass
from functools import cache
from pathlib import Path

from nextstop.core.caller import OWNER, STRANGER, Caller
from nextstop.core.errors import UnavailableError
from nextstop.guide import Guide
from nextstop.ranking.list_request import ListRequest
from nextstop.ranking.listing import Listing
from nextstop.service.http.keys import Keys
from nextstop.service.runtime.processes import logger
from nextstop.service.settings import ServiceSettings
from nextstop.serving.loaded_version import LoadedVersion


@dataclass(frozen=True, eq=False)
class Served:
    name: str
    number: int
    guide: Guide
    keys: Keys


def open_for_serving(folder: Path, settings: ServiceSettings) -> Guide:
    guide = Guide.open(folder, settings.database)
    guide.live.automatic = False  # the upkeep has a process of its own
    if settings.exploration is not None:
        guide.live.exploration = settings.exploration
    return guide.seen_by(STRANGER)  # until a request shows who is asking


def warm_up(guide: Guide) -> None:
    """Open the log and load the kernels, so that no request waits for them."""
    try:
        with guide.log.writing():
            pass
    except UnavailableError as error:
        logger.warning("Serving lists without the event log, until it is back. %s", error)
    guide.keep_warm(_warm)
    loaded = guide.loaded_version()
    if "search" in loaded.snapshot.manifest.parts:
        guide.recommend(like="quiet gardens, with peacocks")
    if "router" in loaded.models and len(ends := guide.places(limit=3)) == 3:
        guide.route(ends[0].place_id, ends[1].place_id, 3)


def _warm(loaded: LoadedVersion) -> None:
    """A new version may bring other models, and has its opening hours to read."""
    places = loaded.snapshot.places
    for visited in ([], [places.ids[0]] if len(places) else []):
        Listing(
            loaded.recommender, loaded.context(visited=visited, at="now", caller=OWNER), ListRequest()
        ).suggestions()


def seen_by(guide: Guide, operator: bool, user: str | None) -> Guide:
    """The guide as it answers the operator, a visitor, or someone unknown."""

    def been_to() -> set[int]:
        return set(guide.loaded_version().context(user).history["place"].tolist())

    return guide.seen_by(OWNER if operator else Caller(been_to=cache(been_to)))
