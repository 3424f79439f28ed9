"""Importing into a guide: new tables and a new crowd, published together or not at all."""

from pathlib import Path
from typing import Any

import polars as pl

from nextstop.core.progress import Progress, silent
from nextstop.importing.account import ImportAccount
from nextstop.importing.importer import import_into
from nextstop.importing.options import ImportOptions, Source
from nextstop.signals.census import Census
from nextstop.storage.bundles import save_bundle
from nextstop.storage.manifest import MANIFEST
from nextstop.storage.snapshot import read_latest
from nextstop.storage.tables import Tables
from nextstop.storage.writer import writing


def ingest(
    guide: Path, places: Source | None, visits: Source | None, options: ImportOptions, progress: Progress = silent
) -> ImportAccount:
    # The files are read before the lock is taken, so that bad input leaves no folder behind.
    version, stored = _stored_tables(guide)
    tables, account = import_into(stored, places, visits, options, progress)
    if options.dry_run:
        return account
    with writing(guide) as draft:
        if draft.manifest.parts.get("tables") != version:  # another import came first
            tables, account = import_into(_stored_tables(guide)[1], places, visits, options, progress)
        progress("Writing the guide", 0.0)
        place_arrays, visit_arrays = tables.write(draft.replace_part("tables"))
        save_bundle(draft.replace_part("crowd"), Census(place_arrays).crowd(visit_arrays).to_bundle())
        draft.manifest.timezone, draft.manifest.summary = tables.timezone, _summary(tables)
    progress("Writing the guide", 1.0)
    return account


def _stored_tables(guide: Path) -> tuple[str | None, Tables]:
    if not (guide / MANIFEST).exists():
        return None, Tables.empty()
    return read_latest(guide, lambda snapshot: (snapshot.manifest.parts["tables"], snapshot.tables()))


def _summary(tables: Tables) -> dict[str, Any]:
    day = (pl.col("instant") + pl.duration(seconds=pl.col("offset").fill_null(0))).dt.date()
    return tables.visits.select(
        places=len(tables.places),
        visits=pl.len(),
        users=pl.col("user").n_unique(),
        ratings=pl.col("rating").count(),
        reviews=pl.col("text").count(),
        first_day=day.min().cast(pl.String),
        last_day=day.max().cast(pl.String),
    ).row(0, named=True)
