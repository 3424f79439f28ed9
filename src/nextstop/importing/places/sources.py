"""Putting a source's rows into its layer. A place keeps its row in the guide for good."""

import json
import re
from dataclasses import replace
from zlib import crc32

import polars as pl

from nextstop.importing.places.identifying import Identities, identify
from nextstop.places.layers import FIELDS, merged, to_json
from nextstop.places.lookup import folded
from nextstop.storage.tables import SOURCES, Tables

MAP, TABLE, VISITS = "map", "table", "visits"  # forms of source, and the names that sources have by default
LIST = "list"  # a table without ids
IS_MAPPED = pl.col("place_id").str.contains(r"^[nwr]-?\d+$") & pl.col("importance").is_not_null()


def put_source(tables: Tables, rows: pl.DataFrame, source: str, form: str = TABLE) -> tuple[Tables, Identities]:
    """`rows` have distinct ids and any columns of the places table. Columns that they lack keep their values."""
    found = identify(tables, rows, source, form)
    ids = _with_new_ids(tables, rows, found, source, form)
    doubts = pl.Series("doubt", [None] * len(rows), pl.Int32)
    rows = rows.with_columns(
        doubts.scatter(list(found.doubts), list(found.doubts.values())) if found.doubts else doubts,
        place=found.places,
        source=pl.lit(source),
        form=pl.lit(form),
        state=pl.lit(None, pl.String),
    )
    sources, keys = tables.sources, ["source", "place_id"]
    if form in (MAP, LIST):  # a row under a new id takes over from the source's earlier row for that place
        is_followed = pl.col("place").is_in(rows["place"][found.matched].implode())
        is_earlier = (pl.col("source") == source) & (pl.col("form") == form) & is_followed
        sources = sources.with_columns(state=pl.when(is_earlier).then(pl.lit("replaced")).otherwise("state"))
    rows = _with_earlier_extras(rows, sources.filter(source=source))
    new = rows.join(sources, keys, "anti", maintain_order="left")
    if form == VISITS:
        stated = sources.select(*keys, *(name for name in FIELDS if name in rows.columns))
        sources = sources.update(rows.drop("doubt"), on=keys).update(stated, on=keys)
    else:
        sources = sources.update(rows.drop("doubt"), on=keys, include_nulls=True)
    sources = pl.concat([sources, new], how="diagonal_relaxed").cast(SOURCES).rechunk()
    return merged(replace(tables, sources=sources), ids), found


def retire(tables: Tables, source: str, ids: pl.Series) -> Tables:
    is_gone = (pl.col("source") == source) & pl.col("place_id").is_in(ids.implode())
    sources = tables.sources.with_columns(state=pl.when(is_gone).then(pl.lit("gone")).otherwise("state"))
    return merged(replace(tables, sources=sources))


def made_up_id(name: str, lat: float | None, lon: float | None) -> str:
    """The same for the same row, so that it finds its place again at the next import."""
    words = "-".join(re.findall(r"\w+", folded(name[:60]).replace("'", "")))
    return f"{words or 'place'}-{crc32(f'{folded(name)} {lat or 0:.4f} {lon or 0:.4f}'.encode()):08x}"


def _with_new_ids(tables: Tables, rows: pl.DataFrame, found: Identities, source: str, form: str) -> pl.Series:
    """Gives the new places their rows in `found`. Programs know a table's ids, so those oust a map's or a list's."""
    ids = tables.places["place_id"].clone()
    is_new = found.places.is_null()
    is_taken = rows["place_id"].is_in(pl.concat([ids, tables.aliases["alias"]]).implode())
    wanted = (f"{source}:" + rows["place_id"]).zip_with(is_taken, rows["place_id"])
    if form == TABLE and found.matched:
        own = tables.sources.filter(pl.col("form").is_in([MAP, LIST]), pl.col("place_id").is_in(ids.implode()))
        tabled = tables.sources.filter(form=TABLE).filter(pl.col("name").is_not_null())["place"]
        ousting = set(own["place"]) - set(tabled)
        if renamed := [row for row in found.matched if found.places[row] in ousting and not is_taken[row]]:
            ids.scatter(found.places[renamed], wanted[renamed])
    found.places = found.places.fill_null(is_new.cum_sum().cast(pl.Int32) + len(ids) - 1)
    return pl.concat([ids, wanted.filter(is_new)])


def _with_earlier_extras(rows: pl.DataFrame, own: pl.DataFrame) -> pl.DataFrame:
    """`extra` comes with None for its empty cells, which clear what the source said before."""
    if "extra" not in rows.columns:
        return rows
    earlier = dict(own.select("place_id", "extra").drop_nulls().iter_rows())
    extras = [
        to_json(json.loads(earlier.get(place, "{}")) | json.loads(extra or "{}"))
        for place, extra in rows.select("place_id", "extra").iter_rows()
    ]
    return rows.with_columns(extra=pl.Series(extras, dtype=pl.String))
