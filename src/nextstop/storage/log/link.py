"""A guide's link to its log's database: opened when first needed, and left alone while it is down."""

import logging
import time
import weakref
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import cached_property
from pathlib import Path
from threading import Lock, RLock, Thread
from typing import TYPE_CHECKING, Any

from nextstop.core.errors import GuideError, UnavailableError
from nextstop.storage.log.database import Database
from nextstop.storage.log.opening import database_of, open_database
from nextstop.storage.log.sqlite import Sqlite
from nextstop.storage.manifest import MANIFEST, Manifest, file_version

if TYPE_CHECKING:
    from sqlalchemy import Connection

_RETRY_SECONDS = 0.25
_log = logging.getLogger("nextstop")


class Link:
    def __init__(self, guide: Path, url: str | None) -> None:
        self._guide, self._url = guide, url
        self._manifest = str(guide / MANIFEST)
        self._open: Database | None = None
        self._opening, self._noting = RLock(), Lock()
        self._unlogged: object = None  # a version of the manifest that named no log
        self._outage: str | None = None  # its cause

    def check(self, manifest: Manifest) -> None:
        """Raise if the log cannot be the guide's, as far as that can be told without waiting for a server."""
        database_of(self._guide, manifest, self._url)
        if manifest.log and not self._url:
            with suppress(UnavailableError):
                self.query("SELECT id FROM {log}clock")

    def verify(self) -> None:
        """Read all of a log that is in the folder, and raise if it is damaged."""
        if self.exists() and isinstance(database := self.database, Sqlite):
            database.verify()

    @cached_property
    def identity(self) -> str:
        return Manifest.read(self._guide).identity

    def follow(self, manifest: Manifest) -> None:
        """If another folder has been put in the guide's place, its log takes over, or writes would be lost."""
        if manifest.identity != self.identity or (self._open and self._open.is_replaced()):
            self.identity = manifest.identity
            Link.close(self)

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

    def query(self, sql: str, parameters: Sequence[object] = (), insist: bool = False) -> list[Any]:
        """A quick read, with `?` for each parameter and `{log}` before each table. No rows if there is no log.

        During an outage it fails at once, unless told to `insist`.
        """
        if self._outage and not insist:
            raise UnavailableError(self._outage)
        if self._open is None:
            if not self.exists():
                return []
            with self._opening:  # requests that waited for a first try do not each try again
                if self._outage and not insist:
                    raise UnavailableError(self._outage)
                return self._try(sql, parameters, insist)
        return self._try(sql, parameters, insist)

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
        database, self._open, self._outage = self._open, None, None
        if database:
            database.close()

    def start_afresh(self) -> None:
        """In a forked process, which has none of its parent's threads."""
        self._opening, self._noting, self._outage = RLock(), Lock(), None
        if self._open:
            self._open.disown()

    def _try(self, sql: str, parameters: Sequence[object], insist: bool) -> list[Any]:
        try:
            return self.database.query(sql, parameters, hurried=not insist)
        except UnavailableError as error:
            if not insist:
                self._note_outage(str(error))
            raise

    def _note_outage(self, cause: str) -> None:
        with self._noting:
            if self._outage is None:
                _log.warning("%s Until it is back, answers lack the latest feedback.", cause)
                self._outage = cause
                Thread(target=Link._probe, args=(weakref.ref(self),), name="nextstop probe", daemon=True).start()

    @staticmethod
    def _probe(held: "weakref.ref[Link]") -> None:
        """Until the database answers, or the guide is closed or dropped."""
        while True:
            time.sleep(_RETRY_SECONDS)
            if (link := held()) is None or link._outage is None:
                return
            with suppress(UnavailableError):
                with suppress(GuideError):  # for the next query to report
                    link.database.query("SELECT id FROM {log}clock", hurried=True)
                link._outage = None
            del link
