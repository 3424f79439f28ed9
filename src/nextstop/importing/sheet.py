"""One table as it was read, with the rows that have been rejected from it so far."""

from dataclasses import dataclass, field
from pathlib import Path

import polars as pl

from nextstop.importing.account import FileAccount, Rejection
from nextstop.importing.change import Change

LINE = "\1line"  # no header can clash with these: readers remove control characters from headers
RECORD = "\1record"  # a place's JSON object, whose types its extras keep


@dataclass(eq=False)
class Sheet:
    account: FileAccount
    rows: pl.DataFrame  # LINE, then the source's columns
    unit: str = "line"  # what LINE counts
    typed: bool = True  # False where every cell is text, be it a number or not
    verbatim: bool = False  # True where no spreadsheet or script can have respelled the ids
    columns: dict[str, str] = field(default_factory=dict)  # a field to its header in `rows`
    layout: str | None = None  # the name of a published one
    derived: set[str] = field(default_factory=set)  # headers that the layout made, which are not kept as extras
    timezone: str | None = None  # one that the source states
    utc: bool = False  # whether its times are UTC although they do not say so
    map_file: Path | None = None
    changes: list[Change] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)
    rejects: list[pl.DataFrame] = field(default_factory=list)

    @property
    def headers(self) -> list[str]:
        return [header for header in self.rows.columns if header not in (LINE, RECORD)]

    def where(self, line: int, column: str | None = None) -> str:
        return f"{self.account.name}, {self.unit} {line}" + (f", column {column!r}" if column else "")

    def keep(self, cleaned: pl.DataFrame) -> None:
        """Drop the rows that are not among the cleaned ones, so that both line up."""
        if len(cleaned) < len(self.rows):
            self.rows = self.rows.filter(on_lines(cleaned[LINE]))

    def reject(self, rows: pl.DataFrame, bad: pl.Expr, name: str, reason: str, mend: str) -> pl.DataFrame:
        """Reject those of the cleaned `rows` whose field `name` is bad, and return the others."""
        marked = rows.select(bad.fill_null(False)).to_series()
        if not marked.any():
            return rows
        header = self.columns.get(name)
        originals = self.rows.filter(on_lines(rows[LINE].filter(marked)))
        cells = pl.struct(printable(originals[each]) for each in self.headers).struct.json_encode()
        value = printable(originals[header]) if header else pl.lit(None, pl.String)
        self._record(originals.select(LINE, value=value, row=cells), header, reason, mend)
        return rows.filter(~marked)

    def reject_lines(self, lines: dict[int, str], reason: str, mend: str) -> None:
        """Reject text that never became a row."""
        if lines:
            self.account.read += len(lines)
            found = pl.DataFrame({LINE: list(lines), "value": pl.Series([None] * len(lines), dtype=pl.String)})
            self._record(found.with_columns(row=pl.Series(list(lines.values()))), None, reason, mend)

    def _record(self, found: pl.DataFrame, header: str | None, reason: str, mend: str) -> None:
        line, value, _ = found.row(0)
        self.account.rejected += len(found)
        self.account.rejections.append(Rejection(reason, mend, len(found), self.where(line, header), value or None))
        self.rejects.append(
            found.select(
                file=pl.lit(self.account.name),
                line=pl.col(LINE).cast(pl.Int64),
                column=pl.lit(header, pl.String),
                value="value",
                reason=pl.lit(reason),
                mend=pl.lit(mend),
                row="row",
            )
        )


def printable(cells: pl.Series) -> pl.Series:
    """Cells of any type as text."""
    try:
        return cells.cast(pl.String)
    except pl.exceptions.PolarsError:
        return pl.Series(cells.name, [None if cell is None else str(cell) for cell in cells.to_list()], pl.String)


def on_lines(lines: pl.Series) -> pl.Expr:
    return pl.col(LINE).is_in(lines.implode())


def numbered(frame: pl.DataFrame, first: int = 1) -> pl.DataFrame:
    return frame.with_row_index(LINE, first).cast({LINE: pl.Int64})
