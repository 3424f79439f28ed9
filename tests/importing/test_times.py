from datetime import date, datetime

import pandas as pd
import polars as pl
import pytest

from nextstop.core.errors import InputError

NOWHERE = "place_id\na\n"


def visits_at(*times, left=None):
    frame = pl.DataFrame({"user_id": [f"u{number}" for number in range(len(times))], "place_id": "a", "time": times})
    return frame if left is None else frame.with_columns(left=pl.lit(left))


@pytest.mark.parametrize(
    ("written", "local"),
    [
        ("2024/3/14 9:05", "2024-03-14 09:05:00"),
        ("14 Mar 2024 12:30 am", "2024-03-14 00:30:00"),
        ("March 14th, 2024, 3pm", "2024-03-14 15:00:00"),
        ("14-Mar-24 15h30", "2024-03-14 15:30:00"),
        ("Thu, 14 Mar 2024 10:00:00 GMT", "2024-03-14 12:00:00"),
        ("Thu Mar 14 10:00:00 -0500 2024", "2024-03-14 17:00:00"),
        ("Thu Mar 14 2024 10:00:00 GMT+0100 (Central European Time)", "2024-03-14 11:00:00"),
        ("2024-03-14 10:00:00.5+00", "2024-03-14 12:00:00.500"),
        ("20240314T100000Z", "2024-03-14 12:00:00"),
        ("2024年3月14日 10:00", "2024-03-14 10:00:00"),
        ("20240314", "2024-03-14 00:00:00"),
        ("45365.75", "2024-03-14 18:00:00"),
        (1710410400, "2024-03-14 12:00:00"),
        (1710410400123, "2024-03-14 12:00:00.123"),
        (1710410400.0, "2024-03-14 12:00:00"),
        ("March 2024", "2024-03-01 00:00:00"),
        ("2024-03", "2024-03-01 00:00:00"),
        ("jueves, 14 de marzo de 2024 a las 3:30 p. m.", "2024-03-14 15:30:00"),
        ("mar. 1er août 2023 à 15h30", "2023-08-01 15:30:00"),
        ("Donnerstag, 14. März 2024, 15:30 Uhr", "2024-03-14 15:30:00"),
        ("14 giu 2024", "2024-06-14 00:00:00"),
        ("terça-feira, 8 de outubro de 2024", "2024-10-08 00:00:00"),
        (1710374400000, "2024-03-14 00:00:00"),  # midnight UTC throughout is how pandas writes dates as JSON
    ],
)
def test_spellings_of_a_time(imported, written, local):
    assert imported(visits=visits_at(written))["local"] == [local]


@pytest.mark.parametrize(
    "written",
    [
        "2024-02-30",
        "2024-03-14 25:00",
        "March",
        "2024",
        "0",
        "yesterday",
        "2024-03-14 10:00 EST",
        "2024-03-14 10:00 (EST)",
        "0001-01-01",
        "9999-12-31",
        "10:30",
        "1e99",
    ],
)
def test_what_is_no_time_is_rejected(imported, written):
    assert imported(visits=visits_at("2024-03-14", written)).rejected == [(2, "time")]


def test_day_and_month_are_settled_from_the_whole_column(imported):
    early = ["01/02/2024"] * 30
    assert imported(visits=visits_at(*early, "13/02/2024"))["local"][0] == "2024-02-01 00:00:00"
    assert imported(visits=visits_at(*early, "02/13/2024"))["local"][0] == "2024-01-02 00:00:00"
    assert imported(visits=visits_at("01/02/2024", left="13/02/2024"))["local"] == ["2024-02-01 00:00:00"]


@pytest.mark.parametrize("times", [["01/02/2024"], ["13/02/2024", "02/13/2024"], ["24/03/14"]])
def test_unsettled_dates_ask_for_the_option(imported, times):
    with pytest.raises(InputError, match=r"row 1, column 'time'.*--day-first"):
        imported(visits=visits_at(*times))


