"""A trip's days: when and where each starts and ends, on a clock of real minutes."""

import math
import re
from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from functools import cached_property
from zoneinfo import ZoneInfo

from nextstop.core.errors import RequestError
from nextstop.geo.hours import DAY_MINUTES
from nextstop.geo.legs import Point
from nextstop.messages import Why
from nextstop.planning.itinerary import Passage

END_OF_NIGHT = 6 * 60  # a day may run on until then
_CLOCK = re.compile(r"(\d\d?)(?:[:.h]?([0-5]\d)(?::00)?)? ?(am|pm)?")


@dataclass(frozen=True)
class Clock:
    """Minutes since 24 hours before a date's noon. Daytime has the same numbers on every date, clock change or not."""

    date: date
    zone: ZoneInfo

    def earliest(self, wall: float) -> int:
        """When the local clock has reached `wall` minutes after midnight for good."""
        return math.ceil(max(self._readings(wall)))

    def latest(self, wall: float) -> int:
        """When it first reaches them."""
        return math.floor(min(self._readings(wall)))

    def minute(self, moment: datetime) -> float:
        return (moment.timestamp() - self._zero) / 60

    def whole_minute(self, moment: datetime) -> int:
        return math.ceil(self.minute(moment))

    def moment(self, minute: float) -> datetime:
        return datetime.fromtimestamp(self._zero + 60 * minute, self.zone)

    def _readings(self, wall: float) -> Iterable[float]:
        if self._steady:
            return (wall + DAY_MINUTES / 2,)
        local = datetime.combine(self.date, time(), self.zone) + timedelta(minutes=wall)
        return (self.minute(local.replace(fold=fold)) for fold in (0, 1))

    @cached_property
    def _zero(self) -> float:
        return datetime.combine(self.date, time(12), self.zone).timestamp() - 60 * DAY_MINUTES

    @cached_property
    def _steady(self) -> bool:
        return self.moment(0).utcoffset() == self.moment(3 * DAY_MINUTES).utcoffset()


@dataclass(frozen=True)
class Outing:
    """A day, or what is left of it."""

    clock: Clock
    first: int
    last: int
    start: Point
    end: Point
    eaten: frozenset[str] = frozenset()  # the meals that are behind the visitor
    notes: tuple[Why, ...] = ()
    passages: tuple[Passage, ...] = ()  # booked journeys that lie ahead in it
    vehicle: Point | None = None  # where the car or bicycle stands, if not at the start
    way_made: tuple[int, int] | None = None  # the minutes of the first way, if it was gone before the present break

    @property
    def minutes(self) -> int:
        return max(0, self.last - self.first)


def wall_minutes(value: object, name: str) -> int:
    """Minutes after midnight, from a `time` or text such as 09:00, 9 or 6pm."""
    if isinstance(value, time):
        return 60 * value.hour + value.minute
    if found := _CLOCK.fullmatch(str(value).strip().lower()):
        hour, minute, half = int(found[1]), int(found[2] or 0), found[3]
        if half and 1 <= hour <= 12:
            return 60 * (hour % 12 + 12 * (half == "pm")) + minute
        if not half and 60 * hour + minute <= DAY_MINUTES:
            return 60 * hour + minute
    raise RequestError(f"`{name}` is {str(value)[:60]!r}. Write a time of day, such as 09:00.")
