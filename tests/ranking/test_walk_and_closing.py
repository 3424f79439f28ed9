from datetime import date, datetime

import polars as pl
import pytest

import nextstop

HOURS = {
    "museum": "Tu-Su 10:00-18:00",
    "siesta": "09:00-13:00,15:00-20:30",
    "bar": "Fr-Sa 17:00-04:00",
    "shop": "00:00-24:00; Su off",
    "always": "24/7",
    "unknown": None,
}


@pytest.fixture(scope="module")
def guide(tmp_path_factory):
    latitudes = [60.17 + 0.01 * number for number in range(len(HOURS))]
    places = pl.DataFrame({"place_id": list(HOURS), "opening_hours": list(HOURS.values()), "lat": latitudes, "lon": 25})
    return nextstop.Guide.create(tmp_path_factory.mktemp("hours") / "guide", places, timezone="Europe/Helsinki")


@pytest.mark.parametrize(
    ("place", "at", "until"),
    [
        ("museum", "2027-01-08T10:00", "2027-01-08T18:00:00+02:00"),
        ("museum", "2027-01-08T15:29:59Z", "2027-01-08T18:00:00+02:00"),
        ("siesta", "2027-01-08T12:00", "2027-01-08T13:00:00+02:00"),
        ("siesta", "2027-01-08T15:00", "2027-01-08T20:30:00+02:00"),
        ("bar", "2027-01-08T23:00", "2027-01-09T04:00:00+02:00"),
        ("bar", "2027-01-09T01:00", "2027-01-09T04:00:00+02:00"),
        ("bar", "2027-03-27T23:00", "2027-03-28T04:00:00+03:00"),  # the clocks go forward that night
        ("shop", "2027-01-09T12:00", "2027-01-10T00:00:00+02:00"),
        ("shop", "2027-01-05T12:00", None),
        ("always", "2027-01-08T12:00", None),
        ("unknown", "2027-01-08T12:00", None),
        ("museum", date(2027, 1, 8), None),
        ("museum", None, None),
    ],
)
def test_open_until_is_the_next_closing_at_the_destination(guide, place, at, until):
    (found,) = guide.recommend(only=[place], at=at)
    assert found.open_until == until


def test_walking_time_is_the_planners(guide):
    (found,) = guide.recommend(only=["always"], near=(60.2, 25), at=datetime(2027, 1, 8, 10))
    (stop,) = guide.plan((60.2, 25), "2027-01-08", must=["always"], only=True).days[0].stops
    assert found.walk_minutes == stop.travel_minutes == 20  # 1.112 km × 1.3 at 4.5 km/h is 19.3 minutes


def test_without_a_position_there_is_no_walking_time(guide):
    assert {place.walk_minutes for place in guide.recommend(at=None)} == {None}


def test_on_a_route_the_walk_is_from_the_stop_before(guide):
    assert [stop.walk_minutes for stop in guide.route("museum", "bar", 2, visited=["always"])] == [None, 39]


def town(folder, visits=None, **columns):
    places = pl.DataFrame({"lat": 60.17, "lon": 24.94, **columns})
    return nextstop.Guide.create(folder / "town", places, visits, timezone="Europe/Helsinki")


def listed(guide, at, **options):
    return {place.place_id: place.open for place in guide.recommend(at=f"2027-01-08T{at}", **options)}


def test_a_list_holds_what_is_open_on_arrival_and_long_enough(tmp_path):
    guide = town(
        tmp_path,
        place_id=["far", "opening", "closing", "vague"],
        category=["Museum", "Cafe", "Museum", "Museum"],
        lat=[60.197, 60.1745, 60.17, 60.17],  # 53, 9 and 0 minutes on foot
        opening_hours=["10:00-17:00", "16:55-22:00", "10:00-17:15", None],
    )
    here = {"near": (60.17, 24.94)}
    assert listed(guide, "15:00", **here) == {"far": True, "closing": True, "vague": None}
    assert listed(guide, "16:00", **here) == {"closing": True, "vague": None}
    assert listed(guide, "16:50", **here) == {"opening": True}
    assert listed(guide, "16:50") == listed(guide, "03:00", **here) == {}
    assert listed(guide, "03:00", only=["far", "vague"]) == {"vague": None}


def test_assumed_hours_give_way_where_people_come_at_that_hour(tmp_path):
    visits = pl.DataFrame({"user_id": list("abcd"), "place_id": ["club"] * 3 + ["pub"], "time": "2026-05-01T02:30"})
    guide = town(tmp_path, visits, place_id=["club", "pub", "plain"], category=["Bar", "Bar", None])
    assert set(listed(guide, "03:00")) == {"club", "plain"}
    assert set(listed(guide, "03:00", user="d", revisits=True)) == {"club", "pub", "plain"}
    assert set(listed(guide, "09:00", user="d", revisits=True)) == {"plain"}


def test_places_without_a_region_are_in_that_of_the_others(tmp_path):
    places = pl.DataFrame({"place_id": ["a", "b"], "opening_hours": "10:00-18:00; PH off", "region": ["BY", None]})
    guide = nextstop.Guide.create(tmp_path / "munich", places, timezone="Europe/Berlin")
    assert [len(guide.recommend(at=day)) for day in ("2027-01-06", "2027-01-07")] == [0, 2]


@pytest.mark.parametrize("must", [[], ["a"]])
def test_a_museum_without_hours_is_planned_on_a_monday_only_if_no_other_day_will_do(tmp_path, must):
    guide = town(tmp_path, place_id=["a", "b"], category=["Museum", "Gallery"], lat=[60.171, 60.172])
    monday, tuesday = guide.plan((60.17, 24.94), "2027-01-11", 2, must=must).days
    assert monday.stops == []
    assert "a" in [stop.place_id for stop in tuesday.stops]
    assert len(guide.plan((60.17, 24.94), "2027-01-11", must=must).days[0].stops) == 2
