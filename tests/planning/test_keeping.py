import pytest

import nextstop

DAY = "2031-06-04"


def sights(plan, but=()):
    return [[stop.place_id for stop in day.stops if not stop.meal and stop.place_id not in but] for day in plan.days]


@pytest.fixture
def city(make, hasty):
    kinds = ["Museum", "Church", "Park", "Monument", "Restaurant"]
    return make(*((f"P{n}", kinds[n % 5], (n * 7 % 11 - 5) / 8, (n * 5 % 13 - 6) / 8) for n in range(60)))


def test_removing_or_pinning_a_stop_moves_no_other(city):
    plan = city.plan("hotel", DAY, 2)
    for removed in (sights(plan)[0][1], sights(plan)[1][-1]):
        assert sights(city.plan("hotel", DAY, 2, avoid=[removed], keep=plan)) == sights(plan, but=[removed])
    assert sights(city.plan("hotel", DAY, 2, must=[removed], keep=plan.to_dict(), seed=5)) == sights(plan)


def test_a_removed_lunch_is_replaced(city):
    plan = city.plan("hotel", DAY)
    (lunch,) = (stop.place_id for stop in plan.days[0].stops if stop.meal)
    changed = city.plan("hotel", DAY, avoid=[lunch], keep=plan)
    assert sights(changed) == sights(plan)
    assert [stop.place_id != lunch for stop in changed.days[0].stops if stop.meal] == [True]


def test_kept_stops_give_way_to_a_must_see(city):
    plan = city.plan("hotel", DAY, until="13:00", lunch=None)
    (before,) = sights(plan)
    wanted = next(f"p{n}" for n in range(0, 60, 5) if f"p{n}" not in before)
    (after,) = sights(city.plan("hotel", DAY, until="13:00", lunch=None, must=[wanted], keep=plan))
    after.remove(wanted)
    assert after == [stop for stop in before if stop in after] != before


def test_keep_must_be_a_plan(village):
    with pytest.raises(nextstop.NextstopError, match="`keep` is not a plan"):
        village.plan("hotel", DAY, keep=["museum"])
