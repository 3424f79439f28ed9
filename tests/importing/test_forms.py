"""The same table, however it is saved or typed, gives the same guide."""

import bz2
import csv
import gzip
import io
import json
import lzma
import zipfile
from datetime import date, datetime
from zoneinfo import ZoneInfo

import pandas as pd
import polars as pl
import pytest
import xlsxwriter
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nextstop.core.errors import InputError
from nextstop.importing.exporting import export_tables

HELSINKI = ZoneInfo("Europe/Helsinki")
SYNONYMS = {"place_id": "Business ID", "lat": "LATITUDE", "lon": "lng", "rating": "Stars", "time": "timestamp"}

words = st.text("abÅé東🙂 ,;|\t\n\"'=-\\", min_size=1, max_size=8).map(str.strip).filter(bool)
plain_words = words.filter(lambda word: not word.startswith('="'))  # in a spreadsheet, the id ="007" means 007
ids = st.sampled_from(["007", "7", "NA", "null", "1e3", "-x", "7.0", "Total"]) | plain_words


@st.composite
def tables(draw):
    places = [
        {
            "place_id": place_id,
            "name": draw(words),
            "lat": draw(st.integers(601_500, 602_000)) / 10_000,
            "lon": draw(st.integers(249_000, 250_000)) / 10_000,
            "closed": draw(st.booleans()),
            "price": draw(st.none() | st.integers(0, 999).map(lambda cents: cents / 100)),
        }
        for place_id in draw(st.lists(ids, min_size=1, max_size=4, unique=True))
    ]
    daytimes = st.datetimes(datetime(2001, 1, 1), datetime(2025, 1, 1)).map(
        lambda when: when.replace(microsecond=0, hour=when.hour if when.hour > 4 else 12)
    )
    times = [datetime(2024, 3, 14, 15, 9, 26), *draw(st.lists(daytimes, max_size=5))]  # the 14th settles day and month
    visits = [
        {
            "user_id": draw(ids),
            "place_id": draw(st.sampled_from(places))["place_id"],
            "time": time,
            "rating": draw(st.sampled_from([None, 1.0, 3.5, 5.0])),
            "text": draw(st.none() | words),
        }
        for time in times
    ]
    return places, visits


def as_csv(rows, separator=",", when=str, number=repr, header=str, above="", gap="", **dialect):
    def cell(value):
        spell = when if isinstance(value, date) else number if isinstance(value, float) else str
        return "" if value is None else spell(value)

    text = io.StringIO()
    text.write(above)
    writer = csv.writer(text, delimiter=separator, **dialect)
    for row in [map(header, rows[0]), *(map(cell, row.values()) for row in rows)]:
        writer.writerow(row)
        text.write(gap)
    return text.getvalue()


def as_workbook(**sheets):
    content = io.BytesIO()
    with xlsxwriter.Workbook(content, {"strings_to_formulas": False, "default_date_format": "dd/mm/yy"}) as book:
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            sheet.write(1, 1, "Our export")
            for number, row in enumerate([list(rows[0]), *(list(row.values()) for row in rows)], 3):
                sheet.write_row(number, 1, row)
    return content.getvalue()


def as_zip(rows):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("export/table.csv", as_csv(rows))
    return content.getvalue()


def as_parquet(rows):
    content = io.BytesIO()
    pl.DataFrame(rows).write_parquet(content)
    return content.getvalue()


def as_json_lines(rows):
    return "".join(json.dumps(row, default=str) + "\n" for row in rows)


def as_geojson(rows):
    if "lat" not in rows[0]:
        return as_csv(rows)
    features = [
        {
            "type": "Feature",
            "geometry": {"type": "Point", "coordinates": [row["lon"], row["lat"]]},
            "properties": {key: value for key, value in row.items() if key not in ("lat", "lon")},
        }
        for row in rows
    ]
    return json.dumps({"type": "FeatureCollection", "features": features}, indent=1)


def spaced(rows):
    return [{key: f" {value} " if isinstance(value, str) else value for key, value in row.items()} for row in rows]


def epoch(when):
    return int(when.replace(tzinfo=HELSINKI).timestamp())


def dated(form):
    return lambda rows: as_csv(rows, when=lambda when: when.strftime(form))


