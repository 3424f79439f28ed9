"""Adding a sheet's visits to the stored ones."""

from collections.abc import Iterator
from dataclasses import replace

import polars as pl

from nextstop.core.wording import counted, shortened, some
from nextstop.importing.forgotten import Forgotten
from nextstop.importing.sheet import Sheet
from nextstop.importing.visits.events import set_events_aside
from nextstop.importing.zones import instants, offsets
from nextstop.storage.tables import VISITS, Tables

_OCCASION = ("user", "place", "instant", "left", "trip_id", "split")
_SAME_VISIT = (*_OCCASION, "rating", "text")


def add_visits(tables: Tables, sheet: Sheet, rows: pl.DataFrame, forgotten: Forgotten | None = None) -> Tables:
    """The result's visits are in order of arrival after the stored ones, and not yet sorted."""
    rows = rows.with_columns(place=_rows_of(rows["place_id"], tables.places["place_id"]))
    if rows["place"].has_nulls():
        mend = _mend_of_unknown(rows["place_id"].filter(rows["place"].is_null())[0], tables.places)
        rows = sheet.reject(rows, pl.col("place").is_null(), "place_id", "is not a known place", mend)
    rows = _placed_in_time(rows, tables.timezone)
    rows = sheet.reject(rows, pl.col("left") < pl.col("instant"), "left", "is before the visit began", "Correct it.")
    if forgotten:
        rows = forgotten.kept_visits(sheet, rows)
    rows = set_events_aside(sheet, rows)
    everyone = pl.concat([tables.users["user_id"], rows["user_id"]]).unique(maintain_order=True)
    first_key = tables.next_key()
    rows = rows.with_columns(user=_rows_of(rows["user_id"], everyone), key=pl.int_range(pl.len()) + first_key)
    new = (
        rows.with_columns(received=None, amended=None, merged_from=None, approved=None, discarded=None)
        .select(VISITS.names())
        .cast(VISITS)
    )
    visits, corrections = tables.visits, new.clear()
    if len(repeats := _repeats(visits, new)):
        sheet.warnings += _reused_ids(sheet, visits, new)
        corrections = _corrections(sheet, visits, new)
        if len(corrections):
            visits = visits.update(corrections, on="key", include_nulls=True)
        new = new.filter(~pl.col("key").is_in(repeats.implode()))
        everyone, new = _without_absentees(everyone, len(tables.users), new)
        new = new.with_columns(key=pl.int_range(pl.len()) + first_key)
    sheet.account.kept += len(new)
    sheet.account.updated += len(corrections)
    sheet.account.skipped += len(rows) - len(new) - len(corrections)
    return replace(tables, users=everyone.to_frame("user_id"), visits=pl.concat([visits, new], rechunk=False))


def _corrections(sheet: Sheet, stored: pl.DataFrame, new: pl.DataFrame) -> pl.DataFrame:
    """The keys of imported visits that come again with another rating or text, and those.

    What a visitor has since said through the log stands, since the file may hold the opinion from before.
    """
    opinion, same = [name for name in ("rating", "text") if name in sheet.columns], ["visit_id", "user", "place"]
    if not opinion or "visit_id" not in sheet.columns:
        return new.clear()
    imported = stored.filter(pl.col("received").is_null(), pl.col("amended").is_null()).select("key", *same, *opinion)
    pairs = new.select(*same, *opinion).unique(same, keep="last").join(imported, same, suffix=" before")
    differs = pl.any_horizontal(pl.col(name).ne_missing(pl.col(f"{name} before")) for name in opinion)
    return pairs.filter(differs).select("key", *opinion)


