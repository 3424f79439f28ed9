"""One publisher's timetable, as arrays."""

from datetime import date, datetime, time
from functools import cached_property
from itertools import count, takewhile
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np
from numpy.typing import ArrayLike

from nextstop.core.arrays import Bundle, Floats, Ints, Mask, within
from nextstop.core.ids import Texts

BOARDS, ALIGHTS = 1, 2  # the bits of a call's rules
NOT_KNOWN, ACCESSIBLE, NOT_ACCESSIBLE = 0, 1, 2  # to a wheelchair, as GTFS numbers them
FORBIDDEN, TIMED = -1, -2  # in place of a transfer's seconds

_NEARLY_NO_SERVICE = 0.1  # of the busiest such weekday
_WEEKS_COMPARED = 5
_WARNING_DAYS = 14


class Stops(NamedTuple):
    """A stop has a second row for each line that has transfer rules of its own there."""

    lat: Floats
    lon: Floats
    station: Ints  # the same for the platforms of one
    wheelchair: Ints


class Patterns(NamedTuple):
    """A pattern is a row of calls at stops that several runs share."""

    starts: Ints  # of its calls
    line: Ints
    shape: Ints  # or -1
    stop: Ints  # this and the rest are by call
    rules: Ints
    headsign: Ints


class Runs(NamedTuple):
    """A run is a trip, or one departure of a trip that repeats. They are sorted by pattern."""

    pattern: Ints
    start: Ints  # seconds on the service day's clock
    timing: Ints  # where its times begin in `Timings`
    trip: Ints
    service: Ints
    headsign: Ints
    wheelchair: Ints
    interval: Ints  # seconds, where the feed promises only that and no exact departures; else 0


class Timings(NamedTuple):
    """Seconds since a run's start, call by call. Runs that take equally long share them."""

    arrive: Ints
    depart: Ints


class Transfers(NamedTuple):
    origin: Ints
    target: Ints
    seconds: Ints


