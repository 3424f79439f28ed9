import json

import icalendar
import polars as pl
import pytest
from support.feed_files import FeedSketch
from support.map_files import point
from support.ride_checker import RideChecker
from support.servers import serving

import nextstop
from nextstop.core.errors import RequestError

DAY = "2030-03-05"
TOWNS = {"Home": 0, "Mill": 10_000, "Abbey": 20_000}


@pytest.fixture(scope="module")
def valley(tmp_path_factory):
    """Three villages with two museums each, and an hourly bus that makes its last run back at 16:00."""
    folder, feed = tmp_path_factory.mktemp("valley"), FeedSketch()
    for name, east in TOWNS.items():
        feed.stop(name, 0, east)
    for hour in range(8, 17):
        feed.trip("7", [("Home", f"{hour}:10"), ("Mill", f"{hour}:25"), ("Abbey", f"{hour}:40")])
        feed.trip("7", [("Abbey", f"{hour}:00"), ("Mill", f"{hour}:15"), ("Home", f"{hour}:30")])
    rows = [(f"{name} {north}", *point(north, east)) for name, east in TOWNS.items() for north in (150, 300)]
    places = pl.DataFrame(rows, ["name", "lat", "lon"], orient="row").with_columns(
        place_id="name", category=pl.lit("Museum"), dwell_minutes=40, opening_hours=pl.lit("08:00-20:00")
    )
    guide = nextstop.Guide.create(folder / "valley", places, transit=feed.save(folder / "bus.zip"), timezone="UTC")
    return guide, RideChecker(folder / "bus.zip")


def planned(guide, **options):
    return guide.plan(point(0, 0), DAY, mode="transit", lunch=None, **options)


def rides(plan):
    day = plan.days[0]
    return [leg for legs in (*(stop.legs for stop in day.stops), day.legs_back) for leg in legs if leg.is_ride]


def test_a_plan_rides_to_what_is_too_far_to_walk_and_its_calendar_has_the_rides(valley):
    guide, checker = valley
    plan = planned(guide, must=["Abbey 150", "Mill 300"])
    assert {"Abbey 150", "Mill 300"} <= {stop.place_id for stop in plan.days[0].stops}
    assert not list(checker.plan_faults(plan.to_dict()))
    events = [each for each in icalendar.Calendar.from_ical(plan.export("ics")).events if "Bus 7" in each["summary"]]
    assert [(each.start, each["location"]) for each in events] == [(leg.depart, leg.from_) for leg in rides(plan)]
    assert len(events) >= 3


def test_the_checker_finds_a_ride_that_is_not_in_the_feed_or_cannot_be_caught(valley):
    guide, checker = valley
    plan = planned(guide, must=["Abbey 150"], only=True).to_dict()
    ride = next(leg for leg in plan["days"][0]["legs_back"] if "trip_id" in leg)
    ride["depart"] = plan["days"][0]["stops"][0]["leave"]
    assert {fault.split(":")[0] for fault in checker.plan_faults(plan)} >= {"no such ride", "missed"}


@pytest.mark.parametrize(
    ("at", "leaving"), [("11:50", "11:10"), ("11:45", "10:10"), ("09:50", "09:10"), ("08:50", "08:10")]
)
def test_a_booking_is_reached_with_minutes_in_hand(valley, at, leaving):
    plan = planned(valley[0], bookings=[("Abbey 150", f"{DAY}T{at}", 30)], only=True)
    assert f"{rides(plan)[0].depart:%H:%M}" == leaving == f"{plan.days[0].depart:%H:%M}"


@pytest.mark.parametrize(("minutes", "kept"), [(45, True), (55, False)])
def test_a_day_does_not_hang_on_just_catching_the_last_bus(valley, minutes, kept):
    plan = planned(valley[0], bookings=[("Abbey 150", f"{DAY}T15:00", minutes)], only=True)
    assert bool(plan.days[0].stops) == kept


@pytest.mark.parametrize(("free_from", "leaving"), [("09:06", "09:10"), ("09:07", "10:10")])
def test_a_plan_reaches_its_stop_a_minute_before_the_bus(valley, free_from, leaving):
    plan = valley[0].plan("Home 150", DAY, mode="transit", from_=free_from, must=["Abbey 150"], only=True, lunch=None)
    assert f"{rides(plan)[0].depart:%H:%M}" == leaving


def test_edits_keep_to_the_timetable(valley):
    guide, checker = valley
    guide.plan(point(0, 0), DAY, mode="transit", lunch=None, must=["Abbey 150", "Mill 300"], user="ann", save=True)
    changes = [
        {"operation": "stay", "stop": "Abbey 150", "minutes": 95},
        {"operation": "remove", "stop": "Mill 300"},
        {"operation": "add", "place": "Mill 300"},
    ]
    for change in changes:
        plan = guide.plans.edit("ann", **change, now=f"{DAY}T07:00").to_dict()["plan"]
        assert any("trip_id" in leg for stop in plan["days"][0]["stops"] for leg in stop["legs"])
        assert not list(checker.plan_faults(plan))


