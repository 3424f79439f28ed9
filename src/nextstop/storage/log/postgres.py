"""The log on a PostgreSQL server, in a schema named by the guide's identity, which copies of its folder share."""

import re
from collections.abc import Sequence
from contextlib import suppress
from functools import partial
from typing import TYPE_CHECKING, Any

import psycopg
from psycopg.conninfo import conninfo_to_dict

from nextstop.core.errors import NextstopError, RequestError, UnavailableError
from nextstop.storage.log.database import Database

if TYPE_CHECKING:
    from sqlalchemy import Engine

_CONNECT_SECONDS = 2  # or the URL's `connect_timeout`, if that is longer
_QUICK, _WRITE, _LONG = 0.25, 2.5, 60  # times that: how long a server may take over a request's read, a write, a report
_VACUUM = 1800
# A replica that hangs in the middle of a write must not keep the others waiting. A pooler such as PgBouncer takes no
# setting for a whole session, so each transaction says it.
_GIVE_WAY = "SET LOCAL idle_in_transaction_session_timeout = '60s'"
_URL = re.compile(r"postgres(?:ql)?(?:\+psycopg2?)?://")


class _Impatient(psycopg.Connection[Any]):
    """A server that hangs keeps no timeout of its own."""

    patience: float = _WRITE  # for each answer
    server: "Postgres"

    def wait(self, gen: Any, interval: float = 0.1, timeout: float | None = None) -> Any:
        try:
            return super().wait(gen, interval, timeout or self.patience * self.server.connect_seconds)
        except psycopg.OperationalError:
            if self.pgconn.transaction_status == psycopg.pq.TransactionStatus.ACTIVE:
                self.close()
            raise


class Postgres(Database):
    kind = "postgresql"
    most_lists = 50_000_000
    failures = (psycopg.Error,)

    def __init__(self, url: str, identity: str) -> None:
        super().__init__()
        self._settings = _settings(url)
        self.connect_seconds = self._settings.pop("connect_timeout")
        self._schema = f"nextstop_{identity}"
        self.name = "the database {dbname} at {host}".format_map({"dbname": "", "host": "localhost"} | self._settings)

    def connect(self) -> _Impatient:
        return self._connect(autocommit=True)

    def _connect(self, autocommit: bool = False) -> _Impatient:
        connection = _Impatient.connect(**self._settings, connect_timeout=self.connect_seconds, autocommit=True)
        connection.server = self
        # A pooler makes up the process id. It may give each transaction another session, without what was prepared.
        if connection.execute("SELECT pg_backend_pid()").fetchall() != [(connection.info.backend_pid,)]:
            connection.prepare_threshold = None
        connection.autocommit = autocommit
        return connection

    def run(self, connection: _Impatient, sql: str, parameters: Sequence[object], hurried: bool) -> list[Any]:
        connection.patience = _QUICK if hurried else _WRITE
        return super().run(connection, sql, parameters, hurried)

    def spelled(self, sql: str) -> str:
        return sql.replace("{log}", f"{self._schema}.").replace("?", "%s")

    def explained(self, failure: BaseException) -> NextstopError:
        cause = str(failure).partition("\n")[0]  # later lines may quote rows
        if isinstance(failure, psycopg.DataError):  # which trying again would not mend
            return RequestError(f"The event log cannot hold this value: {cause}.")
        return UnavailableError(f"Cannot use the event log in {self.name}: {cause}. Check the server and its URL.")

    def make_engine(self) -> "Engine":
        from sqlalchemy import create_engine, event

        engine = create_engine(
            "postgresql+psycopg://",
            creator=lambda: self._connect(),
            isolation_level="READ COMMITTED",  # a writer that has waited its turn must see what was written meanwhile
            pool_size=2,
            pool_timeout=_WRITE * self.connect_seconds,
            pool_pre_ping=True,
            hide_parameters=True,
            execution_options={"schema_translate_map": {None: self._schema}},
        )
        event.listen(engine, "begin", lambda connection: connection.exec_driver_sql(_GIVE_WAY))
        event.listen(engine, "checkout", partial(_set_patience, _WRITE))
        event.listen(engine, "checkin", partial(_set_patience, _QUICK))  # for the ping before it is next used
        return engine

    def allow_time(self, connection: Any) -> None:
        connection.connection.driver_connection.patience = _LONG

    def has_table(self, name: str) -> bool:
        return bool(self.query("SELECT to_regclass(?)", (f"{self._schema}.{name}",))[0][0])

    def migrate(self) -> None:
        from nextstop.storage.log.migrating import upgrade

        with self.transaction() as connection:
            self.allow_time(connection)
            connection.exec_driver_sql("SELECT pg_advisory_xact_lock(hashtext(%s))", (self._schema,))
            connection.exec_driver_sql(f"CREATE SCHEMA IF NOT EXISTS {self._schema}")
            connection.exec_driver_sql(f"SET LOCAL search_path = {self._schema}")
            upgrade(connection)

    def shred(self, thoroughly: bool = False) -> None:
        """The server's own vacuum waits for a fifth of a table to be dead, which may be never. This blocks nobody."""
        if thoroughly:
            from nextstop.storage.log.schema import PERSONAL, place_changes

            tables = ", ".join(f"{self._schema}.{table.name}" for table in (*PERSONAL, place_changes))
            try:
                with self.connect() as connection:
                    connection.patience = _VACUUM
                    connection.execute(f"VACUUM (INDEX_CLEANUP ON, TRUNCATE OFF) {tables}")
            except self.failures as failure:
                raise self.explained(failure) from None

    def shred_later(self) -> None:
        """Nothing is in the folder."""

    def is_shredding_due(self) -> bool:
        return False

    def disown(self) -> None:
        self._idle.clear()  # closing one would end the parent's session
        if "engine" in self.__dict__:
            self.engine.dispose(close=False)


def _set_patience(patience: float, connection: _Impatient | None, *_: object) -> None:
    if connection:
        connection.patience = patience


def _settings(url: str) -> dict[str, Any]:
    if scheme := _URL.match(url):
        with suppress(psycopg.Error, ValueError):  # whose message quotes the URL
            given = conninfo_to_dict(f"postgresql://{url[scheme.end() :]}")
            if "@" not in f"{given.get('host')}{given.get('port')}{given.get('dbname')}":  # a part of the password
                seconds = max(int(given.get("connect_timeout") or 0), _CONNECT_SECONDS)
                return {"application_name": "nextstop"} | given | {"connect_timeout": seconds}
    raise RequestError(
        "The database must be a URL like postgresql://USER:PASSWORD@HOST/NAME. In a password, write @ as %40, / as %2F "
        "and % as %25."
    )
