import zipfile
from datetime import date, timedelta

import polars as pl
import pytest
from support.feed_files import on_a_line
from support.map_files import Sketch, point

import nextstop
from nextstop.core.errors import InputError

AT = "2030-03-05T09:50"


def places(*easts):
    lat, lon = zip(*(point(0, east) for east in easts), strict=True)
    names = [f"at {east}" for east in easts]
    return pl.DataFrame({"place_id": names, "name": names, "lat": lat, "lon": lon})


def one_trip(line="1", leaving="10:00", **options):
    feed = on_a_line(**options)
    feed.trip(line, [("A", leaving), ("B", "10:20"), ("C", "10:40"), ("D", "11:00")])
    return feed


def departures(guide, start="at 0"):
    legs = guide.journey(start, "at 10000", at=AT, mode="transit").legs
    return [f"{leg.line} {leg.depart:%H:%M}" for leg in legs if leg.is_ride]


@pytest.fixture(scope="module")
def lasting(tmp_path_factory):
    folder = tmp_path_factory.mktemp("transit")
    return nextstop.Guide.create(
        folder / "guide", places(0, 10_000), transit=one_trip().save(folder / "a.zip"), timezone="UTC"
    )


def test_the_account_and_the_summary_give_lines_stops_and_dates(lasting):
    assert "Town Buses, 1 line, 4 stops, 1 trip, valid from 2030-01-01 to 2030-12-31" in str(lasting.last_import)
    (feed,) = lasting.info()["transit"]
    assert (feed["agency"], feed["last_day"], feed["warning"]) == ("Town Buses", "2030-12-31", None)


@pytest.mark.parametrize(
    ("file", "row", "cells", "told"),
    [
        (
            "stop_times",
            2,
            {"departure_time": "10:61:00"},
            "stop_times.txt, line 4: departure_time '10:61:00' is not a time",
        ),
        ("stop_times", 1, {"stop_id": "Z"}, "stop_times.txt, line 3: stop_id 'Z' is not a stop"),
        ("stop_times", 1, {"trip_id": "ghost"}, "stop_times.txt, line 3: trip_id 'ghost' is not in trips.txt"),
        ("stop_times", 2, {"arrival_time": "10:10:00"}, "stop_times.txt, line 4: the trip's times run backwards"),
        ("stop_times", 3, {"arrival_time": "", "departure_time": ""}, "line 5: the first and the last stop"),
        ("stops", 1, {"stop_lat": "north"}, "stops.txt, line 3: stop_lat 'north' is not a number"),
        ("stops", 2, {"stop_id": "A"}, "stops.txt, line 4: stop_id 'A' is given twice"),
        ("trips", 0, {"route_id": "9"}, "trips.txt, line 2: route_id '9' is not in routes.txt"),
        ("calendar", 0, {"end_date": "20300230"}, "calendar.txt, line 2: end_date '20300230' is not a date"),
        ("agency", 0, {"agency_timezone": "Mars"}, "agency.txt, line 2: agency_timezone 'Mars' is not a time zone"),
    ],
)
def test_a_broken_feed_is_refused_with_its_file_and_line_and_changes_nothing(lasting, tmp_path, file, row, cells, told):
    feed = one_trip(leaving="10:05")
    feed.rows[file][row] |= cells
    with pytest.raises(InputError, match=told):
        lasting.add(transit=feed.save(tmp_path / "broken.zip"))
    assert departures(lasting) == ["1 10:00"]


@pytest.mark.parametrize("file", ["stops", "routes", "trips", "stop_times"])
def test_a_feed_with_only_the_header_of_a_file_that_it_needs_is_refused(lasting, tmp_path, file):
    zipfile.ZipFile(one_trip().save(tmp_path / "a.zip")).extractall(tmp_path / "cut")
    path = tmp_path / "cut" / f"{file}.txt"
    path.write_text(path.read_text().splitlines()[0])
    with pytest.raises(InputError, match=f"{file}.txt is missing or has no rows"):
        lasting.add(transit=tmp_path / "cut")


def test_what_is_not_a_feed_is_told_so(lasting, tmp_path):
    (tmp_path / "page.zip").write_text("<html>")
    zipfile.ZipFile(one_trip().save(tmp_path / "a.zip")).extractall(tmp_path / "ragged")
    with (tmp_path / "ragged" / "stops.txt").open("a") as stops:
        stops.write("E,Main Street, North,0,30\n")
    lacking = one_trip()
    del lacking.rows["calendar"]
    lacking.save(tmp_path / "b.zip")
    told = {"page.zip": "whole zip", "absent.zip": "No such file", "ragged": "stops.txt, line 6", "b.zip": "no dates"}
    for name, words in told.items():
        with pytest.raises(InputError, match=words):
            lasting.add(transit=tmp_path / name)


def test_a_feed_in_a_subfolder_or_another_encoding(tmp_path):
    feed = one_trip()
    feed.rows["stops"][1]["stop_name"] = "Olsøya"
    with pytest.raises(InputError, match=r"stops.txt, line 3: the text is not UTF-8.*--encoding"):
        nextstop.Guide.create(tmp_path / "guide", transit=feed.save(tmp_path / "a.zip", encoding="cp1252"))
    for number, (saved, named) in enumerate([("cp1252", "cp1252"), ("utf-8-sig", None)]):
        path = feed.save(tmp_path / "a.zip", "export/2030/", saved)
        guide = nextstop.Guide.create(tmp_path / str(number), transit=path, encoding=named)
        assert guide.journey(point(0, 0), point(0, 10_000), at=AT, mode="transit").legs[0].to == "Olsøya"


def test_a_newer_feed_replaces_its_older_version_and_a_newer_map_keeps_both(tmp_path):
    guide = nextstop.Guide.create(
        tmp_path / "guide", places(0, 10_000), transit=one_trip().save(tmp_path / "a.zip"), timezone="UTC"
    )
    guide.add(transit=one_trip(leaving="10:05").save(tmp_path / "b.zip"), dry_run=True)
    assert departures(guide) == ["1 10:00"]
    guide.add(transit=tmp_path / "b.zip")
    guide.add(transit=one_trip("R", "09:40", agency="Railways").save(tmp_path / "b.zip"))
    assert departures(guide) == ["1 10:05"]
    assert [feed["agency"] for feed in guide.info()["transit"]] == ["Town Buses", "Railways"]
    assert departures(guide, point(300, 0)) == ["1 10:05"]
    town = Sketch()
    town.node(5, 5, {"tourism": "museum", "name": "River Museum"})
    town.way([(0, 0), (0, 600), (300, 600), (300, 0)], {"highway": "residential"})
    guide.add(town.save(tmp_path))
    assert (departures(guide), departures(guide, point(300, 0))) == (["1 10:05"], [])


def test_only_what_is_near_the_places_is_kept_and_a_trip_keeps_its_direction(tmp_path):
    guide = nextstop.Guide.create(
        tmp_path / "guide", places(0), transit=one_trip().save(tmp_path / "a.zip"), timezone="UTC"
    )
    assert "1 stop over 25 km from every place left out" in str(guide.last_import)
    assert guide.journey("at 0", point(0, 10_000), at=AT, mode="transit").legs[0].headsign == "D Street"


def test_the_operator_is_told_before_a_feed_runs_out(tmp_path):
    feed = one_trip(first="20200101", last=f"{date.today() + timedelta(10):%Y%m%d}")
    guide = nextstop.Guide.create(tmp_path / "guide", transit=feed.save(tmp_path / "a.zip"))
    assert "runs out after" in guide.info()["transit"][0]["warning"]
    assert "runs out after" in str(guide.last_import)
