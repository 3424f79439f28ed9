"""What spreadsheets, pandas and people do to a table on its way."""

import datetime

import pandas as pd
import polars as pl
import pytest

from nextstop import NextstopError
from nextstop.places.arrays import place_arrays

VISITS = "user_id,place_id,time\n"


def checks(result):
    return "\n".join(result.account.warnings)


def test_numbers_that_a_spreadsheet_rounded_are_rejected(imported):
    rows = "1.23457E+15,a,1710410400\nu,a,1.71041E+12\n1E5,a,1710410400\nv,a,1.7104104e9\nw,b,1710410400\n"
    result = imported(visits=VISITS + rows)
    assert result.rejected == [(2, "user_id"), (3, "time")]
    assert result["user_id"] == ["1E5", "v", "w"]


@pytest.mark.parametrize(("given", "mend"), [("7", "There is a place '007'"), ("Kiasma", "a place's name")])
def test_an_unknown_place_is_explained(imported, given, mend):
    result = imported("id,name\n007,Kiasma\n", f"{VISITS}u,{given},2024-03-14\n")
    assert mend in result.account.rejections[0].mend


def test_names_can_be_the_ids(imported):
    with pytest.raises(NextstopError, match=r"--column places\.place_id=HEADER"):
        imported("Name\nKiasma\n", "user,place,time\nu,Kiasma,2025-01-02\nv,Kiasma,2025-01-02\n")
    assert imported("Name\nKiasma\n", columns={"places.place_id": "Name"}).places["Kiasma"]["name"] == "Kiasma"


def test_totals_and_notes_below_the_table_are_no_places(imported):
    result = imported("id;name;price\n1;A;3\n2;B;4\n3;;\nSumme;;7\n\nExported on 3 March\n")
    assert list(result.places) == ["1", "2", "3"]
    assert result.rejected == [(5, None), (7, None)]
    assert len(imported("id,price\nOld Town,3\nSenate Square,\n").places) == 2


def test_two_stray_quotation_marks_between_tabs_swallow_no_rows(imported):
    result = imported('id\tname\tcategory\n1\t"A\tBar\n2\tB\tBar\n3\tC 12"\tBar\n4\t"D\nE"\tBar\n')
    assert [place["name"] for place in result.places.values()] == ["B", 'C 12"', "D\nE"]
    assert result.rejected == [(2, None)]


def test_ids_as_programs_write_them(imported):
    assert list(imported('id\n="007"\n="12"\n').places) == ["007", "12"]
    assert "every user_id ends in .0" in checks(imported(visits=f"{VISITS}7.0,a,2024-03-14\n8.0,a,2024-03-14\n"))


def test_different_rows_with_one_id_are_pointed_out(imported):
    result = imported("id,name\n1,A\n1,B\n2,C\n2,C\n")
    assert checks(result).endswith("only the last of them counts: '1'.")


def test_an_id_shared_by_different_visits_is_pointed_out(imported):
    first = imported(visits="event_id,user,place,time\n1,u,a,2024-03-14\n1,u,a,2024-03-14\n")
    assert not checks(first)
    second = imported(None, "event_id,user,place,time\n1,v,b,2024-04-14\n", into=first)
    assert "1 visit skipped for having the id" in checks(second)
    assert not checks(imported(None, f"{VISITS}u,a,2024-03-14\n", into=second))


def test_a_header_that_says_utc_is_believed(imported):
    result = imported(visits="user,place,Time (UTC),left\nu,a,2024-01-01 10:00,2024-01-01 11:00\n")
    assert result["local"] == ["2024-01-01 12:00:00"]
    assert result["left"] == [datetime.datetime(2024, 1, 1, 11, tzinfo=datetime.UTC)]


def test_clocks_with_full_stops(imported):
    assert imported(visits=f"{VISITS}u,a,14.3.2024 15.30\n")["local"] == ["2024-03-14 15:30:00"]
    result = imported(visits="user,place,date,time\nu,a,2024-03-14,9.30\nv,a,2024-03-14,0.25\n")
    assert result["local"] == ["2024-03-14 09:30:00"]
    assert result.rejected == [(3, "time")]


@pytest.mark.parametrize(("last", "is_doubted"), [(12, True), (13, False)])
def test_dates_that_a_spreadsheet_half_converted_are_pointed_out(imported, last, is_doubted):
    days = ["14/03/2024", *(f"2024-0{month}-03" for month in range(1, 5)), f"2024-05-{last}"]
    result = imported(visits=VISITS + "".join(f"u,a,{day}\n" for day in days))
    assert ("swapped their days and months" in checks(result)) == is_doubted


def test_a_unit_in_a_header_counts_only_if_it_is_the_usual_one(imported):
    place = imported("id,Latitude (deg),Longitude [WGS 84],Dwell (hours)\n1,60.1,24.9,2\n").places["1"]
    assert (place["lat"], place["lon"], place["dwell_minutes"]) == (60.1, 24.9, None)


def test_positions_that_were_not_read_are_pointed_out(imported):
    assert "no coordinates were read from 'GPS'" in checks(imported('id,GPS\n1,"60.1, 24.9"\n'))
    narrowed = imported("id,lat,lon\n1,60.1,24.9\n2,,\n3,50,10\n", around=(60.1, 24.9, 5))
    assert "1 row left out for having no city or no readable position; the first is line 3" in checks(narrowed)


@pytest.mark.parametrize("stay", [pd.Timedelta("90min"), "1899-12-31 01:30:00", "01:30:00"])
def test_a_stay_as_a_duration_or_a_spreadsheets_time(imported, stay):
    assert imported(pd.DataFrame({"id": [1], "dwell": [stay]})).places["1"]["dwell_minutes"] == 90


def test_pandas_periods_are_dates(imported):
    visits = pd.DataFrame({"user_id": ["u"], "place_id": ["a"], "time": [pd.Period("2024-03-14")]})
    assert imported(visits=visits)["local"] == ["2024-03-14 00:00:00"]


def test_spellings_of_a_category_are_one(imported):
    typed = ["MUSEUM", "Museum", None, "museum.", "Museum", "Park"]
    places = place_arrays(imported(pl.DataFrame({"id": range(6), "category": typed})).tables.places)
    assert [places.categories[each] for each in places.category] == ["Museum", "Museum", "", "Museum", "Museum", "Park"]


def test_the_account_counts_the_homes_that_it_hides(imported):
    result = imported("id,category,listed\n1,Home (private),\n2,Home,true\n3,Bar,false\n")
    assert "Unlisted as private homes: 1 place." in str(result.account)


def test_homes_known_by_their_names_alone(imported):
    rows = ["1,Tim's Apartment,", "2,Home Sweet Home!,", "3,Keen's Steak House,", "4,Mozart's House,Museum"]
    result = imported("\n".join(["id,name,category", *rows]))
    assert place_arrays(result.tables.places).listed.tolist() == [False, False, True, True]
    assert "Tim's Apartment" in str(result.account)


def test_overture_places_that_are_not_open_are_closed(imported):
    named = {"id": ["a", "b"], "names": [{"primary": "A"}] * 2, "sources": ["", ""], "confidence": [1.0, 1.0]}
    assert imported(pl.DataFrame(named | {"open": [1, 0]})).tables.places["closed"].to_list() == [False, True]


def test_a_header_alone_is_named_as_the_cause(imported):
    with pytest.raises(NextstopError, match="no rows below its header"):
        imported("id,name\n")
