"""A guide's link to its log's database: opened when first needed, and left alone while it is down."""

import logging
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock, Thread
from typing import TYPE_CHECKING, Any

from nextstop.core.errors import NextstopError, UnavailableError
from nextstop.storage.log.database import Database
from nextstop.storage.log.opening import database_of, open_database
from nextstop.storage.manifest import MANIFEST, Manifest, file_version

if TYPE_CHECKING:
    from sqlalchemy import Connection, Engine

_RETRY_SECONDS = 0.5
_log = logging.getLogger("nextstop")


class Link:
    def __init__(self, guide: Path, url: str | None) -> None:
        self._guide, self._url = guide, url
        self._manifest = str(guide / MANIFEST)
        self._open: Database | None = None
        self._opening, self._probing = Lock(), Lock()
        self._unlogged: object = None  # a version of the manifest that named no log
        self._outage: tuple[str, float] | None = None  # its cause, and when to try again

    def check(self, manifest: Manifest) -> None:
        """Raise if the guide logs to a server that was not named."""
        if not self._url:
            database_of(self._guide, manifest, None)

    def exists(self) -> bool:
        """A guide has no log until something is recorded, or a database is named."""
        if self._open or self._url:
            return True
        version = file_version(self._manifest)
        if version is None or version == self._unlogged:
            return False
        if Manifest.read(self._guide).log:
            return True
        self._unlogged = version
        return False

    @property
    def database(self) -> Database:
        if self._open is None:
            with self._opening:
                if self._open is None:
                    self._open = open_database(self._guide, self._url)
                    weakref.finalize(self, self._open.close)
        return self._open

    @property
    def engine(self) -> "Engine":
        return self.database.engine

    def query(self, sql: str, parameters: Sequence[object] = ()) -> list[Any]:
        """A quick read, with `?` for each parameter and `{log}` before each table. In an outage it fails at once."""
        if outage := self._outage:
            if time.monotonic() > outage[1] and self._probing.acquire(blocking=False):
                Thread(target=self._probe, name="nextstop probe", daemon=True).start()
            raise UnavailableError(outage[0])
        try:
            return self.database.query(sql, parameters) if self.exists() else []
        except UnavailableError as error:
            self._note_outage(error)
            raise

    @contextmanager
    def reading(self) -> Iterator["Connection"]:
        with self.database.transaction() as connection:
            self.database.allow_time(connection)
            yield connection
        self._outage = None

    @contextmanager
    def writing(self) -> Iterator["Connection"]:
        """A transaction that is on disk when it ends. A guide's writers take turns."""
        from nextstop.storage.log.statements import take_turn

        with self.database.transaction() as connection:
            take_turn(connection)
            yield connection
        self._outage = None

    def close(self) -> None:
        database, self._open = self._open, None
        if database:
            database.close()

    def _note_outage(self, error: UnavailableError) -> None:
        if self._outage is None:
            _log.warning("%s Until it is back, answers lack the latest feedback.", error)
        self._outage = str(error), time.monotonic() + _RETRY_SECONDS

    def _probe(self) -> None:
        try:
            with suppress(NextstopError):  # any other fault is for the next query to report
                try:
                    self.database.query("SELECT id FROM {log}clock")
                except UnavailableError as error:
                    self._note_outage(error)
                    return
            self._outage = None
        finally:
            self._probing.release()
