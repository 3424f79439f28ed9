"""Giving a sheet of visits one plain column for each field."""

import polars as pl

from nextstop.importing import cells, columns
from nextstop.importing.options import ImportOptions
from nextstop.importing.sheet import Sheet
from nextstop.importing.times import CLOCK_ALONE

SOLE_VISITOR = "me"
_INNER: dict[str, dict[str, tuple[str, ...]]] = {
    "place_id": {
        "place_id": ("$.id", "$.fsq_id"),
        "place_name": ("$.name",),
        "place_category": ("$.categories[0].name", "$.category"),
        "lat": ("$.location.lat", "$.location.latitude", "$.lat", "$.latitude"),
        "lon": ("$.location.lng", "$.location.lon", "$.location.longitude", "$.lng", "$.lon", "$.longitude"),
    },
    "user_id": {"user_id": ("$.id",)},
}


def reshape_visits(sheet: Sheet, options: ImportOptions) -> None:
    _unnest(sheet, options)
    found = columns.match(sheet.headers, "visits", options)
    if options.user is not None and "user_id" not in found:
        sheet.rows = sheet.rows.with_columns(user_id=pl.lit(options.user))
    if {"year", "month"} <= found.keys() and "date" not in found:
        _join_date(sheet, found, options)


def _join_date(sheet: Sheet, found: dict[str, str], options: ImportOptions) -> None:
    """From columns of years, months and perhaps days, unless the column of times has dates of its own."""
    if "time" in found and not cells.as_written(sheet.rows[found["time"]]).str.contains(CLOCK_ALONE).any():
        return
    headers = [found[name] for name in ("year", "month", "day") if name in found]
    parts = [_part(cells.present(sheet.rows[header], options)) for header in headers]
    if len(parts) == 3 and not cells.number(parts[2]).count():  # a day of the week
        del parts[2], headers[2]
    clock = {found["time"]: "time"} if "time" in found else {}  # so that `date` is not taken for the time
    sheet.rows = sheet.rows.drop(headers).rename(clock).with_columns(date=pl.concat_str(parts, separator="-"))
    if len(parts) == 2:
        sheet.notes.append(f"{sheet.account.name}: visits are dated by month, so each stands at its first day.")


def _part(given: pl.Series) -> pl.Series:
    """A spreadsheet may show a year as 2,025 or 2025.0."""
    written = cells.as_written(given).str.replace(r"^([12])[,.\s]([0-9]{3})$", "$1$2")
    numbers = cells.number(written)
    return cells.as_written(numbers).fill_null(written)


def _unnest(sheet: Sheet, options: ImportOptions) -> None:
    """The export of one person's account holds each check-in's place as an object, and may name no visitor."""
    found = columns.match(sheet.headers, "visits", options)
    objects = {name: each for name in _INNER if name in found and (each := _objects(sheet, found[name])) is not None}
    for field, texts in objects.items():
        sheet.rows = sheet.rows.drop(found[field])
        for name, paths in _INNER[field].items():
            inner = pl.select(pl.coalesce(texts.str.json_path_match(path) for path in paths)).to_series()
            if name in ("lat", "lon") and name in found:  # the check-in's own position may be the phone's
                inner = inner.fill_null(sheet.rows[found[name]].cast(pl.String))
                sheet.rows = sheet.rows.drop(found[name])
            if inner.count():
                sheet.rows = sheet.rows.with_columns(inner.alias(name))
    if "place_id" not in objects:
        return
    sheet.utc = "timeZoneOffset" in sheet.headers  # Swarm writes UTC, and the offset apart
    if "visit_id" not in found:
        sheet.rows = sheet.rows.rename({"id": "checkin_id"}, strict=False)
    if "user_id" not in found and options.user is None:
        sheet.rows = sheet.rows.with_columns(user_id=pl.lit(SOLE_VISITOR))
        sheet.warnings.append(
            f"{sheet.account.name} names no visitor, so its check-ins are those of {SOLE_VISITOR!r}. Give each "
            "person's export a name of its own with --user."
        )


def _objects(sheet: Sheet, header: str) -> pl.Series | None:
    """The column as JSON, if it holds objects."""
    column = sheet.rows[header]
    if column.dtype == pl.Struct:
        return column.struct.json_encode()
    are_objects = column.dtype == pl.String and column.drop_nulls().head(1).str.contains(r'^\{\s*"').any()
    return column.str.replace_all(r"[\x00-\x1f]", " ") if are_objects else None