FORMS = {
    "commas": as_csv,
    "tabs": lambda rows: as_csv(rows, "\t"),
    "bars": lambda rows: as_csv(rows, "|", lineterminator="\n"),
    "decimal commas": lambda rows: as_csv(rows, ";", number=lambda value: repr(value).replace(".", ",")),
    "all in quotes": lambda rows: as_csv(rows, quoting=csv.QUOTE_ALL, lineterminator="\r"),
    "title": lambda rows: as_csv(rows, above='Places, "and visits\r\nExported: 2025-01-01\r\n\r\n'),
    "empty rows": lambda rows: as_csv(rows, gap="\r\n , ,\r\n"),
    "spaces": lambda rows: as_csv(spaced(rows), header=" {} ".format),
    "synonyms": lambda rows: as_csv(rows, header=lambda name: SYNONYMS.get(name, name)),
    "UTF-16": lambda rows: as_csv(rows, "\t").encode("utf-16"),
    "byte order mark": lambda rows: as_csv(rows).encode("utf-8-sig"),
    "gzip": lambda rows: gzip.compress(as_csv(rows).encode()),
    "bzip2": lambda rows: bz2.compress(as_csv(rows).encode()),
    "xz": lambda rows: lzma.compress(as_json_lines(rows).encode(), preset=0),
    "zip": as_zip,
    "day first": dated("%d.%m.%Y %H:%M:%S"),
    "month first": dated("%m/%d/%y %I:%M:%S %p"),
    "month names": dated("%A, %B %d, %Y at %H:%M:%S"),
    "offsets": lambda rows: as_csv(rows, when=lambda when: when.replace(tzinfo=HELSINKI).isoformat()),
    "epoch seconds": lambda rows: as_csv(rows, when=epoch),
    "epoch milliseconds": lambda rows: as_csv(rows, when=lambda when: epoch(when) * 1000),
    "JSON Lines": as_json_lines,
    "JSON array": lambda rows: json.dumps(rows, default=str),
    "GeoJSON": as_geojson,
    "Parquet": as_parquet,
    "Excel": lambda rows: as_workbook(data=rows),
    "pandas": pd.DataFrame,
}
quick = settings(max_examples=8, deadline=None, derandomize=True, suppress_health_check=[HealthCheck.too_slow])


@pytest.mark.parametrize("form", FORMS)
@quick
@given(tables())
def test_every_form_gives_the_same_guide(imported, form, drawn):
    places, visits = drawn
    clean = imported(pl.DataFrame(places), pl.DataFrame(visits))
    assert [(place["place_id"], place["name"]) for place in places] == clean.tables.places[:, :2].rows()
    assert set(clean["local"]) == {str(visit["time"]) for visit in visits}
    imported(FORMS[form](places), FORMS[form](visits)).assert_same_as(clean)


@pytest.mark.parametrize("form", ["csv", "parquet"])
@pytest.mark.parametrize("zone", [None, "America/St_Johns"])
@quick
@given(tables(), st.sampled_from(["", "1864-11-30 23:35", "2024-05-06", "2024-11-03T01:30:00.25-03:30"]))
def test_an_export_imports_as_the_same_guide(imported, tmp_path_factory, form, zone, drawn, odd_time):
    places, visits = pl.DataFrame(drawn[0]).drop("lat", "lon"), pl.DataFrame(drawn[1])
    later = visits.with_columns(time=pl.lit(odd_time), left=pl.lit("2025-02-03 04:05"), trip_id=pl.lit("=1"))
    first = imported(places, [visits, later] if odd_time else visits, timezone=zone)
    files = export_tables(first.tables, tmp_path_factory.mktemp("export"), form)
    imported(*files).assert_same_as(first)
    assert imported(*files, into=first).tables.visits.equals(first.tables.visits)


def test_one_workbook_holds_both_tables_and_a_sheet_a_month(imported):
    march, april = ([{"user": "u", "place_id": 7, "date": date(2024, month, 2)}] for month in (3, 4))
    book = as_workbook(notes=[{"about": "x"}], march=march, april=april, sights=[{"id": 7, "name": "Fort"}])
    result = imported(book, book)
    assert result.places["7"]["name"] == "Fort"
    assert result.visits.select("local", "has_clock").rows() == [
        ("2024-03-02 00:00:00", False),
        ("2024-04-02 00:00:00", False),
    ]
    assert "'notes'" in result.account.notes[0]


@pytest.mark.parametrize(("name", "encoding"), [("Praça São João", "cp1252"), ("Эрмитаж", "cp1251")])
def test_an_old_encoding_is_asked_for_and_never_guessed(imported, name, encoding):
    content = f"id;name\n1;Fort\n2;{name}\n".encode(encoding)
    with pytest.raises(InputError, match=rf"line 3: .*--encoding .*{encoding}"):
        imported(content)
    assert imported(content, encoding=encoding).places["2"]["name"] == name


def test_json_lines_with_a_key_called_features_are_no_geojson(imported):
    assert imported('{"id": "a", "features": ["wifi"]}\n').places["a"]["extra"] == '{"features": ["wifi"]}'


def test_an_area_in_geojson_stands_at_its_middle(imported):
    ring = [[24.0, 60.0], [24.2, 60.0], [24.2, 60.4], [24.0, 60.0]]
    feature = {"type": "Feature", "id": 5, "geometry": {"type": "Polygon", "coordinates": [ring]}, "properties": None}
    place = imported(json.dumps(feature)).places["5"]
    assert (place["lat"], place["lon"]) == pytest.approx((60.2, 24.1))
