import math
from datetime import UTC, datetime, timedelta
from itertools import pairwise
from zoneinfo import ZoneInfo

import numpy as np
import pytest
from support.feed_files import FeedSketch, clock, on_a_line
from support.map_files import Sketch, point
from support.ride_checker import RideChecker

from nextstop.core.arrays import frozen
from nextstop.geo.legs import Point
from nextstop.geo.routing import Travel
from nextstop.geo.transit.preparing import prepare_transit
from nextstop.geo.transit.timetable import Transit
from nextstop.importing.gtfs.feeds import read_feed
from nextstop.importing.osm.streets import read_streets

A, B, C, D = (Point(*point(0, 10_000 * number)) for number in range(4))


@pytest.fixture
def travel_by(tmp_path):
    def make(sketch, streets=None, zone="UTC", **options):
        feed = read_feed(sketch.save(tmp_path / "feed.zip"), np.empty(0), np.empty(0), None, [])
        bundle = {name: frozen(np.ascontiguousarray(each)) for name, each in prepare_transit([feed], streets).items()}
        return Travel(streets, Transit(bundle), ZoneInfo(zone), "transit", **options)

    return make


def rides(travel, origin, target, at):
    journey = travel.journey(origin, target, datetime.fromisoformat(at).replace(tzinfo=travel.zone))
    return [f"{leg.line} {leg.depart:%d %H:%M}-{leg.arrive:%H:%M}" for leg in journey.legs if leg.is_ride]


def test_a_service_runs_on_its_weekdays_but_for_exceptions(travel_by):
    feed = on_a_line()
    feed.service("weekdays", "1111100", "20300101", "20301231")
    feed.add("calendar_dates", service_id="weekdays", date="20300305", exception_type=2)
    feed.add("calendar_dates", service_id="weekdays", date="20300309", exception_type=1)
    feed.trip("1", [("A", "10:00"), ("B", "10:20")], "weekdays")
    feed.trip("2", [("A", "10:30"), ("B", "10:50")])
    travel = travel_by(feed)
    assert "".join(rides(travel, A, B, f"2030-03-{day:02}T09:55")[0][0] for day in range(4, 11)) == "1211112"


def test_a_time_past_midnight_belongs_to_the_day_before(travel_by):
    feed = on_a_line()
    feed.service("fridays", "0000100", "20300101", "20301231")
    feed.trip("night", [("A", "25:10"), ("B", "25:30")], "fridays")
    feed.trip("wrapped", [("B", "23:50"), ("C", "00:10")])
    travel = travel_by(feed)
    assert (
        rides(travel, A, B, "2030-03-09T01:00") == rides(travel, A, B, "2030-03-08T23:59") == ["night 09 01:10-01:30"]
    )
    assert rides(travel, A, B, "2030-03-08T01:00") == []
    assert rides(travel, B, C, "2030-03-08T23:45") == ["wrapped 08 23:50-00:10"]


def test_times_count_from_twelve_hours_before_noon_in_the_agencys_zone(travel_by):
    feed = on_a_line(zone="Europe/Paris")
    feed.trip("1", [("A", "01:30"), ("B", "01:50")])
    feed.trip("2", [("A", "10:00"), ("B", "10:20")])
    assert rides(travel_by(feed, zone="Europe/Paris"), A, B, "2030-03-31T00:20") == ["1 31 00:30-00:50"]
    assert rides(travel_by(feed, zone="Europe/Paris"), A, B, "2030-03-31T09:50") == ["2 31 10:00-10:20"]
    assert rides(travel_by(feed, zone="Europe/London"), A, B, "2030-03-31T08:50") == ["2 31 09:00-09:20"]


