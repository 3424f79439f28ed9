"""CSV and TSV files."""

import codecs
import csv
import re
from collections import Counter
from collections.abc import Iterator
from io import StringIO
from pathlib import Path

import polars as pl
import webencodings

from nextstop.core.errors import InputError
from nextstop.importing import limits
from nextstop.importing.account import FileAccount, Table
from nextstop.importing.columns import likeness_to_header, tidy_headers
from nextstop.importing.layouts import headerless_layout
from nextstop.importing.options import ImportOptions
from nextstop.importing.readers.content import whole
from nextstop.importing.readers.grid import HEADER_WITHIN, without_furniture
from nextstop.importing.readers.quoted import SURPLUS, WIDTH, QuotedRows
from nextstop.importing.sheet import LINE, Sheet, numbered

_SEPARATORS = {",": "commas", ";": "semicolons", "\t": "tabs", "|": "bars"}
_LINE_END = re.compile(r"\r\n?")


def read_delimited(path: Path, start: bytes, table: Table, options: ImportOptions) -> Sheet:
    layout = headerless_layout(start, table)
    text, encoding = _decoded(path, options.encoding or (layout.encoding if layout else "UTF-8"))
    if "\r" in text:
        text = _LINE_END.sub("\n", text)
    csv.field_size_limit(max(csv.field_size_limit(), limits.FIELD_CHARACTERS))
    separator, headers, above = (
        ("\t", layout.headers.split(), 0) if layout else _find_header(text, path, table, options)
    )
    account = FileAccount(str(path), table, f"{encoding} text with {_SEPARATORS[separator]}")
    sheet = Sheet(account, pl.DataFrame(), typed=False)
    lines = pl.read_lines(text.encode())["line"]
    limits.check_cells(str(path), len(lines) * len(headers))
    body = numbered(lines[above:].to_frame(), above + 1)
    if not layout and body["line"].str.contains('"', literal=True).any():
        rows = QuotedRows(sheet, lines.to_list(), separator, len(headers)).read(above)
    else:
        rows = _split(body, separator, len(headers))
    rows = _well_formed(sheet, rows, lines, len(headers), ends_midline=not text.endswith("\n"))
    sheet.rows = rows.rename({str(position): header for position, header in enumerate(headers)})
    return without_furniture(sheet)


def _decoded(path: Path, encoding: str) -> tuple[str, str]:
    """A byte order mark overrules `encoding`. Nothing is guessed: a wrong guess would garble names unnoticed."""
    data = whole(path, in_lines=True)
    try:
        text, used = webencodings.decode(data, webencodings.Encoding(encoding, codecs.lookup(encoding)), "strict")
    except UnicodeDecodeError as error:
        line = 1 + error.object.count(b"\n", 0, error.start)
        raise InputError(
            f"{path}, line {line}: this is not text in {encoding}, nor another form that nextstop reads. Save the "
            "file as UTF-8, or name its encoding: --encoding cp1252 for Excel's CSV in Western Europe and the "
            "Americas, cp1250 in Central Europe, cp1251 for Cyrillic, cp932 for Japanese."
        ) from None
    return text, used.name.upper()


def _find_header(text: str, path: Path, table: Table, options: ImportOptions) -> tuple[str, list[str], int]:
    """The separator, the headers, and the number of lines above the rows."""
    top = text[: 2 * limits.FIELD_CHARACTERS].split("\n", HEADER_WITHIN)[:HEADER_WITHIN]
    rows = {separator: list(_top_rows(top, separator)) for separator in _SEPARATORS}
    widths = {separator: Counter(len(cells) for cells, _ in found) for separator, found in rows.items()}

    def likelihood(row: tuple[str, list[str], int]) -> tuple[int, bool, int, int]:
        """A sentence that is cut at its commas has many cells, but no other row has as many."""
        separator, cells, above = row
        fields, filled = likeness_to_header(cells[: limits.COLUMNS], table, options)
        return fields, len(cells) > 1 and widths[separator][len(cells)] > 1, filled, -above

    candidates = [(separator, *row) for separator, found in rows.items() for row in found]
    separator, cells, above = max(candidates, key=likelihood, default=(",", [""], 0))
    if not any(map(str.strip, cells)):
        raise InputError(f"{path} has no header in its first {HEADER_WITHIN} lines. Export it again.")
    while len(cells) > limits.COLUMNS and not cells[-1]:  # a spreadsheet formatted to its right edge
        cells.pop()
    limits.check_width(f"{path}, line {above}", len(cells))
    return separator, tidy_headers(cells), above


def _top_rows(top: list[str], separator: str) -> Iterator[tuple[list[str], int]]:
    """The row that starts at each line, and the line where it ends. A title may leave a quotation mark open."""
    for start, line in enumerate(top):
        if len(line) <= limits.FIELD_CHARACTERS:
            wrapped = "\n".join(top[start : start + 10])[: limits.FIELD_CHARACTERS] if line.count('"') % 2 else line
            reader = csv.reader(StringIO(wrapped), delimiter=separator, skipinitialspace=True)
            yield next(reader, []), start + max(reader.line_num, 1)


def _split(body: pl.DataFrame, separator: str, width: int) -> pl.DataFrame:
    names = [*map(str, range(width)), SURPLUS]
    line = pl.col("line")
    return body.select(
        LINE,
        line.str.splitn(separator, width + 1).struct.rename_fields(names).struct.unnest(),
        (line.str.count_matches(separator, literal=True) + 1).alias(WIDTH),
    ).with_columns(pl.col(SURPLUS).str.strip_chars(f"{separator} ") != "")


def _well_formed(sheet: Sheet, rows: pl.DataFrame, lines: pl.Series, width: int, ends_midline: bool) -> pl.DataFrame:
    """A short row has left out empty cells at its end, unless the file breaks off in it."""

    def text_of(found: pl.DataFrame) -> dict[int, str]:
        return dict(zip(found[LINE], lines.gather(found[LINE] - 1), strict=True))

    sheet.reject_lines(
        text_of(rows.filter(pl.col(SURPLUS))),
        f"has more fields than the header's {width}",
        "Put text that contains the separator in double quotes.",
    )
    rows = rows.filter(~pl.col(SURPLUS).fill_null(False))
    if ends_midline and len(rows) > 1 and lines[-1].strip("` \t"):
        earlier = rows[:-1].filter(pl.col(WIDTH) > 1)[WIDTH].clip(upper_bound=width)
        if len(earlier) and (earlier > rows[WIDTH][-1]).all():
            reason = f"is cut off: the file ends after {rows[WIDTH][-1]} of this row's {width} fields"
            sheet.reject_lines(text_of(rows[-1:]), reason, "Copy or download the file again.")
            rows = rows[:-1]
    return rows.drop(WIDTH, SURPLUS)
