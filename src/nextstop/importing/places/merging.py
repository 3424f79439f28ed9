"""Adding sheets' places to the stored ones. A place keeps its row for good."""

import json
import re
from functools import reduce
from typing import Any

import polars as pl

from nextstop.core.wording import counted, some
from nextstop.importing.columns import ATTRIBUTE_HEADERS, asked, is_complete, match, plain
from nextstop.importing.identifiers import ids, reject_unusable
from nextstop.importing.options import ImportOptions
from nextstop.importing.places.attributes import with_attributes_from_extra
from nextstop.importing.places.extras import extras_of, to_json
from nextstop.importing.places.rows import DETAILS, details, with_osm_hours
from nextstop.importing.sheet import LINE, Sheet, on_lines
from nextstop.storage.tables import PLACES

_POSITION = re.compile(r"[xy]|gps|wkt|geom(etry)?|position|co?ord\w*|lat(itude|lo|ln)\w*|longitude\w*")
_VARYING_SHARE = 0.2  # of the places seen more than once


def add_places(stored: pl.DataFrame, sheet: Sheet, options: ImportOptions) -> pl.DataFrame:
    """A row updates the place with its id; columns that the sheet lacks keep their values."""
    named = reject_unusable(sheet, sheet.rows.select(LINE, ids(sheet, "place_id", options)), "place_id")
    sheet.keep(named)
    rows = details(sheet, options).join(named, LINE, maintain_order="left").with_row_index("row")
    sheet.keep(rows)
    places = rows.group_by("place_id", maintain_order=True).last()
    sheet.account.merged += len(rows) - len(places)
    _point_out_doubts(sheet, rows)
    places = with_osm_hours(sheet, places)
    if (headers := _extra_headers(sheet, options)) or "extra" in sheet.columns:
        earlier = dict(stored.select("place_id", "extra").drop_nulls().iter_rows())
        extras = extras_of(sheet, headers, options)
        merged = [
            to_json(json.loads(earlier[place]) | extras[row] if place in earlier else extras[row])
            for place, row in places.select("place_id", "row").iter_rows()
        ]
        places = places.with_columns(extra=pl.Series(merged, dtype=pl.String))
        places = with_attributes_from_extra(places) if "extra" in sheet.columns else places
    places = places.drop(LINE, "row")
    result = _appended(stored.update(places, on="place_id", include_nulls=True), places)
    sheet.account.kept += len(result) - len(stored)
    sheet.account.updated += len(places) - (len(result) - len(stored))
    return result


def change_places(stored: pl.DataFrame, changes: dict[str, list[dict[str, Any]]]) -> pl.DataFrame:
    """Set cleaned columns, by place id. An id that is not stored makes a place."""
    known = stored.filter(pl.col("place_id").is_in(list(changes))).rows_by_key("place_id", named=True, unique=True)
    rows = [reduce(_changed, fields, known.get(place, {}) | {"place_id": place}) for place, fields in changes.items()]
    places = pl.DataFrame(rows, PLACES)
    return _appended(stored.update(places, on="place_id", include_nulls=True), places)


def _changed(row: dict[str, Any], fields: dict[str, Any]) -> dict[str, Any]:
    """`extra` names only the keys that change, so that two changes at once both hold."""
    if "extra" in fields:
        fields = fields | {"extra": to_json(json.loads(row.get("extra") or "{}") | json.loads(fields["extra"]))}
    return row | fields


def _point_out_doubts(sheet: Sheet, rows: pl.DataFrame) -> None:
    different = rows.drop(LINE, "row").unique(maintain_order=True)["place_id"]
    if len(shared := different.filter(different.is_duplicated()).unique(maintain_order=True)):
        sheet.warnings.append(
            f"{sheet.account.name}: rows that differ share an id, and only the last of them counts: "
            f"{some(shared.to_list())}."
        )
    positions = [header for header in sheet.headers if _POSITION.fullmatch(plain(header))]
    if positions and "lat" not in rows.columns:
        sheet.warnings.append(
            f"{sheet.account.name}: no coordinates were read from {some(positions)}. They need a column each, in "
            "degrees, called lat and lon or named with --column lat=HEADER --column lon=HEADER."
        )