@pytest.mark.parametrize(("exact", "every"), [(1, None), (0, 20)])
def test_a_trip_with_frequencies_repeats_until_their_end(travel_by, exact, every):
    feed = on_a_line()
    trip = feed.trip("1", [("A", "06:00"), ("B", "06:15"), ("C", "06:30")])
    feed.add(
        "frequencies", trip_id=trip, start_time="10:00:00", end_time="11:00:00", headway_secs=1200, exact_times=exact
    )
    travel = travel_by(feed)
    assert [rides(travel, B, C, f"2030-03-05T{at}") for at in ("06:10", "10:50", "10:56")] == [
        [],
        ["1 05 10:55-11:10"],
        [],
    ]
    assert travel.journey(A, B, datetime(2030, 3, 5, 10, tzinfo=UTC)).legs[0].every_minutes == every


@pytest.mark.parametrize(("stated", "passing"), [(["", "", ""], "10:10"), ([0, 8, 12], "10:20")])
def test_blank_times_are_filled_in_by_distance(travel_by, stated, passing):
    feed = on_a_line()
    calls = [("A", "10:00"), ("B", ""), ("D", "10:30")]
    feed.trip("1", [(*call, {"shape_dist_traveled": far}) for call, far in zip(calls, stated, strict=True)])
    assert rides(travel_by(feed), A, B, "2030-03-05T10:00") == [f"1 05 10:00-{passing}"]


def test_nobody_boards_or_alights_where_the_feed_forbids_it(travel_by):
    feed = on_a_line()
    feed.trip(
        "1", [("A", "10:00"), ("B", "10:10", {"pickup_type": 1}), ("C", "10:20", {"drop_off_type": 1}), ("D", "10:30")]
    )
    travel = travel_by(feed)
    possible = [bool(rides(travel, *pair, "2030-03-05T10:00")) for pair in ((A, B), (B, D), (A, C), (C, D))]
    assert possible == [True, False, False, True]


@pytest.mark.parametrize(
    ("rule", "caught"),
    [
        (None, "2 05 10:23"),
        ({"transfer_type": 1}, "2 05 10:20"),
        ({"transfer_type": 2, "min_transfer_time": 400}, "2 05 10:27"),
        ({"transfer_type": 2, "min_transfer_time": 400, "from_stop_id": "S", "to_stop_id": "S"}, "2 05 10:27"),
        ({"transfer_type": 3, "from_route_id": "1", "to_route_id": "2"}, "3 05 10:40"),
        ({"transfer_type": 3, "from_route_id": "3", "to_route_id": "2"}, "2 05 10:23"),
        ({"transfer_type": 3}, None),
    ],
)
def test_a_change_takes_as_long_as_the_feed_says(travel_by, rule, caught):
    feed = on_a_line()
    feed.stop("S", 0, 10_000, location_type=1)
    feed.rows["stops"][1]["parent_station"] = "S"
    feed.trip("1", [("A", "10:00"), ("B", "10:20")])
    for line, minute in (("2", 20), ("2", 23), ("2", 27), ("3", 40)):
        feed.trip(line, [("B", f"10:{minute}"), ("C", f"11:{minute}")])
    if rule:
        feed.add("transfers", **{"from_stop_id": "B", "to_stop_id": "B"} | rule)
    assert [ride[:10] for ride in rides(travel_by(feed), A, C, "2030-03-05T10:00")[1:]] == [caught] * bool(caught)


@pytest.mark.parametrize(("direct", "lines"), [("10:41", "3"), ("10:45", "12")])
def test_a_change_must_save_more_than_two_minutes(travel_by, direct, lines):
    feed = on_a_line()
    feed.trip("1", [("A", "10:00"), ("B", "10:20")])
    feed.trip("2", [("B", "10:25"), ("C", "10:40")])
    feed.trip("3", [("A", "10:00"), ("C", direct)])
    assert "".join(ride[0] for ride in rides(travel_by(feed), A, C, "2030-03-05T10:00")) == lines


def test_a_wheelchair_takes_no_trip_or_stop_that_is_closed_to_it(travel_by):
    feed = on_a_line()
    feed.stop("S", 0, 20_000, location_type=1, wheelchair_boarding=2)
    feed.rows["stops"][2]["parent_station"] = "S"
    feed.trip("1", [("A", "10:00"), ("B", "10:10")], wheelchair_accessible=2)
    feed.trip("2", [("A", "10:05"), ("B", "10:15"), ("C", "10:25")])
    travel = travel_by(feed, wheelchair=True)
    assert rides(travel, A, B, "2030-03-05T10:00") == ["2 05 10:05-10:15"]
    assert rides(travel, A, C, "2030-03-05T10:00") == []
    assert [note["code"] for note in travel.journey(A, B, datetime(2030, 3, 5, 10, tzinfo=UTC)).notes] == [
        "ride_access_not_known"
    ]


