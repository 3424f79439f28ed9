from datetime import UTC, date, datetime

import numpy as np
import polars as pl
import pytest
from support.tables import NOON, guide_of, ids, street, walks

import nextstop
from nextstop import Visit


@pytest.mark.parametrize(
    ("model", "first"),
    [("popular", ["e", "f"]), ("nearest", ["a", "d"]), ("markov", ["f", "e"]), ("habit", ["b", "a"])],
)
def test_each_rule_follows_its_own_count(tmp_path, model, first):
    # u0 ends at a. Two visitors go from a to f; one goes from a to e, three times. e has most visitors.
    guide = guide_of(tmp_path, street(), walks("bcbcbaba", "af", "af", "aeaeae", "e", "e", "ef"), model)
    exclude = {"popular": "a", "nearest": ["b", "c"], "markov": "b", "habit": None}[model]
    assert ids(guide.recommend("u0", revisits=True, exclude=exclude, k=2)) == first


def test_near_takes_a_place_by_its_name_or_id(tmp_path):
    guide = guide_of(tmp_path, street())
    (place,) = guide.places("Place C", limit=1)
    for ask in (guide.recommend, guide.places):
        assert ask(near="place c") == ask(near="c") == ask(near=f"{place.lat}, {place.lon}") != ask()


def test_three_visits_to_one_cafe_are_three(tmp_path):
    guide = guide_of(tmp_path, street(), walks("aaab"), "habit")
    assert guide.recommend("u0", revisits=True)[0].reasons == ["you have been here 3 times"]


def test_ids_stay_text_and_are_not_row_numbers(tmp_path):
    guide = guide_of(tmp_path, street(["007", "7", "NA", "0"]))
    assert set(ids(guide.recommend(visited=["7", "0"]))) == {"007", "NA"}


def test_visits_a_second_apart_keep_their_order(tmp_path):
    visits = walks("af", step=datetime(1, 1, 1, 0, 0, 1) - datetime(1, 1, 1), start=datetime(2039, 1, 1)).reverse()
    assert ids(guide_of(tmp_path, street(), visits, "nearest").recommend("u0", k=1)) == ["e"]


def test_a_suggestion_carries_its_place_and_distance(tmp_path):
    guide = guide_of(tmp_path, street("ab", category=["Park", "Museum"], price=[None, "€5"]))
    (found,) = guide.recommend(visited=["place a"])
    assert (found.name, found.category, found.lat, found.extra) == ("Place B", "Museum", 60.01, {"price": "€5"})
    assert found.distance_km == pytest.approx(1.112, abs=0.001)
    assert guide.recommend(visited=["a"], near=(60.01, 25))[0].distance_km == 0


def test_a_guide_of_places_alone_goes_by_distance_and_taste(tmp_path):
    guide = guide_of(tmp_path, street("abc", category=["Museum", "Park", "Park"]))
    assert ids(guide.recommend(near=(60.021, 25))) == ["c", "b", "a"]
    assert guide.recommend(near=(60.0032, 25))[0].reasons == ["360 m away"]
    assert ids(guide.recommend(visited=["b"])) == ["c", "a"]


def test_filters(tmp_path):
    guide = guide_of(tmp_path, street(category=["Café", "Park"] * 3))
    assert set(ids(guide.recommend(categories="cafe"))) == set("ace")
    assert set(ids(guide.recommend(near=(60, 25), within_km=2.3))) == set("abc")
    assert guide.recommend(only=[]) == []


def test_a_place_is_not_suggested_while_it_is_closed(tmp_path):
    guide = guide_of(tmp_path, street("abc", opening_hours=["Mo 10:00-13:00", "Tu 10:00-13:00", None]))

    def states(at):
        return {suggestion.place_id: suggestion.open for suggestion in guide.recommend(at=at)}

    assert states(NOON) == states(NOON.date()) == {"a": True, "c": None}  # a Monday
    assert states(NOON.replace(tzinfo=UTC)) == {"c": None}  # 15:00 in Finland
    assert states(None) == {"a": None, "b": None, "c": None}


