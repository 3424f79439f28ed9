"""The ids of places, visitors, visits and trips."""

import polars as pl

from nextstop.importing import cells
from nextstop.importing.columns import REQUIRED
from nextstop.importing.options import ImportOptions
from nextstop.importing.sheet import Sheet


def ids(sheet: Sheet, name: str, options: ImportOptions) -> pl.Series:
    """A float too large to be exact is no id any more."""
    raw = cells.column(sheet, name, options)
    if raw.dtype.is_float():
        exact = 2**53 if raw.dtype == pl.Float64 else 2**24
        raw = raw.set(raw.abs().fill_null(0) >= exact, None).cast(pl.Float64)
    written = cells.text(raw).alias(name)
    if not sheet.typed and not sheet.verbatim and written.str.starts_with('="').any():
        # How an export keeps a spreadsheet from dropping leading zeros.
        return written.str.replace(r'^="(.+)"$', "$1")
    return written


def reject_unusable(sheet: Sheet, rows: pl.DataFrame, name: str) -> pl.DataFrame:
    if name not in sheet.columns:
        return rows
    rows = cells.reject_rounded(sheet, rows, name)
    if name not in REQUIRED[sheet.account.table]:
        return rows
    if not sheet.typed and rows[name].count() > 1 and rows[name].str.contains(r"^[0-9]+\.0$").all():
        sheet.warnings.append(
            f"{sheet.account.name}: every {name} ends in .0, as pandas writes whole numbers once one is missing. "
            "Ids are text, so 7.0 is not 7."
        )
    reason = f"is no usable {name}" if sheet.rows[sheet.columns[name]].dtype.is_float() else f"has no {name}"
    return sheet.reject(rows, pl.col(name).is_null(), name, reason, "Fill it in, as text.")
