"""Finding the database in which a guide logs, and making sure that it is never used without it."""

import logging
import os
from contextlib import closing, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from nextstop.core.errors import GuideError, UnavailableError
from nextstop.core.extras import import_extra
from nextstop.storage.log.database import Database
from nextstop.storage.log.sqlite import LOG, Sqlite
from nextstop.storage.manifest import MANIFEST, Manifest

if TYPE_CHECKING:
    from nextstop.storage.writer import Draft


def open_database(guide: Path, url: str | None) -> Database:
    """The log is made if the guide has none, and moved to `url` if it is still in the guide's folder."""
    manifest = Manifest.read(guide)
    database = database_of(guide, manifest, url)
    try:
        _bring_up(database, guide, manifest)
        has_file = (guide / LOG).exists()
        # A folder that cannot be written needs no mark: nothing can be trained or folded there.
        if (url and has_file) or (manifest.log != database.kind and (manifest.log or os.access(guide, os.W_OK))):
            _adopt(guide, database)
        _catch_up(database, Manifest.read(guide).folded)
    except BaseException:
        database.close()
        raise
    return database


def database_of(guide: Path, manifest: Manifest, url: str | None) -> Database:
    """Without connecting."""
    if url:
        import_extra("psycopg", "postgres")
        from nextstop.storage.log.postgres import Postgres

        return Postgres(url, manifest.identity)
    if manifest.log not in (None, Sqlite.kind):
        raise GuideError(
            f"The guide at {guide} keeps its event log in PostgreSQL. Give that database's URL in NEXTSTOP_DATABASE, "
            "with --database, or as `Guide.open(path, database=URL)`."
        )
    return Sqlite(guide)


def _adopt(guide: Path, database: Database) -> None:
    from nextstop.storage.writer import writing  # requests do without the lock's library

    with writing(guide) as draft:
        if database.kind != Sqlite.kind:
            _move_in(guide, database, draft)
        draft.manifest.log = draft.manifest.log or database.kind


def _move_in(guide: Path, server: Database, draft: "Draft") -> None:
    """A move that was cut short is finished too."""
    from nextstop.storage.log.moving import move

    with closing(Sqlite(guide)) as file:
        if draft.manifest.log == file.kind or file.has_table("clock"):
            _bring_up(file, guide, draft.manifest)
            move(file, server, draft)
        file.remove()


def _bring_up(database: Database, guide: Path, manifest: Manifest) -> None:
    if manifest.log == database.kind and not database.has_table("alembic_version"):
        mend = f"Restore {LOG} from a copy." if database.kind == Sqlite.kind else "Give the database that it logs to."
        raise GuideError(
            f"The guide at {guide} has an event log, and it is not in {database.name}. {mend} If the log is lost for "
            f'good, set "log" to null in {MANIFEST}: the guide keeps the visits that it has folded.'
        )
    database.bring_up_to_date()


def _catch_up(database: Database, folded: int) -> None:
    """New events must come after all that the tables hold, even in an older log on a machine whose clock is behind."""
    if database.query("SELECT id FROM {log}clock WHERE id < ?", (folded,)):
        logging.getLogger("nextstop").warning(
            "The event log in %s is older than the guide's tables. Repeat any `forget` made since.", database.name
        )
        with suppress(UnavailableError):  # a copy that cannot be written still answers
            database.query("UPDATE {log}clock SET id = ? WHERE id < ? RETURNING id", (folded, folded))
