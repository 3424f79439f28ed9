"""The file of an import's rejected rows."""

from pathlib import Path

from nextstop.core.errors import InputError
from nextstop.importing.account import ImportAccount
from nextstop.importing.exporting import write_table
from nextstop.importing.readers.content import beginning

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
