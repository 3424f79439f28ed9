"""A sample of the operations of benchmarks/plan_edits.py."""

from copy import deepcopy
from datetime import UTC, datetime

import pytest
from planning.edit_checker import faults_of_change, faults_of_plan
from planning.edit_machine import run_edits
from planning.plan_checker import Town
from planning.plan_towns import guide_of

pytestmark = pytest.mark.usefixtures("hasty")


@pytest.fixture(scope="module")
def towns(tmp_path_factory):
    return [(town, guide_of(town, tmp_path_factory.mktemp("town"))) for town in map(Town, ["helsinki", "santiago"])]


def test_the_independent_checker_finds_no_fault_in_random_operations(towns):
    counts = run_edits(towns, plans=8)
    assert len({operation for operation, applied in counts if applied}) >= 12


def test_the_checker_finds_planted_faults(towns):
    (town, guide), now = towns[0], datetime(2027, 6, 15, 9, tzinfo=UTC)
    guide.plan("p0", "2027-06-15", 2, from_="09:00", until="18:00", mode="walk", user="bo", save=True)
    last = guide.plans.get("bo").plan.days[0].stops[-1].place_id
    before = guide.plans.edit("bo", "pin", last, now=now).to_dict()
    change = {"operation": "stay", "stop": before["plan"]["days"][0]["stops"][-2]["place_id"], "minutes": 5}
    after = guide.plans.edit("bo", **change, now=now).to_dict()

    def planted(plant):
        plant((changed := deepcopy(after))["plan"]["days"])
        found = faults_of_change(town, before, changed, change, now)
        return " ".join(found + faults_of_plan(town, changed["request"], changed["plan"], now))

    assert planted(lambda days: None) == ""
    assert "is past" in planted(lambda days: days[0]["stops"].pop(0))
    assert "is pinned" in planted(lambda days: days[0]["stops"].pop())
    assert "not touched" in planted(lambda days: days[1]["stops"].pop())
    assert "meal twice" in planted(lambda days: days[0]["stops"][-1].update(meal="lunch"))
    assert "impossible" in planted(lambda days: days[1]["stops"][1].update(arrive=days[1]["stops"][0]["leave"]))
