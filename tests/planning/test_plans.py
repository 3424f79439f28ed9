import subprocess
import sys
from collections import Counter
from datetime import date, datetime, timedelta

import polars as pl
import pytest

import nextstop
from nextstop import Booking, RequestError
from nextstop.planning.solver import search

MONDAY, TUESDAY = date(2027, 6, 7), date(2027, 6, 8)


def stops(plan):
    return {stop.place_id: stop for day in plan.days for stop in day.stops}


def why_not(plan):
    return {skipped.place_id: skipped.reason for skipped in plan.skipped}


def clock(moment):
    return f"{moment:%H:%M}"


def test_a_day_holds_the_sights_and_one_lunch_and_nothing_else(village):
    plan = village.plan("hotel", TUESDAY)
    (lunch,) = [stop for stop in plan.days[0].stops if stop.meal]
    assert stops(plan).keys() == {"museum", "cathedral", "tower", "garden", lunch.place_id}
    assert (lunch.meal, lunch.category) == ("lunch", "Restaurant")
    assert "12:00" <= clock(lunch.arrive) <= "14:00"
    assert (stops(plan)["museum"].open, stops(plan)["cathedral"].open) == (True, None)
    assert any("straight line" in note for note in plan.notes)
    assert any("without coordinates" in note for note in plan.notes)


def test_split_hours_hold_the_whole_stated_dwell(village):
    tower = stops(village.plan("hotel", TUESDAY, from_="09:30"))["tower"]
    assert "15:00" <= clock(tower.arrive) <= "15:15"
    assert tower.leave - tower.arrive == timedelta(minutes=45)


@pytest.mark.parametrize(
    ("place", "day", "options", "reason"),
    [
        ("museum", MONDAY, {}, "closed on Mondays"),
        ("museum", date(2028, 12, 6), {}, "closed on 2028-12-06"),
        ("tower", TUESDAY, {"from_": "10:00", "until": "15:00"}, "open 09:00–10:00 and 15:00–16:00"),
        ("far fort", TUESDAY, {}, "minutes away on foot"),
        ("ruin", TUESDAY, {}, "closed for good"),
        ("lost", TUESDAY, {}, "coordinates"),
        ("flat", TUESDAY, {}, "not a public place"),
    ],
)
def test_a_must_see_left_out_has_its_reason(village, place, day, options, reason):
    plan = village.plan("hotel", day, must=[place], **options)
    assert place not in stops(plan)
    assert reason in why_not(plan)[place]


def test_a_top_place_left_out_has_its_reason_too(village):
    assert why_not(village.plan("hotel", MONDAY))["museum"] == "closed on Mondays"


def test_a_home_gives_away_neither_name_nor_position(village):
    assert village.plan("hotel", TUESDAY, must=["flat"]).skipped[0].name is None
    with pytest.raises(RequestError, match="position is not known"):
        village.plan("flat", TUESDAY)
    assert village.plan("flat", TUESDAY, visited=["flat"]).days[0].start.name == "Flat"


def test_must_sees_of_any_kind_come_in_and_avoided_places_stay_out(village):
    plan = village.plan("hotel", TUESDAY, must=["Office", "Tuomiokirkko"], avoid=["museum"])
    assert {"office", "cathedral"} <= stops(plan).keys()
    assert "museum" not in stops(plan) | why_not(plan)


def test_as_many_must_sees_as_fit_are_kept(make):
    guide = make(*((f"M{n}", "Museum", 0.01 * n, 0, {"dwell_minutes": 100, "opening_hours": "24/7"}) for n in range(8)))
    plan = guide.plan("hotel", TUESDAY, must=[f"m{n}" for n in range(8)])
    assert (len(stops(plan)), len(plan.skipped)) == (5, 3)
    assert plan.days[0].notes == ["No lunch fits into this day."]


def test_driving_reaches_what_walking_cannot(village):
    assert "far fort" in stops(village.plan("hotel", TUESDAY, must=["far fort"], mode="drive"))


