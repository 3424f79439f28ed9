"""CSV with fields in quotation marks."""

import csv
import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import islice

import polars as pl

from nextstop.core.errors import InputError
from nextstop.importing import limits
from nextstop.importing.sheet import LINE, Sheet

WIDTH, SURPLUS = "\1width", "\1surplus"  # a row's number of fields, and whether any past the header's is filled
_BATCH = 100_000


@dataclass
class QuotedRows:
    """Reads fields in quotes, so that one stray quotation mark costs one line and never the lines after it."""

    sheet: Sheet
    lines: list[str]
    separator: str
    width: int
    unclosed: dict[int, str] = field(default_factory=dict)

    def read(self, start: int) -> pl.DataFrame:
        records = self._records(start)
        batches: list[pl.DataFrame] = []
        while not batches or len(batches[-1]) == _BATCH:
            batches.append(self._frame(islice(records, _BATCH)))
        self.sheet.reject_lines(
            self.unclosed,
            "opens a quotation mark that is never closed",
            "Close it; at the end of a file this means that the file is cut off.",
        )
        return pl.concat(batches)

    def _records(self, done: int) -> Iterator[tuple[int, list[str]]]:
        lines, read_again = self.lines, 0
        while done < len(lines):
            start = done
            rest = (lines[index] + "\n" for index in range(start, len(lines)))
            reader = csv.reader(rest, delimiter=self.separator, skipinitialspace=True, strict=True)
            try:
                for cells in reader:
                    if start + reader.line_num > done + 1 and self._are_rows(lines[done : start + reader.line_num]):
                        raise csv.Error("two stray quotation marks have paired up")
                    yield done + 1, cells
                    done = start + reader.line_num
            except csv.Error:
                read_again += start + reader.line_num - done - 1
                if read_again > 10 * len(lines):
                    raise InputError(
                        f"{self.sheet.where(done + 1)}: quotation marks do not pair up, here and on many lines "
                        "before. Export the file again as standard CSV."
                    ) from None
                done += 1
                if loose := self._loosely(done):
                    yield done, loose

    def _are_rows(self, lines: list[str]) -> bool:
        """Many programs write tabs with no quoting, and no review has a row's worth of tabs on each of its lines."""
        return self.separator == "\t" and self.width > 2 and all(line.count("\t") == self.width - 1 for line in lines)

    def _loosely(self, number: int) -> list[str] | None:
        """A line with spaces after its closing quotes, or with quotes that are part of the text."""
        line = self.lines[number - 1]
        if max(map(len, line.split(self.separator))) > limits.FIELD_CHARACTERS:
            raise limits.long_field(self.sheet.where(number))
        if line.count('"') % 2:
            self.unclosed[number] = line
            return None
        tight = re.sub(rf'" +(?={re.escape(self.separator)}|$)', '"', line)
        try:
            return next(csv.reader([tight], delimiter=self.separator, skipinitialspace=True, strict=True))
        except csv.Error:
            return line.split(self.separator)

    def _frame(self, records: Iterator[tuple[int, list[str]]]) -> pl.DataFrame:
        width = self.width
        flat: list[str] = []  # a list for each row would keep the garbage collector busy
        numbers, widths, surplus = [], [], []
        for number, cells in records:
            numbers.append(number)
            widths.append(len(cells))
            surplus.append(len(cells) > width and any(map(str.strip, cells[width:])))
            flat += cells if len(cells) == width else (cells + [""] * width)[:width]
        every = pl.Series(flat, dtype=pl.String)
        return pl.DataFrame(
            [
                pl.Series(LINE, numbers, pl.Int64),
                *(every.gather_every(width, position).alias(str(position)) for position in range(width)),
                pl.Series(SURPLUS, surplus, pl.Boolean),
                pl.Series(WIDTH, widths, pl.Int64),
            ]
        )
