"""The public data sets' layouts, on made-up rows."""

import json
import struct

import polars as pl
import pytest

from nextstop.places.arrays import place_arrays


def json_lines(*records):
    return "".join(json.dumps(record) + "\n" for record in records)


def business(business_id, city, **layout):
    where = {"city": city, "latitude": 39.95, "longitude": -75.16}
    return {"business_id": business_id, "name": "Deli", "stars": 4.5, "review_count": 3, **where, **layout}


def review(number, business_id, **changes):
    counts = {"useful": 0, "funny": 0, "cool": 0}
    written = {"stars": 4.0, "text": "Good", "date": "2019-07-04 01:30:00"}
    return {"review_id": f"r{number}", "user_id": "u", "business_id": business_id, **counts, **written, **changes}


BUSINESSES = json_lines(
    business("-a", "philadelphia ", is_open=1, categories="Food, Delis", hours={"Monday": "8:0-17:30"}),
    business("b", "Philadelphia", is_open=0, categories=None, hours=None),
    business("c", "Tampa", is_open=1, categories="Bars", hours={"Friday": "0:0-0:0"}),
)


def test_yelp_2022(imported):
    tip = {"user_id": "u", "business_id": "b", "text": "Go", "date": "2019-07-05 16:00:00", "compliment_count": 0}
    reviews = json_lines(review(1, "-a"), review(2, "c"), review(3, "c", text='"business_id": "-a"'))
    result = imported(BUSINESSES, [reviews, json_lines(tip)], city="Philadelphia")
    assert result.tables.places.select("place_id", "category", "opening_hours", "closed").rows() == [
        ("-a", "Delis", "Mo 08:00-17:30", False),
        ("b", None, None, True),
    ]
    assert result.visits.select("visit_id", "local", "rating").rows() == [
        ("r1", "2019-07-03 21:30:00", 4),
        (None, "2019-07-05 12:00:00", None),
    ]
    assert [file.left_out for file in result.account.files] == [1, 2, 0]


def test_a_city_misses_no_review_however_its_line_is_written(imported):
    escaped = json.dumps(review(2, "-a")).replace("-a", "\\u002da") + "\n"
    nested = json_lines({"reply": {"business_id": "c"}} | review(3, "-a"))
    result = imported(BUSINESSES, json_lines(review(1, "c")) + escaped + nested, city="Philadelphia")
    assert result["visit_id"] == ["r2", "r3"]
    assert imported(BUSINESSES, json_lines(review(1, "c")), city="Philadelphia").account.files[1].left_out == 1


def test_a_city_in_a_file_of_many_blocks(imported):
    texts = ["ends in \\", 'says "business_id": "c"', "{" * 70, "x" * 9_000]
    reviews = [
        {"text": texts[number % 4]} | review(number, ["-a", "c", "b"][number % 3], text=texts[number % 4])
        for number in range(3_000)
    ]
    result = imported(BUSINESSES, json_lines(*reviews) + '{"review_id": "cut', city="Philadelphia")
    assert result.visits.select("visit_id", "text").rows() == [
        (each["review_id"], each["text"]) for each in reviews if each["business_id"] != "c"
    ]
    assert (result.account.files[1].left_out, result.rejected) == (1_000, [(3_001, None)])


def test_yelp_2015(imported):
    hours = {"Saturday": {"close": "02:00", "open": "18:00"}}
    old = {"votes": {"cool": 1}, "user_id": "u", "review_id": "r", "stars": 2, "date": "2010-03-22", "business_id": "a"}
    result = imported(json_lines(business("a", "X", open=False, categories=["Pubs"], hours=hours)), json_lines(old))
    assert result.tables.places.select("category", "opening_hours", "closed").row(0) == ("Pubs", "Sa 18:00-02:00", True)
    assert result.visits.select("local", "has_clock", "rating").rows() == [("2010-03-22 00:00:00", False, 2)]


def test_foursquare_as_published(imported):
    rows = [
        ["470", digit * 24, "c" * 24, category, "40.7198", "-74.0025", "-240", "Tue Apr 03 18:00:09 +0000 2012"]
        for digit, category in [("1", "Café"), ("2", "Home (private)")]
    ]
    result = imported(None, "".join("\t".join(row) + "\r\n" for row in rows).encode("latin-1"))
    assert [place["category"] for place in result.places.values()] == ["Café", "Home (private)"]
    assert place_arrays(result.tables.places).listed.tolist() == [True, False]
    assert result["local"] == ["2012-04-03 14:00:09"] * 2


@pytest.mark.parametrize("place", ["22847", "88c46bf20db295831bd2d1718ad7e6f5"], ids=["Gowalla", "Brightkite"])
def test_snap_check_ins(imported, place):
    rows = f"0\t2010-10-19T23:55:27Z\t30.2359\t-97.7951\t{place}\n1\t2010-10-19T23:55:27Z\t59.33\t18.06\t9\n"
    result = imported(None, rows, around=(30.27, -97.74, 20))
    assert (list(result.places), result["local"]) == ([place], ["2010-10-19 18:55:27"])


def test_flickr_photos_become_visits(imported):
    places = "poiID;poiName;lat;long;theme\n1;St_Mary%27s;-31.955; 115.86;Religion\n2;Zoo;-31.97; 115.85;Park\n"
    photos = [(60, 1, 1), (0, 1, 1), (600, 2, 1), (900, 1, 1), (99_000, 1, 2)]
    visits = '"photoID";"userID";"dateTaken";"poiID";"poiTheme";"poiFreq";"seqID"\n' + "".join(
        f'{second};"u";{1_336_100_000 + second};{place};"x";9;{trip}\n' for second, place, trip in photos
    )
    result = imported(places, visits)
    assert result.places["1"]["name"] == "St Mary's"
    stays = result.visits.select("place_id", "trip_id", (pl.col("left") - pl.col("instant")).dt.total_seconds())
    assert stays.rows() == [("1", "1", 60), ("2", "1", 0), ("1", "1", 0), ("1", "2", 0)]
    assert result.account.files[1].merged == 1


def test_overture_as_parquet_and_as_geojson(imported, tmp_path):
    place = {
        "id": "08f",
        "names": {"primary": "Amos Rex"},
        "categories": {"primary": "art_museum"},
        "confidence": 0.9,
        "sources": [{"dataset": "meta"}],
        "addresses": [{"freeform": "Mannerheimintie 22", "locality": "Helsinki"}],
        "operating_status": "permanently_closed",
    }
    pl.DataFrame([place | {"geometry": struct.pack("<BIdd", 1, 1, 24.936, 60.17)}]).write_parquet(tmp_path / "p")
    result = imported(tmp_path / "p", city="Helsinki")
    assert result.tables.places.select("name", "category", "lat", "lon", "closed").rows() == [
        ("Amos Rex", "Art Museum", 60.17, 24.936, True)
    ]
    feature = {"type": "Feature", "geometry": {"type": "Point", "coordinates": [24.936, 60.17]}, "properties": place}
    imported(json_lines(feature)).assert_same_as(result)