def test_bookings_keep_their_time_and_count_as_meals(village):
    bookings = [Booking("museum", datetime(2027, 6, 8, 15, 10), 30), {"place": "Inn 3", "at": "2027-06-08T13:30"}]
    bookings += [Booking("garden", "2027-06-08T15:20"), Booking("tower", "2027-06-08T12:00")]
    plan = village.plan("hotel", TUESDAY, bookings=bookings)
    assert [(stop.place_id, clock(stop.arrive)) for stop in stops(plan).values() if stop.meal] == [("inn 3", "13:30")]
    assert (clock(stops(plan)["museum"].arrive), clock(stops(plan)["museum"].leave)) == ("15:10", "15:40")
    assert why_not(plan)["garden"] == "it clashes with another booking"
    assert why_not(plan)["tower"].endswith("when it is closed")


def test_each_meal_is_somewhere_else_and_free_time_stands_in_for_the_rest(village):
    days = enumerate(["museum", "cathedral", "garden"])
    bookings = [Booking(place, f"{TUESDAY + timedelta(day)}T10:30") for day, place in days]
    plan = village.plan("hotel", TUESDAY, 3, until="22:00", bookings=bookings)
    for day in plan.days:
        assert sorted(each.meal for each in day.stops + day.breaks if each.meal) == ["dinner", "lunch"]
    assert len([stop for stop in stops(plan).values() if stop.meal]) == 4


def test_meal_times_can_be_moved_or_dropped(village):
    plan = village.plan("hotel", TUESDAY, until="24:00", lunch=None, dinner="21:00-22:00")
    assert [(stop.meal, clock(stop.arrive)) for stop in stops(plan).values() if stop.meal] == [("dinner", "21:00")]


def test_each_day_has_its_own_hours_and_ends(village):
    own = {1: {"start": "station", "from": "14:00"}, "2027-06-09": {"until": "11:30"}}
    first, last = village.plan("hotel", TUESDAY, 2, end="station", per_day=own).days
    assert [point.name for point in (first.start, first.end, last.start, last.end)] == [
        "Station",
        "Hotel",
        "Hotel",
        "Station",
    ]
    assert clock(first.depart) >= "14:00"
    assert clock(last.back) <= "11:30"


@pytest.mark.parametrize(("sights", "stops_a_day"), [(6, [6, 0, 0]), (12, [6, 6, 0])])
def test_few_sights_make_fewer_and_fuller_days(make, hasty, sights, stops_a_day):
    days = make(*((f"S{n}", "Attraction", 0.02 * n, 0) for n in range(sights))).plan("hotel", TUESDAY, 3).days
    assert [len(day.stops) for day in days] == pytest.approx(stops_a_day, abs=1)
    assert [why["code"] for why in days[-1].why] == ["left_free"]


def test_the_day_that_is_left_free_is_the_one_on_which_the_museum_is_closed(village):
    monday, tuesday = village.plan("hotel", MONDAY, 2).days
    assert not monday.stops
    assert "museum" in [stop.place_id for stop in tuesday.stops]


def test_five_churches_do_not_crowd_out_the_rest(make):
    churches = [(f"C{n}", "Church", 0.02 * n, 0, {"importance": 0.9}) for n in range(12)]
    others = [(f"{kind}{n}", kind, 0.05 * n, 0.2, {"importance": 0.3}) for kind in ("Park", "Square") for n in range(4)]
    day = make(*churches, *others).plan("hotel", TUESDAY).days[0]
    assert Counter(stop.category for stop in day.stops)["Church"] == 2
    assert len(make(*churches).plan("hotel", TUESDAY).days[0].stops) > 2


def test_a_relaxed_day_has_fewer_and_longer_visits(make):
    guide = make(*((f"S{n}", "Attraction", 0.05 * n, 0, {"dwell_minutes": 40}) for n in range(20)))
    full, relaxed = (guide.plan("hotel", TUESDAY, pace=pace).days[0].stops for pace in ("full", "relaxed"))
    assert len(relaxed) < len(full)
    assert {stop.leave - stop.arrive for stop in relaxed} == {timedelta(minutes=50)}


def test_no_park_is_offered_after_dark(make):
    guide = make(("Garden", "Park", 0.1, 0, {"opening_hours": "24/7"}))
    assert "garden" in stops(guide.plan("hotel", TUESDAY, from_="19:00", until="21:00"))
    assert "daylight" in why_not(guide.plan("hotel", date(2027, 12, 7), from_="19:00", until="21:00"))["garden"]