class Calendar(NamedTuple):
    """Days are ordinals."""

    first: Ints  # by service, like the next two
    last: Ints
    weekdays: Mask  # services × 7, from Monday
    day: Ints  # by exception, like the rest; each one reverses what the weekly rule says
    service: Ints

    def running(self, day: int) -> Mask:
        running = self.weekdays[:, (day - 1) % 7] & (self.first <= day) & (day <= self.last)
        running[self.service[self.day == day]] ^= True
        return running

    def runs_by_day(self, runs: Ints) -> tuple[int, Ints]:
        """The first day, and how many runs there are on each from then. `runs` has their number by service."""
        service, weekday = np.nonzero(self.weekdays & (self.first <= self.last)[:, None])
        begins = self.first[service] + (weekday - self.first[service] + 1) % 7
        ends = self.last[service] + 7 - (self.last[service] - 1 - weekday) % 7
        days = np.concatenate((begins, ends, self.day))
        first = int(days.min()) if len(days) else 1
        changes = np.zeros(7 * (1 + (int(days.max(initial=1)) - first) // 7), np.int64)
        np.add.at(changes, np.append(begins, ends) - first, np.append(runs[service], -runs[service]))
        counts = changes.reshape(-1, 7).cumsum(axis=0).ravel()
        in_range = (self.first[self.service] <= self.day) & (self.day <= self.last[self.service])
        usual = in_range & self.weekdays[self.service, (self.day - 1) % 7]
        np.add.at(counts, self.day - first, np.where(usual, -1, 1) * runs[self.service])
        return first, counts


class Feed:
    def __init__(self, bundle: Bundle) -> None:
        self.bundle = bundle
        self.file, zone, *self.agencies = self.texts("about")
        self.zone = ZoneInfo(zone)
        self.stops, self.patterns = Stops(**within("stops", bundle)), Patterns(**within("patterns", bundle))
        self.runs, self.timings = Runs(**within("runs", bundle)), Timings(**within("timings", bundle))
        self.transfers, self.calendar = Transfers(**within("transfers", bundle)), Calendar(**within("calendar", bundle))

    def texts(self, name: str) -> Texts:
        return Texts({part: self.bundle[f"{name}.{part}"] for part in ("bytes", "starts")})

    @property
    def name(self) -> str:
        return self.agencies[0] + ", …" * (len(self.agencies) > 1)

    @cached_property
    def dates(self) -> tuple[date, date] | None:
        """The first and the last that it covers. A stray line that runs on after all the rest does not prolong it."""
        first, counts = self._runs_by_day
        weeks = counts.reshape(-1, 7)
        served = np.flatnonzero(weeks > _NEARLY_NO_SERVICE * weeks.max(axis=0)).tolist()
        return (date.fromordinal(first + served[0]), date.fromordinal(first + served[-1])) if served else None

    def summary(self) -> dict[str, Any]:
        first, last = (each.isoformat() for each in self.dates) if self.dates else (None, None)
        return {
            "agency": self.name,
            "file": self.file,
            "lines": len(self.texts("line")),
            "stops": len(set(self.texts("stop_id"))),
            "trips": len(self.runs.start),
            "first_day": first,
            "last_day": last,
        }

    def expiry_warning(self) -> str | None:
        """For the operator, from a fortnight before the last day."""
        if self.dates is None or (left := (self.dates[1] - datetime.now(self.zone).date()).days) > _WARNING_DAYS:
            return None
        ending = "ran out after" if left < 0 else "runs out after"
        return f"The timetable of {self.name} {ending} {self.dates[1]}. Import a newer feed."

    def stand_in(self, day: date) -> date | None:
        """The day itself if it is covered. Or else the nearest same weekday that has the usual service, if any."""
        if self.dates is None:
            return None
        first, last = (each.toordinal() for each in self.dates)
        if first <= (wanted := day.toordinal()) <= last:
            return day
        alike = range(first + (wanted - first) % 7, last + 1, 7)
        nearest = list(alike[:: 1 if wanted < first else -1][:_WEEKS_COMPARED])
        counts = [self._runs_by_day[1][each - self._runs_by_day[0]] for each in nearest]
        return date.fromordinal(nearest[counts.index(sorted(counts)[len(counts) // 2])]) if nearest else None

    def clock_zero(self, day: date) -> int:
        """GTFS counts a day's times from twelve hours before its noon, which is not midnight when clocks change."""
        return int(datetime.combine(day, time(12), self.zone).timestamp()) - 12 * 3600

    def course(self, pattern: int, first_call: int, last_call: int) -> Floats | None:
        """Lat and lon along the pattern's shape between two calls, or None without a shape."""
        if (shape := self.patterns.shape[pattern]) < 0:
            return None
        stops = self.patterns.stop[first_call : last_call + 1]
        begin, end = self.bundle["shapes.starts"][shape : shape + 2]
        return _between(self.bundle["shapes.points"][begin:end], np.c_[self.stops.lat[stops], self.stops.lon[stops]])

    @cached_property
    def _runs_by_day(self) -> tuple[int, Ints]:
        return self.calendar.runs_by_day(np.bincount(self.runs.service, minlength=len(self.calendar.first)))


def feeds_of(bundle: Bundle) -> list[Feed]:
    return [Feed(each) for each in takewhile(bool, (within(f"feed{number}", bundle) for number in count()))]


def offsets(sizes: ArrayLike) -> Ints:
    """Where each of some parts begins when they are joined, and where the last ends."""
    return np.append(0, np.cumsum(sizes)).astype(np.int32)


def _between(line: Floats, stops: Floats) -> Floats:
    """The part of a line from the first stop to the last. All are matched to it in order, as a line may loop."""
    flat, points = (each[:, 0] + 1j * np.cos(np.radians(stops[0, 0])) * each[:, 1] for each in (line, stops))
    along, offset = np.diff(flat), points[:, None] - flat[:-1]
    share = ((offset * along.conj()).real / (abs(along) ** 2 + 1e-18)).clip(0, 1)
    gaps = abs(offset - share * along)
    for stop in range(1, len(stops)):
        gaps[stop] += np.minimum.accumulate(gaps[stop - 1])
    first = last = int(gaps[-1].argmin())
    for row in gaps[-2::-1]:
        first = int(row[: first + 1].argmin())
    return np.vstack((stops[0], line[first + 1 : last + 1], stops[-1]))
