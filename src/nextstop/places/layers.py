"""Merging what each source says of a place, field by field, with the operator's edits on top.

From the bottom: files of visits, maps, tables, edits. Of two tables, the one that first spoke of the place is lower.
A row that was matched by name and position says nothing new about those, so there it lies below the map.
"""

import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from datetime import date
from functools import reduce
from operator import or_
from typing import Any

import polars as pl
from opening_hours import validate

from nextstop.places.edits import BY_KEY, CLOSURES, DELETED, DISTINCT_FROM, MERGED_INTO, Edit, by_place, in_force
from nextstop.places.kinds import SECTIONS, kind_of
from nextstop.storage.tables import EDITS, PLACES, Tables

EDITED = "edit"  # the origin of a value that an edit set
FIELDS = PLACES.names()[1:]
_RANKS = {"visits": 0, "map": 2, "list": 3, "table": 3}
_BELOW_THE_MAP = 1
_IDENTITY = ("name", "category", "lat", "lon")
_OF_THE_SURVIVOR = ("listed", "closed", "part_of")  # a place that is merged into another does not bring these along


def merged(tables: Tables, ids: pl.Series | None = None) -> Tables:
    """The tables with `places` worked out again, and visits moved along with merged places. `ids` may add rows."""
    ids = tables.places["place_id"] if ids is None else ids
    edits = {place: in_force(each) for place, each in by_place(tables.edits).items()}
    known = aliases(tables.sources, ids)
    survivors = _survivors(edits, ids, known)
    rows = stacked(tables.sources, survivors)
    places = (
        ids.to_frame("place_id")
        .with_row_index("place")
        .cast({"place": pl.Int32})
        .join(top_values(rows), "place", "left", maintain_order="left")
    )
    places = _with_doubts(_with_retired(places, rows), rows, edits)
    if edits:
        changed = [_edited(row, edits[row["place"]], survivors) for row in places[sorted(edits)].to_dicts()]
        places = places.update(pl.DataFrame(changed, places.schema), on="place", include_nulls=True)
    places = _with_unsourced(places, tables, edits)
    known |= {ids[place]: place for place in survivors}
    known = {alias: survivors.get(place, place) for alias, place in known.items()}
    if known:
        places = places.with_columns(pl.col("part_of").replace(list(known), ids.gather(list(known.values()))))
    return replace(
        tables,
        places=places.select(PLACES.names()),
        aliases=pl.DataFrame({"alias": list(known), "place": list(known.values())}, tables.aliases.schema),
        visits=_moved(tables.visits, survivors),
    )


def with_edits(tables: Tables, edits: Iterable[tuple[str, Edit]]) -> Tables:
    """Each names its place by any id that it has had. An id that is not known makes a place."""
    ids = tables.places["place_id"].to_list()
    rows = aliases(tables.sources, tables.places["place_id"]) | {each: row for row, each in enumerate(ids)}
    added = []
    for place_id, edit in edits:
        if place_id not in rows:
            rows[place_id] = len(ids)
            ids.append(place_id)
        added.append((rows[place_id], json.dumps(edit)))
    if not added:
        return tables
    tables = replace(tables, edits=pl.concat([tables.edits, pl.DataFrame(added, EDITS, orient="row")]))
    return merged(tables, pl.Series(ids, dtype=pl.String))


def aliases(sources: pl.DataFrame, ids: pl.Series) -> dict[str, int]:
    """The row of the place for each id that a source has for it and the guide does not."""
    others = sources.select("place_id", "place").filter(~pl.col("place_id").is_in(ids.implode()))
    return dict(others.unique("place_id", keep="first", maintain_order=True).iter_rows())


def stacked(sources: pl.DataFrame, survivors: Mapping[int, int]) -> pl.DataFrame:
    """The rows that count, each with its `rank`. Those of a merged place also lie beneath its survivor's own."""
    rows = sources.filter(pl.col("state").ne_missing("replaced"))
    rows = rows.with_columns(rank=pl.col("form").replace_strict(_RANKS, return_dtype=pl.Int8))
    if not survivors:
        return rows
    brought = rows.filter(pl.col("place").is_in(list(survivors))).with_columns(
        pl.col("place").replace(dict(survivors)),
        pl.col("rank") - len(_RANKS),
        *(pl.lit(None, rows.schema[name]).alias(name) for name in (*_OF_THE_SURVIVOR, "doubt")),
    )
    return pl.concat([brought, rows])


