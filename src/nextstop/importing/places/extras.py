"""A place's other columns, as one JSON object."""

import json
from collections.abc import Iterable
from typing import Any

import polars as pl

from nextstop.core.arguments import several
from nextstop.importing.cells import present, stated
from nextstop.importing.options import ImportOptions
from nextstop.importing.sheet import RECORD, Sheet


def extras_of(sheet: Sheet, headers: list[str], options: ImportOptions) -> list[dict[str, Any]]:
    """For each row its values by header, None among them where a cell is empty."""
    rows = sheet.rows
    columns: dict[str, list[Any]] = {}
    records = [json.loads(record) for record in rows[RECORD]] if RECORD in rows.columns and headers else []
    for header in headers:
        if any(header in record for record in records):
            empty = ["", *several(options.missing)]
            columns[header] = [None if record.get(header) in empty else record.get(header) for record in records]
        else:
            cells = present(rows[header], options)
            columns[header] = (cells if sheet.typed else _typed(cells)).to_list()
    given: Iterable[Any] = rows[sheet.columns["extra"]].to_list() if "extra" in sheet.columns else [None] * len(rows)
    return [
        _as_object(packed) | dict(zip(columns, values, strict=True))
        for packed, *values in zip(given, *columns.values(), strict=True)
    ]


def _as_object(cell: Any) -> dict[str, Any]:
    """A column called `extra` holds JSON objects in an export; anything else there is one more value."""
    if cell is None or cell == "":
        return {}
    try:
        value = json.loads(cell) if isinstance(cell, str) else cell
    except (ValueError, RecursionError):
        value = cell
    return value if isinstance(value, dict) else {"extra": cell}


def _typed(cells: pl.Series) -> pl.Series:
    """Numbers or truth values where the whole column is beyond doubt; 007, +358 and 1,200 stay text."""
    values = stated(cells)
    if values.null_count() == len(values):
        return cells
    if values.str.to_lowercase().is_in(["true", "false"]).all():
        return values.str.to_lowercase() == "true"
    if (values.str.len_bytes() > 19).any() or values.str.contains(r"^-?\d{16}").any():
        return cells
    readings = [
        values.str.replace_all(f"[{group} \u00a0\u202f]", "").str.replace(",", ".").cast(pl.Float64, strict=False)
        for group, point in ((",", r"\."), (".", ","))
        if values.str.contains(
            rf"^-?(?:0|[1-9][0-9]*|[1-9][0-9]{{0,2}}(?:[{group}\u00a0\u202f][0-9]{{3}})+)(?:{point}[0-9]+)?$"
        ).all()
    ]
    in_doubt = len(readings) == 2 and values.str.contains(r",|\..*0$|\..*\.").any()
    return cells if in_doubt or not readings else readings[0]