def test_past_its_last_date_a_feed_lends_an_ordinary_weekday_and_says_so(travel_by):
    feed = on_a_line(first="20300101", last="20301225")
    feed.service("workdays", "1111100", "20300101", "20301225")
    feed.add("calendar_dates", service_id="workdays", date="20301225", exception_type=2)
    feed.trip("1", [("A", "10:00"), ("B", "10:20")], "workdays")
    feed.trip("2", [("A", "10:30"), ("B", "10:50")])
    travel = travel_by(feed)
    wednesday, sunday, known = (
        travel.journey(A, B, datetime(*day, 10, tzinfo=UTC)) for day in ((2031, 1, 8), (2031, 1, 12), (2030, 5, 1))
    )
    assert [(each.legs[0].line, each.legs[0].assumed) for each in (wednesday, sunday, known)] == [
        ("1", True),
        ("2", True),
        ("1", False),
    ]
    assert ([note["code"] for note in wednesday.notes], known.notes) == (["timetable_assumed"], [])


def test_a_feed_that_lacks_the_weekday_gives_no_ride_and_says_so(travel_by):
    feed = on_a_line(first="20300305", last="20300305")
    feed.trip("1", [("A", "10:00"), ("B", "10:20")])
    journey = travel_by(feed).journey(A, B, datetime(2030, 3, 6, 10, tzinfo=UTC))
    assert ([leg.mode for leg in journey.legs], journey.notes[0]["code"]) == (["walk"], "timetable_lacking")


def test_one_walks_to_a_stop_along_the_streets_and_rides_along_the_shape(travel_by, tmp_path):
    town, feed = Sketch(), on_a_line()
    town.street(0, 0, 600)
    town.street(300, 0, 600)
    town.way([(0, 600), (300, 600)], {"highway": "footway"})
    for number, corner in enumerate([(0, -500), (0, 0), (2000, 5000), (0, 10_000), (0, 20_000)]):
        lat, lon = point(*corner)
        feed.add("shapes", shape_id="bend", shape_pt_lat=lat, shape_pt_lon=lon, shape_pt_sequence=number)
    for minute in (10, 25):
        feed.trip("1", [("A", f"10:{minute}"), ("B", f"10:{minute + 20}"), ("C", "11:30")], shape_id="bend")
    travel = travel_by(feed, read_streets(town.save(tmp_path)))
    walk, ride = travel.journey(Point(*point(300, 0)), B, datetime(2030, 3, 5, 10, tzinfo=UTC)).legs
    assert (walk.arrive - walk.depart).total_seconds() == pytest.approx(20 * 60, abs=5)
    assert (walk.to, f"{ride.depart:%H:%M}", ride.headsign, ride.colour) == ("A Street", "10:25", "C Street", "#c4362c")
    assert np.unique(ride.path, axis=0) == pytest.approx(np.array([A[:2], B[:2], point(2000, 5000)]), abs=1e-5)


def test_an_island_off_the_map_is_reached_by_its_ferry_and_not_on_foot(travel_by, tmp_path):
    town, feed = Sketch(), FeedSketch()
    town.street(0, 0, 600)
    feed.stop("Quay", 0, 0)
    feed.stop("Island", -2000, 0)
    feed.trip("F", [("Quay", "10:30"), ("Island", "10:45")])
    travel = travel_by(feed, read_streets(town.save(tmp_path)))
    assert rides(travel, A, Point(*point(-2100, 0)), "2030-03-05T10:00") == ["F 05 10:30-10:45"]


