"""Storing a guide's new tables, and rebuilding its crowd after they or its text have changed."""

from dataclasses import replace
from typing import Any

import polars as pl

from nextstop.importing.zones import local_times
from nextstop.places.arrays import place_arrays
from nextstop.serving.stored_text import stored_text
from nextstop.signals.aggregator import Aggregator
from nextstop.storage.bundles import save_bundle
from nextstop.storage.snapshot import Snapshot
from nextstop.storage.tables import ERASED, Tables
from nextstop.storage.writer import Draft


def rebuild_crowd(draft: Draft) -> None:
    snapshot = Snapshot.load(draft.guide, draft.manifest)
    crowd = Aggregator(snapshot.places, stored_text(snapshot)).crowd(snapshot.visits)
    save_bundle(draft.replace_part("crowd"), crowd.to_bundle())


def store_tables(draft: Draft, tables: Tables, stored: Tables | None = None) -> None:
    """The draft then needs a new crowd. Given the tables that it has `stored`, unchanged places keep their arrays."""
    has_visits = len(tables.visits) > 0
    if stored and draft.manifest.parts and same_places(tables, stored) and has_visits == (len(stored.visits) > 0):
        places = Snapshot.load(draft.guide, draft.manifest).places
    else:
        places = place_arrays(tables.places, has_visits)
        places = replace(places, ids=tables.with_aliases(places.ids))
    tables.write(draft.replace_part("tables"), places)
    draft.manifest.timezone, draft.manifest.summary = tables.timezone, summary_of(tables)


def same_places(one: Tables, other: Tables) -> bool:
    return one.places.equals(other.places) and one.aliases.equals(other.aliases)


def summary_of(tables: Tables) -> dict[str, Any]:
    day = pl.lit(local_times(tables.visits)).dt.date()
    return tables.visits.select(
        places=int((~tables.places["place_id"].str.starts_with(ERASED)).sum()),
        visits=pl.len(),
        users=pl.col("user").n_unique(),
        ratings=pl.col("rating").count(),
        reviews=pl.col("text").count(),
        first_day=day.min().cast(pl.String),
        last_day=day.max().cast(pl.String),
    ).row(0, named=True)
