"""Data sets in their publishers' layouts, and nextstop's own exports, rewritten as the two tables."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple
from urllib.parse import unquote

from nextstop.importing.account import Table
from nextstop.importing.cells import mapped
from nextstop.importing.places.rows import BASICS
from nextstop.importing.publishers import foursquare, overture, yelp
from nextstop.importing.sheet import Sheet
from nextstop.importing.spreadsheet import unescaped

EXPORTED_VISITS = ["user_id", "place_id", "time", "left", "rating", "text", "visit_id", "trip_id", "split"]
PHOTOS = "Flickr photos"

_FOURSQUARE = "userId venueId venueCategoryId venueCategory latitude longitude timezoneOffset utcTimestamp"
_SNAP = "user checkin_time latitude longitude location_id"
_POSITION = r"-?\d+\.\d+\t-?\d+\.\d+"


class Headerless(NamedTuple):
    """A layout with tabs, no header and no quoting, known by the shape of its first line."""

    table: Table
    shape: str
    headers: str
    encoding: str = "UTF-8"


_HEADERLESS = [
    Headerless("visits", rf"\d+\t\w{{24}}\t\w{{24}}\t[^\t]*\t{_POSITION}\t-?\d+\t\w{{3}} ", _FOURSQUARE, "Latin-1"),
    Headerless("visits", rf"\d+\t[\d-]{{10}}T[\d:]{{8}}Z\t{_POSITION}\t\w+(?:\r|\n|$)", _SNAP),
    Headerless("places", rf"\d+\t[^\t\n]*\t{_POSITION}(?:\r|\n|$)", "location_id name latitude longitude"),
]


def headerless_layout(start: bytes, table: Table) -> Headerless | None:
    return next((each for each in _HEADERLESS if each.table == table and re.match(each.shape.encode(), start)), None)


def _flickr_places(sheet: Sheet) -> None:
    names = mapped(sheet.rows["poiName"], lambda name: unquote(name).replace("_", " "))
    sheet.rows = sheet.rows.with_columns(poiName=names)


def _own_export(sheet: Sheet) -> None:
    sheet.verbatim, sheet.derived = True, set(sheet.headers)
    if not sheet.typed:
        sheet.rows = unescaped(sheet.rows)
    if "timezone" in sheet.rows.columns:
        sheet.timezone = next((zone for zone in sheet.rows["timezone"].unique() if zone), None)
        sheet.rows = sheet.rows.drop("timezone")


def _as_it_is(sheet: Sheet) -> None:
    """The usual synonyms cover this layout's headers."""


@dataclass(frozen=True)
class Layout:
    name: str
    table: Table
    headers: str  # that a file has if it is in this layout
    rewrite: Callable[[Sheet], None] = _as_it_is


_LAYOUTS = [
    Layout("a nextstop export", "places", " ".join(["place_id", *BASICS, "extra", "timezone"]), _own_export),
    Layout("a nextstop export", "visits", " ".join(EXPORTED_VISITS), _own_export),
    Layout("Yelp businesses", "places", "business_id review_count categories hours", yelp.businesses),
    Layout("Yelp reviews", "visits", "business_id review_id date useful funny cool", yelp.visits_of_2022),
    Layout("Yelp reviews", "visits", "business_id review_id date votes"),
    Layout("Yelp tips", "visits", "business_id date compliment_count", yelp.visits_of_2022),
    Layout("Yelp tips", "visits", "business_id date likes type"),
    Layout("Foursquare check-ins", "visits", _FOURSQUARE),
    Layout("SNAP check-ins", "visits", _SNAP),
    Layout(PHOTOS, "visits", "photoID userID dateTaken poiID seqID"),
    Layout("Flickr places", "places", "poiID poiName", _flickr_places),
    Layout("Overture places", "places", "id names sources confidence", overture.places),
    Layout("Foursquare places", "places", "fsq_place_id fsq_category_labels date_closed", foursquare.places),
]


def apply_layout(sheet: Sheet) -> None:
    """Rewrite the sheet if it is in a known layout."""
    for layout in _LAYOUTS:
        if layout.table == sheet.account.table and set(layout.headers.split()) <= set(sheet.headers):
            layout.rewrite(sheet)
            sheet.account.form = f"{layout.name} ({sheet.account.form})"
            sheet.layout = layout.name
            return
