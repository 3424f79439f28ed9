"""When places are open."""

import re
from collections.abc import Callable
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import cache, cached_property, lru_cache
from importlib.resources import files
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from opening_hours import OpeningHours, State

from nextstop.core.arrays import Array, Ints
from nextstop.core.moments import CLOCK, DAY, Moment
from nextstop.core.places import Places

CLOSED, UNKNOWN_HOURS, OPEN = 0, 1, 2
DAY_MINUTES = 1440


class Span(NamedTuple):
    start: float  # minutes on the local clock since midnight
    end: float
    state: int


UNKNOWN_DAY = [Span(0, DAY_MINUTES, UNKNOWN_HOURS)]
_LONGEST = 2_000  # characters; OpenStreetMap itself allows 255
_COMMA = re.compile(r"\s*,\s*")
_END_OF_A_RULE = re.compile(r'(:\d\d|24/7|[+)"]|sunrise|sunset|dawn|dusk|off|closed|open|unknown)$')
_A_TIME = re.compile(r"\d\d?:\d\d|\(|sunrise|sunset|dawn|dusk")
_MAYBE_LONGER = re.compile(r"(- ?\d\d?:\d\d)\+")
_OPEN_END = re.compile(r"(:\d\d|sunrise|sunset|dawn|dusk|\))\+(?!\d)")
_ONLY_EXCEPTIONS = re.compile(r'(?>(?:(?!\b(?:off|closed)\b)[^;|"])+(?:off|closed)(?: ?"[^"]*")?[;, ]*)+')
# The library panics on a span that ends after midnight and yet before it starts, which only the sun's times can.
_OVERFLOWING = re.compile(
    r"(sunrise|sunset|dawn|dusk) *[+-] *(0?[6-9]|[1-9]\d):"
    r"|(sunset|dusk)( *[+-] *[\d:]+ *\))? *- *(\(? *(sunset|dusk)|24:(?!00)|2[5-9]:|[34]\d:)"
)


class Hours(NamedTuple):
    rules: OpeningHours
    comments_cast_doubt: bool  # as in `Mo-Fr "by appointment"`, but not in `Mo-Fr open "ring the bell"`
    open_ended: bool  # as in `18:00+`


def read_hours(text: str, zone: ZoneInfo, position: tuple[float, float] | None) -> Hours | None:
    """None if unreadable. Sunrise needs the position, and so do holidays in a zone that is no country's."""
    if len(text) > _LONGEST or text.startswith('"') or _OVERFLOWING.search(text):
        return None
    text = _MAYBE_LONGER.sub(r"\1", _COMMA.sub(_as_meant, text))
    if _ONLY_EXCEPTIONS.fullmatch(text):  # "Mo off" says nothing of Tuesday
        text = f"24/7 unknown; {text}"
    holidays = "PH" in text or "SH" in text
    coords = position if holidays or any(word in text for word in ("sun", "dawn", "dusk")) else None
    for country in (_countries().get(zone.key), None) if holidays else (None,):
        with suppress(Exception):  # the parser's own error classes cannot be imported
            rules = OpeningHours(text, zone, country, coords, auto_country=holidays)
            return Hours(rules, 'open "' not in text, bool(_OPEN_END.search(text)))
    return None


def _as_meant(comma: re.Match[str]) -> str:
    """To the parser a comma with a space begins a rule, so that `Tu, Fr 10:00-18:00` would be open all Tuesday."""
    before, after = comma.string[max(0, comma.start() - 8) : comma.start()], comma.string[comma.end() :]
    if _END_OF_A_RULE.search(before):
        return "," if _A_TIME.match(after) else ", "
    return " " if _A_TIME.match(after) else ","


def spans_on(hours: Hours | None, day: date) -> list[Span]:
    """The parts of a local day in which a place is not known to be closed."""
    if hours is None:
        return UNKNOWN_DAY
    midnight = datetime.combine(day, time())

    def minutes(moment: datetime | None) -> float:
        return DAY_MINUTES if moment is None else (moment.replace(tzinfo=None) - midnight).total_seconds() / 60

    spans = []
    for start, end, state, comment in hours.rules.intervals(midnight, midnight + timedelta(days=1)):
        if state != State.CLOSED:
            doubtful = (comment and hours.comments_cast_doubt) or (hours.open_ended and minutes(end) >= DAY_MINUTES)
            spans.append(Span(minutes(start), minutes(end), UNKNOWN_HOURS if doubtful or state != State.OPEN else OPEN))
    return spans


