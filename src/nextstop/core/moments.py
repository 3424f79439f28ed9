"""Points in time as the guide keeps them: an instant, the local offset, and how much of it is known."""

from datetime import UTC, date, datetime, time, timedelta
from typing import NamedTuple, Self
from zoneinfo import ZoneInfo

UNKNOWN, DATE, CLOCK = 0, 1, 2
HOUR = 3600.0
DAY = 24 * HOUR


class Moment(NamedTuple):
    instant: float  # seconds since 1970 UTC; a date stands at its local midnight
    offset: int  # seconds that local time is ahead of UTC
    precision: int

    @classmethod
    def of(cls, when: date | None, zone: ZoneInfo) -> Self:
        """A time without an offset is local time in `zone`."""
        if when is None:
            return cls(0.0, 0, UNKNOWN)
        local = local_time(when, zone)
        offset = local.utcoffset()
        assert offset is not None
        return cls(local.timestamp(), int(offset.total_seconds()), CLOCK if isinstance(when, datetime) else DATE)


def offset_at(instant: float, zone: ZoneInfo) -> int:
    return int((datetime.fromtimestamp(instant, zone).utcoffset() or timedelta()).total_seconds())


def utc_text(instant: float) -> str:
    return datetime.fromtimestamp(instant, UTC).isoformat(timespec="seconds")


def local_time(when: date, zone: ZoneInfo) -> datetime:
    if not isinstance(when, datetime):
        return datetime.combine(when, time(), zone)
    return when.astimezone(zone) if when.tzinfo else when.replace(tzinfo=zone)
