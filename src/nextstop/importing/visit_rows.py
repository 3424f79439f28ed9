"""A sheet's visits, cleaned, with their times still as written."""

import polars as pl

from nextstop.core.errors import InputError
from nextstop.importing import cells
from nextstop.importing.account import shortened
from nextstop.importing.options import ImportOptions
from nextstop.importing.place_rows import MISSING, ids, reject_without
from nextstop.importing.sheet import LINE, Sheet
from nextstop.importing.times import CLOCK_ALONE, UnsettledDatesError, parse_times

_SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"} | dict.fromkeys(
    ["validation", "valid", "val", "dev"], "validation"
)
_OFF_SCALE_SHARE = 0.1  # more ratings than this off the scale are no slips


def clean_visits(sheet: Sheet, options: ImportOptions) -> pl.DataFrame:
    def given(name: str) -> pl.Series:
        return cells.stated(cells.column(sheet, name, options))

    rating, split = given("rating"), cells.as_written(given("split"))
    rows = sheet.rows.select(
        LINE,
        *(ids(sheet, name, options) for name in ("user_id", "place_id", "visit_id", "trip_id")),
        text=cells.text(cells.column(sheet, "text", options)),
        rating=cells.number(rating, unit=r"stars?|★" + ("" if options.rating_scale else r"|(?:/|(?:out )?of)\s*5")),
        rated=rating.is_not_null(),
        split=split.replace_strict(
            {word: _SPLITS.get(word.lower()) for word in split.drop_nulls().unique()},
            default=None,
            return_dtype=pl.String,
        ),
        has_split=split.is_not_null(),
    ).hstack(_times(sheet, given("time"), given("date"), given("left"), options))
    for name in ("user_id", "place_id"):
        rows = reject_without(sheet, rows, name)
    write_a_time = "Write it like 2024-03-14 or 2024-03-14 15:30."
    for bad, name, reason, mend in [
        (~pl.col("timed"), "time", "has no time", write_a_time),
        (pl.col("wall").is_null(), "time", "is not a date or a time", write_a_time),
        (pl.col("has_left") & pl.col("left_wall").is_null(), "left", "is not a time", f"{write_a_time} {MISSING}"),
        (pl.col("rated") & pl.col("rating").is_null(), "rating", "is not a rating", f"Write a number. {MISSING}"),
        (pl.col("has_split") & pl.col("split").is_null(), "split", "is no split", "Write train, validation or test."),
    ]:
        rows = sheet.reject(rows, bad, name, reason, mend)
    return _on_five_stars(sheet, rows, options).drop("timed", "has_left", "rated", "has_split")


def _times(sheet: Sheet, time: pl.Series, day: pl.Series, left: pl.Series, options: ImportOptions) -> pl.DataFrame:
    if "date" in sheet.columns and (time.dtype == pl.Time or _is_clock(time).any()):
        time = _on_day(day, time).fill_null(cells.as_written(day).set(time.is_not_null(), None))
    elif "date" in sheet.columns:
        sheet.account.ignored.append(sheet.columns.pop("date"))
    day_first = options.day_first
    if time.dtype == left.dtype == pl.String and left.count():  # either column may settle day and month for both
        both = _parsed(sheet, pl.concat([time, left]), day_first)
        arrived, departed = both[: len(time)], both[len(time) :]
    else:
        arrived = _parsed(sheet, time, day_first)
        departed = _parsed(sheet, left, day_first) if left.count() else arrived.clear(len(arrived))
    if sheet.utc:
        arrived = arrived.with_columns(pl.col("offset").fill_null(pl.when("has_clock").then(pl.lit(0, pl.Int32))))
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
            "Give --day-first or --month-first (in Python, day_first=True or False), or write dates like 2024-03-14."
        ) from None


def _on_five_stars(sheet: Sheet, rows: pl.DataFrame, options: ImportOptions) -> pl.DataFrame:
    lowest, highest = options.rating_scale or (1, 5)
    rating = pl.col("rating")
    above = rows.filter(rating > highest)
    if not options.rating_scale and len(above) > max(1, _OFF_SCALE_SHARE * rows["rating"].count()):
        # Rejecting these alone would keep a poor 5 out of 10 as five stars.
        raise InputError(
            f"{sheet.where(above[LINE][0], sheet.columns['rating'])}: {len(above):,} ratings are above 5, up to "
            f"{above['rating'].max():g}. Declare their scale, such as --rating-scale 1,10."  # type: ignore[str-bytes-safe]
        )
    mend = "Declare the scale with --rating-scale LOW,HIGH, or a number that means no rating with --missing."
    reason = f"is off the scale of {lowest:g} to {highest:g}"
    rows = sheet.reject(rows, ~rating.is_between(lowest, highest), "rating", reason, mend)
    if options.rating_scale is None:
        return rows
    return rows.with_columns((1 + 4 * (rating - lowest) / (highest - lowest)).round(12).alias("rating"))


def photos_as_visits(sheet: Sheet, photos: pl.DataFrame) -> pl.DataFrame:
    """A run of one trip's photos at one place is a visit, from its first photo to its last."""
    visit = pl.struct("user_id", "trip_id", "place_id").rle_id().alias("run")
    visits = (
        photos.sort("user_id", "trip_id", "wall", LINE)
        .group_by(visit)
        .agg(
            pl.exclude("left_wall", "left_offset").first(),
            left_wall=pl.col("wall").last(),
            left_offset=pl.col("offset").last(),
        )
    )
    sheet.account.merged += len(photos) - len(visits)
    return visits.sort(LINE).select(photos.columns)
