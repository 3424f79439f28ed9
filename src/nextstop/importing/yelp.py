"""The Yelp Open Dataset's files, rewritten as the two tables."""

import json
import re
from typing import Any

import polars as pl

from nextstop.importing.cells import mapped
from nextstop.importing.places.typed_hours import DAYS, span, weekly
from nextstop.importing.sheet import Sheet

_BROAD_CATEGORIES = {
    "Active Life",
    "Arts & Entertainment",
    "Event Planning & Services",
    "Food",
    "Hotels & Travel",
    "Local Flavor",
    "Nightlife",
    "Restaurants",
    "Shopping",
}


def _categories(cell: str) -> list[str]:
    """A JSON array in 2015, and text with commas in 2022."""
    return re.findall(r'"([^"]+)"', cell) if cell.startswith("[") else cell.split(", ")


def _category(cell: str) -> str | None:
    return min(_categories(cell), key=_BROAD_CATEGORIES.__contains__, default=None)


def _hours(cell: str) -> str | None:
    """A day is {"open": "08:00", "close": "17:00"} in 2015, and "8:0-17:0" in 2022."""

    def minutes(clock: str) -> int:
        hour, minute = clock.split(":")
        return int(hour) * 60 + int(minute)

    def hours(day: Any) -> list[str]:
        return day.split("-") if isinstance(day, str) else [day["open"], day["close"]]

    try:
        days = json.loads(cell).items()
        return weekly({DAYS.index(name.lower()): [span(*map(minutes, hours(day)))] for name, day in days})
    except (ValueError, TypeError, KeyError, AttributeError):
        return cell  # to be read as typed hours, or listed as not understood


def businesses(sheet: Sheet) -> None:
    rows = sheet.rows
    is_open = next(iter({"is_open", "open"} & set(rows.columns)), None)
    categories = rows["categories"]
    sheet.account.ignored += [header for header in ("attributes", "type") if header in rows.columns]
    sheet.rows = rows.with_columns(
        category=mapped(categories, _category),
        description=mapped(categories, lambda cell: ", ".join(_categories(cell))),
        hours=mapped(rows["hours"], _hours),
        closed=pl.col(is_open).cast(pl.String).str.to_lowercase().is_in(["0", "false"]) if is_open else None,
    ).drop("categories", "attributes", "type", "is_open", "open", strict=False)


def visits_of_2022(sheet: Sheet) -> None:
    """The 2022 files give UTC without saying so: their quietest hours are 7 to 11, which is night in America."""
    sheet.utc = True
