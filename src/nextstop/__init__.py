"""A self-hosted travel recommender. Start with `Guide`."""

from importlib import import_module
from typing import TYPE_CHECKING

from nextstop.core.errors import (
    ConflictError,
    GuideError,
    InputError,
    NextstopError,
    NoPlanError,
    RequestError,
    UnavailableError,
)

if TYPE_CHECKING:
    from nextstop.core.suggestion import Suggestion
    from nextstop.core.visits import Visit
    from nextstop.guide import Guide
    from nextstop.models.base import Ranker, Rater
    from nextstop.models.trips.base import Router
    from nextstop.planning.bookmarks.bookmark import Bookmark
    from nextstop.planning.itinerary import Itinerary
    from nextstop.planning.request import BookedJourney, Booking

__all__ = [
    "BookedJourney",
    "Booking",
    "Bookmark",
    "ConflictError",
    "Guide",
    "GuideError",
    "InputError",
    "Itinerary",
    "NextstopError",
    "NoPlanError",
    "Ranker",
    "Rater",
    "RequestError",
    "Router",
    "Suggestion",
    "UnavailableError",
    "Visit",
]

# Loaded on first use, so that `nextstop --help` does not wait for Numba.
_HOMES = {
    "BookedJourney": "planning.request",
    "Booking": "planning.request",
    "Bookmark": "planning.bookmarks.bookmark",
    "Guide": "guide",
    "Itinerary": "planning.itinerary",
    "Ranker": "models.base",
    "Rater": "models.base",
    "Router": "models.trips.base",
    "Suggestion": "core.suggestion",
    "Visit": "core.visits",
}


def __getattr__(name: str) -> object:
    if name not in _HOMES:
        raise AttributeError(f"module 'nextstop' has no attribute {name!r}")
    globals()[name] = getattr(import_module(f"nextstop.{_HOMES[name]}"), name)
    return globals()[name]


def __dir__() -> list[str]:
    return __all__
