"""Orders, bookings, booked journeys and cars."""

from datetime import date

import pytest

from nextstop import BookedJourney, Booking, RequestError, Visit

pytestmark = pytest.mark.usefixtures("hasty")
DAY = "2031-06-04"


def order(plan):
    return [stop.place_id for day in plan.days for stop in day.stops]


@pytest.fixture
def two_towns(make):
    here = [(f"A{n}", "Attraction", 0.1 * n, 0) for n in range(8)]
    there = [(f"B{n}", "Attraction", 500 + 0.1 * n, 0) for n in range(14)]
    ends = [("South", "Train Station", 0, 1), ("North", "Train Station", 500, 1), ("Lodge", "Hotel", 500, 0.2)]
    return make(*here, *there, *ends)


@pytest.mark.parametrize("option", ["must", "bookmarks"])
def test_ordered_keeps_the_order_given_across_days(make, option):
    guide = make(
        *((f"S{n}", "Attraction", 0.1 * n, 0, {"dwell_minutes": 90, "opening_hours": "24/7"}) for n in range(12))
    )
    wanted = [f"s{n}" for n in (9, 1, 7, 0, 11, 4, 2)]
    plan = guide.plan("hotel", DAY, 2, ordered=True, **{option: wanted})
    assert [key for key in order(plan) if key in wanted] == wanted


def test_a_booking_lengthens_its_day_and_no_other(village):
    bookings = [
        Booking("inn 1", f"{DAY}T19:30", 90),
        Booking("garden", f"{DAY}T07:30"),
        Booking("museum", "2031-06-05T11:00"),
    ]
    first, second = village.plan("hotel", DAY, 2, bookings=bookings).days
    assert [(f"{stop.arrive:%H:%M}", stop.meal) for stop in (first.stops[0], first.stops[-1])] == [
        ("07:30", None),
        ("19:30", "dinner"),
    ]
    assert "09:00" <= f"{second.depart:%H:%M}" < f"{second.back:%H:%M}" <= "18:00"


def test_a_booked_journey_joins_the_two_ends_of_a_day(two_towns):
    train = BookedJourney("South", "North", f"{DAY}T12:00", f"{DAY}T15:00", "IC 21")
    two_towns.plan("hotel", DAY, 2, per_day={1: {"end": "Lodge"}}, booked_journeys=[train], user="ann", save=True)
    first, second = two_towns.plans.get("ann").plan.days
    (booked,) = first.booked_journeys
    assert {(stop.name[0], stop.leave < booked.depart) for stop in first.stops} == {("A", True), ("B", False)}
    assert (booked.depart - booked.legs[-1].arrive).total_seconds() >= 20 * 60
    assert (first.end.name, second.start.name, f"{first.back:%H:%M}" <= "18:00") == ("Lodge", "Lodge", True)
    late = two_towns.plans.edit("ann", "go_on", now=f"{DAY}T11:15", here="hotel").plan.days[0]
    assert ([each.depart for each in late.booked_journeys], {stop.name[0] for stop in late.stops}) == (
        [booked.depart],
        {"B"},
    )
    assert b"IC 21" in two_towns.plans.get("ann").export("ics")


def test_after_a_night_train_the_next_day_starts_where_and_when_it_arrives(two_towns):
    train = {"start": "South", "end": "North", "depart": f"{DAY}T22:00", "arrive": "2031-06-05T10:30"}
    first, second = two_towns.plan("hotel", DAY, 2, booked_journeys=[train]).days
    assert [{stop.name[0] for stop in day.stops} for day in (first, second)] == [{"A"}, {"B"}]
    assert (second.start.name, f"{second.depart:%H:%M}" >= "10:30") == ("North", True)
    with pytest.raises(RequestError, match="the trip is from"):
        two_towns.plan("hotel", "2031-06-05", booked_journeys=[train])


def test_an_end_in_another_town_is_no_walk_of_days(two_towns):
    (day,) = two_towns.plan("hotel", DAY, end="Lodge").days
    assert (day.back.date(), day.travel_minutes_back, day.why[0]["code"]) == (day.date, 0, "end_days_away")


def test_a_driver_parks_once_and_goes_back_for_the_car(make):
    guide = make(*((f"S{n}", "Attraction", 10 + 0.15 * n, 0) for n in range(4)))
    (day,) = guide.plan("hotel", DAY, mode="drive", lunch=None).days
    legs = [leg for stop in day.stops for leg in stop.legs] + day.legs_back
    there, back = (leg for leg in legs if leg.mode == "drive")
    assert (len(day.stops), there.from_, there.to, back.to) == (4, "Hotel", back.from_, "Hotel")
    assert [leg.from_ for leg in legs[1:]] == [leg.to for leg in legs[:-1]]


def test_a_date_in_the_past_is_remarked_on(village):
    assert "in_the_past" in [why["code"] for why in village.plan("hotel", date(2020, 6, 2)).why]


def test_a_must_see_that_is_left_out_is_printed_first(village, cli):
    printed = cli("plan", village.path, "--start", "hotel", "--date", "2031-06-02", "--must", "Museum").out
    assert printed.startswith("Museum is not in the plan: closed on Mondays.")


@pytest.mark.parametrize(("loved", "hated"), [("Museum", "Park"), ("Park", "Museum")])
def test_a_plan_follows_the_travellers_stars(make, loved, hated):
    guide = make(*((f"{kind} {n}", kind, 0.05 * n, 0) for kind in ("Museum", "Park") for n in range(8)))
    rated = [Visit(f"{kind} {n}", rating=stars) for kind, stars in ((loved, 5), (hated, 1)) for n in range(2)]
    assert {stop.category for stop in guide.plan("hotel", DAY, visited=rated).days[0].stops} == {loved}
