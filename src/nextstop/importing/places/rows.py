"""A sheet's places, cleaned."""

import re

import polars as pl

from nextstop.core.wording import counted, some
from nextstop.importing import cells
from nextstop.importing.columns import ATTRIBUTE_HEADERS, is_complete, match
from nextstop.importing.options import ImportOptions
from nextstop.importing.places.attributes import accepted, read_attribute
from nextstop.importing.places.typed_hours import to_osm
from nextstop.importing.sheet import LINE, Sheet

BASICS = ("name", "category", "description", "lat", "lon", "opening_hours", "dwell_minutes", "listed", "closed")
DETAILS = (*BASICS, *ATTRIBUTE_HEADERS)
MISSING = "A word that means missing can be declared with --missing."
_LONGEST_STAY = 7 * 24 * 60

_NAME_IN_A_LANGUAGE = re.compile(r"name[:_ ](?!id$|nr$|no$)([a-z]{2})", re.IGNORECASE)


def details(sheet: Sheet, options: ImportOptions) -> pl.DataFrame:
    """LINE and those of the DETAILS that the sheet has, for the rows in which they can be read."""
    raw = {name: cells.column(sheet, name, options) for name in BASICS if name in sheet.columns}
    if "lat" in raw or "lon" in raw:
        raw |= {name: cells.column(sheet, name, options) for name in ("lat", "lon")}
    readers = {
        "lat": _degrees,
        "lon": _degrees,
        "dwell_minutes": _minutes,
        "listed": cells.truth,
        "closed": cells.truth,
    }
    attributes = [*_attributes(sheet, options), *_names_by_language(sheet, options)]
    rows = sheet.rows.select(LINE, *attributes)
    for name, column in raw.items():
        given = cells.stated(column) if name in readers else column
        value = readers.get(name, cells.text)(given)
        rows = rows.with_columns(value.alias(name), (given.is_not_null() & value.is_null()).alias(f"unread {name}"))
    for name, reason, mend in [
        ("lat", "is not a latitude", "Write decimal degrees, such as 60.1699, or leave it empty."),
        ("lon", "is not a longitude", "Write decimal degrees, such as 24.9384, or leave it empty."),
        ("dwell_minutes", "is not a length of stay", "Write minutes, such as 90, with no thousands separator."),
        ("listed", "is neither true nor false", "Write true or false, or leave it empty."),
        (
            "closed",
            "is neither true nor false",
            "Write true if closed for good, or turn it off: --column closed=.",
        ),
    ]:
        if name in raw:
            rows = sheet.reject(rows, pl.col(f"unread {name}"), name, reason, f"{mend} {MISSING}")
    rows = rows.select(LINE, *raw, *(each.name for each in attributes))
    return _with_sound_coordinates(sheet, rows) if "lat" in raw else rows


def _attributes(sheet: Sheet, options: ImportOptions) -> list[pl.Series]:
    """A cell that cannot be read costs no row: the attribute is not known, and the account says so."""
    headers = {name: header for name, header in sheet.columns.items() if name in ATTRIBUTE_HEADERS}
    if headers and is_complete(match(sheet.headers, "visits", options), "visits"):
        for name in headers:  # a phone number or an address may be the visitor's
            del sheet.columns[name]
        return []
    columns = []
    for name, header in headers.items():
        given = cells.present(sheet.rows[header], options)
        columns.append(read := read_attribute(name, given))
        if len(unread := given.filter(cells.stated(given).is_not_null() & read.is_null())) and not sheet.layout:
            sheet.notes.append(
                f"{sheet.account.name}: {name} is taken as not known in {counted(len(unread), 'row')}, where "
                f"{header!r} has {some(cells.as_written(unread).unique(maintain_order=True).to_list())}. "
                f"It takes {accepted(name)}."
            )
    return columns


def _names_by_language(sheet: Sheet, options: ImportOptions) -> list[pl.Series]:
    """From columns such as name:de and name_fr, unless there is a column `names`."""
    found = {named[1].lower(): header for header in sheet.headers if (named := _NAME_IN_A_LANGUAGE.fullmatch(header))}
    if not found or "names" in sheet.columns:
        return []
    names = {language: cells.text(cells.present(sheet.rows[header], options)) for language, header in found.items()}
    return [read_attribute("names", pl.DataFrame(names).to_struct("names").struct.json_encode())]


def _degrees(given: pl.Series) -> pl.Series:
    if given.dtype == pl.String and given.str.contains("[SWsw]$").any():
        given = given.str.replace(r"^([0-9.,]+)\s*°?\s*[SWsw]$", "-$1")
    return cells.number(given, unit=r"°?\s*[NE]?")


def _minutes(given: pl.Series) -> pl.Series:
    if given.dtype == pl.Duration:
        given = given.dt.total_seconds() / 60
    minutes = cells.number(given, unit=r"m|mins?\.?|minutes?")
    if given.dtype == pl.String:
        given = given.str.replace(r"^(?:1899-12-3[01] )?(\d\d?:\d\d):00$", "$1")  # a spreadsheet's 1:30
        parts = given.str.extract_groups(r"(?i)^([0-9.,]+)\s*(?::|h|hrs?|hours?)\s*(?:(\d\d?)\s*(?:m|mins?)?)?$")
        hours, rest = (cells.number(part) for part in parts.struct.unnest())
        minutes = minutes.fill_null(hours * 60 + rest.fill_null(0))
        minutes = minutes.set(given.str.contains(r"^1[.,]\d{3}$").fill_null(False), None)  # a minute, or a day?
    return minutes.set(~minutes.is_between(0, _LONGEST_STAY).fill_null(True), None)


def _with_sound_coordinates(sheet: Sheet, rows: pl.DataFrame) -> pl.DataFrame:
    lat, lon = pl.col("lat"), pl.col("lon")
    swap = f"--column lat={sheet.columns.get('lon')} --column lon={sheet.columns.get('lat')}"
    is_swapped = (lat.abs() > 90) & (lat.abs() <= 180) & (lon.abs() <= 90)
    reason = "is beyond 90 degrees, so latitude and longitude are probably swapped"
    rows = sheet.reject(rows, is_swapped, "lat", reason, f"Swap them, or give {swap}.")
    for name, most in (("lat", 90), ("lon", 180)):
        mend = "Give degrees (WGS 84) with their decimal point, not projected coordinates."
        rows = sheet.reject(rows, pl.col(name).abs() > most, name, f"is beyond {most} degrees", mend)
    absent = {"at (0, 0)": (lat == 0) & (lon == 0), "with half of a position": lat.is_null() != lon.is_null()}
    for what, is_absent in absent.items():
        if len(found := rows.filter(is_absent)):
            sheet.warnings.append(
                f"{sheet.where(found[LINE][0])}: {counted(len(found), 'row')} {what}, taken as having no coordinates"
                + (" (this is the first)." if len(found) > 1 else ".")
            )
            rows = rows.with_columns(pl.when(~is_absent).then(pl.col("lat", "lon")))
    return rows


def with_osm_hours(sheet: Sheet, places: pl.DataFrame) -> pl.DataFrame:
    """Hours that cannot be read are kept as typed, and mean unknown."""
    if "opening_hours" not in places.columns:
        return places
    typed = cells.stated(places["opening_hours"])
    read = cells.mapped(typed, to_osm)
    unread = places.filter(typed.is_not_null() & read.is_null())
    sheet.account.unread_hours = dict(unread.select("place_id", "opening_hours").iter_rows())
    return places.with_columns(opening_hours=read.fill_null(typed))
