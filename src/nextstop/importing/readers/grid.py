"""What CSV files and spreadsheets share: cells of text, with a header somewhere near the top."""

import re

import polars as pl

from nextstop.importing.sheet import LINE, Sheet, on_lines

HEADER_WITHIN = 50  # lines
_FOOTER_WITHIN = 10  # rows
_TOTALS = re.compile(r"(?i)((grand )?totals?|total général|totale|totaal|sum|summe|gesamt(ergebnis|summe)?):?")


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
    for _ in range(_FOOTER_WITHIN):
        if not len(sheet.rows) or not (reason := _footer(sheet.rows.drop(LINE))):
            break
        line, *written = sheet.rows.row(-1)
        sheet.reject_lines({line: ", ".join(filter(None, written))}, reason, "Nothing is lost if that is so.")
        sheet.rows = sheet.rows[:-1]
    return sheet


def _footer(rows: pl.DataFrame) -> str | None:
    """Why the last row is no data: it says total and holds only numbers, or it is a lone phrase under single words."""
    first, *others = ((cell or "").strip() for cell in rows.row(-1))
    if _TOTALS.fullmatch(first) and "" in others and not any(re.search(r"[^\d\s.,$€£%-]", cell) for cell in others):
        return "is a row of totals"
    if " " in first and others and not any(others):
        full = rows.filter(pl.any_horizontal(pl.nth(range(1, rows.width)).str.strip_chars() != "")).to_series()
        if len(full) and full.str.contains(r"\S \S").mean() < 0.5:  # type: ignore[operator]
            return "is a note below the table"
    return None