def _extra_headers(sheet: Sheet, options: ImportOptions) -> list[str]:
    # A table's own spelling of an attribute is kept beside what was read from it.
    twice = {"city", *ATTRIBUTE_HEADERS} - sheet.derived
    used = {header for name, header in sheet.columns.items() if name not in twice}
    others = [header for header in sheet.headers if header not in used]
    if is_complete(match(sheet.headers, "visits", options), "visits"):
        # Extras are shown to everyone, and who went where is private.
        sheet.warnings.append(
            f"{sheet.account.name} also holds visitors and times, so its other columns were not kept. "
            "It needs only --visits; if it holds no visits, add --column visits.user_id=."
        )
        kept = []
    else:
        kept = [header for header in others if sheet.rows.schema[header] not in (pl.Binary, pl.Object)]
    sheet.account.extra = kept
    sheet.account.ignored += [header for header in others if header not in kept]
    return kept


def add_visited_places(
    stored: pl.DataFrame, sheet: Sheet, visits: pl.DataFrame, bare: bool, options: ImportOptions
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The places, with what a sheet of visits says of them, and the visits whose details can be read.

    Such details make new places and fill gaps. They replace nothing: a check-in's position may be the phone's.
    """
    if not bare and not set(DETAILS) & set(sheet.columns):
        return stored, visits
    sheet.keep(visits)
    _ignore_what_is_not_of_the_place(sheet, visits, options)
    rows = details(sheet, options)
    if len(rows) < len(visits):
        visits = visits.filter(on_lines(rows[LINE]))
    given = rows.drop(LINE).columns
    if not bare and not given:
        return stored, visits
    places = rows.with_columns(visits["place_id"]).group_by("place_id", maintain_order=True)
    described = with_osm_hours(sheet, places.agg(pl.col(given).drop_nulls().first()))
    result = _appended(stored, described)
    result = result.update(described, on="place_id").update(stored.select("place_id", *given), on="place_id")
    if made := len(result) - len(stored):
        lacking = "" if given else ", with no name or position: import a file of places to describe them"
        sheet.notes.append(f"{counted(made, 'place')} came from the visits in {sheet.account.name}{lacking}.")
    return result, visits


def _ignore_what_is_not_of_the_place(sheet: Sheet, visits: pl.DataFrame, options: ImportOptions) -> None:
    """In a file of visits, `name` may be the visitor's and `description` the visit's. Those are not for all to see."""
    for name in ("name", "description"):
        header = sheet.columns.get(name, "")
        if header.lower() != name or asked(options, "visits", name):
            continue
        seen = visits.select("place_id", "user_id", value=sheet.rows[header]).filter(pl.col("value").cast(str) != "")
        by_place, by_user = (
            seen.group_by(key).agg(pl.col("value", other).n_unique()).filter(pl.col(other) > 1)["value"]
            for key, other in (("place_id", "user_id"), ("user_id", "place_id"))
        )
        varies = (by_place > 1).sum() > _VARYING_SHARE * len(by_place)
        if varies or (not len(by_place) and len(by_user) and (by_user == 1).all()):
            sheet.account.ignored.append(sheet.columns.pop(name))
            sheet.notes.append(
                f"{sheet.account.name}: {header!r} does not go with the place, so it was ignored. "
                f"If it is the place's, give --column {name}={header}."
            )


def _appended(stored: pl.DataFrame, places: pl.DataFrame) -> pl.DataFrame:
    new = places.join(stored, "place_id", "anti", maintain_order="left")
    return pl.concat([stored, new], how="diagonal").cast(PLACES).rechunk()
