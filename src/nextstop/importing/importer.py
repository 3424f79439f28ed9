"""From files and frames to a guide's next tables."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import replace
from typing import cast

import polars as pl

from nextstop.core.errors import InputError
from nextstop.core.progress import Progress, silent
from nextstop.core.wording import counted, some
from nextstop.importing import area, columns, oddities, zones
from nextstop.importing.account import ImportAccount, Table
from nextstop.importing.forgotten import Forgotten
from nextstop.importing.layouts import PHOTOS, apply_layout
from nextstop.importing.options import ImportOptions, Source
from nextstop.importing.places.fame import add_fame
from nextstop.importing.places.merging import add_places, add_visited_places
from nextstop.importing.reading import each_of, map_files, read
from nextstop.importing.sheet import Sheet
from nextstop.importing.visits.merging import add_visits
from nextstop.importing.visits.reshaping import reshape_visits
from nextstop.importing.visits.rows import clean_visits, photos_as_visits
from nextstop.storage.tables import IS_HOME, Tables

_REASONS_SHOWN = 5


def import_into(
    stored: Tables,
    places: Source | None,
    visits: Source | None,
    options: ImportOptions,
    progress: Progress = silent,
    forgotten: Forgotten | None = None,
) -> tuple[Tables, ImportAccount]:
    """The tables with the sources added, and an account of it. Nothing changes on disk."""
    if not each_of(places) and not each_of(visits) and not options.feeds and not each_of(options.fame):
        raise InputError("There is nothing to import. Give places, visits, transit or fame.")
    columns.check_fields(options)
    account = ImportAccount(dry_run=options.dry_run)
    sheets: list[Sheet] = []
    tables = stored
    for sheet in _sheets(places, "places", tables.places["place_id"], options, progress, forgotten):
        tables = add_places(tables, sheet, options)
        sheets.append(sheet)
    if fame := each_of(options.fame):
        tables = add_fame(tables, fame, account)
    bare = not sheets and not len(tables.places)
    cleaned = []
    known = pl.concat([tables.places["place_id"], tables.aliases["alias"]])
    for sheet in _sheets(visits, "visits", known, options, progress, forgotten):
        tables, rows = add_visited_places(tables, sheet, clean_visits(sheet, options), bare, options)
        cleaned.append((sheet, photos_as_visits(sheet, rows) if sheet.layout == PHOTOS else rows))
        sheets.append(sheet)
    columns.check_headers_exist(options, [header for sheet in sheets for header in sheet.headers])

    progress("Merging", 0.0)
    tables = _in_its_zone(tables, stored, sheets, options, account)
    for sheet, rows in cleaned:
        tables = add_visits(tables, sheet, _under_own_ids(rows, tables), forgotten)
    _complete(account, sheets, tables, tables.visits[len(stored.visits) :])
    account.notes += _homes(tables.places[len(stored.places) :])
    account.warnings += oddities.nameless(tables.places[len(stored.places) :], sheets)
    _check_rejections(account, options)
    progress("Merging", 1.0)
    return replace(tables, visits=tables.visits.sort("instant", "key")), account


def _under_own_ids(visits: pl.DataFrame, tables: Tables) -> pl.DataFrame:
    if not len(tables.aliases):
        return visits
    own = tables.places["place_id"].gather(tables.aliases["place"])
    return visits.with_columns(pl.col("place_id").replace(tables.aliases["alias"], own))


def _sheets(
    source: Source | None,
    table: Table,
    known_places: pl.Series,
    options: ImportOptions,
    progress: Progress,
    forgotten: Forgotten | None,
) -> Iterator[Sheet]:
    def wanted(headers: list[str]) -> tuple[str, pl.Series] | None:
        found = columns.match(headers, table, options)
        by_id = table == "visits" and area.is_narrowed(options) and not area.tells_whereabouts(found, options)
        return (found["place_id"], known_places) if by_id and "place_id" in found else None

    sources = each_of(source)
    for done, each in enumerate(sources):
        progress(f"Reading {table}", done / len(sources))
        frame_name = f"the frame of {table}" if len(sources) == 1 else f"frame {done + 1} of {table}"
        for sheet in read(each, frame_name, table, options, wanted):
            apply_layout(sheet)
            sheet.map_file = next(iter(map_files(cast(Source, each))), None)
            if table == "visits":
                reshape_visits(sheet, options)
            sheet.columns = columns.match(sheet.headers, table, options)
            for part in ("year", "month", "day"):  # beside a whole date, these say nothing more
                sheet.columns.pop(part, None)
            columns.require(sheet.columns, table, sheet.account.name, sheet.headers)
            area.narrow(sheet, known_places, options)
            if forgotten:
                forgotten.leave_out_homes(sheet, known_places)
            yield sheet
        progress(f"Reading {table}", (done + 1) / len(sources))


def _in_its_zone(
    tables: Tables, stored: Tables, sheets: list[Sheet], options: ImportOptions, account: ImportAccount
) -> Tables:
    found: Counter[str | None] = Counter()
    if not tables.places.equals(stored.places):
        found = zones.land_zones(tables.places["lat"], tables.places["lon"])
        account.warnings += oddities.odd_places(tables.places, found)
    exported = next((sheet.timezone for sheet in sheets if sheet.timezone), None)
    candidates = {
        "as given": options.timezone,
        "the guide's": stored.timezone,
        "from the export": replace(options, timezone=exported).timezone,  # checked like a given one
        "from the places' coordinates": found.most_common(1)[0][0] if found else None,
    }
    unknown = ("nothing tells the destination's; give --timezone, or places with coordinates", None)
    account.timezone_source, zone = next(((source, zone) for source, zone in candidates.items() if zone), unknown)
    if zone is None and options.feeds:
        from nextstop.importing.gtfs.feeds import agency_zone  # it loads Numba

        account.timezone_source, zone = "from the timetable", agency_zone(options.feeds[0], options.encoding)
    account.timezone = zone
    if zone is None or zone == stored.timezone or not len(stored.visits):
        return replace(tables, timezone=zone)
    account.notes.append(f"The {counted(len(stored.visits), 'stored visit')} now count in the time zone {zone}.")
    return replace(tables, timezone=zone, visits=zones.moved_to(zone, stored.visits, stored.timezone))


def _complete(account: ImportAccount, sheets: list[Sheet], tables: Tables, added: pl.DataFrame) -> None:
    for sheet in sheets:
        file = sheet.account
        file.columns = {name: header for name, header in sheet.columns.items() if name != "city"}
        accounted = {*file.columns.values(), *file.extra, *file.ignored}
        file.ignored += [header for header in sheet.headers if header not in accounted]
        account.files.append(file)
        account.changes += sheet.changes
        account.notes += sheet.notes
        account.warnings += sheet.warnings
    if rejects := [pl.concat(sheet.rejects).sort("line") for sheet in sheets if sheet.rejects]:
        account.rejected_rows = pl.concat(rejects)
    account.places, account.visits, account.users = (
        len(tables.places),
        len(tables.visits),
        tables.visits["user"].n_unique(),
    )
    if len(added):
        days = zones.local_times(added).dt.date()
        account.first_day, account.last_day = str(days.min()), str(days.max())
        account.warnings += oddities.odd_times(added)


def _homes(added: pl.DataFrame) -> Iterator[str]:
    homes = added.filter(pl.col("listed").is_null() & IS_HOME)
    if len(homes):
        names = homes["name"].drop_nulls().unique(maintain_order=True).to_list()
        yield (
            f"Unlisted as private homes: {counted(len(homes), 'place')}{f' ({some(names)})' if names else ''}. "
            "Only those who have been there will see them, unless a column `listed` says otherwise."
        )


def _check_rejections(account: ImportAccount, options: ImportOptions) -> None:
    """Stop an import that has gone wrong as a whole."""
    considered = sum(file.read - file.left_out for file in account.files)
    reasons = [str(rejection) for rejection in account.rejections[:_REASONS_SHOWN]]
    if account.rejected > considered / 2 and not options.force:
        verdict = f"{account.rejected:,} of {counted(considered, 'row')} would be rejected"
        if not options.dry_run:
            mend = "Mend the files (--dry-run --rejects FILE lists every such row), or give --force to import the rest."
            raise InputError("\n".join([f"{verdict}, so nothing was imported.", *reasons, mend]))
        account.warnings.append(f"{verdict}, so the import would stop unless --force is given.")
    elif not account.places and account.files:
        names = ", ".join(file.name for file in account.files)
        if not any(file.read for file in account.files):
            raise InputError(f"A guide needs places, and {names} has no rows below its header. Export it again.")
        cause = "lie in the city or circle asked for" if area.is_narrowed(options) else "can be read"
        raise InputError(
            "\n".join([f"A guide needs places, and none in {names} {cause}.", *reasons, *account.warnings])
        )
