"""A place as it is offered to a visitor."""

from dataclasses import dataclass, field
from typing import Any

from nextstop.core.attributes import Attributes
from nextstop.messages import Why


@dataclass(slots=True)
class Suggestion(Attributes):
    place_id: str
    name: str | None
    category: str | None
    lat: float | None
    lon: float | None
    score: float  # higher is better; comparable within one list only
    distance_km: float | None  # in a straight line from where the visitor stands
    stars: float | None  # the rating expected of this visitor
    open: bool | None  # None: the hours or the time are not known
    why: list[Why]
    extra: dict[str, Any]
    walk_minutes: int | None = None  # estimated from `distance_km`
    open_until: str | None = None  # ISO 8601; None unless it is open at a given time and closes by the next day's end
    local_name: str | None = None  # where `lang` has given `name` in another language
    reasons: list[str] = field(init=False, default_factory=list)  # the words of `why`; OpenAPI needs the default

    def __post_init__(self) -> None:
        self.reasons = [each["text"] for each in self.why]
