"""On which dates each service runs."""

from datetime import date

import numpy as np
import polars as pl

from nextstop.core.errors import InputError
from nextstop.geo.transit.feed import Calendar
from nextstop.importing.gtfs.files import FeedFiles, index_in

_WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday"
_LAST_DAY = date(2100, 1, 1).toordinal()  # feeds say 99991231 for "until further notice"


def read_calendar(files: FeedFiles) -> tuple[pl.Series, Calendar]:
    """The services' ids, and their calendar."""
    weekly = files.read("calendar.txt", f"service_id {_WEEKDAYS} start_date end_date")
    weekly = weekly.unique(pl.exclude("line"), keep="first", maintain_order=True)
    single = files.read("calendar_dates.txt", "service_id date exception_type")
    if weekly.is_empty() and single.is_empty():
        raise InputError(f"{files.path} has no dates: a GTFS feed needs calendar.txt or calendar_dates.txt.")
    if len(weekly):
        files.check_key("calendar.txt", weekly, "service_id")
    files.check("calendar_dates.txt", single, pl.col("service_id").is_null(), "service_id", "")
    ids = pl.concat([weekly["service_id"], single["service_id"]]).unique(maintain_order=True)
    first, last, weekdays = np.ones(len(ids), np.int32), np.zeros(len(ids), np.int32), np.zeros((len(ids), 7), bool)
    first[: len(weekly)], last[: len(weekly)] = (
        _days(files, "calendar.txt", weekly, f"{end}_date") for end in ("start", "end")
    )
    for at, name in enumerate(_WEEKDAYS.split()):
        weekdays[: len(weekly), at] = _choice(files, "calendar.txt", weekly, name, "0")
    exceptions = single.select(
        index_in("service_id", ids),
        _days(files, "calendar_dates.txt", single, "date"),
        _choice(files, "calendar_dates.txt", single, "exception_type", "2"),
    ).unique(["service_id", "date"], keep="last", maintain_order=True)
    service, day, runs = (column.to_numpy() for column in exceptions)
    differs = runs != (weekdays[service, (day - 1) % 7] & (first[service] <= day) & (day <= last[service]))
    return ids, Calendar(first, last, weekdays, day[differs], service[differs])


def _days(files: FeedFiles, name: str, rows: pl.DataFrame, column: str) -> pl.Series:
    day = pl.col(column).str.to_date("%Y%m%d", strict=False).cast(pl.Int32) + date(1970, 1, 1).toordinal()
    return files.parsed(name, rows, column, day.clip(8, _LAST_DAY), "a date such as 20270403")


def _choice(files: FeedFiles, name: str, rows: pl.DataFrame, column: str, no: str) -> pl.Series:
    is_yes = pl.when(pl.col(column).is_in(["1", no])).then(pl.col(column) == "1")
    return files.parsed(name, rows, column, is_yes, f"1 or {no}")
