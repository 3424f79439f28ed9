"""The rules of the two tables."""

import json
from math import nan

import pandas as pd
import polars as pl
import pytest

from nextstop.core.errors import InputError
from nextstop.places.arrays import place_arrays

VISITS = "user_id,place_id,time\n"


def test_ids_stay_text(imported):
    assert list(imported("place_id\n007\n7\nNA\n").places) == ["007", "7", "NA"]


@pytest.mark.parametrize("frame", [pl.DataFrame, pd.DataFrame])
def test_whole_numbers_are_ids_without_a_point(imported, frame):
    visits = frame({"user_id": [1.0, None, 2.0**60], "place_id": [7, 7, 7], "time": ["2024-03-14"] * 3})
    result = imported("place_id\n7\n8\n", visits)
    assert (result["user_id"], result["place_id"]) == (["1"], ["7"])
    assert result.rejected == [(2, "user_id"), (3, "user_id")]


def test_a_pandas_index_and_mixed_cells_are_read(imported):
    frame = pd.DataFrame({"place_id": [7, "x"], "category": pd.Categorical(["Park", None])}).set_index("place_id")
    assert imported(frame).tables.places.select("place_id", "category").rows() == [("7", "Park"), ("x", None)]


def test_a_row_updates_its_place_and_other_columns_keep_their_values(imported):
    first = imported("place_id,name,category,price,tier\na,Old,Park,5,gold\nb,Other,Bar,,\n")
    second = imported("place_id,name,price\nc,New,1\na,Stale,6\na,Renamed,\n", into=first)
    assert list(second.places) == ["a", "b", "c"]
    assert [second.places["a"][key] for key in ("name", "category", "extra")] == ["Renamed", "Park", '{"tier": "gold"}']
    file = second.account.files[0]
    assert (file.kept, file.updated, file.merged) == (1, 1, 1)


def test_extras_are_numbers_only_beyond_doubt(imported):
    places = "place_id;zip;price;seats;area;free\na;00100;1.200,5;1,200;3;TRUE\nb;20100;4,5;3;n/a;false\n"
    extra = json.loads(imported(places).places["a"]["extra"])
    assert extra == {"zip": "00100", "price": 1200.5, "seats": "1,200", "area": 3, "free": True}


def test_homes_are_unlisted_unless_the_file_says_otherwise(imported):
    places = "place_id,name,category,listed\na,,Home (private),\nb,,Home (private),yes\nc,,Park,\nd,Home,,\ne,,Bar,no\n"
    assert place_arrays(imported(places).tables.places).listed.tolist() == [False, True, True, False, False]


def test_the_usual_stay_of_a_category_needs_five_visitors(imported):
    stays = [(user, "a", minutes) for user, minutes in enumerate([1, 10, 20, 30, 40, 59])] + [(0, "b", 50)] * 5
    rows = (
        f"{user},{place},2024-03-0{day % 9 + 1} 10:00,10:{stay:02}\n" for day, (user, place, stay) in enumerate(stays)
    )
    tables = imported("id,category\na,Park\nb,Bar\n", "user,place,time,left\n" + "".join(rows)).tables
    assert tables.stayed_minutes(place_arrays(tables.places)) == pytest.approx([nan, 30, nan], nan_ok=True)


def test_numbers_as_people_type_them(imported):
    places = 'id,lat,lon,dwell\na,"33,9° S",151.2 E,1h 30\nb,−33.8,１５１.3,45 min\nc,n/a,#N/A,1:15\n'
    assert imported(places).tables.places.select("lat", "lon", "dwell_minutes").rows() == [
        (-33.9, 151.2, 90),
        (-33.8, 151.3, 45),
        (None, None, 75),
    ]


def test_overlapping_exports_add_each_visit_once(imported):
    header = "user_id,place_id,time,rating\n"
    first = imported(visits=header + "u,a,2024-03-01,4\nu,a,2024-03-02,4\nu,a,2024-03-02,4\n")
    second = imported(None, header + "u,a,2024-03-02,4\nu,a,2024-03-02,5\nu,a,2024-03-03,\n", into=first)
    assert (first.account.files[1].skipped, second.account.files[0].skipped) == (1, 1)
    assert second["rating"] == [4, 4, 5, None]


def test_a_visit_id_decides_alone(imported):
    header = "visit_id,user_id,place_id,time\n"
    first = imported(visits=header + "1,u,a,2024-03-01\n2,u,a,2024-03-01\n")
    second = imported(None, header + "2,stranger,b,2024-04-01\n3,v,a,2024-03-01\n", into=first)
    assert second["visit_id"] == ["1", "2", "3"]
    assert (second["user_id"], second.account.users) == (["u", "u", "v"], 2)


