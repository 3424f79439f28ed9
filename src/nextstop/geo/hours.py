"""When places are open."""

from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cached_property, lru_cache
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from opening_hours import OpeningHours, State

from nextstop.core.arrays import Array, Ints
from nextstop.core.places import Places

CLOSED, UNKNOWN_HOURS, OPEN = 0, 1, 2


class Span(NamedTuple):
    start: float  # minutes on the local clock since midnight
    end: float
    state: int


_UNKNOWN_DAY = [Span(0, 1440, UNKNOWN_HOURS)]


def read_hours(text: str, zone: ZoneInfo, position: tuple[float, float] | None) -> OpeningHours | None:
    """None if unreadable. Holidays and sunrise need the position."""
    if text.startswith('"'):  # a bare comment, such as "by appointment", would be read as always open
        return None
    needs_position = any(word in text for word in ("PH", "SH", "sun", "dawn", "dusk"))
    with suppress(Exception):  # the parser's own error class cannot be imported
        return OpeningHours(text, zone, coords=position if needs_position else None)
    return None


def spans_on(hours: OpeningHours | None, day: date) -> list[Span]:
    """The parts of a local day in which a place is not known to be closed."""
    if hours is None:
        return _UNKNOWN_DAY
    midnight = datetime.combine(day, time())

    def minutes(moment: datetime | None) -> float:
        return 1440 if moment is None else (moment.replace(tzinfo=None) - midnight).total_seconds() / 60

    return [
        Span(minutes(start), minutes(end), OPEN if state == State.OPEN else UNKNOWN_HOURS)
        for start, end, state, _ in hours.intervals(midnight, midnight + timedelta(days=1))
        if state != State.CLOSED
    ]


class Timetable:
    """The opening hours of all of a guide's places. Each distinct wording is read once."""

    def __init__(self, places: Places, zone: ZoneInfo) -> None:
        self._places, self._zone = places, zone
        self._day: Callable[[date], Array] = lru_cache(maxsize=32)(self._tabulate)

    def spans(self, place: int, day: date) -> list[Span]:
        wording_of, hours = self._wordings
        return spans_on(hours[wording_of[place]], day)

    def states(self, when: date) -> Array | None:
        """Each place's state at a local time, or its best on a date. None if the guide knows no hours."""
        wording_of, hours = self._wordings
        if len(hours) == 1:
            return None
        wording, start, end, state = self._day(when.date() if isinstance(when, datetime) else when)
        if isinstance(when, datetime):
            minute = when.hour * 60 + when.minute
            state = state * ((start <= minute) & (minute < end))
        best = np.zeros(len(hours), state.dtype)
        np.maximum.at(best, wording, state)
        return best.take(wording_of)

    @cached_property
    def _wordings(self) -> tuple[Ints, list[OpeningHours | None]]:
        places = self._places
        wording_of = np.zeros(len(places), np.intp)
        numbers: dict[tuple[str, tuple[float, float] | None], int] = {("", None): 0}
        for place in np.flatnonzero(places.opening_hours.present).tolist():
            lat, lon = round(float(places.lat[place]), 1), round(float(places.lon[place]), 1)
            key = places.opening_hours[place], (lat, lon) if places.located[place] else None
            wording_of[place] = numbers.setdefault(key, len(numbers))
        return wording_of, [read_hours(text, self._zone, position) if text else None for text, position in numbers]

    def _tabulate(self, day: date) -> Array:
        rows = [(number, *span) for number, hours in enumerate(self._wordings[1]) for span in spans_on(hours, day)]
        return np.array(rows, np.int32).T.copy()