def top_values(rows: pl.DataFrame, of: str | None = None) -> pl.DataFrame:
    """For each place, each field's topmost value; or the column `of` in the row that has it."""
    is_shared = pl.col("place").is_duplicated() if of is None else pl.lit(True)
    shared = rows.filter(is_shared)
    alone = rows.filter(~is_shared).select("place", *FIELDS)
    if not len(shared):
        return alone
    unread = [hours for hours in shared["opening_hours"].drop_nulls().unique() if not validate(hours)]
    rank = pl.col("rank")
    ranks = dict.fromkeys(_IDENTITY, pl.when(form="list", rank=_RANKS["list"]).then(_BELOW_THE_MAP).otherwise(rank))
    ranks["opening_hours"] = pl.when(pl.col("opening_hours").is_in(unread)).then(-100).otherwise(rank)
    is_section = pl.col("category").str.to_lowercase().is_in(list(SECTIONS))
    ranks["category"] = pl.when(is_section).then(pl.min_horizontal(rank, _BELOW_THE_MAP)).otherwise(ranks["category"])
    ranks["kind"] = pl.when(pl.col("kind").is_null()).then(ranks["category"]).otherwise(rank)
    telling = list(filter(_tells_a_kind, shared["category"].drop_nulls().unique()))
    stated = {
        "image_credit": pl.col("image").is_not_null() | pl.col("image_credit").is_not_null(),
        "kind": pl.col("kind").is_not_null() | pl.col("category").is_in(telling),
    }
    # Null where a row does not state the field. Among equal ranks, the later row is on top.
    heights = {
        f"{name} height": pl.when(stated.get(name, pl.col(name).is_not_null())).then(
            ranks.get(name, rank).cast(pl.Int64) * len(shared) + pl.int_range(pl.len())
        )
        for name in FIELDS
    }

    def top(name: str) -> pl.Expr:
        height = pl.col(f"{name} height")
        if name in BY_KEY and of is None:
            return pl.col(name).sort_by(height).drop_nulls()
        return pl.col(of or name).get(height.arg_max()).alias(name)

    tops = shared.with_columns(**heights).group_by("place").agg(map(top, FIELDS))
    if of is not None:
        return tops
    objects = (pl.Series(name, map(_united, tops[name].to_list()), pl.String) for name in BY_KEY)
    return pl.concat([alone, tops.with_columns(objects)])


def _tells_a_kind(category: str | None) -> bool:
    """Such a category, on top of a kind that a lower source states, decides the kind afresh."""
    return bool(category and kind_of(category) and category.lower() not in SECTIONS)


def to_json(values: Mapping[str, Any], with_nulls: bool = False) -> str | None:
    """One spelling for the same values, from whatever form of file they came."""
    plain = {key: _plain(value) for key, value in sorted(values.items())}
    kept = {key: value for key, value in plain.items() if with_nulls or value is not None}
    return json.dumps(kept, ensure_ascii=False, default=str).encode(errors="replace").decode() if kept else None


def _plain(value: Any) -> Any:
    if isinstance(value, float):
        is_finite = math.isfinite(value)
        return None if not is_finite else int(value) if value.is_integer() and abs(value) < 1e15 else value
    if isinstance(value, dict):
        return {key: _plain(each) for key, each in value.items()}
    return [_plain(each) for each in value] if isinstance(value, list) else value


def _united(objects: list[str]) -> str | None:
    return objects[0] if len(objects) == 1 else to_json(reduce(or_, map(json.loads, objects), {}))


