"""What the event log holds: what visitors did, and what they were shown."""

import re
import unicodedata
from typing import Any, Literal, NamedTuple, TypeAlias

from nextstop.core.errors import RequestError

EventKind: TypeAlias = Literal["visit", "view", "click", "save", "booking", "dismiss", "retract"]
REMOVED = "removed"  # what the log makes of the events of a visit that was taken back
MICROS = 1_000_000
LONGEST_ID, LONGEST_TEXT = 200, 10_000  # characters
_LOGGABLE = re.compile(f"[^\0\ud800-\udfff]{{1,{LONGEST_ID}}}")  # databases refuse these characters
_SPACE = r"[^\S\x1c-\x1f]"  # what Polars trims; Python counts those four as spaces too
_RESPELLED = re.compile(rf"^{_SPACE}|{_SPACE}\Z|[\r\x1b\u00a0\u200b\ufeff]")


def is_loggable(outside_id: str) -> bool:
    return _LOGGABLE.fullmatch(outside_id) is not None


def check_spelling(outside_id: str, name: str) -> None:
    """An import would store such an id otherwise. Taking it for that one could hand over another person's history."""
    if _RESPELLED.search(outside_id) or not unicodedata.is_normalized("NFC", outside_id):
        raise RequestError(
            f"`{name}` is {outside_id[:60]!a}. Give it as an import stores ids: with no spaces around it, "
            "no invisible characters, and its accents composed (Unicode NFC)."
        )


class Event(NamedTuple):
    user: str
    event_id: str  # the same id space as `visit_id`; each visitor has their own
    place_id: str
    kind: EventKind
    rating: float | None
    text: str | None  # empty on a click: the visit's text is taken away
    instant: float  # of the visit, in seconds since 1970; a date stands at its local midnight
    has_clock: bool
    received: float
    list_id: str | None


class ShownList(NamedTuple):
    list_id: str
    user: str | None
    time: float
    model: int | None  # the trained ranker
    update: int | None  # the live update on top of it
    experiment: int | None
    arm: int | None
    request: dict[str, Any]
    millis: float
    places: list[str]  # by position, like the next two
    probabilities: list[float]
    km: list[float | None]
