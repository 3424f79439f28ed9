"""What CSV files and spreadsheets share: cells of text, with a header somewhere near the top."""

import re

import polars as pl

from nextstop.importing.sheet import LINE, Sheet, on_lines

HEADER_WITHIN = 50  # lines


def without_furniture(sheet: Sheet) -> Sheet:
    """Remove what is no data: empty rows, unnamed empty columns, code fences, and the header said again."""
    rows, headers = sheet.rows, sheet.headers
    first = pl.nth(1).str.strip_chars()
    suspects = rows.filter(first.is_null() | first.is_in(["", "```", headers[0]]))
    cells = [pl.nth(position).fill_null("").str.strip_chars() for position in range(1, len(headers) + 1)]
    empty = pl.all_horizontal(cell.is_in(["", "```"]) for cell in cells)
    repeated = pl.all_horizontal(cell.is_in(["", header]) for cell, header in zip(cells, headers, strict=True))
    if len(furniture := suspects.filter(empty | repeated)):
        rows = rows.filter(~on_lines(furniture[LINE]))
    unnamed = [header for position, header in enumerate(headers, 1) if header == f"column {position}"]
    sheet.rows = rows.drop(header for header in unnamed if not (rows[header].str.strip_chars() != "").any())
    if len(rows) and _ends_in_totals(sheet.rows.drop(LINE)):
        text = ", ".join(filter(None, rows.row(-1)[1:]))
        sheet.reject_lines({rows[LINE][-1]: text}, "is a row of totals", "Nothing is lost if that is so.")
        sheet.rows = sheet.rows[:-1]
    return sheet


def _ends_in_totals(rows: pl.DataFrame) -> bool:
    """A row that says so, and has nothing in it but numbers."""
    first, *others = ((cell or "").strip() for cell in rows.row(-1))
    says_so = re.fullmatch(r"(?i)(grand )?totals?:?", first) is not None
    return says_so and "" in others and not any(re.search(r"[^\d\s.,-]", cell) for cell in others)