@cache
def _countries() -> dict[str, str]:
    """By time zone. Borders drawn for the whole globe put a harbour in no country and Monaco in France."""
    lines = files("tzdata").joinpath("zoneinfo/zone.tab").read_text("utf-8").splitlines()
    return {line.split()[2]: line[:2] for line in lines if not line.startswith("#")}


class Timetable:
    """The opening hours of all of a guide's places. Each distinct wording is read once."""

    def __init__(self, places: Places, zone: ZoneInfo) -> None:
        self._places, self._zone = places, zone
        self._day: Callable[[date], Array] = lru_cache(maxsize=32)(self._tabulate)
        self._spans: Callable[[int, date], list[Span]] = lru_cache(maxsize=20_000)(self._evaluate)
        self._closings: Callable[[int, int], list[tuple[int, str | None]]] = lru_cache(maxsize=20_000)(self._close)

    def wording(self, place: int) -> int:
        """The same number for places with the same hours."""
        return int(self._wordings[0][place])

    def spans(self, place: int, day: date) -> list[Span]:
        return self._spans(self.wording(place), day)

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

    def open_until(self, places: Ints, at: Moment) -> list[str | None]:
        """When each place that is open at an exact time next closes, in ISO 8601, if it does by the next day's end."""
        found: list[str | None] = [None] * len(places)
        if at.precision == CLOCK and len(self._wordings[1]) > 1:
            day, second = divmod(at.instant + at.offset, DAY)
            for position, wording in enumerate(self._wordings[0][places].tolist()):
                for start, closes in self._closings(wording, int(day)):
                    if start <= second // 60:
                        found[position] = closes
        return found

    def _close(self, wording: int, days_since_1970: int) -> list[tuple[int, str | None]]:
        """The minutes of a day at which the answer of `open_until` changes, and what it becomes."""
        midnight = datetime(1970, 1, 1, tzinfo=self._zone) + timedelta(days=days_since_1970)
        openings: list[list[int]] = []
        for later in (0, 1):
            for start, end, state in self._spans(wording, midnight.date() + timedelta(days=later)):
                if state == OPEN:
                    opens, closes = int(start) + DAY_MINUTES * later, int(end) + DAY_MINUTES * later
                    if openings and openings[-1][1] == opens:
                        opens = openings.pop()[0]
                    openings.append([opens, closes])
        changes: list[tuple[int, str | None]] = []
        for opens, closes in openings:
            moment = (midnight + timedelta(minutes=closes)).isoformat() if closes < 2 * DAY_MINUTES else None
            changes += [(opens, moment), (closes, None)]
        return changes

    @cached_property
    def _wordings(self) -> tuple[Ints, list[Hours | None]]:
        places = self._places
        wording_of = np.zeros(len(places), np.intp)
        numbers: dict[tuple[str, tuple[float, float] | None], int] = {("", None): 0}
        stated = np.flatnonzero(places.opening_hours.present)
        positions = zip(places.lat[stated].round(1).tolist(), places.lon[stated].round(1).tolist(), strict=True)
        for place, position, located in zip(stated.tolist(), positions, places.located[stated].tolist(), strict=True):
            key = places.opening_hours[place], position if located else None
            wording_of[place] = numbers.setdefault(key, len(numbers))
        return wording_of, [read_hours(text, self._zone, position) if text else None for text, position in numbers]

    def _evaluate(self, wording: int, day: date) -> list[Span]:
        return spans_on(self._wordings[1][wording], day)

    def _tabulate(self, day: date) -> Array:
        rows = [(number, *span) for number, hours in enumerate(self._wordings[1]) for span in spans_on(hours, day)]
        return np.array(rows, np.int32).T.copy()
