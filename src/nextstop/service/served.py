"""A guide as the service's processes hold it."""

from dataclasses import dataclass
from pathlib import Path

from nextstop.guide import Guide
from nextstop.service.keys import Keys
from nextstop.service.settings import Settings
from nextstop.training.edition import Edition


@dataclass(frozen=True, eq=False)
class Served:
    name: str
    number: int
    guide: Guide
    keys: Keys


def open_for_serving(folder: Path, settings: Settings) -> Guide:
    guide = Guide.open(folder, settings.database)
    guide.live.automatic = False  # the upkeep has a process of its own
    if settings.exploration is not None:
        guide.live.exploration = settings.exploration
    return guide


def warm(edition: Edition) -> None:
    """Load the kernels and read the opening hours, so that no request waits for them."""
    places = edition.snapshot.places
    for visited in ([], [places.ids[0]] if len(places) else []):
        edition.recommender.recommend(edition.context(visited=visited, at="now"), 10)


def been_to(guide: Guide, user: str | None) -> set[int]:
    return set(guide.edition().context(user).history["place"].tolist())