def test_the_last_journey_that_arrives_in_time(travel_by):
    feed = on_a_line()
    for hour in (9, 10, 11):
        feed.trip("1", [("A", f"{hour}:00"), ("B", f"{hour}:20")])
    assert (
        travel_by(feed).journey_by(A, B, datetime(2030, 3, 5, 11, 10, tzinfo=UTC)).at.time().isoformat() == "10:00:00"
    )


def random_town(rng):
    """Lines that loop and cross, with trips that overtake each other, and calls that are closed."""
    feed, stops, trips = FeedSketch(), rng.uniform(0, 9000, (40, 2)), []
    for number, at in enumerate(stops):
        feed.stop(str(number), *at)
    for line in range(14):
        called = rng.integers(0, 40, rng.integers(2, 9)).tolist()
        for _ in range(10):
            times = (rng.integers(9 * 3600, 12 * 3600) + rng.integers(0, 400, 2 * len(called)).cumsum()).tolist()
            calls = [
                (stop, *times[2 * at : 2 * at + 2], *(rng.random(2) > 0.1).tolist()) for at, stop in enumerate(called)
            ]
            trips.append(calls)
            feed.trip(
                str(line),
                [
                    (stop, arrive, {"departure_time": clock(depart), "pickup_type": 1 - on, "drop_off_type": 1 - off})
                    for stop, arrive, depart, on, off in calls
                ],
            )
    return feed, stops, trips


def connection_scan(stops, trips, origin, target, leave):
    """The best of the earliest arrivals with 0 to 5 rides, by the documented rules."""

    def walk(a, b, most_minutes=math.inf):
        seconds = math.ceil(1.3 * math.dist(a, b) / 1.25)
        return seconds if seconds <= 60 * most_minutes else math.inf

    connections = sorted(
        (here[2], step, trip, here, there)
        for trip, calls in enumerate(trips)
        for step, (here, there) in enumerate(pairwise(calls))
    )
    ready = [leave + walk(origin, stop, 45) for stop in stops]
    choices = [(leave + walk(origin, target),) * 2]
    for taken in range(5):
        aboard, arrival = set(), {}
        for depart, _, trip, here, there in connections:
            if here[3] and ready[here[0]] <= depart:
                aboard.add(trip)
            if trip in aboard and there[4]:
                arrival[there[0]] = min(arrival.get(there[0], math.inf), there[1])
        end = min((time + walk(stops[stop], target, 45) for stop, time in arrival.items()), default=math.inf)
        choices.append((end + 180 + 120 * taken, end))
        for stop, time in arrival.items():
            ready = [
                min(old, time + max(120, 60 + walk(stops[stop], at, 10))) for old, at in zip(ready, stops, strict=True)
            ]
    return min(choices, key=lambda choice: choice[0])[1]


@pytest.mark.parametrize("seed", range(4))
def test_raptor_agrees_with_a_connection_scan_and_its_rides_exist(travel_by, tmp_path, seed):
    rng = np.random.default_rng(seed)
    feed, stops, trips = random_town(rng)
    travel, checker, spots = travel_by(feed), RideChecker(tmp_path / "feed.zip"), rng.uniform(0, 9000, (6, 2))
    leave = int(rng.integers(9 * 3600, 10 * 3600))
    at, positions = (
        datetime(2030, 3, 5, tzinfo=UTC) + timedelta(seconds=leave),
        [Point(*point(*spot)) for spot in spots],
    )
    columns = tuple(np.array([position[:2] for position in positions]).T)
    table, most_rides = travel.times_at(columns, columns, [at])[0], 0
    for one, other in np.ndindex(table.shape):
        journey = travel.journey(positions[one], positions[other], at)
        expected = connection_scan(stops.tolist(), trips, spots[one], spots[other], leave) - leave
        assert [60 * journey.minutes, 60 * table[one, other]] == pytest.approx([expected] * 2, abs=1.5)
        plain, ends = journey.to_dict(), (positions[one]._asdict(), positions[other]._asdict())
        assert not list(checker.faults(plain["legs"], *ends, plain["at"], plain["arrive"]))
        most_rides = max(most_rides, sum(leg.is_ride for leg in journey.legs))
    assert most_rides > 1