def _survivors(edits: Mapping[int, Edit], ids: pl.Series, known: Mapping[str, int]) -> dict[int, int]:
    """Where each merged place ends up. Of two that replicas merged into each other, the first stays."""
    into: dict[int, int] = {}
    for place, edit in sorted(edits.items(), reverse=True):
        target = edit.get(MERGED_INTO) and known.get(edit[MERGED_INTO], ids.index_of(edit[MERGED_INTO]))
        if isinstance(target, int) and (target := into.get(target, target)) != place:
            into = {each: target if end == place else end for each, end in into.items()} | {place: target}
    return into


def _with_unsourced(places: pl.DataFrame, tables: Tables, edits: Mapping[int, Edit]) -> pl.DataFrame:
    """The row of an erased place has neither a source nor an edit, and stays as erasure left it."""
    earlier = tables.places.with_columns(place=pl.int_range(pl.len(), dtype=pl.Int32))
    unsourced = earlier.join(tables.sources, "place", "anti").filter(~pl.col("place").is_in(list(edits)))
    return places.update(unsourced, on="place") if len(unsourced) else places


def retired(rows: pl.DataFrame) -> pl.Series:
    """The places that have left every map that had them."""
    mapped = rows.filter(form="map").group_by("place").agg(pl.col("state").is_not_null().all())
    return mapped.filter("state")["place"]


def _with_retired(places: pl.DataFrame, rows: pl.DataFrame) -> pl.DataFrame:
    is_retired = pl.col("place").is_in(retired(rows).implode())
    return places.with_columns(pl.col("closed").fill_null(pl.when(is_retired).then(True)))


def open_doubts(rows: pl.DataFrame, edits: Mapping[int, Edit], ids: pl.Series) -> dict[int, int]:
    """For each place whose match was doubtful and is not yet decided, the place that it may be."""
    return {
        place: other
        for place, other in rows.select("place", "doubt").drop_nulls().iter_rows()
        if ids[other] not in edits.get(place, {}).get(DISTINCT_FROM, ())
        and ids[place] not in edits.get(other, {}).get(DISTINCT_FROM, ())
        and not any(edits.get(each, {}).get(key) for each in (place, other) for key in (MERGED_INTO, DELETED))
    }


def _with_doubts(places: pl.DataFrame, rows: pl.DataFrame, edits: Mapping[int, Edit]) -> pl.DataFrame:
    """A listing that may be another place counts as a part of it, so that no plan has both."""
    if not (doubts := open_doubts(rows.filter(form="list"), edits, places["place_id"])):
        return places
    wholes = places["place_id"].gather(list(doubts.values()))
    return places.with_columns(places["part_of"].clone().scatter(list(doubts), wholes))


def _edited(row: dict[str, Any], edit: Edit, survivors: Mapping[int, int]) -> dict[str, Any]:
    row = row | {name: edit[name] for name in FIELDS if name in edit and name not in BY_KEY}
    row |= {name: to_json(json.loads(row[name] or "{}") | edit[name]) for name in BY_KEY if name in edit}
    if "kind" not in edit and _tells_a_kind(edit.get("category")):
        row["kind"] = None
    if "image" in edit:
        row["image_credit"] = edit.get("image_credit")
    if edit.get(CLOSURES):
        row["opening_hours"] = with_closures(row["opening_hours"], edit[CLOSURES])
    return row | ({"listed": False, "closed": True} if edit.get(DELETED) or row["place"] in survivors else {})


def with_closures(hours: str | None, closures: Iterable[list[str]]) -> str:
    """In OpenStreetMap's syntax, where the last rule for a day counts."""

    def spelled(day: str) -> str:
        *year, month, number = day.split("-")
        return " ".join([*year, date(2000, int(month), 1).ctime()[4:7], number])

    rules = [f"{spelled(first)}-{spelled(last)} off" for first, last in closures]
    return "; ".join([hours.rstrip("; "), *rules] if hours and validate(hours) else rules)


def _moved(visits: pl.DataFrame, survivors: Mapping[int, int]) -> pl.DataFrame:
    if not survivors and not visits["merged_from"].count():
        return visits
    own = pl.coalesce("merged_from", "place")
    return visits.with_columns(
        place=own.replace(dict(survivors)), merged_from=pl.when(own.is_in(list(survivors))).then(own)
    )
