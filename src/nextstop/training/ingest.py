"""Importing into a guide: new tables and a new crowd, published together or not at all."""

import warnings
from pathlib import Path
from typing import Any

import polars as pl

from nextstop.core.arrays import Bundle
from nextstop.core.progress import Progress, silent
from nextstop.importing.account import ImportAccount, RejectedRowsWarning, counted
from nextstop.importing.importer import import_into
from nextstop.importing.options import ImportOptions, Source
from nextstop.importing.reading import map_files
from nextstop.importing.rejects import REJECTED, check_rejects_target, write_rejects
from nextstop.importing.zones import local_times
from nextstop.storage.bundles import save_bundle
from nextstop.storage.manifest import MANIFEST
from nextstop.storage.snapshot import read_latest
from nextstop.storage.tables import Tables
from nextstop.storage.writer import writing
from nextstop.training.crowds import rebuild_crowd
from nextstop.training.encoding import refresh_text


def ingest(
    guide: Path, places: Source | None, visits: Source | None, options: ImportOptions, progress: Progress = silent
) -> ImportAccount:
    # The files are read before the lock is taken, so that bad input leaves no folder behind.
    rejects = None if options.rejects is None else Path(options.rejects).expanduser()
    if rejects:
        check_rejects_target(rejects)
    version, stored = _stored_tables(guide)
    tables, account = import_into(stored, places, visits, options, progress)
    if options.dry_run:
        if rejects:
            write_rejects(account, rejects)
        return account
    streets = _streets(map_files(places), options, account, progress)
    with writing(guide) as draft:
        if draft.manifest.parts.get("tables") != version:  # another import came first
            tables, account = import_into(_stored_tables(guide)[1], places, visits, options, progress)
        progress("Writing the guide", 0.0)
        tables.write(draft.replace_part("tables"))
        rebuild_crowd(draft)
        draft.manifest.timezone, draft.manifest.summary = tables.timezone, _summary(tables)
        if streets:
            save_bundle(draft.replace_part("streets"), streets)
        write_rejects(account, rejects or guide / REJECTED / f"import-{draft.manifest.revision + 1}.csv")
    progress("Writing the guide", 1.0)
    refresh_text(guide, progress)
    if account.rejected:
        warnings.warn(
            f"The import rejected {counted(account.rejected, 'row')}, listed in {account.rejects_file}. "
            f"{account.rejections[0]}",
            RejectedRowsWarning,
            stacklevel=3,
        )
    return account


def _streets(maps: list[Path], options: ImportOptions, account: ImportAccount, progress: Progress) -> Bundle | None:
    """A guide has one street network: that of the last map which has any."""
    for path in reversed(maps):
        from nextstop.importing.osm_streets import read_streets  # only a map needs osmium

        progress("Reading streets", 0.0)
        streets = read_streets(path, options.around)
        progress("Reading streets", 1.0)
        if streets:
            account.notes.append(f"Travel times now follow the streets of {path}.")
            return streets.to_bundle()
    return None


def _stored_tables(guide: Path) -> tuple[str | None, Tables]:
    if not (guide / MANIFEST).exists():
        return None, Tables.empty()
    return read_latest(guide, lambda snapshot: (snapshot.manifest.parts["tables"], snapshot.tables()))


def _summary(tables: Tables) -> dict[str, Any]:
    day = pl.lit(local_times(tables.visits)).dt.date()
    return tables.visits.select(
        places=len(tables.places),
        visits=pl.len(),
        users=pl.col("user").n_unique(),
        ratings=pl.col("rating").count(),
        reviews=pl.col("text").count(),
        first_day=day.min().cast(pl.String),
        last_day=day.max().cast(pl.String),
    ).row(0, named=True)
