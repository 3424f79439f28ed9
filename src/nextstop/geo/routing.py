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
from nextstop.geo.travel import TravelTimes, travel_path, travel_times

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
        return travel_times(lat, lon, self._street_mode, self.streets)

    def journey(self, origin: Spot, target: Spot, at: datetime) -> Journey | None:
        """The earliest arrival, or None if there is no way."""
        ends = np.array([(origin.lat, origin.lon), (target.lat, target.lon)])
        minutes, by_street = (matrix.item(0, 1) for matrix in self.times(*ends.T))
        if minutes == np.inf:
            return None
        at, arrive = (datetime.fromtimestamp(at.timestamp() + ceil(60 * each), self.zone) for each in (0, minutes))
        path = travel_path((origin.lat, origin.lon), (target.lat, target.lon), self._street_mode, self.streets)
        leg = Leg(self._street_mode, origin.name, target.name, at, arrive, polyline.encode(path), not by_street)
        return Journey(at, arrive, [leg] if minutes else [])

    def journey_by(self, origin: Spot, target: Spot, arrive: datetime) -> Journey | None:
        """The one that leaves last, on a whole minute before `arrive`."""
        if (journey := self.journey(origin, target, arrive)) is None:
            return None
        leaving = arrive.timestamp() - 60 * ceil(journey.minutes)
        return self.journey(origin, target, datetime.fromtimestamp(leaving, self.zone))

    @property
    def _street_mode(self) -> Mode:
        return "walk" if self.mode == "transit" else self.mode
