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
        ("museum", "2027-01-08T15:59:59Z", "2027-01-08T18:00:00+02:00"),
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
