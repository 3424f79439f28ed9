"""Excel and OpenDocument workbooks."""

from pathlib import Path
from zipfile import ZipFile

import fastexcel
import polars as pl

from nextstop.core.errors import InputError
from nextstop.core.wording import some
from nextstop.importing import limits
from nextstop.importing.account import FileAccount, Table
from nextstop.importing.columns import is_complete, likeness_to_header, match, tidy_headers
from nextstop.importing.options import ImportOptions
from nextstop.importing.readers.content import is_archive
from nextstop.importing.readers.grid import HEADER_WITHIN, without_furniture
from nextstop.importing.sheet import Sheet, numbered


def is_workbook(path: Path, start: bytes) -> bool:
    if not is_archive(path):
        return start.startswith(b"\xd0\xcf\x11\xe0")
    with ZipFile(path) as archive:
        found = not {"[Content_Types].xml", "content.xml"}.isdisjoint(archive.namelist())
        if found and sum(member.file_size for member in archive.infolist()) > limits.WHOLE_FILE_BYTES:
            raise limits.large_file(str(path))
        return found


def read_workbook(path: Path, table: Table, options: ImportOptions) -> list[Sheet]:
    """Every sheet that has the table's columns, so that one workbook can hold both tables, or a sheet a month."""
    try:
        book = fastexcel.read_excel(path.read_bytes())
        if options.sheet is not None and options.sheet not in book.sheet_names:
            raise InputError(f"{path} has no sheet {options.sheet!r}. Its sheets are {some(book.sheet_names, 20)}.")
        grids = {
            name: book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string").to_polars()
            for name in book.sheet_names
            if options.sheet in (None, name)
        }
    except fastexcel.FastExcelError as error:
        cause = str(error).partition("\n")[0]
        raise InputError(f"{path} cannot be read as a workbook ({cause}). Save it again, with no password.") from error
    sheets = {name: _sheet(f"{path} [{name}]", grid, table, options) for name, grid in grids.items() if len(grid)}
    if not sheets:
        raise InputError(f"{path} is empty. Export it again.")

    def holds(sheet: Sheet, wanted: Table) -> bool:
        return is_complete(match(sheet.headers, wanted, options), wanted)

    fitting = [name for name, sheet in sheets.items() if holds(sheet, table)]
    if table == "places":
        fitting = [name for name in fitting if not holds(sheets[name], "visits")] or fitting
        # Any sheet may have a column of names. Those with ids count first, then those that say most of a place.
        told = {name: match(sheets[name].headers, table, options) for name in fitting}
        with_ids = [name for name in fitting if "place_id" in told[name]]
        most = max(map(len, told.values()), default=0)
        fitting = with_ids or [name for name in fitting if "lat" in told[name] or len(told[name]) == most]
    chosen = [sheets[name] for name in fitting or list(sheets)[:1]]
    if others := [name for name in sheets if name not in fitting]:
        chosen[0].notes.append(f"{path}: no {table} were read from {some(others)}.")
    return chosen


def _sheet(name: str, grid: pl.DataFrame, table: Table, options: ImportOptions) -> Sheet:
    limits.check_width(name, grid.width)
    top = grid.head(HEADER_WITHIN).fill_null("").rows()
    header = max(range(len(top)), key=lambda row: likeness_to_header(top[row], table, options))
    rows = grid[header + 1 :]
    rows.columns = tidy_headers(top[header])
    return without_furniture(
        Sheet(FileAccount(name, table, "workbook"), numbered(rows, header + 2), "row", typed=False)
    )
