"""Searching a timetable for one traveller: from points to stops, through RAPTOR, and back to the rides taken."""

from collections.abc import Sequence
from datetime import date, datetime, tzinfo
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import polyline

from nextstop.core.arrays import Floats, Ints
from nextstop.geo import travel
from nextstop.geo.legs import Leg, Point
from nextstop.geo.streets.contraction import IN, OUT
from nextstop.geo.streets.network import Streets, Variant
from nextstop.geo.transit import raptor
from nextstop.geo.transit.feed import ACCESSIBLE
from nextstop.geo.transit.raptor import NEVER, Labels, Links
from nextstop.geo.transit.timetable import ServiceDay, Transit
from nextstop.geo.transit.walks import LONGEST_WALK, Doors

_POINTS_KEPT = 1024


class Ride(NamedTuple):
    leg: Leg
    origin: Point
    target: Point
    walk_before: int  # seconds: to the first stop, with those to spare; or the most that a change may take


class EarliestArrival(NamedTuple):
    arrive: int  # Unix time
    rides: int  # 0 where walking is about as quick
    labels: Labels
    day: ServiceDay


class RideFinder:
    def __init__(
        self, transit: Transit, streets: Streets | None, variant: Variant | None, zone: tzinfo, spare_seconds: int
    ) -> None:
        """`streets` are those of the `variant`. A walk to the first stop takes `spare_seconds` more."""
        self._transit, self._streets, self._zone, self._spare_seconds = transit, streets, zone, spare_seconds
        self._wheelchair = variant == "wheelchair"
        self._network = transit.network(self._wheelchair)
        self._walks, self._changes = transit.on_foot(variant)
        self._stop_count = int(transit.first_stop[-1])
        self._access = lru_cache(_POINTS_KEPT)(lambda point: self._to_stops(*np.array([point]).T))
        self._egress = lru_cache(_POINTS_KEPT)(lambda point: self._from_stops(*np.array([point]).T))

    def table(
        self,
        origins: tuple[Floats, Floats],
        targets: tuple[Floats, Floats],
        on_foot: Floats,
        leaving: Sequence[int],
        walk: int = LONGEST_WALK,
    ) -> Floats:
        """Minutes by Unix time of leaving, origin and target. `on_foot` has those of walking all the way.

        Stops that are more than `walk` minutes away are passed over where there are nearer ones.
        """
        links = self._changes, self._to_stops(*origins, walk), self._from_stops(*targets, walk)
        walking, labels = _seconds(on_foot), Labels.empty(self._stop_count, on_foot.shape[1])
        seconds = np.empty((len(leaving), *on_foot.shape), np.int32)
        for leave, table in zip(leaving, seconds, strict=True):
            day = self._day(leave)
            raptor.fill_table(self._network, day.service, *links, leave - day.zero, walking, labels, table)
        return np.where(seconds < NEVER // 2, seconds / 60, np.inf)

    def earliest(
        self, origin: travel.Point, target: travel.Point, on_foot: float, leave: int
    ) -> EarliestArrival | None:
        day, labels = self._day(leave), Labels.empty(self._stop_count, 1)
        links = self._changes, self._access(origin), self._egress(target)
        raptor.search(self._network, day.service, *links, 0, leave - day.zero, _seconds(np.array([on_foot])), labels)
        rides = raptor.preferred_rides(labels.reached, 0)
        arrive = labels.reached.item(rides, 0)
        return EarliestArrival(day.zero + arrive, rides, labels, day) if arrive < NEVER else None

    def rides(self, origin: travel.Point, found: EarliestArrival) -> list[Ride]:
        labels, rides = found.labels, []
        stop = labels.last_stop.item(found.rides, 0)
        for taken in range(found.rides, 0, -1):
            run, boarded, left = (each.item(taken, stop) for each in (labels.run, labels.boarded, labels.left))
            boarding = self._network.stop.item(boarded)
            stop = labels.walked_from.item(taken - 1, boarding) if taken > 1 else 0
            links = self._changes if taken > 1 else self._access(origin)
            own = slice(*links.starts[stop : stop + 2])
            rides.append(
                self._ride(found.day, run, boarded, left, links.seconds[own][links.other[own] == boarding].item())
            )
        return rides[::-1]

    def _day(self, leave: int) -> ServiceDay:
        return self._transit.day(datetime.fromtimestamp(leave, self._zone).date(), self._zone, self._wheelchair)

    def _to_stops(self, lat: Floats, lon: Floats, walk: int = LONGEST_WALK) -> Links:
        links = self._walks.links(Doors.of(lat, lon, self._streets), OUT, self._streets, walk, LONGEST_WALK)
        links.seconds[links.seconds > 0] += self._spare_seconds
        return links

    def _from_stops(self, lat: Floats, lon: Floats, walk: int = LONGEST_WALK) -> Links:
        links = self._walks.links(Doors.of(lat, lon, self._streets), IN, self._streets, walk, LONGEST_WALK)
        return Links.of(self._stop_count, links.other, links.origins(), links.seconds)

    def _ride(self, day: ServiceDay, number: int, boarded: int, left: int, walk_before: int) -> Ride:
        feed, run = self._transit.feeds[day.feed[number]], day.run[number]
        boarded, left = (call - int(self._transit.first_call[day.feed[number]]) for call in (boarded, left))
        runs, patterns, texts = feed.runs, feed.patterns, feed.texts
        pattern, stops = runs.pattern[run], patterns.stop[boarded : left + 1]
        line, ends = patterns.line[pattern], stops[[0, -1]].tolist()
        start, timing = day.zero + day.service.start.item(number), runs.timing[run] - patterns.starts[pattern]
        seconds = feed.timings.depart.item(timing + boarded), feed.timings.arrive.item(timing + left)
        origin, target = (Point(feed.stops.lat.item(s), feed.stops.lon.item(s), texts("stop_name")[s]) for s in ends)
        course, service_day = feed.course(pattern, boarded, left), date.fromordinal(day.date[number])
        points = np.c_[feed.stops.lat[stops], feed.stops.lon[stops]] if course is None else course
        leg = Leg(
            texts("vehicle")[line],
            origin.name,
            target.name,
            datetime.fromtimestamp(start + seconds[0], self._zone),
            datetime.fromtimestamp(start + seconds[1], self._zone),
            polyline.encode(points.tolist()),
            line=texts("line")[line],
            headsign=texts("headsign")[patterns.headsign[boarded] or runs.headsign[run]],
            colour=texts("colour")[line] or None,
            text_colour=texts("text_colour")[line] or None,
            platform=texts("platform")[ends[0]] or None,
            stops=left - boarded,
            every_minutes=-(-runs.interval.item(run) // 60) or None,
            wheelchair=bool(runs.wheelchair[run] == ACCESSIBLE and (feed.stops.wheelchair[ends] == ACCESSIBLE).all())
            or None,
            assumed=feed.stand_in(service_day) != service_day,
            feed=feed.name,
            trip_id=texts("trip_id")[runs.trip[run]],
            from_stop_id=texts("stop_id")[ends[0]],
            to_stop_id=texts("stop_id")[ends[1]],
        )
        return Ride(leg, origin, target, walk_before)


def _seconds(minutes: Floats) -> Ints:
    return np.minimum(np.ceil(60 * minutes), NEVER).astype(np.int32)
