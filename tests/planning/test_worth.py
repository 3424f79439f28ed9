from datetime import datetime, timedelta

import polars as pl
import pytest

pytestmark = pytest.mark.usefixtures("hasty")
DAY = "2027-06-08"


def names(plan, meals=False):
    return {stop.name for day in plan.days for stop in day.stops if bool(stop.meal) == meals}


def test_an_unknown_category_is_a_sight_only_on_evidence(make):
    guide = make(("Museum", "Museum", 0.1, 0), ("Firm", "Qqq", 0.2, 0), ("Known", "Qqq", 0.3, 0, {"importance": 0.5}))
    assert names(guide.plan("hotel", DAY)) == {"Museum", "Known"}


def test_filler_and_malls_are_dropped_only_beside_enough_real_sights(make):
    filler = [("Plaque", "Memorial", 0.1, 0, {"importance": 0.03}), ("Mall", "Mall", 0.1, 0.1, {"importance": 0.3})]
    kinds = ["Church", "Square", "Park", "Viewpoint", "Market"]
    real = [(name, name, 0.2, 0.1 * n, {"importance": 0.5}) for n, name in enumerate(kinds)]
    assert names(make(*filler, *real).plan("hotel", DAY)) == set(kinds)
    assert names(make(*filler, real[0]).plan("hotel", DAY)) == {"Church", "Plaque"}


@pytest.mark.parametrize(("zone", "lunch"), [("Europe/Helsinki", "Koti"), ("Asia/Bangkok", "Baan")])
def test_lunch_is_the_countrys_own_food_and_no_chain(make, zone, lunch):
    guide = make(
        ("Park", "Park", 0.2, 0),
        ("Branch", "Restaurant", 0.1, 0, {"cuisine": "regional", "chain": True}),
        ("Baan", "Thai Restaurant", 0.1, 0.1),
        ("Koti", "Restaurant", 0.1, -0.1, {"cuisine": "Finnish"}),
    )
    guide.add(pl.DataFrame({"place_id": ["park"]}), timezone=zone)
    assert names(guide.plan("hotel", DAY), meals=True) == {lunch}


def test_a_quiet_month_ends_a_fair_but_no_lasting_sight(make):
    first = datetime(2026, 1, 1, 12)
    rows = [(f"u{n}", place, first) for n in range(5) for place in ("fair", "museum", "gate")]
    rows += [(f"c{day}", "café", first + timedelta(days=day)) for day in range(1, 40)]
    visits = pl.DataFrame(rows, ["user_id", "place_id", "time"], orient="row")
    sights = (
        ("Fair", "Attraction", 0.1, 0),
        ("Museum", "Museum", 0.2, 0),
        ("Gate", "Attraction", 0, 0.1, {"importance": 0.6}),
    )
    guide = make(*sights, ("Café", "Café", 0, 0.2), visits=visits)
    assert names(guide.plan("hotel", DAY)) - {"Café"} == {"Museum", "Gate"}


def test_an_empty_day_goes_far_for_lunch_when_the_guide_knows_of_none_near(make):
    guide = make(("Museum", "Museum", 0.1, 0), *((f"Inn {n}", "Restaurant", 3 + 0.1 * n, 0) for n in range(12)))
    plan = guide.plan("hotel", DAY)
    assert (names(plan), len(names(plan, meals=True))) == ({"Museum"}, 1)


def test_needs_bind_every_offered_stop_and_a_diet_only_the_meals(make):
    step_free = {"wheelchair": True}
    guide = make(
        ("Ramp", "Museum", 0.1, 0, step_free),
        ("Stairs", "Museum", 0.2, 0, {"wheelchair": False}),
        ("Untold", "Park", 0.3, 0),
        ("Grill", "Restaurant", 0, 0.1, step_free),
        ("Sprout", "Vegan Restaurant", 0, 0.4, step_free),
    )
    plan = guide.plan("hotel", DAY, needs=["wheelchair", "vegan"])
    assert (names(plan), names(plan, meals=True)) == ({"Ramp"}, {"Sprout"})


def test_a_wish_outweighs_fame_and_brings_what_no_plan_would_offer(make):
    guide = make(
        ("Great", "Museum", 0.1, 0, {"importance": 0.7}),
        ("Green", "Park", 0.2, 0, {"importance": 0.3}),
        ("Horn", "Peak", 0, 0.3, {"importance": 0.3}),
    )
    short = {"from_": "10:00", "until": "11:35"}
    assert names(guide.plan("hotel", DAY, **short)) == {"Great"}
    [stop] = guide.plan("hotel", DAY, like="parks", **short).days[0].stops
    assert (stop.name, stop.why[0]["code"]) == ("Green", "matches")
    assert "Horn" in names(guide.plan("hotel", DAY, like="hiking")) - names(guide.plan("hotel", DAY))


def test_one_sight_listed_twice_is_planned_once_but_a_far_namesake_is_another(make):
    rows = [("Fountain", "Monument", north, 0, {"place_id": f"f{north}"}) for north in (0.1, 0.15, 0.6)]
    assert len(make(*rows).plan("hotel", DAY).days[0].stops) == 2


