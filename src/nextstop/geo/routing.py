"""Leaving one spot at a given time: when another is reached, and by which legs. One interface serves every mode."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from datetime import date, datetime
from functools import cached_property
from math import ceil
from typing import Literal, Protocol, TypeAlias, get_args
from zoneinfo import ZoneInfo

import numpy as np
import polyline

from nextstop.core.arrays import Floats
from nextstop.geo.distance import distance_km
from nextstop.geo.legs import Journey, Leg
from nextstop.geo.streets.network import Mode, Streets, Variant
from nextstop.geo.transit.rides import EarliestArrival, RideFinder
from nextstop.geo.transit.timetable import Transit
from nextstop.geo.travel import Point, TravelTimes, Way, estimated_minutes, travel_times_between, travel_way
from nextstop.messages import Why, say

TravelMode: TypeAlias = Literal["walk", "cycle", "drive", "transit"]
TRAVEL_MODES: tuple[TravelMode, ...] = get_args(TravelMode)

MARGIN_MINUTES = 5  # kept in hand after a ride
_EARLY_SECONDS = 120  # at the first stop, where there is the time
_SAMPLES = 5  # times of leaving, whose median is typical
_USUAL_WALK = 15  # minutes to or from a stop, for typical times
_LONGEST_MINUTES = 12 * 60  # that a journey is looked for before the time at which it should end
_WAYS_KEPT = 4096


class Spot(Protocol):
    @property
    def lat(self) -> float: ...
    @property
    def lon(self) -> float: ...
    @property
    def name(self) -> str | None: ...


@dataclass(frozen=True, eq=False)
class Travel:
    streets: Streets | None
    transit: Transit | None
    zone: ZoneInfo
    mode: TravelMode = "walk"
    wheelchair: bool = False
    hiking: bool = False  # mountain paths may be taken
    spare_seconds: int = 0  # by which a walk must reach the first stop before its ride leaves

    @property
    def timetabled(self) -> bool:
        """Whether a journey's length depends on when it begins."""
        return self.mode == "transit" and self.transit is not None

    def is_known_on(self, day: date) -> bool:
        """Whether there is a timetable, and every ride that it offers on that day is for that very day."""
        stand_ins = {feed.stand_in(day) for feed in self.transit.feeds} if self.transit else set()
        return stand_ins - {None} == {day}

    def times(self, lat: Floats, lon: Floats, during: Sequence[tuple[datetime, datetime]] = ()) -> TravelTimes:
        """Between every two points. Where they are `timetabled`, these are only typical of the spans in `during`."""
        times = travel_times_between((lat, lon), (lat, lon), self._street_mode, self._usable_streets)
        if not (self.timetabled and (leaving := _spread(during))):
            return times
        sampled = self._finder.table((lat, lon), (lat, lon), times.minutes, leaving, _USUAL_WALK)
        return times._replace(minutes=np.median(sampled, axis=0))

    def times_at(
        self, origins: tuple[Floats, Floats], targets: tuple[Floats, Floats], leaving: Sequence[datetime]
    ) -> Floats:
        """Minutes by time of leaving, origin and target. Both of those are given as latitudes and longitudes."""
        minutes = travel_times_between(origins, targets, self._street_mode, self._usable_streets).minutes
        if not self.timetabled:
            return np.broadcast_to(minutes, (len(leaving), *minutes.shape))
        return self._finder.table(origins, targets, minutes, [ceil(at.timestamp()) for at in leaving])

    def journey(self, origin: Spot, target: Spot, at: datetime) -> Journey | None:
        """The earliest arrival, but for a few minutes that walking or fewer changes may cost. None without a way."""
        at, way = at.astimezone(self.zone), self._way(origin, target)
        if self.timetabled and (found := self._earliest(origin, target, at.timestamp())) and found.rides:
            legs = list(self._legs(origin, target, at.timestamp(), found))
            return Journey(at, self._moment(found.arrive), legs, MARGIN_MINUTES, self.notes(legs))
        if way.minutes == np.inf:
            return None
        leg = self._leg(origin, target, at.timestamp(), at.timestamp() + ceil(60 * way.minutes))
        return Journey(at, leg.arrive, [leg] if way.minutes else [], notes=self.notes([leg]))

    def arrival(self, origin: Spot, target: Spot, at: datetime) -> tuple[datetime, int] | None:
        """The `arrive` and the `margin` of a journey by the timetable, in a tenth of the time that its legs take."""
        found = self._earliest(origin, target, at.timestamp())
        return found and (self._moment(found.arrive), MARGIN_MINUTES * bool(found.rides))

    def journey_by(self, origin: Spot, target: Spot, arrive: datetime) -> Journey | None:
        """The one that leaves last, a whole number of minutes before `arrive`."""
        due, direct = arrive.timestamp(), self._way(origin, target).minutes
        enough = ceil(min(direct, _LONGEST_MINUTES) if self.timetabled or direct == np.inf else direct)
        too_few = -1 if self.timetabled else enough - 1
        while enough - too_few > 1:
            tried = (enough + too_few) // 2
            found = self._earliest(origin, target, due - 60 * tried)
            too_few, enough = (too_few, tried) if found and found.arrive <= due else (tried, enough)
        journey = self.journey(origin, target, self._moment(due - 60 * enough))
        return journey if journey and journey.arrive.timestamp() <= due else None

    def notes(self, legs: Sequence[Leg]) -> list[Why]:
        """What a traveller should know before relying on these legs."""
        notes = [say("untimed_ferry")] * any(leg.by_ferry for leg in legs)
        if self.wheelchair and self.streets and not self.streets.knows_steps:
            notes.append(say("steps_not_known"))
        if self.wheelchair and (unsure := [leg.line for leg in legs if leg.is_ride and not leg.wheelchair]):
            notes.append(say("ride_access_not_known", lines=list(dict.fromkeys(unsure))))
        if self.mode == "transit" and legs:
            notes += self._on_timetables(legs[0].depart.date(), {leg.feed for leg in legs if leg.assumed})
        return notes

    def _on_timetables(self, day: date, assumed: set[str | None]) -> Iterator[Why]:
        if self.transit is None:
            yield say("no_timetable")
            return
        for feed in self.transit.feeds:
            if feed.stand_in(day) is None:
                yield say("timetable_lacking", agency=feed.name, day=day.isoformat())
            elif feed.name in assumed and feed.dates:
                first, last = (each.isoformat() for each in feed.dates)
                yield say("timetable_assumed", agency=feed.name, first=first, last=last)

    def _earliest(self, origin: Spot, target: Spot, leave: float) -> EarliestArrival | None:
        way, ends = self._way(origin, target), ((origin.lat, origin.lon), (target.lat, target.lon))
        # A ride in the timetable is better than a guess at a ferry, or a long straight line off the map.
        is_doubtful = way.estimated and self.streets is not None and way.minutes > _USUAL_WALK
        if way.by_ferry or is_doubtful:
            found = self._finder.earliest(*ends, np.inf if way.by_ferry else 2 * way.minutes, ceil(leave))
            if found and found.rides:
                return found
        return self._finder.earliest(*ends, way.minutes, ceil(leave))

    def _legs(self, origin: Spot, target: Spot, at: float, found: EarliestArrival) -> Iterator[Leg]:
        here, previous = origin, None
        for leg, boarding, leaving, seconds in self._finder.rides((origin.lat, origin.lon), found):
            if previous is None and seconds:
                seconds -= self.spare_seconds
                at = max(at, 60 * ((leg.depart.timestamp() - _EARLY_SECONDS - seconds) // 60))
                yield self._leg(here, boarding, at, at + seconds)
            elif previous and (previous.feed, previous.to_stop_id) != (leg.feed, leg.from_stop_id):
                yield self._change(here, boarding, previous.arrive.timestamp(), seconds)
            yield leg
            here, previous = leaving, leg
        if previous and found.arrive > previous.arrive.timestamp():
            yield self._leg(here, target, previous.arrive.timestamp(), found.arrive)

    def _change(self, origin: Spot, target: Spot, at: float, most_seconds: int) -> Leg:
        """Where the streets take longer than the change may, it is made within a station."""
        way = self._way(origin, target)
        if 60 * way.minutes > most_seconds:
            ends = np.array([(origin.lat, origin.lon), (target.lat, target.lon)])
            way = Way(float(estimated_minutes(distance_km(*ends[0], *ends[1]), "walk")), "walk", ends, True)
        return self._leg(origin, target, at, at + min(ceil(60 * way.minutes), most_seconds), way)

    def _leg(self, origin: Spot, target: Spot, depart: float, arrive: float, way: Way | None = None) -> Leg:
        way = way or self._way(origin, target)
        times, drawn = (self._moment(depart), self._moment(arrive)), polyline.encode(way.points.tolist())
        return Leg(way.mode, origin.name, target.name, *times, drawn, way.estimated, way.by_ferry)

    def _way(self, origin: Spot, target: Spot) -> Way:
        ends = (origin.lat, origin.lon), (target.lat, target.lon)
        if (way := self._ways.get(ends)) is None:
            if len(self._ways) > _WAYS_KEPT:
                self._ways.clear()
            way = self._ways[ends] = travel_way(*ends, self._street_mode, self._usable_streets)
        return way

    def _moment(self, timestamp: float) -> datetime:
        return datetime.fromtimestamp(timestamp, self.zone)

    @cached_property
    def _ways(self) -> dict[tuple[Point, Point], Way]:
        return {}

    @cached_property
    def _finder(self) -> RideFinder:
        assert self.transit is not None
        return RideFinder(self.transit, self._usable_streets, self._variant, self.zone, self.spare_seconds)

    @property
    def _street_mode(self) -> Mode:
        return "walk" if self.mode == "transit" else self.mode

    @property
    def _variant(self) -> Variant | None:
        return "wheelchair" if self.wheelchair else "hiking" if self.hiking else None

    @property
    def _usable_streets(self) -> Streets | None:
        return self.streets.variant(self._variant) if self.streets and self._variant else self.streets


def _spread(spans: Iterable[tuple[datetime, datetime]]) -> list[int]:
    """Unix times all through the spans. They are uneven, so as not to fall in step with an hourly bus."""
    lasting = [(begin.timestamp(), end.timestamp()) for begin, end in spans if end > begin]
    shares = (0.3 + 0.618034 * np.arange(_SAMPLES)) % 1
    chosen = [lasting[sample * len(lasting) // _SAMPLES] for sample in range(_SAMPLES)] if lasting else []
    return [int(begin + share * (end - begin)) for share, (begin, end) in zip(shares, chosen, strict=False)]
