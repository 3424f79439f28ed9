"""Which of a guide's places each row of a source is, by its id or else by its name and position."""

import math
from dataclasses import dataclass, field

import polars as pl
from rapidfuzz import fuzz

from nextstop.geo.distance import distance_km
from nextstop.places.layers import aliases
from nextstop.places.lookup import folded
from nextstop.places.matching import Match, Matcher, Record, Verdict, records_of
from nextstop.storage.tables import IS_HOME, PLACES, Tables

_ELSEWHERE_KM = 0.5


@dataclass
class Identities:
    """By a row's position in its frame."""

    places: pl.Series  # null for a new place
    matched: list[int] = field(default_factory=list)  # those found by name and position
    doubts: dict[int, int] = field(default_factory=dict)  # the place that a new one may be


def identify(tables: Tables, rows: pl.DataFrame, source: str, form: str) -> Identities:
    found = Identities(_by_id(tables, rows, source, form))
    unknown = found.places.is_null().arg_true()
    candidates = _candidates(tables, found.places, source, form)
    if not len(unknown) or not len(candidates) or "name" not in rows.columns or form == "visits":
        return found
    matcher = Matcher(_records(tables, candidates, form))
    records = records_of(pl.concat([PLACES.to_frame(), rows[unknown]], how="diagonal_relaxed"))
    best: list[tuple[Match, int]] = []
    for row, record in zip(unknown, records, strict=True):
        # With ids of its own, a table is another register: a name alone is too little to overrule that.
        if (record.point or form == "list") and (matches := matcher.matches(record)):
            best.append((matches[0], row))
    taken: dict[int, int] = {}
    for match, row in sorted(best, key=lambda each: (-each[0].verdict, -each[0].likeness, each[1])):
        place = candidates[match.other]
        if match.verdict == Verdict.SAME and place not in taken:
            taken[place] = row
        else:
            found.doubts[row] = place
    found.matched = sorted(taken.values())
    if taken:
        found.places.scatter(list(taken.values()), list(taken))
    return found


def _records(tables: Tables, places: pl.Series, form: str) -> list[Record]:
    """A place that was renamed or moved here is still, to a source, called and placed as that source had it."""
    said = tables.sources.filter(pl.col("place").is_in(places.implode()))
    rows = tables.places[places].with_columns(place=places)
    if form == "map":
        mapped = said.filter(form="map").unique("place", keep="last").select("place", "lat", "lon", "category", "kind")
        rows = rows.update(mapped, on="place")
    names = dict(said.group_by("place").agg(pl.col("name").drop_nulls()).iter_rows())
    return records_of(rows.drop("place"), [names.get(place, []) for place in places])


def _by_id(tables: Tables, rows: pl.DataFrame, source: str, form: str) -> pl.Series:
    ids, own = tables.places["place_id"], tables.sources.filter(source=source)
    places = rows["place_id"].replace_strict(own["place_id"], own["place"], default=None, return_dtype=pl.Int32)
    others = aliases(tables.sources, ids)
    every = pl.concat([ids, pl.Series(list(others), dtype=pl.String)])
    numbers = pl.Series([*range(len(ids)), *others.values()], dtype=pl.Int32)
    known = rows["place_id"].replace_strict(every, numbers, default=None, return_dtype=pl.Int32)
    if {"name", "lat"} <= set(rows.columns) and form != "visits":
        known = _without_namesakes(tables, rows, known.set(places.is_not_null(), None), source)
    places = places.fill_null(known)
    if form == "map":  # an object's old id may come back, beside the one that it was redrawn under
        replaced = own.filter(state="replaced")["place_id"]
        places = places.set(places.is_duplicated() & rows["place_id"].is_in(replaced.implode()), None)
    return places


def _without_namesakes(tables: Tables, rows: pl.DataFrame, places: pl.Series, source: str) -> pl.Series:
    """Two registers may both count from 1. Another name in another street is another place, whatever its id."""
    if source == "table" or not places.count():  # the default source corrects any place by its id
        return places
    stored = tables.places[places.fill_null(0)]
    km = distance_km(*(frame[name].to_numpy() for frame in (rows, stored) for name in ("lat", "lon")))
    apart = [
        row
        for row in (places.is_not_null() & (pl.Series(km).fill_nan(-math.inf) > _ELSEWHERE_KM)).arg_true()
        if fuzz.token_set_ratio(folded(rows["name"][row] or ""), folded(stored["name"][row] or "")) < 70
    ]
    return places.scatter(apart, None) if apart else places


def _candidates(tables: Tables, taken: pl.Series, source: str, form: str) -> pl.Series:
    """A source's own places have ids of their own, so they are other places; but a map may redraw one."""
    sources = tables.sources
    apart = {
        "list": sources.clear(),
        "map": sources.filter(form="visits"),
        "table": sources.filter(
            (pl.col("source") == source) & (pl.col("form") == "table") | (pl.col("form") == "visits")
        ),
    }.get(form, sources)
    absorbed = tables.places["place_id"].is_in(tables.aliases["alias"].implode())
    free = ~pl.col("place").is_in(pl.concat([apart["place"], taken.drop_nulls()]).implode())
    numbered = tables.places.with_columns(place=pl.int_range(pl.len(), dtype=pl.Int32))
    is_matchable = pl.col("name").is_not_null() & ~(IS_HOME & pl.col("listed").is_null())
    return numbered.filter(free, is_matchable, ~absorbed | (form != "table"))["place"]
