"""Cells as text, numbers and truth values. Typed columns are taken as they are."""

from collections.abc import Callable

import polars as pl

from nextstop.core.arguments import several
from nextstop.core.errors import InputError
from nextstop.importing.options import ImportOptions
from nextstop.importing.sheet import LINE, Sheet, on_lines, printable

_NO_VALUE = ["n/a", "#n/a", "na", "nan", "nat", "null", "none", "-", "–", "—", "?", "\\n", "<na>", "unknown"]
_TRUTH = dict.fromkeys(["true", "yes", "y", "t", "1", "1.0", "x", "wahr", "vrai", "verdadero"], True) | dict.fromkeys(
    ["false", "no", "n", "f", "0", "0.0", "falsch", "faux", "falso"], False
)
_UNSEEN = r"\x1b\[[0-9;]*[A-Za-z]|[\x00\x1b\u200b\ufeff]"


def column(sheet: Sheet, name: str, options: ImportOptions) -> pl.Series:
    """A field's cells, trimmed, and null where they are empty or declared missing."""
    if name not in sheet.columns:
        return pl.repeat(None, len(sheet.rows), dtype=pl.String, eager=True)
    cells = sheet.rows[sheet.columns[name]]
    if cells.dtype.is_nested() or cells.dtype in (pl.Binary, pl.Object):
        raise InputError(
            f"{sheet.account.name}, column {cells.name!r}: {name} cannot be read from {cells.dtype.base_type()} "
            f"values. Convert the column, or leave it out with --column {name}=."
        )
    return present(cells, options)


def present(cells: pl.Series, options: ImportOptions) -> pl.Series:
    words = [str(word).strip() for word in several(options.missing)]
    if cells.dtype in (pl.Categorical, pl.Enum, pl.Null):
        cells = cells.cast(pl.String)
    if cells.dtype == pl.String:
        padded = cells.str.contains(r"^\s") | cells.str.contains(r"\s$")
        cells = _mended(cells, padded, lambda some: some.str.strip_chars())
        return _without(cells, cells.is_in(["", *words]) if words else cells.str.len_bytes() == 0)
    if cells.dtype.is_float():
        cells = cells.fill_nan(None)
    if cells.dtype.is_numeric() and words:
        return _without(cells, cells.cast(pl.Float64).is_in(_floats(pl.Series(words)).implode()))
    return cells


def _without(cells: pl.Series, absent: pl.Series) -> pl.Series:
    return cells.set(absent.fill_null(False), None) if absent.any() else cells


def _floats(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.Float64, strict=False)


def as_written(cells: pl.Series) -> pl.Series:
    """Text, in which the whole numbers that pandas makes floats of are 7 and not 7.0."""
    written = printable(cells)
    return written.str.strip_suffix(".0") if cells.dtype.is_float() else written


def mapped(cells: pl.Series, rewrite: Callable[[str], str | None]) -> pl.Series:
    """Each distinct cell is rewritten once."""
    written = as_written(cells)
    distinct = written.drop_nulls().unique()
    rewritten = pl.Series([rewrite(cell) for cell in distinct], dtype=pl.String)
    return written.replace_strict(distinct, rewritten, default=None, return_dtype=pl.String)


def text(cells: pl.Series) -> pl.Series:
    """Text in one spelling, so that ids, names and reviews which look the same are the same."""
    written = as_written(cells)
    beyond_ascii = written.str.len_bytes() != written.str.len_chars()
    return _mended(written, beyond_ascii | written.str.contains(r"[\r\x00\x1b]"), _in_one_spelling)


def _mended(cells: pl.Series, suspect: pl.Series, mend: Callable[[pl.Series], pl.Series]) -> pl.Series:
    """Rewriting every cell would copy every review."""
    positions = suspect.arg_true()
    return cells.clone().scatter(positions, mend(cells.gather(positions))) if len(positions) else cells


def _in_one_spelling(cells: pl.Series) -> pl.Series:
    tidy = cells.str.replace_all(r"\r\n?", "\n").str.replace_all(_UNSEEN, "")
    tidy = tidy.str.replace_all("\u00a0", " ").str.strip_chars()
    tidy = _mended(tidy, tidy.str.contains(r"[^\x00-\u02ff\u2010-\u2030]"), lambda rest: rest.str.normalize("NFC"))
    return _without(tidy, tidy == "")


def stated(cells: pl.Series) -> pl.Series:
    """Where a number, a time or a truth value is due, `n/a` and the like are empty cells."""
    if cells.dtype != pl.String or cells.null_count() == len(cells):
        return cells
    short = cells.filter(cells.str.len_bytes() <= max(map(len, _NO_VALUE))).unique()
    return _without(cells, cells.is_in(short.filter(short.str.to_lowercase().is_in(_NO_VALUE)).implode()))


def reject_rounded(sheet: Sheet, rows: pl.DataFrame, name: str) -> pl.DataFrame:
    """A spreadsheet saves a long number as it shows it, 1.23457E+15, so that different ids and times become one."""
    if sheet.typed or sheet.verbatim:
        return rows
    is_rounded = sheet.rows[sheet.columns[name]].str.contains(r"^\s*[1-9](?:[.,][0-9]{1,5})?E\+[0-9]{2}\s*$")
    reason = "is a long number that a spreadsheet has rounded"
    mend = "Import the original export, or format the column as text before opening it."
    return sheet.reject(rows, on_lines(sheet.rows[LINE].filter(is_rounded)), name, reason, mend)


def number(cells: pl.Series, unit: str = "") -> pl.Series:
    """Null where a cell is no finite number. No field runs into the thousands, so a comma is a decimal comma."""
    numbers = _floats(cells) if cells.dtype.is_numeric() or cells.dtype == pl.String else _floats(as_written(cells))
    if cells.dtype == pl.String and numbers.null_count() > cells.null_count():
        typed = cells.str.normalize("NFKC").str.replace_many(["−", ","], ["-", "."])
        numbers = _floats(typed.str.replace(rf"(?i)\s*(?:{unit})$", ""))
    return _without(numbers, ~numbers.is_finite())


def truth(cells: pl.Series) -> pl.Series:
    if cells.dtype == pl.Boolean:
        return cells
    return as_written(cells).str.to_lowercase().replace_strict(_TRUTH, default=None, return_dtype=pl.Boolean)
