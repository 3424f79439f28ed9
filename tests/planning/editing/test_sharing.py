import json

import icalendar
import pytest

from nextstop import NoPlanError

EVE, FIRST = "2031-06-03T20:00", "2031-06-04"


def events(guide, link):
    calendar = icalendar.Calendar.from_ical(guide.plans.shared(link).export("ics"))
    return {str(event["location"]): event for event in calendar.events if "location" in event}


def test_a_link_shows_the_plan_and_nothing_of_its_owner(city):
    for place in ("flat", "p5", "p10"):
        city.record("ann", place, rating=5)
    plan = city.plan("flat", FIRST, user="ann", avoid=["p15"], visited=["p20"], like="old things", save=True)
    first = plan.days[0].stops[0]
    own = city.plans.edit("ann", "go_on", done=first.place_id, here=(60.17123, 24.94321), now=f"{FIRST}T11:00").plan
    shared = city.plans.shared(city.plans.share("ann"))
    assert [(s.place_id, s.arrive) for s in shared.plan.days[0].stops] == [
        (s.place_id, s.arrive) for s in own.days[0].stops
    ]
    assert {why["code"] for stop in shared.plan.days[0].stops for why in stop.why} == {"meal", "shared"}
    assert not any(stop.done or stop.stars for stop in shared.plan.days[0].stops)
    text = json.dumps(shared.to_dict()) + shared.export("gpx").decode() + shared.export("ics").decode()
    home = plan.days[0].start
    for secret in ('"ann"', "Flat", str(home.lat)[:7], "60.17123", '"p5"', '"p15"', '"p20"', "old things"):
        assert secret not in text


@pytest.mark.parametrize(
    "end",
    [
        lambda guide: guide.plans.unshare("ann"),
        lambda guide: guide.plans.delete("ann"),
        lambda guide: guide.forget("ann"),
        lambda guide: guide.plan("hotel", "2031-08-01", user="ann", save=True),
    ],
)
def test_a_link_lasts_until_it_is_withdrawn_erased_or_the_trip_is_another(city, end):
    link = city.plans.share("ann")
    city.plan("hotel", FIRST, 3, user="ann", save=True)
    assert (len(city.plans.shared(link).plan.days), city.plans.share("ann")) == (3, link)
    end(city)
    with pytest.raises(NoPlanError):
        city.plans.shared(link)


def test_a_companion_makes_the_plan_their_own(city):
    before = city.plans.get("ann")
    stop = city.plans.adopt("bob", city.plans.share("ann")).plan.days[0].stops[0]
    assert city.plans.edit("bob", "swap", stop.place_id, now=EVE).applied
    assert city.plans.edit("bob", "replan", now=EVE).applied
    assert (city.plans.get("ann").plan, city.plans.get("bob").link) == (before.plan, None)


def test_a_calendar_keeps_its_ids_and_raises_the_sequence_of_what_changed(city):
    link, (first, second) = city.plans.share("ann"), city.plans.get("ann").plan.days
    removed, moved = [stop for stop in first.stops if not stop.meal][-2:]
    before = events(city, link)
    city.plans.edit("ann", "remove", removed.place_id, now=EVE)
    city.plans.edit("ann", "move", moved.place_id, day=2, at="19:00", now=EVE)
    after = events(city, link)
    assert removed.name not in after
    assert all(event["uid"] == before[name]["uid"] for name, event in after.items() if name in before)
    assert after[moved.name].start.date() == second.date
    assert after[moved.name].sequence > before[moved.name].sequence
    assert after[first.stops[0].name].sequence == before[first.stops[0].name].sequence
    city.plans.edit("ann", "undo")
    assert events(city, link)[moved.name].sequence > after[moved.name].sequence


@pytest.mark.parametrize("home", ["attic", (60.17123, 24.94321)])
def test_a_link_does_not_give_away_a_start_that_is_no_listed_place(make, home):
    guide = make(("Gallery", "Museum", 0.31, 0.17), ("Attic", "Home (private)", 0.31, 0.17), ("Park", "Park", 1, 1))
    guide.record("ann", "attic")
    own = guide.plan(home, FIRST, must=["Park", "Gallery"], ordered=True, user="ann", save=True).days[0]
    shared = guide.plans.shared(guide.plans.share("ann"))
    day = shared.plan.days[0]
    assert day.start == day.end == (round(own.start.lat, 2), round(own.start.lon, 2), None)
    assert [stop.legs for stop in day.stops] == [[], own.stops[1].legs]
    assert (day.legs_back, "Attic" in json.dumps(shared.to_dict())) == ([], False)


def test_a_booked_journey_outlasts_a_companions_new_plan(city):
    train = ("P7", (61.5, 23.77), f"{FIRST}T14:00", f"{FIRST}T15:40", "IC 25")
    city.plan("hotel", FIRST, booked_journeys=[train], user="ann", save=True)
    city.plans.adopt("bob", city.plans.share("ann"))
    (day,) = city.plans.edit("bob", "replan", now=EVE).plan.days
    assert [(each.name, f"{each.depart:%H:%M}") for each in day.booked_journeys] == [("IC 25", "14:00")]