def test_row_numbers_are_not_taken_for_visit_ids(imported):
    result = imported(visits=[f"id,user_id,place_id,time\n1,u,a,2024-03-0{day}\n" for day in (1, 2)])
    assert (len(result.visits), result.account.files[1].ignored) == (2, ["id"])


def test_visits_to_unknown_places_are_reported(imported):
    result = imported(visits=VISITS + "u,a,2024-03-01\nv,zz,2024-03-01\n")
    assert "visits.csv, line 3, column 'place_id': 'zz' is not a known place" in str(result.account)
    assert (result.account.visits, result.account.users) == (1, 1)


def test_visits_alone_make_bare_places_the_first_time_only(imported):
    first = imported(None, VISITS + "u,a,2024-03-01\n")
    assert list(first.places) == ["a"]
    assert "no name or position" in first.account.notes[0]
    assert imported(None, VISITS + "u,a,2024-03-02\nu,b,2024-03-02\n", into=first).rejected == [(3, "place_id")]


BOTH = "user_id,place_id,time,name,lat,lon,text\nu,a,2024-03-01,Fort,60.1,24.9,Mine\nv,a,2024-03-02,Fort,60.2,24.9,\n"


def test_one_file_with_visits_and_details_is_enough(imported):
    result = imported(None, BOTH)
    assert [result.places["a"][key] for key in ("name", "lat", "extra")] == ["Fort", 60.1, None]
    assert result.tables.timezone == "Europe/Helsinki"
    assert imported(visits=BOTH).places["a"]["name"] == "Ateneum"


def test_nothing_of_a_visitor_becomes_part_of_a_place(imported):
    assert imported(BOTH, BOTH).places["a"]["extra"] is None
    named = imported(None, "user_id,name,place_id,time\nu,Ann,a,2024-03-01\nv,Bo,a,2024-03-01\nu,Ann,b,2024-03-02\n")
    assert [place["name"] for place in named.places.values()] == [None, None]


def test_columns_can_be_named_for_each_file_or_turned_off(imported):
    result = imported(
        "código,nota\na,4.5\n",
        "usuario,sitio,quando,nota,score\nu,a,2024-03-01,indef,99\n",
        columns={"place_id": ["código", "sitio"], "user_id": "Usuario", "time": "quando", "rating": "nota"},
        missing="indef",
    )
    assert (result["rating"], result.places["a"]["extra"]) == ([None], '{"nota": 4.5}')
    assert imported(visits="user,place,date,score\nu,a,2024-03-01,99\n", columns={"rating": ""})["rating"] == [None]


def test_ratings_on_another_scale(imported):
    visits = "user,place,date,stars\n" + "".join(f"u{stars},a,2024-03-01,{stars}\n" for stars in (0, 5, 5.0, 8, 10))
    assert imported(visits=visits, rating_scale=(0, 10))["rating"] == [1, 3, 3, 4.2, 5]
    with pytest.raises(InputError, match=r"line 5, column 'stars'.*up to 10.*--rating-scale"):
        imported(visits=visits)


def test_a_circle_keeps_its_places_and_their_visits(imported):
    result = imported(visits=VISITS + "u,a,2024-03-01\nu,b,broken\n", around=(60.170, 24.944, 0.3))
    assert (list(result.places), result["place_id"]) == (["a"], ["a"])
    assert [(file.left_out, file.rejected) for file in result.account.files] == [(1, 0), (1, 0)]


CITY = "place_id,lat,lon,name\n" + "".join(f"p{number},40.7{number},-73.9{number},Hall\n" for number in range(8))


@pytest.mark.parametrize(
    ("row", "warning"),
    [
        ("x,0,0", "line 10: 1 row at (0, 0)"),
        ("x,40.7,", "half of a position"),
        ("x,48.85,2.35", "1 place more than 100 km from the rest: 'x'"),
        ("x,-73.9,40.7", "if latitude and longitude were swapped: 'x'"),
    ],
)
def test_odd_positions_are_pointed_out(imported, row, warning):
    assert imported(CITY).account.warnings == []
    assert warning in imported(f"{CITY}{row}\n").account.warnings[0]


def test_swapped_columns_are_pointed_out_and_leave_no_wrong_zone(imported):
    swapped = imported(CITY.replace("lat,lon", "lon,lat"))
    assert "are probably swapped" in swapped.account.warnings[0]
    assert imported(CITY, into=swapped).tables.timezone == "America/New_York"
    with pytest.raises(InputError, match="--column lat=lon --column lon=lat"):
        imported("id,lat,lon\na,139.7,35.6\n")
    assert imported("id,lat,lon\na,139.7,35.6\n", columns={"lat": "lon", "lon": "lat"}).places["a"]["lat"] == 35.6