@pytest.mark.parametrize(("utc_hour", "expected"), [(8, ["a"]), (12, ["b"])])
def test_without_a_time_it_is_now_on_the_guides_clock(tmp_path, monkeypatch, utc_hour, expected):
    guide = guide_of(tmp_path, street("ab", opening_hours=["10:00-13:00", "14:00-17:00"]))
    monkeypatch.setattr("nextstop.ranking.request.time", NOON.replace(hour=utc_hour, tzinfo=UTC).timestamp)
    assert ids(guide.recommend()) == expected  # Finland is three hours ahead


def test_a_home_is_shown_to_nobody_but_its_own_visitor(tmp_path):
    guide = guide_of(tmp_path, street("abc", category=["Home (private)", None, None]), walks("aba", "b"), "popular")
    assert "a" in ids(guide.recommend("u0", revisits=True))
    assert ids(guide.recommend("u1", revisits=True, only=["a"])) == []
    for attempt in ("Place A", "Place AA"):
        with pytest.raises(nextstop.RequestError, match="has no place") as refusal:
            guide.recommend(visited=[attempt])
        assert "'Place A'" not in str(refusal.value).partition(".")[2]


def test_a_reason_from_the_crowd_needs_several_visitors(tmp_path):
    guide = guide_of(tmp_path, street(), walks(*["ab"] * 4, *["ac"] * 3), "markov")
    assert [found.reasons for found in guide.recommend(visited=["a"], k=2)] == [["often follows Place A"], []]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"k": 0}, "from 1 to"),
        ({"k": 2.5}, "whole number"),
        ({"k": 10**9}, "10,000"),
        ({"visited": ["Plce B"]}, "Did you mean 'Place B'"),
        ({"visited": [None]}, "id or name"),
        ({"visited": ["a"] * 50_001}, "limit is 50,000"),
        ({"visited": [Visit("a", rating=6)]}, "from 1 to 5"),
        ({"near": (135.77, 35.01)}, "latitude first"),
        ({"near": (np.nan, 0)}, "not on the globe"),
        ({"near": "here"}, "latitude and a longitude"),
        ({"at": "03/04/2027"}, "2027-04-03"),
        ({"at": date(1, 1, 1)}, "from 1800"),
        ({"within_km": 2}, "needs a position"),
        ({"within_km": -1, "near": (60, 25)}, "above 0"),
        ({"categories": ["Musuem"]}, "Did you mean 'Museum'"),
        ({"revisits": "false"}, "True or False"),
        ({"user": ["u1"]}, "visitor's id"),
    ],
)
def test_a_bad_request_names_its_mend(tmp_path, arguments, message):
    guide = guide_of(tmp_path, street("ab", category=["Museum", None]))
    with pytest.raises(nextstop.RequestError, match=message):
        guide.recommend(**arguments)


def test_a_place_that_nobody_rated_is_not_called_well_rated(tmp_path):
    visits = walks(*["abc"] * 5).with_columns(rating=pl.col("place_id").replace_strict({"a": 5, "b": 3, "c": None}))
    guide = guide_of(tmp_path, street("abc").select("place_id"), visits)
    assert ["well rated" in found.reasons for found in guide.recommend()] == [True, False, False]


def test_a_place_answers_to_its_other_names(tmp_path):
    guide = guide_of(tmp_path, street("ab", other_names=["Cathedral; 大聖堂; Place B", None]))
    assert [ids(guide.recommend(only=name)) for name in ("cathedral", "大聖堂", "Place B")] == [["a"], ["a"], ["b"]]


def test_a_shared_name_asks_for_the_id(tmp_path):
    with pytest.raises(nextstop.RequestError, match="one of their ids: a, b"):
        guide_of(tmp_path, street("ab", name=["Café", "cafe"])).recommend(visited=["CAFE"])


@pytest.mark.parametrize("several", [list, iter, np.array])
def test_places_are_found_by_any_collection_of_categories(tmp_path, several):
    guide = guide_of(tmp_path, street("abc", category=["Park", "Bar", "Zoo"]))
    assert sorted(ids(guide.places(category=several(["Park", "Zoo"])))) == ["a", "c"]