def test_next_door_sights_share_a_day_and_the_day_is_one_on_which_both_are_open(make):
    def quarter(name, north):
        kinds = ("Castle", "Museum", "Church", "Park")
        stay = {"dwell_minutes": 80, "importance": 0.6, "opening_hours": "09:00-18:00"}
        return [(f"{name} {kind}", kind, north, 0.1 * n, dict(stay)) for n, kind in enumerate(kinds)]

    rock = quarter("Rock", 0.45)
    rock[1][4]["opening_hours"] = "We 09:00-18:00"
    plan = make(*rock, *quarter("Bay", -0.45)).plan("hotel", DAY, days=2)
    assert [[stop.name.split()[0] for stop in day.stops] for day in plan.days] == [["Bay"] * 4, ["Rock"] * 4]


def test_a_rule_for_one_day_leaves_the_place_to_the_others(make):
    guide = make(("Museum", "Museum", 0.1, 0), ("Park", "Park", 0.2, 0))
    guide.rules.set("works", "leave_out", "kind=museum", first_day=DAY, last_day=DAY)
    plan = guide.plan("hotel", DAY, days=2)
    assert ["Museum" in {stop.name for stop in day.stops} for day in plan.days] == [False, True]


def test_nobody_is_sent_to_a_chain_for_coffee_unasked(make):
    guide = make(("Park", "Park", 0.1, 0), ("Branch", "Café", 0.1, 0.02, {"chain": True}))
    assert names(guide.plan("hotel", DAY)) == {"Park"}
    assert "Branch" in names(guide.plan("hotel", DAY, categories="Café"))


def test_a_long_walk_is_worth_it_only_where_there_is_little_else_to_see(make):
    far, park = ("Far", "Museum", 2.6, 0), ("Park", "Park", 0.1, 0)
    near = [(kind, kind, 0, 0.1 * n) for n, kind in enumerate(["Church", "Square", "Viewpoint", "Market"], 1)]
    assert "Far" in names(make(far, park).plan("hotel", DAY, days=2))
    assert "Far" not in names(make(far, park, *near).plan("hotel", DAY))


def test_a_quarter_too_rich_for_one_day_is_seen_in_two(make):
    stay = {"dwell_minutes": 90, "importance": 0.6}
    guide = make(*((f"S{n}", "Attraction", 0.2, 0.01 * n, stay) for n in range(8)))
    assert len(names(guide.plan("hotel", DAY, days=2))) == 8


def test_a_famous_palace_is_seen_from_outside_out_of_season_but_not_on_its_day_off(make):
    hours = {"opening_hours": "Apr-Oct We-Su 10:00-17:00"}
    guide = make(("Palace", "Palace", 0.1, 0, hours | {"importance": 0.8}), ("Fort", "Fort", 0.2, 0, hours))
    [stop] = guide.plan("hotel", "2027-01-16").days[0].stops
    assert (stop.name, stop.minutes, stop.open, stop.why[-1]["code"]) == ("Palace", 15, None, "closed_outside_only")
    assert names(guide.plan("hotel", DAY)) == set()


def test_an_odd_category_in_a_guide_to_food_is_no_sight_however_many_go_there(make):
    odd = [("Free From", "Gluten-Free", 0.1, 0), ("Odd", "Qqq", 0.2, 0), ("Museum", "Museum", 0.3, 0)]
    rows = [(f"u{n}", place, datetime(2026, 1, 1 + n)) for n in range(6) for place in ("free from", "odd")]
    visits = pl.DataFrame(rows, ["user_id", "place_id", "time"], orient="row")
    guide = make(*odd, *((f"Inn {n}", "Restaurant", 0, 0.02 * n) for n in range(15)), visits=visits)
    assert (names(guide.plan("hotel", DAY)), guide.place("free from").kind) == ({"Museum"}, "restaurant")


def test_an_edit_keeps_the_shut_palace_and_offers_nothing_that_a_rule_leaves_out(make):
    palace = {"opening_hours": "Apr-Oct 10:00-17:00", "importance": 0.8}
    parks = ((f"Park {n}", "Park", 0, 0.1 * n, {"importance": 0.7 - 0.1 * n, "dwell_minutes": 45}) for n in (1, 2))
    guide = make(("Palace", "Palace", 0.1, 0, palace), *parks)
    guide.rules.set("works", "leave_out", "place_id=park 2", first_day="2097-01-15", last_day="2097-01-15")
    hours = {"from_": "09:00", "until": "10:30", "per_day": {2: {"from": "10:00", "until": "10:05"}}}
    assert names(guide.plan("hotel", "2097-01-15", days=2, user="ann", save=True, **hours)) == {"Palace", "Park 1"}
    guide.plans.edit("ann", "swap", "Park 1")
    assert names(guide.plans.get("ann").plan) == {"Palace", "Park 1"}
    guide.rules.set("works", "leave_out", "place_id=park 2", first_day="2097-01-16", last_day="2097-01-16")
    guide.plans.edit("ann", "swap", "Park 1")
    assert names(guide.plans.get("ann").plan) == {"Palace", "Park 2"}
