"""Importing into a guide: new tables and a new crowd, published together or not at all."""

import warnings
from pathlib import Path

from nextstop.core.arguments import checked_path
from nextstop.core.errors import InputError
from nextstop.core.progress import Progress, silent
from nextstop.core.wording import counted
from nextstop.importing.account import ImportAccount, RejectedRowsWarning
from nextstop.importing.forgotten import Forgotten
from nextstop.importing.importer import import_into
from nextstop.importing.options import ImportOptions, Source
from nextstop.importing.reading import map_files
from nextstop.importing.rejects import REJECTED, check_rejects_target, scrub_rejects, write_rejects
from nextstop.maintenance.crowds import rebuild_crowd, store_tables
from nextstop.maintenance.encoding import refresh_text
from nextstop.maintenance.travel_parts import TravelParts
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.manifest import MANIFEST
from nextstop.storage.snapshot import read_latest
from nextstop.storage.tables import Tables
from nextstop.storage.writer import writing


def ingest(
    guide: Path,
    places: Source | None,
    visits: Source | None,
    options: ImportOptions,
    progress: Progress = silent,
    log: EventLog | None = None,
) -> ImportAccount:
    # The files are read before the lock is taken, so that bad input leaves no folder behind.
    rejects = None if options.rejects is None else checked_path(options.rejects, InputError)
    if rejects:
        check_rejects_target(rejects)
    version, stored = _stored_tables(guide)
    forgotten_before = _forgotten(log)
    tables, account = import_into(stored, places, visits, options, progress, forgotten_before)
    travel = TravelParts(guide, map_files(places), tables, options, progress)
    if options.dry_run:
        account.notes += travel.notes
        if rejects:
            write_rejects(account, rejects)
        return account
    with writing(guide) as draft:
        forgotten = _forgotten(log)
        if (draft.manifest.parts.get("tables"), forgotten) != (version, forgotten_before):  # another writer came first
            stored = _stored_tables(guide)[1]
            tables, account = import_into(stored, places, visits, options, progress, forgotten)
        progress("Writing the guide", 0.0)
        store_tables(draft, tables, stored)
        rebuild_crowd(draft)
        travel.store(draft)
        account.notes += travel.notes
        write_rejects(account, rejects or guide / REJECTED / f"import-{draft.manifest.revision + 1}.csv")
        if forgotten and forgotten.erased and account.rejected:
            scrub_rejects(guide, lambda user: forgotten.erased_until(user) is not None)
    progress("Writing the guide", 1.0)
    refresh_text(guide, progress)
    if log and draft.manifest.lacking:
        from nextstop.maintenance.folding import fold  # a guide without a log does without SQLAlchemy

        fold(guide, log, progress)
    if account.rejected:
        warnings.warn(
            f"The import rejected {counted(account.rejected, 'row')}, listed in {account.rejects_file}. "
            f"{account.rejections[0]}",
            RejectedRowsWarning,
            stacklevel=3,
        )
    return account


def _forgotten(log: EventLog | None) -> Forgotten | None:
    if log is None or not log.exists():
        return None
    from nextstop.storage.log.backlog import erased_until
    from nextstop.storage.log.removals import removed_visits

    return Forgotten(log.identity, erased_until(log), removed_visits(log))


def make_empty(guide: Path) -> None:
    """A guide without places, which a server fills from the operator's page."""
    with writing(guide) as draft:
        if not draft.manifest.parts:
            store_tables(draft, Tables.empty())
            rebuild_crowd(draft)


def _stored_tables(guide: Path) -> tuple[str | None, Tables]:
    if not (guide / MANIFEST).exists():
        return None, Tables.empty()
    return read_latest(guide, lambda snapshot: (snapshot.manifest.parts["tables"], snapshot.tables()))
