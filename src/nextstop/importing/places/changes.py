"""Listing what an import of places changed, for its account and for the operator's to-do list."""

import time
from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from nextstop.importing.change import Change
from nextstop.importing.places.identifying import Identities
from nextstop.importing.sheet import Sheet
from nextstop.places.edits import by_place, in_force
from nextstop.places.layers import FIELDS, retired
from nextstop.storage.tables import CHANGES, Tables

# The others drift with every import, or follow from these.
_TOLD = [name for name in FIELDS if name not in ("importance", "fame", "extra", "featured", "kind")]
_NO_BY_DEFAULT = ("outside_only", "hiking", "temporarily_closed", "closed", "chain")


def with_changes(before: Tables, after: Tables, found: Identities, source: str, sheet: Sheet) -> Tables:
    """Stored changes are those of the last import that changed anything in each source."""
    if not len(before.places):
        return after
    ids, names = after.places["place_id"], after.places["name"]
    changes = [
        (place, Change(kind, ids[place], names[place], fields, *other))
        for place, kind, fields, other in _changes(before, after, found, source)
    ]
    sheet.changes = [change for _, change in changes]
    kept = [
        (source, time.time(), place, each.change, each.fields) for place, each in changes if each.change != "doubtful"
    ]
    if not kept:
        return after
    earlier = after.changes.filter(pl.col("source") != source)
    return replace(after, changes=pl.concat([earlier, pl.DataFrame(kept, CHANGES, orient="row")]))


def _changes(
    before: Tables, after: Tables, found: Identities, source: str
) -> Iterator[tuple[int, str, list[str], tuple[str | None, ...]]]:
    old, new = (tables.sources.filter(source=source) for tables in (before, after))
    was_gone, is_gone = set(retired(before.sources)), set(retired(after.sources))
    differing = _differing(before.places, after.places[: len(before.places)])
    arrived = new.join(old, "place_id", "anti").filter(pl.col("place").is_in(found.places[found.matched].implode()))
    earlier = set(old["place"])
    for place, place_id, name, form in arrived.select("place", "place_id", "name", "form").iter_rows():
        kind = "redrawn" if form == "map" and place in earlier else "matched"
        yield place, kind, differing.pop(place, []), (place_id, name)
    for kind, places in (("retired", is_gone - was_gone), ("reopened", was_gone - is_gone)):
        for place in sorted(places):
            differing.pop(place, None)
            yield place, kind, [], ()
    yield from ((place, "changed", fields, ()) for place, fields in differing.items())
    doubts = {found.places[row]: other for row, other in found.doubts.items()}
    for place, other in doubts.items():
        yield place, "doubtful", [], after.places.select("place_id", "name").row(other)
    if len(old):  # at a source's first import all else is new, and the account counts it
        yield from (
            (place, "added", [], ()) for place in range(len(before.places), len(after.places)) if place not in doubts
        )
    yield from _overruled(old, new, after)


def _overruled(old: pl.DataFrame, new: pl.DataFrame, tables: Tables) -> Iterator[tuple[int, str, list[str], tuple[()]]]:
    for place, edits in by_place(tables.edits).items():
        edit = in_force(edits)
        said, says = (rows.filter(pl.col("state").is_null(), place=place).tail(1).to_dicts() for rows in (old, new))
        earlier = said[0] if said else {}
        fields = [
            name
            for name in _TOLD
            if says and name in edit and says[0][name] not in (None, earlier.get(name), edit[name])
        ]
        if fields:
            yield place, "overruled", fields, ()


def _differing(old: pl.DataFrame, new: pl.DataFrame) -> dict[int, list[str]]:
    fields: dict[int, list[str]] = {}
    for name in _TOLD:
        was, now = (each[name].fill_null(False) if name in _NO_BY_DEFAULT else each[name] for each in (old, new))
        for place in was.ne_missing(now).arg_true():
            fields.setdefault(place, []).append(name)
    return dict(sorted(fields.items()))
