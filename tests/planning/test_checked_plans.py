"""A share of the generated requests of benchmarks/plan_faults.py."""

from copy import deepcopy
from datetime import date, datetime, timedelta

import pytest
from planning.plan_checker import SETTINGS, Town, faults, generate_request
from planning.plan_towns import checked_plan, guide_of

pytestmark = pytest.mark.usefixtures("hasty")


@pytest.mark.parametrize("name", SETTINGS)
def test_the_independent_checker_finds_no_fault(name, tmp_path):
    town = Town(name)
    guide = guide_of(town, tmp_path)
    results = [checked_plan(town, guide, seed) for seed in range(30)]
    assert [found for *_, found in results if found] == []
    assert sum(len(day["stops"]) for _, plan, _ in results for day in plan["days"]) > 200


def test_a_day_cut_off_from_its_end_returns_to_its_start_even_when_planned_again(tmp_path):
    town = Town("helsinki")
    guide, hotel = guide_of(town, tmp_path), town.position((5, 5))
    request = {"start": hotel, "first_day": "2027-06-08", "end": town.position((5, 22))}
    first = guide.plan(**request)
    for plan in (first, guide.plan(**request, previous=first, now="2027-06-08T14:00")):
        assert plan.days[0].end[:2] == hotel
        assert "No street leads" in plan.days[0].notes[0]


def test_the_checker_finds_planted_faults(tmp_path):
    town = Town("helsinki")
    request = generate_request(town, 0) | {"days": 1, "from_": "09:00", "until": "18:00", "mode": "walk"}
    request |= {
        "per_day": {},
        "bookings": [],
        "first_day": date(2027, 6, 8),
        "must": [],
        "bookmarks": [],
        "only": False,
        "start": "p0",
        "end": "p0",
    }
    plan = guide_of(town, tmp_path).plan(**request).to_dict()
    assert not faults(town, request, plan)

    def planted(change):
        change((changed := deepcopy(plan))["days"][0])
        return " ".join(faults(town, request, changed))

    def shifted(text, hours):
        return (datetime.fromisoformat(text) + timedelta(hours=hours)).isoformat()

    def at_night(day):
        for stop in day["stops"]:
            stop |= {name: shifted(stop[name], 17) for name in ("arrive", "leave")}

    assert "twice" in planted(lambda day: day["stops"].append(day["stops"][0]))
    assert "overlap" in planted(lambda day: day["stops"].reverse())
    assert "impossible" in planted(lambda day: day["stops"][1].update(arrive=day["stops"][0]["leave"]))
    assert "overrun" in planted(lambda day: day.update(back=shifted(day["back"], 9)))
    assert "outside its opening hours" in planted(at_night)