def test_a_visit_across_the_clock_change_lasts_its_real_minutes(make):
    guide = make(("Club", "Bar", 0, 0, {"opening_hours": "22:00-05:00", "dwell_minutes": 400}))
    autumn, spring = (
        guide.plan("hotel", day, from_="22:00", until="06:00", must=["club"]) for day in ("2027-10-30", "2027-03-27")
    )
    assert stops(autumn)["club"].leave.isoformat() == "2027-10-31T03:40:00+02:00"
    assert "leaves no 400 minutes" in why_not(spring)["club"]


def test_a_fair_that_is_over_is_not_offered(make):
    days = [date(2026, 1, 1) + timedelta(days=30 * n) for n in range(12)]
    rows = [(f"u{n}", "garden", day) for n, day in enumerate(days)] + [(f"u{n}", "fair", days[3]) for n in range(12)]
    visits = pl.DataFrame(rows, ["user_id", "place_id", "time"], orient="row")
    guide = make(("Garden", "Park", 0.1, 0), ("Fair", "Market", 0.2, 0), visits=visits)
    assert stops(guide.plan("hotel", TUESDAY)).keys() == {"garden"}


@pytest.mark.parametrize(("stayed", "planned"), [(10, 40), (65, 65), (300, 80)])
def test_the_lengths_of_visits_raise_a_default_stay_and_never_lower_it(make, stayed, planned):
    came = datetime(2026, 5, 1, 10)
    rows = [(f"u{n}", "garden", came, came + timedelta(minutes=stayed)) for n in range(6)]
    visits = pl.DataFrame(rows, ["user_id", "place_id", "time", "left"], orient="row")
    garden = stops(make(("Garden", "Park", 0.1, 0), visits=visits).plan("hotel", TUESDAY))["garden"]
    assert garden.leave - garden.arrive == timedelta(minutes=planned)


def test_categories_replace_the_usual_sights(village):
    plan = village.plan("hotel", TUESDAY, categories=["Office", "Park"], lunch=None)
    assert stops(plan).keys() == {"office", "garden"}


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"start": (10, 10)}, "within reach"),
        ({"end": "far fort"}, "more than the day has"),
        ({"now": "2028-01-01T10:00"}, "over"),
    ],
)
def test_an_empty_day_says_why(village, options, words):
    (day,) = village.plan(**{"start": "hotel", "first_day": TUESDAY} | options).days
    assert not day.stops
    assert words in day.notes[0]


def test_a_guide_without_coordinates_says_so(tmp_path):
    guide = nextstop.Guide.create(tmp_path / "g", pl.DataFrame({"place_id": ["a", "b"]}))
    assert "without coordinates" in guide.plan((60, 25), TUESDAY).notes[0]


def test_planning_again_keeps_what_is_done(village):
    before = village.plan("hotel", TUESDAY, 2, must=["museum", "cathedral"])
    first, second, *_ = before.days[0].stops
    now = second.arrive + timedelta(minutes=5)
    after = village.plan("hotel", TUESDAY, 2, must=["museum", "cathedral"], previous=before, now=now, here="station")
    kept = [(stop.place_id, stop.arrive, stop.leave) for stop in stops(after).values() if stop.done]
    assert kept == [(first.place_id, first.arrive, first.leave), (second.place_id, second.arrive, now)]
    assert all(stop.arrive >= now + timedelta(minutes=15) for stop in stops(after).values() if not stop.done)
    assert {"museum", "cathedral"} <= stops(after).keys()
    assert sum(stop.meal == "lunch" for stop in after.days[0].stops) == 1
    again = village.plan("hotel", TUESDAY, 2, previous=before.to_dict(), now=now, missed=[first.name])
    assert [stop.place_id for stop in stops(again).values() if stop.done] == [second.place_id]


def test_planning_again_lets_a_visit_under_way_run_its_course(village):
    bookings = [Booking("museum", "2027-06-08T10:00", 120)]
    before = village.plan("hotel", TUESDAY, bookings=bookings)
    after = village.plan("hotel", TUESDAY, bookings=bookings, previous=before, now="2027-06-08T10:30")
    assert clock(stops(after)["museum"].leave) == "12:00"
    assert min(clock(stop.arrive) for stop in stops(after).values() if not stop.done) > "12:00"