def test_the_option_settles_them(imported):
    assert imported(visits=visits_at("01/02/2024"), day_first=True)["local"] == ["2024-02-01 00:00:00"]
    assert imported(visits=visits_at("01/02/2024", "13/02/2024"), day_first=False).rejected == [(2, "time")]


def test_dates_mixed_with_times_keep_their_precision(imported):
    mixed = pd.DataFrame({"user_id": "u", "place_id": "a", "time": [date(2024, 3, 1), datetime(2024, 3, 2, 10)]})
    for visits in (mixed, visits_at("2024-03-01", "2024-03-02 00:00")):
        assert imported(visits=visits)["has_clock"] == [False, True]


def test_date_and_clock_in_separate_columns(imported):
    result = imported(visits="user,place,date,time,left\nu,a,14.03.2024,23:30,00:15\nu,b,15.03.2024,,\n")
    assert result["local"] == ["2024-03-14 23:30:00", "2024-03-15 00:00:00"]
    assert result["has_clock"] == [True, False]
    assert (result["left"][0] - result["instant"][0]).seconds == 45 * 60


def test_clock_changes(imported):
    # Helsinki skipped 03:00-04:00 on 31 March 2024, and had it twice on 27 October.
    result = imported(visits=visits_at("2024-03-31 03:30", "2024-10-27 03:30", "2024-10-27T03:30+02:00"))
    assert result["utc"] == ["2024-03-31 01:30:00", "2024-10-27 00:30:00", "2024-10-27 01:30:00"]
    assert result["offset"] == [10800, 10800, 7200]
    stay = imported(visits=visits_at("2024-10-27 03:50", left="2024-10-27 03:10"))
    assert (stay["left"][0] - stay["instant"][0]).seconds == 20 * 60


def test_a_date_whose_midnight_was_skipped_keeps_its_day(imported):
    result = imported(NOWHERE, visits_at(date(2018, 11, 4)), timezone="America/Sao_Paulo")
    assert result.account.first_day == "2018-11-04"


def test_row_order_breaks_ties_and_a_second_counts(imported):
    visits = "user_id,place_id,time\nu,a,2024-03-14 10:00:01\nu,b,2024-03-14 10:00:00\nu,a,2024-03-14 10:00:00\n"
    assert imported(visits=visits)["place_id"] == ["b", "a", "a"]


def test_where_the_zone_comes_from(imported):
    assert imported().tables.timezone == "Europe/Helsinki"
    given = imported(timezone="Asia/Tokyo")
    assert imported(into=given).tables.timezone == "Asia/Tokyo"
    unknown = imported(NOWHERE)
    assert unknown.tables.timezone is None
    assert "Time zone: UTC (nothing tells" in str(unknown.account)
    with pytest.raises(InputError, match="such as America/New_York"):
        imported(timezone="new york")


def test_a_zone_that_becomes_known_gives_what_it_would_have_given_at_once(imported):
    visits = visits_at("2024-03-14 10:00", "2024-03-14T09:00Z", "2024-03-15", left="2024-03-16T00:00Z")
    later = imported(into=imported(NOWHERE, visits.drop("left")))
    assert later["local"] == ["2024-03-14 10:00:00", "2024-03-14 11:00:00", "2024-03-15 00:00:00"]
    later.assert_same_as(imported(visits=visits.drop("left")))


def test_changing_the_zone_keeps_dates_and_refuses_to_move_times(imported):
    moved = imported(into=imported(visits=visits_at("2024-03-14")), timezone="America/Lima")
    assert (moved["local"], moved["utc"]) == (["2024-03-14 00:00:00"], ["2024-03-14 05:00:00"])
    with pytest.raises(InputError, match="stored in the time zone Europe/Helsinki"):
        imported(into=imported(visits=visits_at("2024-03-14 10:00")), timezone="America/Lima")


def test_odd_dates_are_kept_and_pointed_out(imported):
    result = imported(visits=visits_at("1864-11-30 23:35", "2150-01-01 10:00"))
    assert result["local"] == ["1864-11-30 23:35:00", "2150-01-01 10:00:00"]
    assert [warning[:21] for warning in result.account.warnings] == ["1 visit in the future", "1 visit before 1990, "]