def _mend_of_unknown(unknown: str, places: pl.DataFrame) -> str:
    loosely = unknown.lower().removesuffix(".0").lstrip("0")
    if len(alike := places.filter(pl.col("place_id").str.to_lowercase().str.strip_chars_start("0") == loosely)):
        return (
            f"There is a place {shortened(alike['place_id'][0])}. Ids are text, so zeros and letter case "
            "count: spell them alike in both files."
        )
    if (places["name"] == unknown).any():
        return "It is a place's name. Give its id, or make names the ids with --column places.place_id=HEADER."
    holding = rf'"([^"]+)": "?{pl.escape_regex(unknown[:200])}"?[,}}]'
    for header in places["extra"].str.extract(holding).drop_nulls().head(1):
        return f"A place has it under {header!r}. If those are the ids, give --column places.place_id={header}."
    return "Import the places first or alongside, and check that both files spell the id alike."


def _rows_of(wanted: pl.Series, table: pl.Series) -> pl.Series:
    numbered = table.to_frame("id").with_row_index("row")
    return wanted.to_frame("id").join(numbered, "id", "left", maintain_order="left")["row"].cast(pl.Int32)


def _placed_in_time(rows: pl.DataFrame, zone: str | None) -> pl.DataFrame:
    instant = instants(rows["wall"], rows["offset"], zone)
    left = instants(rows["left_wall"], rows["left_offset"], zone)
    if (too_early := (left < instant).fill_null(False)).any():  # the clocks may have gone back meanwhile
        left = instants(rows["left_wall"], rows["left_offset"], zone, "latest").zip_with(too_early, left)
    return rows.with_columns(instant=instant, left=left, offset=offsets(instant, zone) if zone else rows["offset"])


def _repeats(stored: pl.DataFrame, new: pl.DataFrame) -> pl.Series:
    """Keys of the new visits whose visit_id came before or, lacking one, whose every column did."""
    both = pl.concat([stored, new], rechunk=False)
    has_id = pl.col("visit_id").is_not_null()
    repeats = [new["key"].clear()]
    if new["visit_id"].count():
        # Visitors choose the ids of their events, so those stand against nobody else's rows.
        named = both.select("key", "user", "visit_id", "received").filter(has_id)
        repeats.append(
            named.filter(pl.col("received").is_null()).filter(~pl.col("visit_id").is_first_distinct())["key"]
        )
        if named["received"].count():
            repeats.append(named.filter(~pl.struct("user", "visit_id").is_first_distinct())["key"])
    if new["visit_id"].has_nulls():
        # Comparing whole rows, with their reviews, is slow; few share even the visitor, place and time.
        outline = (pl.col("user").cast(pl.Int64) * 2**32 + pl.col("place")).hash() ^ pl.col("instant").hash(1)
        alike = both.filter(outline.is_duplicated())
        repeats.append(alike.filter(~has_id & ~pl.struct(_SAME_VISIT).is_first_distinct())["key"])
        if alike["amended"].any():  # a file may hold the rating and the text from before the opinion
            repeats.append(alike.filter(~has_id & pl.col("amended").any().over(_OCCASION))["key"])
    return pl.concat(repeats)


def _reused_ids(sheet: Sheet, stored: pl.DataFrame, new: pl.DataFrame) -> Iterator[str]:
    both = pl.concat([stored, new], rechunk=False)
    both = both.filter(pl.col("received").is_null()).select("visit_id", "user", "place").drop_nulls()
    different = both.filter(pl.col("visit_id").is_duplicated()).unique(maintain_order=True)["visit_id"]
    if len(reused := different.filter(~different.is_first_distinct())):
        yield (
            f"{sheet.account.name}: {counted(len(reused), 'visit')} skipped for having the id of one by another "
            f"visitor or to another place: {some(reused.unique(maintain_order=True).to_list())}. If "
            f"{sheet.columns['visit_id']!r} does not tell visits apart, import again with --column visit_id=."
        )


def _without_absentees(everyone: pl.Series, stored: int, new: pl.DataFrame) -> tuple[pl.Series, pl.DataFrame]:
    """A new visitor whose every visit was skipped is not stored."""
    newcomers = new["user"].filter(new["user"] >= stored).unique().sort()
    if stored + len(newcomers) == len(everyone):
        return everyone, new
    present = pl.concat([everyone[:stored], everyone.gather(newcomers)])
    return present, new.with_columns(user=_rows_of(everyone.gather(new["user"]), present))
