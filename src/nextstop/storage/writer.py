"""Changing a guide so that a kill at any moment leaves the old one or the new one."""

import errno
import os
import re
import secrets
import shutil
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import FileLock

from nextstop.core.errors import GuideError, UnavailableError
from nextstop.storage.checksums import checksum
from nextstop.storage.manifest import MANIFEST, PARTS, PUBLISHED, Manifest
from nextstop.storage.versions import PART_VERSIONS

_PART_NAME = re.compile(r"[a-z]+-[0-9a-f]{16}")
_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG, None)  # NumPy gives no number for a write that was cut short


class Draft:
    """The next version of a guide: a manifest to edit, and new folders to fill."""

    def __init__(self, guide: Path) -> None:
        self.guide = guide
        self.manifest = _stored_manifest(guide)

    def new_folder(self, kind: str) -> Path:
        folder = self.guide / PARTS / f"{kind}-{secrets.token_hex(8)}"
        folder.mkdir()
        return folder

    def replace_part(self, kind: str) -> Path:
        """An empty folder that takes the place of the guide's part of this kind."""
        folder = self.new_folder(kind)
        self.manifest.parts[kind] = self._name_of(folder)
        if kind in PART_VERSIONS:
            self.manifest.versions[kind] = PART_VERSIONS[kind]
        return folder

    def _name_of(self, folder: Path) -> str:
        return folder.name

    def commit(self) -> None:
        if self.manifest.revision and self.manifest == Manifest.read(self.guide):
            return
        parts = self.guide / PARTS
        folders = self.manifest.folders()
        sizes = {name: size for name, size in self.manifest.sizes.items() if name.split("/")[0] in folders}
        checksums = {name: value for name, value in self.manifest.checksums.items() if name in sizes}
        for folder in sorted(folders - {name.split("/")[0] for name in sizes}):
            for path in (parts / folder, *sorted((parts / folder).rglob("*"))):
                flush(path)
                if path.is_file():
                    name = path.relative_to(parts).as_posix()
                    sizes[name], checksums[name] = path.stat().st_size, checksum(path)
        flush(parts)
        self.manifest.sizes, self.manifest.checksums = sizes, checksums
        self.manifest.revision += 1
        pending = self.guide / f"{MANIFEST}.new"
        pending.write_text(self.manifest.to_json(), encoding="utf-8")
        flush(pending)
        pending.replace(self.guide / MANIFEST)
        flush(self.guide)
        (self.guide / PUBLISHED).touch()


class StandInDraft(Draft):
    """For a guide that cannot be written: new parts go to a scratch folder, and the draft is never committed."""

    def __init__(self, guide: Path, scratch: Path) -> None:
        super().__init__(guide)
        self._scratch = scratch

    def new_folder(self, kind: str) -> Path:
        return Path(tempfile.mkdtemp(prefix=f"{kind}-", dir=self._scratch))

    def _name_of(self, folder: Path) -> str:
        return folder.as_posix()  # being absolute, it overrides the path that it is joined to


@contextmanager
def writing(guide: Path) -> Iterator[Draft]:
    """Wait for the guide's lock, and publish the draft if the block ends without an error."""
    try:
        guide.mkdir(parents=True, exist_ok=True)
        (guide / PARTS).mkdir(mode=0o700, exist_ok=True)  # where someone has been is private
        with FileLock(guide / "write.lock"):
            draft = Draft(guide)
            try:
                yield draft
                draft.commit()
            finally:
                _remove_unused_parts(guide)
    except OSError as error:
        raise (UnavailableError if error.errno in _NO_ROOM else GuideError)(
            f"Cannot write to {guide}: {error.strerror or error}. Check the path, its permissions and the free space."
        ) from error


def _stored_manifest(guide: Path) -> Manifest:
    is_new = not (guide / MANIFEST).exists() and not (guide / PUBLISHED).exists()
    return Manifest(identity=secrets.token_hex(16)) if is_new else Manifest.read(guide)


def flush(path: Path) -> None:
    if os.name == "nt" and path.is_dir():  # Windows cannot open a folder
        return
    descriptor = os.open(path, os.O_RDONLY if path.is_dir() else os.O_RDWR)
    try:
        os.fsync(descriptor)
        if sys.platform == "darwin":  # where that leaves the bytes in the drive's own cache
            import fcntl

            with suppress(OSError):  # some file systems lack it
                fcntl.fcntl(descriptor, fcntl.F_FULLFSYNC)
    finally:
        os.close(descriptor)


def _remove_unused_parts(guide: Path) -> None:
    """Readers that have mapped an old part keep it until they let go."""
    used = _stored_manifest(guide).folders()
    for folder in (guide / PARTS).iterdir():
        if _PART_NAME.fullmatch(folder.name) and folder.name not in used:
            shutil.rmtree(folder, ignore_errors=True)
