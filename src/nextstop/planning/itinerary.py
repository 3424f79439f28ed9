"""A finished plan."""

import os
from dataclasses import dataclass, field
from datetime import date, datetime
from typing import Any

from nextstop.core.arguments import checked_path
from nextstop.geo.legs import Leg, Point
from nextstop.messages import Why, texts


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
    done: bool = False
    pinned: bool = False  # changes to other stops leave its day and time alone
    rest_minutes: int = 0  # after it
    legs: list[Leg] = field(default_factory=list)  # that lead to it
    kind: str | None = None
    names: dict[str, str] = field(default_factory=dict)  # by language
    local_name: str | None = None  # where `name` is in the reader's language, and differs
    reasons: list[str] = field(init=False, default_factory=list)  # the words of `why`

    def __post_init__(self) -> None:
        object.__setattr__(self, "reasons", texts(self.why))

    @property
    def minutes(self) -> int:
        return round((self.leave.timestamp() - self.arrive.timestamp()) / 60)

    @property
    def point(self) -> Point:
        return Point(self.lat, self.lon, self.name)


@dataclass(frozen=True)
class Break:
    """Time left free for a meal, where no place to eat fits."""

    meal: str
    begin: datetime
    end: datetime


@dataclass(frozen=True)
class Passage:
    """A journey that the traveller has booked, such as a flight or a train."""

    name: str | None
    start: Point
    end: Point
    depart: datetime
    arrive: datetime
    early_minutes: int  # to be at its start before it leaves
    travel_minutes: int = 0  # to its start
    legs: list[Leg] = field(default_factory=list)


@dataclass(frozen=True)
class Resumed:
    """Where and when the traveller last went on from."""

    point: Point
    at: datetime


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
    legs_back: list[Leg] = field(default_factory=list)
    booked_journeys: list[Passage] = field(default_factory=list)
    resumed: Resumed | None = None
    notes: list[str] = field(init=False, default_factory=list)  # the words of `why`

    def __post_init__(self) -> None:
        object.__setattr__(self, "notes", texts(self.why))


@dataclass(frozen=True)
class Skipped:
    place_id: str
    why: Why
    name: str | None = None
    asked: bool = False  # a booking, a must-see or a bookmark
    reason: str = field(init=False, default="")  # the words of `why`

    def __post_init__(self) -> None:
        object.__setattr__(self, "reason", self.why["text"])


@dataclass(frozen=True)
class Itinerary:
    days: list[Day]
    skipped: list[Skipped]
    why: list[Why]
    timezone: str
    language: str | None = None  # the one that was asked for

    @property
    def notes(self) -> list[str]:
        """The words of `why`."""
        return texts(self.why)

    def to_dict(self) -> dict[str, Any]:
        """As `nextstop plan --json` prints it."""
        return {**plain(vars(self)), "notes": self.notes}

    def export(self, form: str) -> bytes:
        """The content of a file in one of the forms "ics", "gpx", "geojson" and "json"."""
        from nextstop.planning.exports.formats import writer_of

        return writer_of(form)(self.to_dict())

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the form that the file's ending names."""
        from nextstop.planning.exports.formats import save

        save(self.export, checked_path(path))


def plain(value: Any) -> Any:
    """Any part of a plan as JSON values."""
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, date):
        return value.isoformat()
    if isinstance(value, list):
        return [plain(each) for each in value]
    if isinstance(value, Leg):
        return value.to_dict()
    fields = value if isinstance(value, dict) else value._asdict() if isinstance(value, Point) else vars(value)
    return {name: plain(each) for name, each in fields.items()}
