"""From a source to sheets: the file's content, not its name, chooses the reader."""

from collections.abc import Sequence
from os import PathLike
from pathlib import Path

import polars as pl

from nextstop.core.arguments import checked_path
from nextstop.core.errors import InputError
from nextstop.importing import limits
from nextstop.importing.account import FileAccount, Table
from nextstop.importing.options import ImportOptions, Source
from nextstop.importing.readers.content import beginning
from nextstop.importing.readers.delimited import read_delimited
from nextstop.importing.readers.excel import is_workbook, read_workbook
from nextstop.importing.readers.frames import frame_sheet, read_frame, read_parquet
from nextstop.importing.readers.json.files import Wanted, is_json, read_json
from nextstop.importing.sheet import LINE, Sheet

_SNIFFED_BYTES = 65_536


def each_of(source: Source | None) -> list[object]:
    if source is None:
        return []
    return list(source) if isinstance(source, Sequence) and not isinstance(source, str | bytes) else [source]


def map_files(source: Source | None) -> list[Path]:
    paths = [checked_path(each, InputError) for each in each_of(source) if isinstance(each, str | PathLike)]
    return [path for path in paths if path.name.lower().endswith((".pbf", ".osm", ".osm.gz", ".osm.bz2"))]


def read(source: object, frame_name: str, table: Table, options: ImportOptions, wanted: Wanted) -> list[Sheet]:
    if isinstance(source, str | PathLike):
        path = checked_path(source, InputError)
        try:
            sheets = _read_file(path, table, options, wanted)
        except OSError as error:
            raise InputError(f"Cannot read {path}: {error.strerror}. Check its path and permissions.") from error
    else:
        sheets = [read_frame(source, frame_name, table)]
    for sheet in sheets:
        sheet.account.read += len(sheet.rows)
        _check_lengths(sheet)
    return sheets


def _read_file(path: Path, table: Table, options: ImportOptions, wanted: Wanted) -> list[Sheet]:
    if not path.is_file():
        if not path.exists():
            raise InputError(f"There is no file {path}. Check the path.")
        raise InputError(f"{path} is a folder or a pipe. Name the files themselves; several can be given at once.")
    if map_files(path):
        return [_read_map(path, table, options)]
    with path.open("rb") as stream:
        start = stream.read(8)
    if start.startswith(b"PAR1"):
        return [read_parquet(path, table)]
    if is_workbook(path, start):
        return read_workbook(path, table, options)
    start = beginning(path, _SNIFFED_BYTES)
    if not start.strip():
        raise InputError(f"{path} is empty. Export it again.")
    if start.startswith((b"PAR1", b"PK\3\4")) or start[257:262] == b"ustar":
        raise InputError(f"{path} is an archive that nextstop cannot look into. Unpack it, and name the files.")
    if is_json(start):
        return [read_json(path, start, table, options, wanted)]
    return [read_delimited(path, start, table, options)]


def _read_map(path: Path, table: Table, options: ImportOptions) -> Sheet:
    from nextstop.importing.osm.places import LeftOut, read_osm  # only a map needs osmium

    left_out = LeftOut()
    sheet = frame_sheet(read_osm(path, options.around, left_out), FileAccount(str(path), table, "OpenStreetMap"))
    sheet.layout, sheet.derived = "OpenStreetMap", set(sheet.headers) - {"website", "cuisine", "importance"}
    sheet.notes += [f"{path}: {note}" for note in left_out.notes()]
    sheet.notes.append("Map data is © OpenStreetMap contributors, under the ODbL; credit them where it shows.")
    return sheet


def _check_lengths(sheet: Sheet) -> None:
    for header in sheet.headers:
        cells = sheet.rows[header]
        if cells.dtype == pl.String and (cells.str.len_bytes() > limits.FIELD_CHARACTERS).any():
            for line in sheet.rows[LINE].filter(cells.str.len_chars() > limits.FIELD_CHARACTERS):
                raise limits.long_field(sheet.where(line, header))