def saved(guide, **options):
    return planned(guide, user="bo", save=True, only=True, ordered=True, **options).days[0]


def test_an_edit_leaves_a_traveller_on_the_ride_that_they_have_taken(valley):
    guide, booking = valley[0], ("Abbey 150", f"{DAY}T13:50", 30)
    saved(guide, must=["Home 150", "Abbey 300"], bookings=[booking], from_="11:00")
    for stop, at in (("Abbey 300", "14:30"), ("Home 150", "11:05")):
        before = guide.plans.edit("bo", "move", stop, at=at, now=f"{DAY}T07:00").plan
    assert f"{rides(before)[0].depart:%H:%M}" == "12:10"
    after = guide.plans.edit("bo", "remove", "Abbey 300", now=f"{DAY}T12:20").plan
    assert after.days[0].stops == before.days[0].stops[:2]


def test_removing_a_stop_moves_no_other_for_the_sake_of_typical_times(valley):
    guide = valley[0]
    saved(guide, must=["Home 150", "Home 300", "Abbey 150"], from_="08:00")
    guide.plans.edit("bo", "move", "Home 300", at="10:20", now=f"{DAY}T07:00")
    guide.plans.edit("bo", "move", "Abbey 150", at="11:45", now=f"{DAY}T07:00")
    before = guide.plans.edit("bo", "unpin", "Home 300", now=f"{DAY}T07:00").plan.days[0].stops
    after = guide.plans.edit("bo", "remove", "Home 150", now=f"{DAY}T07:00").plan.days[0].stops
    assert [stop.arrive for stop in after] == [stop.arrive for stop in before[1:]]


@pytest.mark.parametrize(("now", "leaving"), [("11:20", "12:00"), ("14:20", "15:00")])
def test_going_on_finds_the_next_ride_home_even_after_the_days_end(valley, now, leaving):
    guide, checker = valley
    saved(guide, must=["Abbey 150"], until="13:00")
    plan = guide.plans.edit("bo", "go_on", done=["Abbey 150"], now=f"{DAY}T{now}").plan
    assert f"{rides(plan)[-1].depart:%H:%M}" == leaving
    assert not list(checker.plan_faults(plan.to_dict()))


def test_a_companion_sees_the_rides_and_not_that_the_owner_needs_a_wheelchair(valley):
    guide = valley[0]
    own = saved(guide, must=["Mill 150", "Abbey 150"], needs=["wheelchair"])
    (shared,) = guide.plans.shared(guide.plans.share("bo")).plan.days
    assert any("wheelchair" in note for note in own.notes)
    assert (shared.notes, shared.stops[1].legs) == ([], own.stops[1].legs)


def test_a_plan_past_the_feeds_last_date_says_so(valley):
    plan = valley[0].plan(point(0, 0), "2031-03-04", mode="transit", must=["Abbey 150"])
    assert all(leg.assumed for leg in rides(plan))
    assert "timetable_assumed" in [why["code"] for why in plan.days[0].why]


def test_cards_give_the_time_by_transit_only_where_it_beats_walking_and_is_known(valley):
    ends = [point(150, 0), point(150, 20_000)]
    assert valley[0].map.rides(point(0, 0), ends, f"{DAY}T10:00") == [None, 43]
    assert valley[0].map.rides(point(0, 0), ends, "2031-03-04T10:00") == [None, None]


def test_a_journey_is_the_same_in_the_library_on_the_command_line_and_over_http(valley, cli):
    guide, asked = valley[0], {"start": "Home 150", "end": "Abbey 300", "at": f"{DAY}T10:00", "mode": "transit"}
    journey = guide.journey(**asked).to_dict()
    assert [(leg["mode"], leg["from"], leg["to"]) for leg in journey["legs"]] == [
        ("walk", "Home 150", "Home Street"),
        ("bus", "Home Street", "Abbey Street"),
        ("walk", "Abbey Street", "Abbey 300"),
    ]
    assert journey["minutes"] == pytest.approx(40 + 1.3 * 300 / 75, abs=0.02)
    command = "journey", guide.path, "Home 150", "Abbey 300", "--at", asked["at"], "--mode", "transit"
    assert json.loads(cli(*command, "--json").out) == journey
    assert "Bus 7 towards Abbey Street" in cli(*command).out
    with serving(guide.path, "--workers", 1) as server:
        assert server.client().post("journey", json=asked).json() == journey


@pytest.mark.parametrize(
    ("options", "told"),
    [({"mode": "bus"}, "`mode` must be"), ({"at": DAY}, "a date and a time"), ({"at": "now", "by": "now"}, "not both")],
)
def test_a_journey_that_is_asked_for_wrongly_is_refused(valley, options, told):
    with pytest.raises(RequestError, match=told):
        valley[0].journey("Home 150", "Abbey 300", **options)
