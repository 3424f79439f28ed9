"""A finished plan."""

import os
from collections.abc import Callable
from copy import deepcopy
from dataclasses import asdict, dataclass, field
from datetime import date, datetime
from typing import Any, NamedTuple

from nextstop.core.arguments import checked_path
from nextstop.core.arrays import Floats
from nextstop.messages import Why, texts


class Point(NamedTuple):
    lat: float
    lon: float
    name: str | None = None


@dataclass(frozen=True)
class Stop:
    place_id: str  # "bookmark:3" for the third bookmark, where it matches no place of the guide
    name: str | None
    category: str | None
    lat: float
    lon: float
    arrive: datetime  # when the visit starts, after any wait
    leave: datetime
    travel_minutes: int  # from the stop before, or from the day's start
    open: bool | None  # None: its hours are not known, and were assumed
    why: list[Why]
    stars: float | None = None
    meal: str | None = None  # "lunch" or "dinner"
    done: bool = False  # kept from the previous plan
    reasons: list[str] = field(init=False)  # the words of `why`

    def __post_init__(self) -> None:
        object.__setattr__(self, "reasons", texts(self.why))


@dataclass(frozen=True)
class Break:
    """Time left free for a meal, where no place to eat fits."""

    meal: str
    begin: datetime
    end: datetime


@dataclass(frozen=True)
class Day:
    date: date
    stops: list[Stop]
    back: datetime  # when the day ends
    depart: datetime
    start: Point
    end: Point
    travel_minutes_back: int
    breaks: list[Break]
    why: list[Why]
    notes: list[str] = field(init=False)  # the words of `why`

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", texts(self.why))


@dataclass(frozen=True)
class Skipped:
    place_id: str
    why: Why
    name: str | None = None
    reason: str = field(init=False)  # the words of `why`

    def __post_init__(self) -> None:
        object.__setattr__(self, "reason", self.why["text"])


@dataclass(frozen=True)
class Itinerary:
    days: list[Day]
    skipped: list[Skipped]
    why: list[Why]
    timezone: str
    draw: Callable[[tuple[float, float], tuple[float, float]], Floats] = field(repr=False, compare=False)

    @property
    def notes(self) -> list[str]:
        """The words of `why`."""
        return texts(self.why)

    def to_dict(self) -> dict[str, Any]:
        """As `nextstop plan --json` prints it."""
        return {
            "days": [asdict(day, dict_factory=_plain) for day in self.days],
            "skipped": [asdict(skipped) for skipped in self.skipped],
            "notes": self.notes,
            "why": deepcopy(self.why),
            "timezone": self.timezone,
        }

    def export(self, form: str) -> bytes:
        """The content of a file in one of the forms "ics", "gpx", "geojson" and "json"."""
        from nextstop.planning.exports.formats import writer_of

        return writer_of(form)(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the form that the file's ending names."""
        from nextstop.planning.exports.formats import save

        save(self, checked_path(path))


def _plain(fields: list[tuple[str, Any]]) -> dict[str, Any]:
    def plain(value: Any) -> Any:
        return value.isoformat() if isinstance(value, date) else value._asdict() if isinstance(value, Point) else value

    return {name: plain(value) for name, value in fields}
