"""What the event log holds: what visitors did, and what they were shown."""

import re
from typing import Any, Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["visit", "click", "dismiss", "retract"]
MICROS = 1_000_000
LONGEST_ID, LONGEST_TEXT = 200, 10_000  # characters
_LOGGABLE = re.compile(f"[^\0\ud800-\udfff]{{1,{LONGEST_ID}}}")  # databases refuse these characters


def is_loggable(outside_id: str) -> bool:
    return _LOGGABLE.fullmatch(outside_id) is not None


class Event(NamedTuple):
    user: str
    event_id: str  # the same id space as `visit_id`; each visitor has their own
    place_id: str
    kind: Kind
    rating: float | None
    text: str | None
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
