"""A feed's files as tables of text, and errors that name a file and a line."""

import codecs
import csv
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path, PurePosixPath
from tempfile import TemporaryDirectory
from typing import IO, NoReturn

import polars as pl

from nextstop.core.errors import InputError
from nextstop.core.wording import shortened

LINE = "line"
MOST_BYTES = 20 * 10**9  # of one file, unpacked; a country's stop times take 3 GB
_CHUNK_BYTES = 1 << 22


class FeedFiles:
    def __init__(self, path: Path, archive: zipfile.ZipFile | None, encoding: str | None, scratch: Path) -> None:
        self.path, self._archive, self._encoding, self._scratch = path, archive, encoding, scratch
        names = archive.namelist() if archive else [each.relative_to(path).as_posix() for each in path.rglob("*.txt")]
        members = [PurePosixPath(name) for name in names if "__MACOSX" not in name]
        folders = [member.parent for member in members if member.name.lower() == "stop_times.txt"]
        if len(folders) != 1:
            problem = (
                "holds several feeds. Give each by itself" if folders else "has no stop_times.txt. Give a GTFS feed"
            )
            raise InputError(f"{path} {problem}, as a zip file or a folder.")
        self._members = {member.name.lower(): str(member) for member in members if member.parent == folders[0]}

    def __contains__(self, name: str) -> bool:
        return name in self._members

    def scan(self, name: str, required: str, optional: str = "") -> pl.LazyFrame:
        """These columns, whose names are given with spaces between, and LINE. An empty cell is null."""
        wanted = [*required.split(), *optional.split()]
        if not (headers := self._headers(name)):
            return pl.LazyFrame(schema=dict.fromkeys(wanted, pl.String) | {LINE: pl.UInt32})
        if lacking := [column for column in required.split() if column not in headers]:
            self.fail(name, 1, f"there is no column {lacking[0]}")
        cells = [pl.col(headers[each]) if each in headers else pl.lit(None, pl.String) for each in wanted]
        trimmed = [cell.str.strip_chars() for cell in cells]
        rows = pl.scan_csv(self._scratch / name, infer_schema=False, glob=False).with_row_index(LINE, 2)
        rows = rows.select(
            LINE, *(pl.when(cell != "").then(cell).alias(each) for each, cell in zip(wanted, trimmed, strict=True))
        )
        return rows.filter(pl.any_horizontal(pl.col(required.split()).is_not_null()))

    def read(self, name: str, required: str, optional: str = "") -> pl.DataFrame:
        return self.collect(name, self.scan(name, required, optional))

    def collect(self, name: str, rows: pl.LazyFrame) -> pl.DataFrame:
        try:
            return rows.collect(engine="streaming")
        except pl.exceptions.ComputeError as error:
            self.fail(name, self._malformed_line(name), "its commas or quotation marks do not match the header", error)

    def check(self, name: str, rows: pl.DataFrame, wrong: pl.Expr, column: str, problem: str) -> None:
        """Refuse the feed if any row is `wrong`."""
        if len(found := rows.filter(wrong)):
            value = found[column][0]
            self.fail(
                name, found[LINE][0], f"{column} {'is empty' if value is None else f'{shortened(value)} {problem}'}"
            )

    def check_not_empty(self, name: str, rows: pl.DataFrame) -> None:
        if rows.is_empty():
            raise InputError(f"{self.path}: {name} is missing or has no rows, and a GTFS feed needs it.")

    def check_key(self, name: str, rows: pl.DataFrame, column: str) -> None:
        self.check_not_empty(name, rows)
        self.check(name, rows, pl.col(column).is_null() | ~pl.col(column).is_first_distinct(), column, "is given twice")

    def parsed(
        self, name: str, rows: pl.DataFrame, column: str, value: pl.Expr, form: str, needed: bool = True
    ) -> pl.Series:
        """The `value` of a column, which is null where a cell is not of its `form`."""
        self.check(name, rows, value.is_null() & (pl.col(column).is_not_null() | needed), column, f"is not {form}")
        return rows.select(value.alias(column)).to_series()

    def fail(self, name: str, line: int, problem: str, cause: Exception | None = None) -> NoReturn:
        raise InputError(
            f"{self.path}: {name}, line {line}: {problem}. Mend it, or tell the feed's publisher."
        ) from cause

    def _headers(self, name: str) -> dict[str, str]:
        if name not in self:
            return {}
        if not (self._scratch / name).exists():
            self._unpack(name)
        with (self._scratch / name).open(encoding="utf-8", newline="") as file:
            return {header.strip().lower(): header for header in next(csv.reader([file.readline(_CHUNK_BYTES)]), [])}

    def _unpack(self, name: str) -> None:
        """As UTF-8 with no byte-order mark."""
        decoder, line = codecs.getincrementaldecoder(self._encoding or "utf-8")(), 1
        with self._opened(name) as source, (self._scratch / name).open("wb") as target:
            try:
                while chunk := source.read(_CHUNK_BYTES):
                    text = decoder.decode(chunk)
                    target.write((text if target.tell() else text.removeprefix("\ufeff")).encode())
                    line += text.count("\n")
                decoder.decode(b"", final=True)
            except UnicodeDecodeError as error:
                line += error.object[: error.start].count(b"\n")
                raise InputError(
                    f"{self.path}: {name}, line {line}: the text is not {self._encoding or 'UTF-8, as GTFS requires'}. "
                    "Name its encoding, as in --encoding cp1252."
                ) from error

    def _opened(self, name: str) -> IO[bytes]:
        if self._archive is None:
            return (self.path / self._members[name]).open("rb")
        if (size := self._archive.getinfo(self._members[name]).file_size) > MOST_BYTES:
            raise InputError(f"{self.path}: {name} has {size:,} bytes, and the limit is {MOST_BYTES:,}.")
        return self._archive.open(self._members[name])

    def _malformed_line(self, name: str) -> int:
        with (self._scratch / name).open(encoding="utf-8", newline="") as file:
            rows = csv.reader(file, strict=True)
            width, line = len(next(rows)), 2
            try:
                for row in rows:
                    if len(row) > width or any(cell.count('"') % 2 for cell in row):
                        break
                    line = rows.line_num + 1
            except csv.Error:
                pass
        return line


