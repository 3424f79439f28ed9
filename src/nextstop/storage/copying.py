"""Copying a guide that is in use. A plain copy may catch the log or the parts half written."""

import shutil
import sqlite3
from contextlib import closing
from pathlib import Path

from nextstop.core.errors import RequestError
from nextstop.storage.log.sqlite import LOG, Sqlite
from nextstop.storage.manifest import KEY_FILE, UPLOADS, Manifest
from nextstop.storage.writer import writing

_STAGED = "copy-" + 16 * "[0-9a-f]"
_LEFT_OUT = shutil.ignore_patterns(f"{Path(LOG).name}*", "*.lock", KEY_FILE, f".{KEY_FILE}*", _STAGED, UPLOADS)


def copy_guide(guide: Path, target: Path) -> None:
    """The copy appears whole or not at all. Requests and feedback go on meanwhile, and folds wait.

    It is put together among the guide's parts, where the next writer removes what a kill has left. On another disk it
    is put together beside the target, in plain sight, where the next copy replaces it.
    """
    if target.exists() or target.resolve().is_relative_to(guide.resolve()):
        raise RequestError(f"{target} exists, or is inside the guide. Name a new folder elsewhere.")
    incomplete = target.with_name(f"{target.name}.incomplete-copy")
    with writing(guide) as draft:
        try:
            target.parent.mkdir(parents=True, exist_ok=True)
            shutil.rmtree(incomplete, ignore_errors=True)
            if target.parent.stat().st_dev == guide.stat().st_dev:
                shutil.move(_copy(guide, draft.manifest, draft.new_folder("copy")), incomplete)
            else:
                _copy(guide, draft.manifest, incomplete)
            incomplete.rename(target)
        except (OSError, sqlite3.Error) as error:
            cause = error.args[0][0][2] if isinstance(error, shutil.Error) else error  # the first of many
            raise RequestError(f"Cannot copy to {target}: {cause}. Check the permissions and the free space.") from None
        finally:
            shutil.rmtree(incomplete, ignore_errors=True)


def _copy(guide: Path, manifest: Manifest, target: Path) -> Path:
    target.mkdir(exist_ok=True)
    target.chmod(0o700)  # until it is whole, and takes the guide's own modes
    shutil.copytree(guide, target, ignore=_LEFT_OUT, dirs_exist_ok=True)
    if manifest.log == Sqlite.kind:
        with closing(Sqlite(guide)) as log:
            log.back_up(target / LOG)
    return target
