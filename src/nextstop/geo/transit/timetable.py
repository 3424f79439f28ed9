"""A guide's feeds as one network, and the runs that there are around a date."""

from collections.abc import Iterator
from datetime import date, datetime, time, timedelta, tzinfo
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Bundle, Ints, within
from nextstop.geo.transit.feed import NOT_ACCESSIBLE, feeds_of, offsets
from nextstop.geo.transit.raptor import DayRuns, Links, TransitNetwork, into_lanes
from nextstop.geo.transit.walks import StopWalks

_DAY_SECONDS = 86_400
_DAYS_KEPT = 32
_DAYS_AHEAD = 1  # so that a journey late at night can wait for the morning


class ServiceDay(NamedTuple):
    zero: int  # the Unix time from which its seconds count
    service: DayRuns
    feed: Ints  # by run of `service`, like the rest
    run: Ints  # in that feed
    date: Ints  # the ordinal of its service day


class Transit:
    def __init__(self, bundle: Bundle) -> None:
        self._bundle = bundle
        self.feeds = feeds_of(bundle)
        self._network = TransitNetwork(**within("network", bundle))
        self.first_stop = offsets([len(feed.stops.lat) for feed in self.feeds])
        self.first_call = offsets([len(feed.patterns.stop) for feed in self.feeds])
        self._first_pattern = offsets([len(feed.patterns.line) for feed in self.feeds])
        self._first_timing = offsets([len(feed.timings.arrive) for feed in self.feeds])
        self.day, self.on_foot = lru_cache(_DAYS_KEPT)(self._day), lru_cache(self._on_foot)

    def network(self, wheelchair: bool) -> TransitNetwork:
        return self._network._replace(rules=self._bundle["wheelchair_rules"]) if wheelchair else self._network

    def _on_foot(self, variant: str | None) -> tuple[StopWalks, Links]:
        """The walks to and from stops, and the changes between them, on a variant of the streets."""
        bundle = within(variant or "walk", self._bundle) or within("walk", self._bundle)
        return StopWalks.from_bundle(bundle), Links(**within("changes", bundle))

    def _day(self, day: date, zone: tzinfo, wheelchair: bool) -> ServiceDay:
        """The runs that someone who sets out on this date might take."""
        zero = int(datetime.combine(day, time(), zone).timestamp())
        parts = [part for number in range(len(self.feeds)) for part in self._runs(number, day, zero, wheelchair)]
        pattern, start, timing, *rest = np.concatenate([np.empty((6, 0), np.int32), *parts], axis=1)
        order = np.lexsort((start + self._network.depart[timing], pattern))
        lane = into_lanes(self._network, pattern[order], start[order], timing[order])
        order, run_starts = order[np.argsort(lane, kind="stable")], offsets(np.bincount(lane))
        lane_starts = pattern[order[run_starts[:-1]]].searchsorted(np.arange(self._first_pattern[-1] + 1))
        service = DayRuns(lane_starts.astype(np.int32), run_starts, start[order], timing[order])
        return ServiceDay(zero, service, *(column[order] for column in rest))

    def _runs(self, number: int, day: date, zero: int, wheelchair: bool) -> Iterator[Ints]:
        feed = self.feeds[number]
        runs = feed.runs
        ends = runs.start + feed.timings.arrive[runs.timing + np.diff(feed.patterns.starts)[runs.pattern] - 1]
        usable = (runs.wheelchair != NOT_ACCESSIBLE) | (not wheelchair)
        for shift in range(-1 - int(ends.max()) // _DAY_SECONDS, _DAYS_AHEAD + 1):
            service_day = day + timedelta(shift)
            if (like := feed.stand_in(service_day)) is None or (shift > 0 and feed.stand_in(day) is None):
                continue
            later = feed.clock_zero(service_day) - zero
            taken = np.flatnonzero(feed.calendar.running(like.toordinal())[runs.service] & usable & (ends + later >= 0))
            pattern, timing = runs.pattern[taken] + self._first_pattern[number], runs.timing[taken]
            columns = pattern, runs.start[taken] + later, timing + self._first_timing[number]
            yield np.array(np.broadcast_arrays(*columns, number, taken, service_day.toordinal()), np.int32)
