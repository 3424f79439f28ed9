"""When each of a guide's places is open, and whether someone who sets out now would find it so."""

import json
from collections import Counter
from collections.abc import Callable
from datetime import date, datetime, timedelta
from functools import cached_property, lru_cache
from math import ceil, sqrt
from typing import NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numba import njit
from numba.extending import register_jitable

from nextstop.core.arrays import Array, Floats, Ints, Mask
from nextstop.core.kinds import KINDS, UNKNOWN, Kind
from nextstop.core.moments import CLOCK, DAY, Moment
from nextstop.core.moments import UNKNOWN as UNKNOWN_TIME
from nextstop.core.places import Places
from nextstop.geo.distance import in_space
from nextstop.geo.hours.rules import CLOSED, DAY_MINUTES, OPEN, Hours, Span, assumed, read_hours, spans_on
from nextstop.geo.travel import DETOUR, WALKING_KMH

_EPOCH = date(1970, 1, 1)
_WALKING_MINUTES_PER_KM = 60 * DETOUR / WALKING_KMH
_LONGEST_WALK, _LONGEST_WAY = 60, 12 * 60  # minutes; past the first, a traveller rides
_RIDING_SPEEDUP = 10
_MOST_MINUTES_TO_SEE = 45
_NOWHERE = (np.nan, np.nan, np.nan)


class _Openings(NamedTuple):
    """Of a day and the next, in minutes since the first midnight. Pattern p has rows starts[p] to starts[p + 1]."""

    starts: Ints
    opens: Ints
    last_entry: Ints  # that leaves time to see the place


