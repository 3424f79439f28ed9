"""The rows of a visit log that are no visits: views, clicks, saves, bookings, dismissals and retractions."""

import time
from hashlib import blake2b

import polars as pl

from nextstop.core.feedback import LONGEST_ID, LONGEST_TEXT, Event
from nextstop.importing import cells
from nextstop.importing.columns import asked, plain
from nextstop.importing.options import ImportOptions
from nextstop.importing.sheet import Sheet

_WORDS = {
    "visit": "visit visited checkin checkedin been review reviewed rating rate rated stay stayed",
    "view": "view viewed pageview detailview viewitem impression seen",
    "click": "click clicked tap tapped open opened",
    "save": "save saved bookmark bookmarked favourite favorite favourited favorited wishlist addtowishlist like liked",
    "booking": "booking book booked reservation reserve reserved purchase purchased order ordered",
    "dismiss": "dismiss dismissed dismissal dislike disliked hide hidden notinterested notforme",
    "retract": "retract retracted retraction",
}
_KINDS = {word: kind for kind, words in _WORDS.items() for word in words.split()}


def with_kinds(sheet: Sheet, rows: pl.DataFrame, options: ImportOptions) -> pl.DataFrame:
    """`rows` still line up with the sheet's. An empty cell is a visit."""
    stated = sheet.rows.select(cells.stated(cells.column(sheet, "event_kind", options))).to_series()
    words = stated.drop_nulls().unique(maintain_order=True).to_list()
    kinds = {word: _KINDS.get(plain(word)) for word in words}
    if words and not any(kinds.values()) and not asked(options, "visits", "event_kind"):
        header = sheet.columns.pop("event_kind")  # it may hold kinds of trip, or of place
        sheet.warnings.append(
            f"{sheet.account.name}: every row counts as a visit, since the column {header!r} holds "
            f"none of {', '.join(_WORDS)}. If it does tell them apart, use those words."
        )
        return rows.with_columns(kind=pl.lit("visit"))
    mapped = stated.replace_strict(kinds, default=None, return_dtype=pl.String) if words else stated
    rows = rows.with_columns(kind=pl.when(stated.is_null()).then(pl.lit("visit")).otherwise(mapped))
    mend = f"Write one of {', '.join(_WORDS)}, or take every row for a visit with --column event_kind=."
    return sheet.reject(rows, pl.col("kind").is_null(), "event_kind", "is no kind of event", mend)


def set_events_aside(sheet: Sheet, rows: pl.DataFrame) -> pl.DataFrame:
    """Returns the visits. The other rows go into the sheet's account, to be logged once the tables are stored."""
    is_event = pl.col("kind") != "visit"
    if not rows.select(is_event.any()).item():
        return rows
    is_opinion = pl.col("rating").is_not_null() | pl.col("text").is_not_null()
    misplaced = is_event & (pl.col("kind") != "click") & is_opinion
    rows = sheet.reject(rows, misplaced, "event_kind", "takes no rating or text", "Put those on the row of a visit.")
    for name, most in {"user_id": LONGEST_ID, "visit_id": LONGEST_ID, "text": LONGEST_TEXT}.items():
        too_long = is_event & (pl.col(name).str.len_chars() > most)
        rows = sheet.reject(rows, too_long, name, f"has over {most:,} characters", "Shorten it.")
    rows = rows.with_columns(seconds=pl.col("instant").dt.epoch("us") / 1e6)
    columns = "user_id", "visit_id", "place_id", "kind", "rating", "text", "seconds", "has_clock"
    in_order, now = rows.sort("seconds", maintain_order=True), time.time()
    sheet.account.events = [
        Event(row[0], row[1] or _id_of(row), *row[2:], received=min(row[-2], now), list_id=None)  # type: ignore[misc]
        for row in in_order.filter(is_event).select(columns).iter_rows()
    ]
    sheet.account.logged = len(sheet.account.events)
    pairs = in_order.filter(pl.col("kind") != "view").group_by("user_id", "place_id")
    went_anyway = (pl.col("kind") == "dismiss").any() & (pl.col("kind").last() == "visit")
    sheet.account.lifted = pairs.agg(lifted=went_anyway).filter("lifted").drop("lifted").rows()
    return rows.remove(is_event)


def _id_of(row: tuple[object, ...]) -> str:
    return "imported-" + blake2b(repr(row).encode(), digest_size=12).hexdigest()
