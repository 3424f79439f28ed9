"""`nextstop import`."""

import warnings
from pathlib import Path
from typing import Annotated

from cyclopts import Parameter

from nextstop.cli.arguments import DatabaseUrl, Json, Position, Several
from nextstop.cli.output import print_json, print_text, showing_progress
from nextstop.core.errors import InputError
from nextstop.guide import Guide
from nextstop.importing.account import RejectedRowsWarning

Files = Annotated[list[Path] | None, Parameter(consume_multiple=True, json_list=False)]


def run(
    guide: Path,
    /,
    *,
    places: Files = None,
    visits: Files = None,
    transit: Files = None,
    fame: Files = None,
    column: Several = None,
    timezone: str | None = None,
    missing: Several = None,
    rating_scale: Position = None,
    day_first: Annotated[bool | None, Parameter(negative="--month-first")] = None,
    encoding: str | None = None,
    sheet: str | None = None,
    city: str | None = None,
    around: Position = None,
    user: str | None = None,
    source: str | None = None,
    dry_run: bool = False,
    force: bool = False,
    rejects: Path | None = None,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Make a guide from files, or add to one.

    Args:
        guide: The guide's folder.
        places: Files of places: CSV, Parquet, JSON Lines, Excel, GeoJSON or an OpenStreetMap extract.
        visits: Files of visits. They may hold the places' details too.
        transit: Timetables of public transport: GTFS feeds, as zip files or folders.
        fame: Tables with a Wikidata id and a count on each line, such as QRank, to tell which sights are best known.
        column: Which header holds a field, as FIELD=HEADER, such as user_id=usuario. Repeat it for several.
        timezone: The destination's, such as Asia/Tokyo. By default it follows from the places' coordinates.
        missing: A word that stands for an empty cell. Repeat it for several.
        rating_scale: The lowest and the highest rating, as LOW,HIGH, where they are not 1 and 5.
        day_first: How to read 01/02/2024 where the rest of the column does not tell.
        encoding: Of CSV files and feeds that are not Unicode, such as cp1252.
        sheet: The one sheet of a workbook to read.
        city: Keep only this city's places, and the visits to them.
        around: Keep only the places within a circle, as LAT,LON,KM, and the visits to them.
        user: Whose the visits are, where the files name no visitor, as in the export of one person's account.
        source: A name for these places' source, such as editors. Sources are kept apart, and merged field by field.
        dry_run: Give the account, and change nothing.
        force: Go on even if most rows are rejected.
        rejects: Where to list the rejected rows. By default in the guide's folder.
    """
    with showing_progress() as progress, warnings.catch_warnings():
        warnings.simplefilter("ignore", RejectedRowsWarning)  # the account says it
        account = Guide(guide, database).add(
            places,
            visits,
            progress=progress,
            transit=transit,
            fame=fame,
            timezone=timezone,
            columns=_columns(column or []),
            missing=missing or (),
            rating_scale=_numbers(rating_scale, "--rating-scale LOW,HIGH"),
            day_first=day_first,
            encoding=encoding,
            sheet=sheet,
            city=city,
            around=_numbers(around, "--around LAT,LON,KM"),
            user=user,
            source=source,
            dry_run=dry_run,
            force=force,
            rejects=rejects,
        )
    if json:
        print_json(account.to_dict())
    else:
        print_text(str(account))


def _columns(pairs: list[str]) -> dict[str, list[str]]:
    columns: dict[str, list[str]] = {}
    for pair in pairs:
        name, equals, header = pair.partition("=")
        if not equals:
            raise InputError(f"--column {pair} needs the form FIELD=HEADER, such as user_id=usuario.")
        columns.setdefault(name.strip(), []).append(header.strip())
    return columns


def _numbers(text: str | None, form: str) -> tuple[float, ...] | None:
    try:
        return None if text is None else tuple(map(float, text.split(",")))
    except ValueError:
        raise InputError(f"{text!r} is not numbers with commas between them. Write {form}.") from None
