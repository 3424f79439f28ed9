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
    assert len(names(guide.plan("hotel", DAY), meals=True)) == 1
