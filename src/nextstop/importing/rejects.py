"""The file of an import's rejected rows."""

import json
import re
from collections.abc import Callable, Iterator
from contextlib import suppress
from pathlib import Path

import polars as pl

from nextstop.core.errors import InputError
from nextstop.importing.account import ImportAccount
from nextstop.importing.exporting import write_table
from nextstop.importing.readers.content import beginning
from nextstop.importing.spreadsheet import unescaped

REJECTED = "rejected"  # the folder in a guide
_HEADER = "\ufefffile,line,column,value,reason,mend,row".encode()


def check_rejects_target(path: Path) -> None:
    """Only an earlier file of rejected rows is replaced: a slip must not cost the file that is being imported."""
    if path.exists() and not (path.is_file() and beginning(path, len(_HEADER)) == _HEADER):
        raise InputError(f"--rejects {path} exists, and is no list of rejected rows. Choose another name.")


def write_rejects(account: ImportAccount, path: Path) -> None:
    if account.rejected_rows is not None:
        write_table(account.rejected_rows, path)
        account.rejects_file = str(path)


def scrub_rejects(guide: Path, is_erased: Callable[[str], bool]) -> bool:
    """Whether any row went. Its columns may be out of place, so it goes if any cell is an erased visitor's id."""
    scrubbed = False
    for path in (guide / REJECTED).glob("*.csv"):
        rows = unescaped(pl.read_csv(path, infer_schema=False, glob=False))
        named = pl.Series([any(map(is_erased, _cells(row or ""))) for row in rows["row"]], dtype=pl.Boolean)
        if named.any():
            write_table(rows.filter(~named), path)
            scrubbed = True
    return scrubbed


def _cells(row: str) -> Iterator[str]:
    """A row is a JSON object of text, or a line that could not be split."""
    with suppress(ValueError, AttributeError, RecursionError):
        yield from (str(cell).strip() for cell in json.loads(row).values())
    for separators in (r'[,;|\t"]', r"""[,;|\s"':{}\[\]]"""):
        yield from (cell.strip() for cell in set(re.split(separators, row)))
