"""Copying a guide that is in use. A plain copy may catch the log or the parts half written."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path
from tempfile import TemporaryDirectory

from nextstop.core.errors import RequestError
from nextstop.storage.log.sqlite import LOG, Sqlite
from nextstop.storage.manifest import Manifest
from nextstop.storage.writer import writing

_IN_USE = shutil.ignore_patterns(f"{Path(LOG).name}*", "*.lock")


def copy_guide(guide: Path, target: Path) -> None:
    """The copy appears whole or not at all. Requests and feedback go on meanwhile, and folds wait."""
    if target.exists() or target.resolve().is_relative_to(guide.resolve()):
        raise RequestError(f"{target} exists, or is inside the guide. Name a new folder elsewhere.")
    with writing(guide) as draft:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            with TemporaryDirectory(prefix=f".{target.name}.", dir=target.parent) as scratch:
                _copy(guide, draft.manifest, Path(scratch) / "guide").rename(target)
        except (OSError, sqlite3.Error) as error:
            cause = error.args[0][0][2] if isinstance(error, shutil.Error) else error  # the first of many
            raise RequestError(f"Cannot copy to {target}: {cause}. Check the permissions and the free space.") from None


def _copy(guide: Path, manifest: Manifest, target: Path) -> Path:
    shutil.copytree(guide, target, ignore=_IN_USE)
    if manifest.log == Sqlite.kind:
        with closing(Sqlite(guide)) as log:
            log.back_up(target / LOG)
    return target
