"""What the log needs of a database. Quick reads use the driver itself, and only the rest imports SQLAlchemy."""

from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar, cast

from nextstop.core.errors import GuideError, NextstopError

if TYPE_CHECKING:
    from sqlalchemy import Connection, Engine

REVISION = 2  # of the newest migration
_MOST_IDLE = 4  # connections kept for quick reads


class Database(ABC):
    kind: ClassVar[str]
    most_lists: ClassVar[int]  # the newest are kept
    name: str  # for messages, so without a password
    failures: tuple[type[Exception], ...]  # the driver's

    def __init__(self) -> None:
        self._idle: deque[Any] = deque()

    @abstractmethod
    def connect(self) -> Any:
        """A connection of the driver's, on which each statement stands alone."""

    @abstractmethod
    def spelled(self, sql: str) -> str:
        """A statement with `?` for each parameter and `{log}` before each table, as the driver wants it."""

    @abstractmethod
    def explained(self, failure: BaseException) -> NextstopError: ...

    @abstractmethod
    def make_engine(self) -> "Engine": ...

    @abstractmethod
    def allow_time(self, connection: "Connection") -> None:
        """For a transaction that may rightly take long."""

    @abstractmethod
    def has_table(self, name: str) -> bool: ...

    @abstractmethod
    def migrate(self) -> None:
        """Make or upgrade the tables, while other processes may be doing the same."""

    @abstractmethod
    def shred(self, thoroughly: bool = False) -> None:
        """Overwrite deleted rows. Unless `thoroughly`, without keeping other writers waiting for long."""

    @abstractmethod
    def shred_later(self) -> None:
        """Do only what takes a moment, and remember that shredding is due."""

    @abstractmethod
    def is_shredding_due(self) -> bool: ...

    @abstractmethod
    def disown(self) -> None:
        """In a forked process: let go of the parent's connections, and leave them working for the parent."""

    def is_replaced(self) -> bool:
        return False

    @cached_property
    def engine(self) -> "Engine":
        return self.make_engine()

    def run(self, connection: Any, sql: str, parameters: Sequence[object], hurried: bool) -> list[Any]:
        return cast(list[Any], connection.execute(self.spelled(sql), parameters).fetchall())

    def query(self, sql: str, parameters: Sequence[object] = (), hurried: bool = False) -> list[Any]:
        """A caller who is `hurried` would sooner do without the answer than wait long for a server."""
        try:
            connection, fresh = self._idle.pop(), False
        except IndexError:
            connection, fresh = None, True
        try:
            connection = connection or self.connect()
            rows = self.run(connection, sql, parameters, hurried)
        except self.failures as failure:
            dropped = not fresh and getattr(connection, "broken", False)
            if connection:
                connection.close()
            self._close_idle()
            if dropped:  # as after a restart of the server
                return self.query(sql, parameters, hurried)
            raise self.explained(failure) from None
        if len(self._idle) < _MOST_IDLE:
            self._idle.append(connection)
        else:
            connection.close()
        return rows

    @contextmanager
    def transaction(self) -> Iterator["Connection"]:
        from sqlalchemy import exc

        failures: tuple[type[Exception], ...] = (exc.DBAPIError, exc.TimeoutError, *self.failures)
        try:
            with self.engine.begin() as connection:
                yield connection
        except failures as failure:
            raise self.explained(getattr(failure, "orig", failure)) from None

    def bring_up_to_date(self) -> None:
        found = (
            self.query("SELECT version_num FROM {log}alembic_version")
            if self.has_table("alembic_version")
            else [("0",)]
        )
        if len(found) != 1 or not found[0][0].isdecimal():
            raise GuideError(f"The event log in {self.name} is damaged: it has no version. Restore it from a copy.")
        if (revision := int(found[0][0])) > REVISION:
            raise GuideError(
                f"The event log in {self.name} has schema {revision}, and this nextstop reads up to schema "
                f"{REVISION}. Upgrade nextstop."
            )
        if revision < REVISION:
            self.migrate()

    def close(self) -> None:
        self._close_idle()
        if engine := self.__dict__.pop("engine", None):
            engine.dispose()

    def _close_idle(self) -> None:
        idle, self._idle = self._idle, deque()
        for connection in list(idle):
            connection.close()