@contextmanager
def open_feed(path: Path, encoding: str | None) -> Iterator[FeedFiles]:
    try:
        with ExitStack() as stack:
            scratch = Path(stack.enter_context(TemporaryDirectory(prefix="nextstop-feed-")))
            archive = None if path.is_dir() else stack.enter_context(zipfile.ZipFile(path))
            yield FeedFiles(path, archive, encoding, scratch)
    except (zipfile.BadZipFile, zlib.error, EOFError, NotImplementedError) as error:
        raise InputError(f"Cannot read {path} as a GTFS feed: {error}. Check that it is a whole zip file.") from error
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror}.") from error


def whole(column: str) -> pl.Expr:
    number = pl.col(column).cast(pl.Int32, strict=False)
    return pl.when(number >= 0).then(number)


def seconds(column: str) -> pl.Expr:
    """From H:MM:SS, whose hours may pass 24. Null for any other text."""
    text = pl.col(column)
    digits = text.str.replace_all(":", "", literal=True).cast(pl.Int32, strict=False)
    clock = digits // 10_000 * 3600 + digits // 100 % 100 * 60 + digits % 100
    return pl.when(text.str.contains(r"^\d{1,3}:[0-5]\d:[0-5]\d$")).then(clock)


def index_in(column: str, ids: pl.Series) -> pl.Expr:
    """The position of each cell among `ids`, or null."""
    return pl.col(column).cast(pl.Enum(ids), strict=False).to_physical().cast(pl.Int32)
