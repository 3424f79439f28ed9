"""Files that an operator has uploaded, and the job that imports them. All of a server's processes share both."""

import json
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from tempfile import NamedTemporaryFile
from typing import IO, Any, Literal, TypeAlias, get_args

from filelock import FileLock

from nextstop.core.errors import ConflictError, RequestError, UnavailableError
from nextstop.storage.manifest import PARTS, UPLOADS

Role: TypeAlias = Literal["places", "visits", "transit"]
MOST_BYTES, MOST_FILES = 4 * 2**30, 30  # of all uploads together
TOO_LARGE = f"Uploads may be {MOST_BYTES // 2**30} GB together. Cut the file down, or import it on the command line."
KEPT_SECONDS = 6 * 3600  # they may hold visits, which must not outlast an erasure by a day
_UNSAFE = re.compile(r'[\x00-\x1f<>:"/\\|?*\ud800-\udfff]|^[. ]+')
_UNDER_WAY = ("waiting", "running")


class Uploads:
    def __init__(self, guide: Path) -> None:
        self.folder = guide / PARTS / UPLOADS
        self._job = self.folder / "job.json"

    def files(self) -> list[dict[str, Any]]:
        found = []
        for role in get_args(Role):
            for file in sorted((self.folder / role).glob("*")):
                with suppress(FileNotFoundError):
                    found.append({"role": role, "name": file.name, "bytes": file.stat().st_size})
        return found

    def room(self, role: Role, name: str) -> int:
        """How many bytes this file may have."""
        others = [each for each in self.files() if (each["role"], each["name"]) != (role, _safe(name))]
        if len(others) >= MOST_FILES:
            raise RequestError(f"{MOST_FILES} files are waiting, which is the limit. Import or remove some first.")
        return MOST_BYTES - sum(each["bytes"] for each in others)

    @contextmanager
    def receiving(self, role: Role, name: str) -> Iterator[IO[bytes]]:
        """The file appears once it is whole. It is checked again then, since others may have arrived meanwhile."""
        self._refuse_while_importing()
        with self._scratch() as file:
            yield file
            with self._locked():
                self._refuse_while_importing()
                if file.tell() > self.room(role, name):
                    raise RequestError(TOO_LARGE)
                _move(file, self.folder / role / _safe(name))

    def remove(self, role: Role, name: str) -> None:
        with self._locked():
            self._refuse_while_importing()
            (self.folder / role / _safe(name)).unlink(missing_ok=True)

    def clear(self) -> None:
        for role in get_args(Role):
            shutil.rmtree(self.folder / role, ignore_errors=True)

    def expire(self) -> None:
        """An old job goes too, since its account may quote rows."""
        if not self.is_busy():
            for file in self.folder.rglob("*"):
                with suppress(FileNotFoundError):
                    is_lock = file.parent == self.folder and file.suffix == ".lock"
                    if file.is_file() and not is_lock and file.stat().st_mtime < time.time() - KEPT_SECONDS:
                        file.unlink()

    def drop_account(self) -> None:
        """It quotes a cell of the first row that was rejected for each reason."""
        if self.job():
            with self._locked():
                if (job := self.job()) and not self.is_busy():
                    self.note(job | {"account": None})

    def job(self) -> dict[str, Any] | None:
        """The latest."""
        try:
            return json.loads(self._job.read_bytes())
        except FileNotFoundError:
            return None

    def is_busy(self) -> bool:
        return (job := self.job()) is not None and job["state"] in _UNDER_WAY

    def ask(self, automatic: bool, **request: Any) -> dict[str, Any]:
        """Begin a job, unless one is under way. It takes the files that wait, unless it is `automatic`."""
        with self._locked():
            if self.is_busy():
                raise ConflictError("An import or a training is under way. Wait until it has ended.")
            job = {"id": secrets.token_hex(8), "state": "waiting", **request, "stage": None, "done": 0.0}
            job |= {"automatic": automatic, "files": [] if automatic else self.files()}
            return self.note(job | {"account": None, "trained": False, "error": None})

    def note(self, job: dict[str, Any]) -> dict[str, Any]:
        with self._scratch() as file:
            file.write(json.dumps(job).encode())
            _move(file, self._job)
        return job

    def _refuse_while_importing(self) -> None:
        if (job := self.job()) and job["state"] in _UNDER_WAY and job["files"]:
            raise ConflictError("The uploaded files are being imported. Wait until that has ended.")

    @contextmanager
    def _locked(self) -> Iterator[None]:
        with self._writable(), FileLock(self.folder / "asking.lock"):
            yield

    @contextmanager
    def _scratch(self) -> Iterator[IO[bytes]]:
        with self._writable(), NamedTemporaryFile(dir=self.folder, delete=False) as file:
            try:
                yield file
            finally:
                Path(file.name).unlink(missing_ok=True)

    @contextmanager
    def _writable(self) -> Iterator[None]:
        try:
            self.folder.mkdir(0o700, exist_ok=True)
            yield
        except OSError as error:
            raise UnavailableError(f"The guide's folder cannot be written to: {error.strerror}.") from error


def _move(file: IO[bytes], target: Path) -> None:
    file.close()
    target.parent.mkdir(exist_ok=True)
    Path(file.name).replace(target)


def _safe(name: str) -> str:
    """Its ending is kept, since that tells some formats apart."""
    if not (safe := _UNSAFE.sub("_", name.encode(errors="replace")[-200:].decode(errors="ignore")).strip()):
        raise RequestError("The file needs a name.")
    return safe
