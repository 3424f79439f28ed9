"""Narrowing an import to one city, or to a circle."""

import numpy as np
import polars as pl
from rapidfuzz import process

from nextstop.core.errors import InputError
from nextstop.core.wording import counted, some
from nextstop.geo.distance import distance_km
from nextstop.importing import cells
from nextstop.importing.identifiers import ids
from nextstop.importing.options import ImportOptions
from nextstop.importing.sheet import LINE, Sheet


def is_narrowed(options: ImportOptions) -> bool:
    return options.city is not None or options.around is not None


def tells_whereabouts(columns: dict[str, str], options: ImportOptions) -> bool:
    return (options.city is None or "city" in columns) and (options.around is None or {"lat", "lon"} <= set(columns))


def narrow(sheet: Sheet, known_places: pl.Series, options: ImportOptions) -> None:
    """Leave out the rows that lie elsewhere, before anything else in them is judged."""
    if not is_narrowed(options):
        return
    tells = tells_whereabouts(sheet.columns, options)
    if not tells and (sheet.account.table == "places" or not len(known_places)):
        needs = "--city needs a column `city`" if options.city else "--around needs the columns `lat` and `lon`"
        raise InputError(
            f"{sheet.account.name}: {needs}, and the headers are {some(sheet.headers, 20)}. "
            "Name it with --column, or give the file of places as well."
        )
    inside = pl.repeat(tells, len(sheet.rows), eager=True)
    untold = pl.repeat(False, len(sheet.rows), eager=True)
    if tells and options.city is not None:
        cities = cells.text(cells.column(sheet, "city", options))
        inside &= _in_city(sheet, cities, options.city)
        untold |= cities.is_null()
    if tells and options.around is not None:
        lat, lon = (cells.number(cells.column(sheet, name, options)).to_numpy() for name in ("lat", "lon"))
        inside &= pl.Series(distance_km(lat, lon, *options.around[:2]) <= options.around[2])
        untold |= pl.Series(np.isnan(lat + lon))
    if sheet.account.table == "visits":
        inside |= ids(sheet, "place_id", options).is_in(known_places.implode()).fill_null(False)
    if len(lines := sheet.rows[LINE].filter(untold & ~inside)):
        sheet.warnings.append(
            f"{sheet.account.name}: {counted(len(lines), 'row')} left out for having no city or no readable "
            f"position; the first is {sheet.unit} {lines[0]}."
        )
    if not inside.all():
        sheet.account.left_out += len(inside) - int(inside.sum())
        sheet.rows = sheet.rows.filter(inside)


def _in_city(sheet: Sheet, cities: pl.Series, city: str) -> pl.Series:
    def simplified(names: pl.Series) -> pl.Series:
        return names.str.normalize("NFKD").str.to_lowercase().str.replace_all(r"[^\p{L}\p{N}]", "")

    distinct = cities.drop_nulls().unique().sort()
    spellings = distinct.filter(simplified(distinct) == simplified(pl.Series([city])).item())
    if len(distinct) and not len(spellings):
        alike = [name for name, *_ in process.extract(city, distinct.to_list(), processor=str.lower)]
        sheet.warnings.append(f"{sheet.account.name} has nothing in {city!r}. The most alike are {some(alike)}.")
    return cities.is_in(spellings.implode()).fill_null(False)
