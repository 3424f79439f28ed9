"""When a sheet's visits began and ended, from the one to three columns that tell it."""

import re

import polars as pl

from nextstop.core.errors import InputError
from nextstop.core.wording import shortened
from nextstop.importing import cells
from nextstop.importing.columns import plain
from nextstop.importing.options import ImportOptions
from nextstop.importing.sheet import LINE, Sheet
from nextstop.importing.times import CLOCK_ALONE, UnsettledDatesError, parse_times

_FEWEST_CONVERTED = 5  # fewer may all fall before the 13th by chance


def written_times(sheet: Sheet, options: ImportOptions) -> pl.DataFrame:
    time, day, left = (cells.stated(cells.column(sheet, name, options)) for name in ("time", "date", "left"))
    if "date" in sheet.columns and (time.dtype == pl.Time or _is_clock(time).any()):
        time = _on_day(day, time).fill_null(cells.as_written(time)).fill_null(cells.as_written(day))
    elif "date" in sheet.columns:
        sheet.account.ignored.append(sheet.columns.pop("date"))
    if not sheet.typed and _is_half_converted(time):
        sheet.warnings.append(
            f"{sheet.account.name}: dates after the 12th are written in another style than the others. If a "
            "spreadsheet converted the others, it has swapped their days and months: import the original export."
        )
    day_first = options.day_first
    if time.dtype == left.dtype == pl.String and left.count():  # either column may settle day and month for both
        both = _parsed(sheet, pl.concat([time, left]), day_first)
        arrived, departed = both[: len(time)], both[len(time) :]
    else:
        arrived = _parsed(sheet, time, day_first)
        departed = _parsed(sheet, left, day_first) if left.count() else arrived.clear(len(arrived))
    if sheet.utc or re.search("^utc|utc$", plain(sheet.columns["time"])):
        in_utc = pl.col("offset").fill_null(pl.when("has_clock").then(pl.lit(0, pl.Int32)))
        arrived, departed = arrived.with_columns(in_utc), departed.with_columns(in_utc)
    if (by_clock := _is_clock(left)).any():
        same_day = _parsed(sheet, _on_day(arrived["wall"].dt.date(), left), day_first)["wall"]
        next_day = same_day.dt.offset_by("1d").zip_with(same_day < arrived["wall"], same_day)
        departed = departed.with_columns(
            next_day.zip_with(by_clock, departed["wall"]), arrived["offset"].zip_with(by_clock, departed["offset"])
        )
    return arrived.with_columns(
        timed=time.is_not_null(),
        has_left=left.is_not_null(),
        left_wall=departed["wall"],
        left_offset=departed["offset"],
    )


def _is_half_converted(time: pl.Series) -> bool:
    """A spreadsheet that expects 3/14 takes 2/3 for a date, the wrong one, and leaves 14/3 as text."""
    as_text = time.filter(time.str.contains(r"^\d\d?[-./]\d\d?[-./]"))
    if not len(as_text) or not as_text.str.contains(r"^(?:\d\d?[-./])?(?:1[3-9]|[23]\d)[-./]").all():
        return False
    converted = time.filter(time.str.contains(r"^\d{4}-"))
    return len(converted) >= _FEWEST_CONVERTED and converted.str.contains(r"^\d{4}-\d\d-(?:0\d|1[0-2])").all()


def _is_clock(column: pl.Series) -> pl.Series:
    if column.dtype == pl.String:
        return column.str.contains(CLOCK_ALONE).fill_null(False)
    return column.is_not_null() & (column.dtype == pl.Time)


def _on_day(day: pl.Series, clock: pl.Series) -> pl.Series:
    days = cells.as_written(day).str.replace(r"[ T]00:00:00(?:\.0+)?$", "")
    return days + " " + cells.as_written(clock).str.extract(CLOCK_ALONE)


def _parsed(sheet: Sheet, column: pl.Series, day_first: bool | None) -> pl.DataFrame:
    try:
        return parse_times(column, day_first)
    except UnsettledDatesError as unsettled:
        position = int((column == unsettled.value).arg_true()[0])
        name = "left" if position >= len(sheet.rows) else "date" if "date" in sheet.columns else "time"
        where = sheet.where(sheet.rows[LINE][position % len(sheet.rows)], sheet.columns[name])
        raise InputError(
            f"{where}: the column does not settle the order of day and month in {shortened(unsettled.value)}. "
            "If the year comes last, give --day-first or --month-first (in Python, day_first=True or False). "
            "Otherwise write dates like 2024-03-14."
        ) from None
