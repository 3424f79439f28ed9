"""Adding a sheet's places to the stored ones."""

import re
from itertools import starmap
from pathlib import Path

import polars as pl

from nextstop.core.wording import counted, some
from nextstop.importing.columns import ATTRIBUTE_HEADERS, asked, is_complete, match, plain
from nextstop.importing.identifiers import ids, reject_unusable
from nextstop.importing.options import ImportOptions
from nextstop.importing.places.attributes import with_attributes_from_extra
from nextstop.importing.places.changes import with_changes
from nextstop.importing.places.extras import extras_of
from nextstop.importing.places.rows import DETAILS, details, with_osm_hours
from nextstop.importing.places.sources import IS_MAPPED, LIST, MAP, TABLE, VISITS, made_up_id, put_source, retire
from nextstop.importing.sheet import LINE, Sheet, on_lines
from nextstop.places.layers import FIELDS, to_json
from nextstop.storage.tables import PLACES, Tables

EDITORS = "editors"  # a source of this name is a list of what is worth a visit, like any table without ids
_POSITION = re.compile(r"[xy]|gps|wkt|geom(etry)?|position|co?ord\w*|lat(itude|lo|ln)\w*|longitude\w*")
_VARYING_SHARE = 0.2  # of the places seen more than once


def add_places(tables: Tables, sheet: Sheet, options: ImportOptions) -> Tables:
    """A row updates what its source says of the place with its id, or else of the one with its name and position."""
    form = MAP if sheet.map_file else TABLE if "place_id" in sheet.columns else LIST
    source = options.source or (MAP if form == MAP else TABLE)
    rows = _cleaned(sheet, options)
    is_editors = form == LIST or source == EDITORS
    if is_editors and "featured" not in rows.columns:
        rows = rows.with_columns(featured=True)
    before = tables
    if sheet.verbatim and not options.source:
        tables, rows = _restored(tables, rows)
    tables, found = put_source(tables, rows, source, form)
    if sheet.map_file:
        tables = _without_lost(tables, sheet, sheet.map_file, rows, source, options)
    sheet.account.kept += (new := len(tables.places) - len(before.places))
    sheet.account.updated += len(rows) - new
    return with_changes(before, tables, found, source, sheet)


def _cleaned(sheet: Sheet, options: ImportOptions) -> pl.DataFrame:
    """One row a place."""
    if "place_id" in sheet.columns:
        named = reject_unusable(sheet, sheet.rows.select(LINE, ids(sheet, "place_id", options)), "place_id")
        sheet.keep(named)
        rows = details(sheet, options).join(named, LINE, maintain_order="left")
    else:
        mend = "A table without ids needs a name in each row."
        rows = sheet.reject(details(sheet, options), pl.col("name").is_null(), "name", "has no name", mend)
        told = pl.concat([PLACES.to_frame(), rows], how="diagonal_relaxed").select("name", "lat", "lon")
        rows = rows.with_columns(place_id=pl.Series(list(starmap(made_up_id, told.iter_rows())), dtype=pl.String))
    rows = rows.with_row_index("row")
    sheet.keep(rows)
    places = rows.group_by("place_id", maintain_order=True).last()
    sheet.account.merged += len(rows) - len(places)
    _point_out_doubts(sheet, rows)
    places = with_osm_hours(sheet, places)
    if (headers := _extra_headers(sheet, options)) or "extra" in sheet.columns:
        extras = extras_of(sheet, headers, options)
        texts = [to_json(extras[row], with_nulls=True) for row in places["row"]]
        places = places.with_columns(extra=pl.Series(texts, dtype=pl.String))
        places = with_attributes_from_extra(places) if "extra" in sheet.columns else places
    return places.drop(LINE, "row")


def _restored(tables: Tables, rows: pl.DataFrame) -> tuple[Tables, pl.DataFrame]:
    """An export has every source's values in one row. What is the map's must not come to lie on top of the map."""
    rows = pl.concat([PLACES.to_frame(), rows], how="diagonal_relaxed")
    is_mapped = IS_MAPPED & ~pl.col("place_id").is_in(tables.places["place_id"].implode())
    if rows.select(is_mapped.any()).item():
        first = rows.select("place_id", *(pl.when(is_mapped).then(name) for name in FIELDS))
        tables = put_source(put_source(tables, first.select("place_id"), TABLE)[0], first.filter(IS_MAPPED), MAP, MAP)[
            0
        ]
    mapped = tables.sources.filter(form=MAP).unique("place_id", keep="last")
    both = rows.join(mapped, "place_id", "left", suffix=" mapped", maintain_order="left")
    is_moved = pl.col("lat").ne_missing(pl.col("lat mapped")) | pl.col("lon").ne_missing(pl.col("lon mapped"))
    differs = {name: pl.col(name).ne_missing(pl.col(f"{name} mapped")) for name in FIELDS} | {
        "lat": is_moved,
        "lon": is_moved,
    }
    return tables, both.select("place_id", *(pl.when(differs[name]).then(name) for name in FIELDS))


def _without_lost(
    tables: Tables, sheet: Sheet, path: Path, rows: pl.DataFrame, source: str, options: ImportOptions
) -> Tables:
    from nextstop.importing.places.retiring import lost  # only a map needs osmium and Shapely

    earlier = tables.sources.filter(pl.col("state").is_null(), source=source, form=MAP).drop_nulls("lat")
    earlier = earlier.with_columns(is_missing=~pl.col("place_id").is_in(rows["place_id"].implode()))
    is_lost, spared = lost(path, earlier, rows, options)
    if spared:
        sheet.warnings.append(
            f"{path} lacks {counted(spared, 'place')} that the earlier map had in its area, too many to have closed, "
            "so they stay. If it holds only some kinds of place, give it a --source of its own. If they are gone, "
            "give --force."
        )
    return retire(tables, source, earlier["place_id"].filter(is_lost)) if is_lost.any() else tables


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
    tables: Tables, sheet: Sheet, visits: pl.DataFrame, bare: bool, options: ImportOptions
) -> tuple[Tables, pl.DataFrame]:
    """The tables, with what a sheet of visits says of them, and the visits whose details can be read.

    Such details make new places and fill gaps. They replace nothing: a check-in's position may be the phone's.
    """
    if not bare and not set(DETAILS) & set(sheet.columns):
        return tables, visits
    sheet.keep(visits)
    _ignore_what_is_not_of_the_place(sheet, visits, options)
    rows = details(sheet, options)
    if len(rows) < len(visits):
        visits = visits.filter(on_lines(rows[LINE]))
    given = rows.drop(LINE).columns
    if not bare and not given:
        return tables, visits
    places = rows.with_columns(visits["place_id"]).group_by("place_id", maintain_order=True)
    described = with_osm_hours(sheet, places.agg(pl.col(given).drop_nulls().first()))
    result, _ = put_source(tables, described, VISITS, VISITS)
    if made := len(result.places) - len(tables.places):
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