class OpeningTimes:
    """Each distinct wording of hours is read once. A pattern is a wording with a kind of place."""

    def __init__(self, places: Places, zone: ZoneInfo) -> None:
        self._places, self._zone = places, zone
        self._spans: Callable[[int, date], list[Span]] = lru_cache(maxsize=20_000)(self._evaluate)
        self._best: Callable[[date], Array] = lru_cache(maxsize=32)(self._best_by_wording)
        self._openings: Callable[[date], _Openings] = lru_cache(maxsize=32)(self._tabulate)
        self._known: Callable[[int, date], list[tuple[float, float, str | None]]] = lru_cache(20_000)(self._known_open)

    def wording(self, place: int) -> int:
        """The same number for places with the same hours; 0 for those without any."""
        return int(self._wordings[0][place])

    def spans(self, place: int, day: date) -> list[Span]:
        return self._spans(self.wording(place), day)

    def states(self, at: Moment) -> Array:
        """Each place's best state on that date."""
        return self._best(_day_and_minute(at)[0]).take(self._wordings[0])

    @cached_property
    def unstated(self) -> Mask:
        return self._wordings[0] == 0

    def open_on_arrival(self, at: Moment, here: tuple[float, float] | None) -> Mask:
        """The places that are open, or assumed to be, when someone from `here` arrives, and long enough to be seen."""
        day, minute = _day_and_minute(at)
        origin = _NOWHERE if here is None else tuple(in_space(*here).tolist())
        return _open_on_arrival(*self._openings(day), self._patterns[0], self._points, origin, minute)

    def on_arrival(self, places: Ints, at: Moment, km: Floats) -> list[tuple[bool | None, str | None]]:
        """Whether each place is open, or None if that is not known; and when it closes, if by the next day's end."""
        wordings = self._wordings[0][places].tolist()
        if at.precision == UNKNOWN_TIME or not any(wordings):
            return [(None, None)] * len(places)
        day, minute = _day_and_minute(at)
        if at.precision != CLOCK:
            return [({OPEN: True, CLOSED: False}.get(state), None) for state in self._best(day)[wordings].tolist()]
        arrivals = (minute + _minutes_away(distance) for distance in km.tolist())
        return [self._at(wording, day, arrival) for wording, arrival in zip(wordings, arrivals, strict=True)]

    def _at(self, wording: int, day: date, minute: int) -> tuple[bool | None, str | None]:
        for opens, closes, closing in self._known(wording, day):
            if opens <= minute < closes:
                return True, closing
        later, minute = divmod(minute, DAY_MINUTES)
        may_be_open = any(start <= minute < end for start, end, _ in self._spans(wording, day + timedelta(later)))
        return (None if may_be_open else False), None

    def _known_open(self, wording: int, day: date) -> list[tuple[float, float, str | None]]:
        """With each closing time in ISO 8601."""
        midnight = datetime(day.year, day.month, day.day, tzinfo=self._zone)
        days = ([span for span in spans if span.state == OPEN] for spans in self._two_days(wording, day))
        return [
            (opens, closes, (midnight + timedelta(minutes=closes)).isoformat() if closes < 2 * DAY_MINUTES else None)
            for opens, closes in _joined(*days)
        ]

    def _tabulate(self, day: date) -> _Openings:
        starts, rows = [0], list[tuple[int, int]]()
        for wording, kind in self._patterns[1]:
            days = self._two_days(wording, day)
            if kind is not UNKNOWN and (kind.has_door or kind.needs_daylight):
                days = [assumed(spans, kind.hours) for spans in days]
            to_see = min(kind.minutes // 2, _MOST_MINUTES_TO_SEE)
            rows += ((opens, closes - min(to_see, (closes - opens) // 2)) for opens, closes in _joined(*days))
            starts.append(len(rows))
        return _Openings(np.array(starts, np.int32), *np.array(rows, np.int32).reshape(-1, 2).T.copy())

    def _two_days(self, wording: int, day: date) -> list[list[Span]]:
        return [self._spans(wording, day + timedelta(days=later)) for later in (0, 1)]

    def _best_by_wording(self, day: date) -> Array:
        best = (max((span.state for span in spans_on(hours, day)), default=CLOSED) for hours in self._wordings[1])
        return np.fromiter(best, np.int8)

    def _evaluate(self, wording: int, day: date) -> list[Span]:
        return spans_on(self._wordings[1][wording], day)

    @cached_property
    def _points(self) -> Floats:
        return in_space(self._places.lat, self._places.lon)

    @cached_property
    def _patterns(self) -> tuple[Ints, list[tuple[int, Kind]]]:
        distinct, pattern_of = np.unique(self._wordings[0] * len(KINDS) + self._places.kind, return_inverse=True)
        pairs = (divmod(each, len(KINDS)) for each in distinct.tolist())
        return pattern_of.astype(np.int32), [(wording, KINDS[kind]) for wording, kind in pairs]

    @cached_property
    def _wordings(self) -> tuple[Ints, list[Hours | None]]:
        places = self._places
        wording_of = np.zeros(len(places), np.intp)
        numbers: dict[tuple[str, tuple[float, float] | None, str | None], int] = {("", None, None): 0}
        stated = np.flatnonzero(places.opening_hours.present)
        positions = zip(places.lat[stated].round(1).tolist(), places.lon[stated].round(1).tolist(), strict=True)
        for place, position, located in zip(stated.tolist(), positions, places.located[stated].tolist(), strict=True):
            text = places.opening_hours[place]
            region = (_region_of(places.extras[place]) or self._usual_region) if "H" in text else None  # PH, SH
            wording_of[place] = numbers.setdefault((text, position if located else None, region), len(numbers))
        return wording_of, [read_hours(text, self._zone, at, region) if text else None for text, at, region in numbers]

    @cached_property
    def _usual_region(self) -> str | None:
        """For places that name none: the one that nearly all the others name."""
        named = Counter(filter(None, map(_region_of, self._places.extras)))
        return next((region for region, count in named.most_common(1) if count >= 0.9 * named.total()), None)


def _region_of(extras: str) -> str | None:
    columns = json.loads(extras) if '"region"' in extras or '"state"' in extras else {}
    return str(region) if (region := columns.get("region") or columns.get("state")) else None


def _day_and_minute(at: Moment) -> tuple[date, int]:
    day, second = divmod(int(at.instant + at.offset), int(DAY))
    return _EPOCH + timedelta(days=day), second // 60


def _joined(today: list[Span], tomorrow: list[Span]) -> list[tuple[int, int]]:
    """Openings without a break are one, across midnight too."""
    joined: list[tuple[int, int]] = []
    for later, spans in enumerate((today, tomorrow)):
        for start, end, _ in spans:
            opens, closes = int(start) + DAY_MINUTES * later, int(end) + DAY_MINUTES * later
            joined.append((joined.pop()[0] if joined and joined[-1][1] == opens else opens, closes))
    return joined


@register_jitable
def _minutes_away(km: float) -> int:
    """0 where the distance is not known."""
    walk = km * _WALKING_MINUTES_PER_KM if km > 0 else 0.0
    return ceil(min(walk, _LONGEST_WALK + (walk - _LONGEST_WALK) / _RIDING_SPEEDUP, _LONGEST_WAY))


@njit(cache=True, nogil=True)
def _open_on_arrival(
    starts: Ints,
    opens: Ints,
    last_entry: Ints,
    pattern_of: Ints,
    points: Floats,
    origin: tuple[float, float, float],
    minute: int,
) -> Mask:
    arrival = np.empty(len(pattern_of), np.int32)
    for place in range(len(arrival)):
        x, y, z = points[0, place] - origin[0], points[1, place] - origin[1], points[2, place] - origin[2]
        arrival[place] = minute + _minutes_away(sqrt(x * x + y * y + z * z))
    # Most arrivals come before the end of the pattern's next opening, and need no other.
    next_opens, next_last = np.full((2, len(starts) - 1), 4 * DAY_MINUTES, np.int32)
    for pattern in range(len(starts) - 1):
        for row in range(starts[pattern + 1] - 1, starts[pattern] - 1, -1):
            if last_entry[row] >= minute:
                next_opens[pattern], next_last[pattern] = opens[row], last_entry[row]
    is_open = np.empty(len(arrival), np.bool_)
    for place in range(len(arrival)):
        own, arrives = np.uint32(pattern_of[place]), arrival[place]
        is_open[place] = next_opens[own] <= arrives
        if arrives > next_last[own]:
            is_open[place] = False
            for row in range(starts[own], starts[own + 1]):
                is_open[place] |= (opens[row] <= arrives) & (arrives <= last_entry[row])
    return is_open
