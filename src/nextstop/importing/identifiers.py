"""The ids of places, visitors, visits and trips."""

import polars as pl

from nextstop.importing import cells
from nextstop.importing.options import ImportOptions
from nextstop.importing.sheet import Sheet


def ids(sheet: Sheet, name: str, options: ImportOptions) -> pl.Series:
    """A float too large to be exact is no id any more."""
    raw = cells.column(sheet, name, options)
    if raw.dtype.is_float():
        exact = 2**53 if raw.dtype == pl.Float64 else 2**24
        raw = raw.set(raw.abs().fill_null(0) >= exact, None).cast(pl.Float64)
    return cells.text(raw).alias(name)


def reject_without(sheet: Sheet, rows: pl.DataFrame, name: str) -> pl.DataFrame:
    reason = f"is no usable {name}" if sheet.rows[sheet.columns[name]].dtype.is_float() else f"has no {name}"
    return sheet.reject(rows, pl.col(name).is_null(), name, reason, "Fill it in, as text.")
