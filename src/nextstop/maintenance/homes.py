"""A private home goes with the only visitor who was there."""

from collections.abc import Collection
from dataclasses import replace

import polars as pl

from nextstop.core.kinds import UNKNOWN
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.removals import remove_place_changes, visited_by_anyone
from nextstop.storage.log.tombstones import home_name, tombstone_name
from nextstop.storage.snapshot import Snapshot
from nextstop.storage.tables import ERASED, IS_HOME, Tables


def without_homes(
    snapshot: Snapshot, log: EventLog, tables: Tables, leavers: Collection[int], tombstones: Collection[str]
) -> Tables:
    """`tables` no longer hold the leavers' visits. The operator's edits and photos of those homes leave the log too.

    The new `tombstones` name the places of visits that were erased before they were folded.
    An unlisted place counts as a home unless it is plainly something else, such as a museum that the operator hides.
    Its row stays, since models know places by row, with a hash of its id so that no import brings it back.
    """
    places = snapshot.places
    theirs = {place for user in leavers for place in snapshot.histories.history(user)["place"].tolist()}
    if tombstones:
        identity, unlisted = snapshot.manifest.identity, (~places.listed).nonzero()[0].tolist()
        theirs.update(place for place in unlisted if home_name(identity, places.ids[place]) in tombstones)
    if not (hidden := sorted(place for place in theirs if not places.listed[place])):
        return tables
    is_home = tables.places[hidden].select(IS_HOME).to_series()
    homes = {place for place, home in zip(hidden, is_home, strict=True) if home or places.kind_of(place) == UNKNOWN}
    homes -= set(tables.visits["place"].filter(tables.visits["place"].is_in(list(homes))))
    ids = {place: places.ids[place] for place in sorted(homes)}
    in_the_log = visited_by_anyone(log, list(ids.values())) if ids else set()
    if not (ids := {place: name for place, name in ids.items() if name not in in_the_log}):
        return tables
    names = [ERASED + tombstone_name(snapshot.manifest.identity, name) for name in ids.values()]
    blank = pl.DataFrame({"row": list(ids), "place_id": names, "listed": False, "closed": True})
    kept = tables.places.with_columns(row=pl.int_range(pl.len())).join(blank, "row", "anti")
    layers = {
        name: getattr(tables, name).filter(~pl.col("place").is_in(list(ids)))
        for name in ("sources", "edits", "aliases", "changes")
    }
    blanked = pl.concat([kept, blank], how="diagonal").sort("row").drop("row")
    remove_place_changes(log, list(ids.values()))
    return replace(tables, places=blanked, **layers)
