"""What a visitor asks of a plan, in the words of the library and the command line."""

import os
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from datetime import date, datetime, time
from typing import Any, Literal, NamedTuple, Self, TypeAlias

from nextstop.core.arguments import check_options
from nextstop.core.visits import Visit
from nextstop.geo.routing import TravelMode
from nextstop.planning.bookmarks.bookmark import Bookmark
from nextstop.planning.itinerary import Itinerary

Where: TypeAlias = str | tuple[float, float]  # a place's id or name, or a position


class Booking(NamedTuple):
    place: str
    at: datetime | str
    minutes: float | None = None  # by default the usual stay


class BookedJourney(NamedTuple):
    """A flight, a train or a ferry that the traveller takes at a set time."""

    start: Where
    end: Where
    depart: datetime | str
    arrive: datetime | str
    name: str | None = None
    early_minutes: int = 20  # to be at its start before it leaves


@dataclass(frozen=True)
class PlanRequest:
    start: Where  # where each day starts and ends
    first_day: date | str
    days: int = 1
    end: Where | None = None  # of the last day
    from_: time | str = "09:00"
    until: time | str = "18:00"  # up to 06:00 it is in the night that follows
    per_day: Mapping[Any, Mapping[str, Any]] | None = None  # by number or date: "from", "until", "start" and "end"
    mode: TravelMode = "walk"
    pace: Literal["full", "relaxed"] = "full"
    lunch: str | None = "12:00-14:00"  # when it may begin
    dinner: str | None = "18:30-20:30"
    user: str | None = None
    visited: Iterable[Visit | str] | None = None
    revisits: bool = False
    like: str | None = None  # what the visitor is in the mood for
    needs: Iterable[str] | None = None
    categories: Iterable[str] | None = None  # in place of the usual sights
    must: Iterable[str] | None = None
    ordered: bool = False  # the must-sees come in the order given, and so do the bookmarks
    avoid: Iterable[str] | None = None
    bookings: Iterable[Booking | Mapping[str, Any]] | None = None
    booked_journeys: Iterable[BookedJourney | Mapping[str, Any]] | None = None
    bookmarks: str | os.PathLike[str] | Iterable[Bookmark | str | Mapping[str, Any]] | None = None  # text is a path
    only: bool = False
    previous: Itinerary | Mapping[str, Any] | None = None  # its stops until `now` are kept
    missed: Iterable[str] | None = None  # but for these
    now: datetime | str | None = None
    here: Where | None = None
    keep: Itinerary | Mapping[str, Any] | None = None  # a plan to change as little as the request allows
    lang: str | None = None  # of names and reasons
    time_limit: float | None = None  # seconds
    seed: int = 0

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        options = {"from_" if name == "from" else name: value for name, value in options.items()}
        check_options(options, cls, "A plan")
        options = {name: list(value) if isinstance(value, Iterator) else value for name, value in options.items()}
        return cls(**options)
