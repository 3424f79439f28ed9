"""The log as a file in the guide."""

import os
import sqlite3
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from pathlib import Path
from time import monotonic, sleep
from typing import TYPE_CHECKING

from nextstop.core.errors import GuideError, NextstopError, UnavailableError
from nextstop.storage.log.database import Database

if TYPE_CHECKING:
    from sqlalchemy import Connection, Engine

LOG = "log/events.sqlite"
_PATIENCE = 30.0  # seconds to wait for another writer, which after a training may be writing the whole file anew
_FEW_PAGES = 8000  # 32 MB, which are written anew in a moment
# On macOS only `fullfsync` reaches past the drive's own cache.
_SETTINGS = "synchronous = FULL", "fullfsync = ON", "secure_delete = ON", "journal_size_limit = 16000000"
_DAMAGE = (sqlite3.SQLITE_CORRUPT, sqlite3.SQLITE_NOTADB)


class Sqlite(Database):
    kind = "sqlite"
    most_lists = 500_000  # about 450 MB
    failures = (sqlite3.DatabaseError, OSError)

    def __init__(self, guide: Path) -> None:
        super().__init__()
        self.file = guide / LOG
        self.name = str(self.file)
        self._inode: int | None = None
        self._stand_in: Path | None = None  # an upgraded copy of a file that cannot be written

    def connect(self) -> sqlite3.Connection:
        # Where nothing can be written, SQLite cannot make the index that it shares between processes.
        frozen = not os.access(self.file.parent, os.W_OK) and not Path(f"{self.file}-wal").exists()
        address = f"{(self._stand_in or self.file).as_uri()}?{'immutable=1' if frozen or self._stand_in else 'mode=rw'}"
        connection = sqlite3.connect(address, _PATIENCE, isolation_level=None, check_same_thread=False, uri=True)
        for setting in _SETTINGS:
            connection.execute(f"PRAGMA {setting}")
        self._inode = self._inode or self.file.stat().st_ino
        return connection

    def is_replaced(self) -> bool:
        return bool(self._stand_in) or not self.file.exists() or self.file.stat().st_ino != self._inode

    def spelled(self, sql: str) -> str:
        return sql.replace("{log}", "")

    def explained(self, failure: BaseException) -> NextstopError:
        if getattr(failure, "sqlite_errorcode", 0) & 0xFF in _DAMAGE:
            return GuideError(f"The event log in {self.name} is damaged: {failure}. Restore it from a copy.")
        if "is locked" in str(failure):
            return UnavailableError(f"Another program keeps the event log in {self.name} locked. Try again.")
        if "no such table" in str(failure):
            return GuideError(
                f"The event log in {self.name} has lost its tables. If it has moved to PostgreSQL, open the guide "
                "again with that database. Otherwise restore it from a copy."
            )
        return UnavailableError(
            f"Cannot use the event log in {self.name}: {failure}. Check the free space and the permissions."
        )

    def make_engine(self) -> "Engine":
        from sqlalchemy import QueuePool, create_engine

        def connect() -> sqlite3.Connection:
            connection = self.connect()
            connection.isolation_level = "IMMEDIATE"  # a transaction begins at its first write
            return connection

        return create_engine("sqlite://", creator=connect, poolclass=QueuePool, max_overflow=-1, hide_parameters=True)

    def allow_time(self, connection: "Connection") -> None:
        """A statement on a file has no time limit."""

    def has_table(self, name: str) -> bool:
        return self.file.exists() and bool(self.query("SELECT 1 FROM sqlite_master WHERE name = ?", (name,)))

    def migrate(self) -> None:
        from nextstop.storage.log.migrating import upgrade
        from nextstop.storage.writer import flush

        if self.file.exists() and not os.access(self.file.parent, os.W_OK):
            self._migrate_a_copy()
            return
        with self._alone():
            if not self.file.exists():  # closing a file that is in use would release SQLite's locks on it
                self.file.touch(mode=0o600)  # SQLite gives its other files the same mode
            self.query("PRAGMA journal_mode = WAL")
            with self.transaction() as connection:
                connection.exec_driver_sql("BEGIN IMMEDIATE")
                upgrade(connection)
            flush(self.file.parent)

    def _migrate_a_copy(self) -> None:
        from tempfile import mkdtemp

        from nextstop.storage.scratch import process_scratch

        with closing(Sqlite(Path(mkdtemp(dir=process_scratch())))) as copy:
            copy.file.parent.mkdir()
            self.back_up(copy.file)
            copy.migrate()
        self._close_idle()
        self._stand_in = copy.file

    def shred(self, thoroughly: bool = False) -> None:
        """`secure_delete` misses the copies that a row leaves when it moves between pages. Only a new file has none."""
        with self._alone():
            if thoroughly or self.query("PRAGMA page_count")[0][0] <= _FEW_PAGES:
                self.query("VACUUM")
                self.query("PRAGMA user_version = 0")
            self._empty_journal()

    def shred_later(self) -> None:
        with self._alone(), suppress(UnavailableError):
            self.query("PRAGMA user_version = 1")
            self._empty_journal()

    def is_shredding_due(self) -> bool:
        return bool(self.query("PRAGMA user_version")[0][0])

    def _empty_journal(self) -> None:
        """SQLite waits for readers and writers, but not for another checkpoint, which any commit may begin."""
        deadline = monotonic() + _PATIENCE
        while self.query("PRAGMA wal_checkpoint(TRUNCATE)")[0][0]:
            if monotonic() > deadline:
                raise UnavailableError(f"A long query keeps erased rows in {self.name}-wal for now. Try again.")
            sleep(0.01)

    @contextmanager
    def _alone(self) -> Iterator[None]:
        """For work on the whole file, which no transaction can hold."""
        from filelock import FileLock

        try:
            self.file.parent.mkdir(mode=0o700, exist_ok=True)
            with FileLock(self.file.with_name("upkeep.lock")):
                yield
        except OSError as failure:
            raise self.explained(failure) from None

    def back_up(self, target: Path) -> None:
        """As of one moment."""
        target.touch(mode=0o600)
        source = self.connect()
        self._idle.append(source)  # for `close` to close
        with closing(sqlite3.connect(target)) as copy:
            source.backup(copy)

    def verify(self) -> None:
        if self.query("PRAGMA quick_check(1)") != [("ok",)]:
            raise GuideError(f"The event log in {self.name} is damaged: its pages disagree. Restore it from a copy.")

    def disown(self) -> None:
        self.close()  # or SQLite would think that this process holds the parent's locks

    def close(self) -> None:
        """The last connection to close deletes the write-ahead log, unless it can only read.

        Another process may still be writing there unseen: one that copies its guide's folder loses its locks.
        """
        with ExitStack() as last:
            if self._idle or "engine" in self.__dict__:
                with suppress(*self.failures):
                    reader = last.enter_context(closing(sqlite3.connect(f"{self.file.as_uri()}?mode=ro", uri=True)))
                    reader.execute("PRAGMA user_version").fetchall()
                    with closing(sqlite3.connect(f"{self.file.as_uri()}?mode=rw", 0, uri=True)) as writer:
                        writer.execute("PRAGMA wal_checkpoint(TRUNCATE)")
            super().close()

    def remove(self) -> None:
        self.close()
        for suffix in ("", "-wal", "-shm"):
            Path(f"{self.file}{suffix}").unlink(missing_ok=True)
