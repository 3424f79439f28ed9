"""Leaving one spot at a given time: when another is reached, and by which legs. One interface serves every mode."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime
from math import ceil
from typing import Literal, Protocol, TypeAlias, get_args
from zoneinfo import ZoneInfo

import numpy as np
import polyline

from nextstop.core.arrays import Floats
from nextstop.geo.legs import Journey, Leg
from nextstop.geo.streets.network import Mode, Streets
from nextstop.geo.travel import TravelTimes, travel_times, travel_way
from nextstop.messages import Why, say

TravelMode: TypeAlias = Literal["walk", "cycle", "drive", "transit"]
TRAVEL_MODES: tuple[TravelMode, ...] = get_args(TravelMode)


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
    transit: None
    zone: ZoneInfo
    mode: TravelMode = "walk"
    wheelchair: bool = False
    hiking: bool = False  # mountain paths may be taken

    @property
    def timetabled(self) -> bool:
        """Whether a journey's length depends on when it begins."""
        return False

    def times(self, lat: Floats, lon: Floats, during: Sequence[tuple[datetime, datetime]] = ()) -> TravelTimes:
        """Between every two points. Where they are `timetabled`, these are only typical of the spans in `during`."""
        return travel_times(lat, lon, self._street_mode, self._usable_streets)

    def journey(self, origin: Spot, target: Spot, at: datetime) -> Journey | None:
        """The earliest arrival, or None if there is no way."""
        way = travel_way((origin.lat, origin.lon), (target.lat, target.lon), self._street_mode, self._usable_streets)
        if way.minutes == np.inf:
            return None
        at, arrive = (datetime.fromtimestamp(at.timestamp() + ceil(60 * each), self.zone) for each in (0, way.minutes))
        drawn = polyline.encode(way.points.tolist())
        legs = [Leg(way.mode, origin.name, target.name, at, arrive, drawn, way.estimated, way.by_ferry)]
        return Journey(at, arrive, legs if way.minutes else [], notes=self.notes(legs))

    def journey_by(self, origin: Spot, target: Spot, arrive: datetime) -> Journey | None:
        """The one that leaves last, on a whole minute before `arrive`."""
        if (journey := self.journey(origin, target, arrive)) is None:
            return None
        leaving = arrive.timestamp() - 60 * ceil(journey.minutes)
        return self.journey(origin, target, datetime.fromtimestamp(leaving, self.zone))

    def notes(self, legs: Sequence[Leg]) -> list[Why]:
        """What a traveller should know before relying on these legs."""
        notes = [say("untimed_ferry")] * any(leg.by_ferry for leg in legs)
        if self.wheelchair and self.streets and not self.streets.knows_steps:
            notes.append(say("steps_not_known"))
        return notes

    @property
    def _street_mode(self) -> Mode:
        return "walk" if self.mode == "transit" else self.mode

    @property
    def _usable_streets(self) -> Streets | None:
        if self.streets and (self.wheelchair or self.hiking):
            return self.streets.variant("wheelchair" if self.wheelchair else "hiking")
        return self.streets