def test_a_booked_show_takes_an_evening_and_not_a_glance(make):
    plan = make(("Opera", "Theatre", 0.2, 0)).plan("hotel", TUESDAY, until=23, bookings=[("opera", "2027-06-08T19:00")])
    assert clock(stops(plan)["opera"].leave) == "21:30"


def test_thin_and_empty_plans_say_why(village):
    assert any("not full" in note for note in village.plan("hotel", TUESDAY, 5).notes)
    assert any("latitude comes first" in note for note in village.plan((24.94, 60.17), TUESDAY).notes)


def test_the_same_request_gives_the_same_plan_in_another_process(trained):
    request = "start=(60.17, 24.94), first_day='2027-06-08', days=2, user='u3'"
    code = f"import nextstop, sys; print(nextstop.Guide.open({str(trained.path)!r}).plan({request}).to_dict());"
    code += "assert not {'torch', 'polars'} & sys.modules.keys()"
    printed = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert printed.strip() == str(trained.plan((60.17, 24.94), TUESDAY, 2, user="u3").to_dict())


def test_what_a_visitor_knows_is_left_out_unless_revisits_are_wanted(village):
    assert "museum" not in stops(village.plan("hotel", TUESDAY, visited=["museum"]))
    assert "museum" in stops(village.plan("hotel", TUESDAY, visited=["museum"], revisits=True))


def test_the_backstop_is_reported_when_it_strikes(village, monkeypatch):
    monkeypatch.setattr(search, "BACKSTOP_SECONDS", 0)
    plan = village.plan("hotel", TUESDAY)
    assert "museum" in stops(plan)
    assert "search was stopped" in plan.notes[-1]


def test_compiling_does_not_count_toward_the_backstop(village, monkeypatch):
    def compiling(*given):
        clock.append(clock[-1] + 2 * search.BACKSTOP_SECONDS)
        return search_run(*given)

    clock, search_run = [0.0], search.RuinAndRecreate
    monkeypatch.setattr(search, "perf_counter", lambda: clock[-1])
    monkeypatch.setattr(search, "RuinAndRecreate", compiling)
    assert not any("search was stopped" in note for note in village.plan("hotel", TUESDAY).notes)


def test_the_shortest_time_limit_still_gives_a_plan(village):
    assert "museum" in stops(village.plan("hotel", TUESDAY, time_limit=0.01))


def test_bad_requests_name_their_cause(village):
    for options, words in [
        ({"days": 15}, "from 1 to 14"),
        ({"days": 1.5}, "whole number"),
        ({"first_day": "3 April"}, "2027-04-03"),
        ({"first_day": None}, "must be a date"),
        ({"start": "Hotl"}, "Did you mean"),
        ({"start": None}, "`start` must be"),
        ({"start": (200, 0)}, "not on the globe"),
        ({"until": "08:00"}, "not after"),
        ({"until": "25:00"}, "time of day"),
        ({"days": 2, "until": "05:00", "per_day": {2: {"from": "04:00"}}}, "before the day before it ends"),
        ({"per_day": {2: {}}}, "days 1 to 1"),
        ({"per_day": {1: {"pace": "full"}}}, "its own from"),
        ({"mode": "fly"}, "walk or cycle or drive"),
        ({"lunch": "14:00-12:00"}, "when it may begin"),
        ({"must": ["museum"] * 101}, "limit is 100"),
        ({"must": ["museum"], "avoid": ["museum"]}, "both asked for and avoided"),
        ({"bookings": [("museum", TUESDAY)]}, "a date and a time"),
        ({"bookings": [5]}, "A booking is"),
        ({"bookmarks": ["x"] * 1001}, "over 1,000"),
        ({"bookmarks": pl.DataFrame({"name": ["Garden"]})}, "Give its rows"),
        ({"only": ["garden"]}, "True or False"),
        ({"only": True}, "there are none"),
        ({"previous": {"days": [{}]}}, "not a plan"),
        ({"here": "garden", "now": "2030-01-01T10:00"}, "within one of the trip's days"),
        ({"time_limit": float("nan")}, "time_limit"),
        ({"hotel": "hotel"}, "no option 'hotel'"),
    ]:
        with pytest.raises(RequestError, match=words):
            village.plan(**{"start": "hotel", "first_day": TUESDAY} | options)
