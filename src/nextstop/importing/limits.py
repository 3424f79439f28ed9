"""The sizes past which a file is refused. Each lies far above what real files need."""

from nextstop.core.errors import InputError

FIELD_CHARACTERS = 1_000_000
LINE_BYTES = 16_000_000
NESTING = 64
COLUMNS = 2_000
CSV_CELLS = 200_000_000
WHOLE_FILE_BYTES = 2_000_000_000  # unpacked; JSON Lines and Parquet have no such limit


def past_limit(where: str, what: str, limit: int, unit: str, mend: str) -> InputError:
    return InputError(f"{where}: {what} is past the limit of {limit:,} {unit}. {mend}")


def long_field(where: str) -> InputError:
    return past_limit(where, "a field", FIELD_CHARACTERS, "characters", "Shorten it, or close its quotation mark.")


def long_line(where: str) -> InputError:
    return past_limit(where, "the line", LINE_BYTES, "bytes", "Check that this is a table with one row on each line.")


def large_file(name: str) -> InputError:
    return past_limit(name, "the file", WHOLE_FILE_BYTES, "bytes", "Split it, or save it as Parquet or JSON Lines.")


def check_cells(name: str, cells: int) -> None:
    if cells > CSV_CELLS:
        raise past_limit(name, "the table", CSV_CELLS, "cells", "Split it, or leave out empty lines and columns.")


def check_width(where: str, columns: int) -> None:
    if columns > COLUMNS:
        raise past_limit(where, "the table", COLUMNS, "columns", "Leave out the columns that are not needed.")
