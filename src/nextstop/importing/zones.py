"""The guide's time zone, and what it makes of written times."""

from collections import Counter
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import polars as pl

from nextstop.core.errors import InputError

_SAMPLE = 200


def land_zones(lat: pl.Series, lon: pl.Series) -> Counter[str | None]:
    """The zones of an even sample of the points; None for those at sea or on Antarctica."""
    points = pl.DataFrame({"lon": lon, "lat": lat}).drop_nulls().filter(pl.col("lat").abs() <= 90)
    if not len(points):
        return Counter()
    from tzfpy import get_tz  # loads its map

    found = (get_tz(*point) for point in points.gather_every(len(points) // _SAMPLE + 1).iter_rows())
    return Counter(zone if zone and not zone.startswith(("Etc/", "Antarctica/")) else None for zone in found)


def instants(wall: pl.Series, offset: pl.Series, zone: str | None, repeated_hour: str = "earliest") -> pl.Series:
    """Written times in UTC. As in `zoneinfo`, a time that a clock change skipped keeps the offset from before it."""
    utc = wall - offset.fill_null(0).cast(pl.Int64) * timedelta(seconds=1)
    is_local = offset.is_null() & wall.is_not_null()
    if zone and is_local.any():
        local = wall.dt.replace_time_zone(zone, ambiguous=pl.Series([repeated_hour]), non_existent="null")
        local = local.dt.convert_time_zone("UTC").dt.replace_time_zone(None)
        if len(skipped := (local.is_null() & is_local).arg_true()):
            clocks: list[datetime] = wall.gather(skipped).to_list()
            local = local.scatter(skipped, [each - (ZoneInfo(zone).utcoffset(each) or timedelta()) for each in clocks])
        utc = local.zip_with(is_local, utc)
    return utc.dt.replace_time_zone("UTC")


def offsets(moments: pl.Series, zone: str) -> pl.Series:
    local = moments.dt.convert_time_zone(zone).dt.replace_time_zone(None)
    return (local - moments.dt.replace_time_zone(None)).dt.total_seconds().cast(pl.Int32)


def local_times(visits: pl.DataFrame) -> pl.Series:
    ahead = pl.duration(seconds=pl.col("offset").fill_null(0))
    return visits.select(pl.col("instant").dt.replace_time_zone(None) + ahead).to_series()


def moved_to(zone: str, visits: pl.DataFrame, old_zone: str | None) -> pl.DataFrame:
    """Stored visits under a zone that has only now become known, or that replaces another.

    Dates keep their day. While there was no zone, a time written without an offset was stored without one, and keeps
    its clock. Under a zone the two kinds of time look the same, so a change that would move them is refused.
    """
    has_clock = visits["has_clock"]
    if old_zone and (has_clock & (offsets(visits["instant"], zone) != visits["offset"])).any():
        raise InputError(
            f"The guide's visits were stored in the time zone {old_zone}, and their times differ in {zone}. "
            f"Leave out --timezone; or, if {old_zone} is wrong, import the original files into a new guide."
        )
    stated = visits["offset"].set(~has_clock, None)
    instant = instants(local_times(visits), stated, zone)
    left = visits["left"] + (instant - visits["instant"])
    return visits.with_columns(instant=instant, left=left, offset=offsets(instant, zone)).sort("instant", "key")
