"""A sheet's visits, cleaned, with their times still as written."""

import polars as pl

from nextstop.core.errors import InputError
from nextstop.importing import cells
from nextstop.importing.identifiers import ids, reject_unusable
from nextstop.importing.options import ImportOptions
from nextstop.importing.places.rows import MISSING
from nextstop.importing.sheet import LINE, Sheet
from nextstop.importing.visits.events import with_kinds
from nextstop.importing.visits.times import written_times

_IDS = ("user_id", "place_id", "visit_id", "trip_id")
_SPLITS = {"train": "train", "training": "train", "test": "test", "testing": "test"} | dict.fromkeys(
    ["validation", "valid", "val", "dev"], "validation"
)
_OFF_SCALE_SHARE = 0.1  # more ratings than this off the scale are no slips


def clean_visits(sheet: Sheet, options: ImportOptions) -> pl.DataFrame:
    rating, split = (cells.stated(cells.column(sheet, name, options)) for name in ("rating", "split"))
    rows = sheet.rows.select(
        LINE,
        *(ids(sheet, name, options) for name in _IDS),
        text=cells.text(cells.column(sheet, "text", options)),
        rating=cells.number(rating, unit=r"stars?|★" + ("" if options.rating_scale else r"|(?:/|(?:out )?of)\s*5")),
        rated=rating.is_not_null(),
        split=cells.mapped(split, lambda word: _SPLITS.get(word.lower())),
        has_split=split.is_not_null(),
    ).hstack(written_times(sheet, options))
    rows = with_kinds(sheet, rows, options)
    for name in _IDS:
        rows = reject_unusable(sheet, rows, name)
    rows = cells.reject_rounded(sheet, rows, "time")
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
