"""A journey from door to door, and its legs."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from datetime import datetime, tzinfo
from typing import Any, NamedTuple, Self

import polyline

from nextstop.messages import Why, say, texts


class Point(NamedTuple):
    lat: float
    lon: float
    name: str | None = None


@dataclass(frozen=True)
class Leg:
    mode: str  # walk, cycle or drive; for a ride its vehicle, such as bus or tram
    from_: str | None  # None for a position without a name
    to: str | None
    depart: datetime
    arrive: datetime
    polyline: str = field(repr=False)  # its way on the map, in the Encoded Polyline format
    estimated: bool = False  # from the straight line, as no street is known there
    by_ferry: bool = False  # partly, on one that is on the map and in no timetable
    # The rest is for rides.
    line: str | None = None
    headsign: str | None = None
    colour: str | None = None  # as #rrggbb
    text_colour: str | None = None
    platform: str | None = None
    stops: int | None = None  # how many to stay on for
    every_minutes: int | None = None  # where the timetable gives only an interval, and no departures
    wheelchair: bool | None = None  # True if the feed says so of the vehicle and of both stops
    assumed: bool = False  # the timetable does not cover the date, so the times are those of the same weekday
    feed: str | None = None
    trip_id: str | None = None
    from_stop_id: str | None = None
    to_stop_id: str | None = None

    @property
    def is_ride(self) -> bool:
        return self.trip_id is not None

    @property
    def path(self) -> list[tuple[float, float]]:
        """Lat and lon along the way."""
        return polyline.decode(self.polyline)

    def how(self) -> Why:
        """Such as "Tram 4 towards Munkkiniemi, from platform 2", or "on foot"."""
        if not self.is_ride:
            return say("leg_estimated", mode=self.mode) if self.estimated else say(f"by_{self.mode}")
        ride = say("ride", vehicle=self.mode, line=self.line, headsign=self.headsign)
        if self.platform:
            ride = say("ride_from_platform", ride=ride, platform=self.platform)
        if self.every_minutes:
            ride = say("ride_every", ride=ride, minutes=self.every_minutes)
        return say("ride_assumed", ride=ride) if self.assumed else ride

    def to_dict(self) -> dict[str, Any]:
        plain = {name.rstrip("_"): value for name, value in vars(self).items()}
        plain |= {"depart": self.depart.isoformat(), "arrive": self.arrive.isoformat()}
        return plain if self.is_ride else {name: plain[name] for name in _OF_EVERY_LEG}

    @classmethod
    def from_dict(cls, plain: Mapping[str, Any], zone: tzinfo) -> Self:
        fields = {"from_" if name == "from" else name: value for name, value in plain.items()}
        times: dict[str, Any] = {
            name: datetime.fromisoformat(plain[name]).astimezone(zone) for name in ("depart", "arrive")
        }
        return cls(**fields | times)


_OF_EVERY_LEG = ("mode", "from", "to", "depart", "arrive", "polyline", "estimated", "by_ferry")


@dataclass(frozen=True)
class Journey:
    at: datetime  # when the traveller is ready to leave; the first leg may set out later
    arrive: datetime
    legs: list[Leg]
    margin: int = 0  # minutes to keep in hand before a booking or a closing time, since rides run late
    notes: list[Why] = field(default_factory=list)

    @property
    def minutes(self) -> float:
        """From `at` to arriving, waits included."""
        return (self.arrive.timestamp() - self.at.timestamp()) / 60

    def to_dict(self) -> dict[str, Any]:
        """As `nextstop journey --json` prints it."""
        return {
            "at": self.at.isoformat(),
            "arrive": self.arrive.isoformat(),
            "minutes": round(self.minutes, 2),
            "legs": [leg.to_dict() for leg in self.legs],
            "notes": texts(self.notes),
            "why": self.notes,
        }
