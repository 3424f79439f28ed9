"""What the event log holds: what visitors did, and what they were shown."""

from typing import Any, Literal, NamedTuple, TypeAlias

Kind: TypeAlias = Literal["visit", "click", "dismiss"]
MICROS = 1_000_000
LONGEST_ID, LONGEST_TEXT = 200, 10_000  # characters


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
