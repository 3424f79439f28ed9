"""Finding the database in which a guide logs, and making sure that it is never used without it."""

from pathlib import Path

from nextstop.core.errors import GuideError
from nextstop.core.extras import import_extra
from nextstop.storage.log.database import Database
from nextstop.storage.log.sqlite import LOG, Sqlite
from nextstop.storage.manifest import Manifest
from nextstop.storage.writer import writing


def open_database(guide: Path, url: str | None) -> Database:
    """The log is made if the guide has none, and moved to `url` if it is still in the guide's folder."""
    manifest = Manifest.read(guide)
    database = database_of(guide, manifest, url)
    try:
        if manifest.log == database.kind and not database.has_tables():
            raise GuideError(
                f"The guide at {guide} has an event log, and it is not in {database.name}. "
                + ("Give the database that it logs to." if url else f"Restore {LOG} from a copy.")
            )
        database.bring_up_to_date()
        if manifest.log != database.kind:
            _adopt(guide, database)
    except BaseException:
        database.close()
        raise
    if url and (guide / LOG).exists():
        Sqlite(guide).remove()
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
    with writing(guide) as draft:
        if draft.manifest.log == Sqlite.kind != database.kind:
            from nextstop.storage.log.moving import move

            move(open_database(guide, None), database, draft)
        elif draft.manifest.log is None:
            draft.manifest.log = database.kind
