"""An erasure finishes by itself, and costs only the models that hold the visitor."""

import asyncio
import os
import time

import numpy as np
import pytest
from support.forks import run_script
from support.remembering import Demanding, Remembering
from support.tables import ids, street, walks
from support.traces import traces

import nextstop
from nextstop.core.feedback import Event
from nextstop.maintenance import retiring
from nextstop.maintenance.erasure import erase_from_log
from nextstop.service.runtime.erasures import ErasureQueue
from nextstop.serving.loaded_version import load_model
from nextstop.storage.log.updates import StoredUpdate, add_update
from nextstop.storage.manifest import Manifest

_KILLS = """
import sys, nextstop.guide
from nextstop.maintenance import folding, retiring
from support.forks import die_at, forked, was_killed
path, database = sys.argv[1], sys.argv[2] or None
def erase():
    guide = nextstop.Guide.open(path, database)
    die_at(step, path)
    guide.forget("u0") if guide.knows("u0") else guide.live.upkeep()
step = 3
while was_killed(forked(erase)):
    step += 1 + step
print(step)
"""


@pytest.fixture
def lane(tmp_path, database, opened):
    visits = walks("abc", "bcd", "cde").with_columns(text=np.array(["quixotic"] * 3 + ["fine"] * 6))
    return opened(nextstop.Guide.create(tmp_path / "g", street(), visits).path, database)


def stored_models(guide, job):
    snapshot = guide.loaded_version().snapshot
    return [load_model(snapshot, stored) for stored in snapshot.manifest.models if stored.job == job]


def test_models_without_visitors_stay_with_their_updates_and_their_experiment(lane):
    lane.train()
    lane.train("markov", activate=True)
    before, ranker = lane.models(), Manifest.read(lane.path).models[0]
    add_update(lane.log, StoredUpdate(time.time(), ranker.part, "rejected", lane.log.newest(), {}), None)
    lane.live.start_experiment([ranker.id, "live"])

    lane.forget("u0")

    assert (lane.models(), lane.info()["dropped"], len(lane.live.updates())) == (before, [], 1)
    assert lane.live.experiments()[0]["stopped"] is None
    assert [set(router.save()["trips.owner"]) for router in stored_models(lane, "router")] == [{1, 2}]
    lane.activate(ranker.id)
    assert ids(lane.route("b", "e", 3))[::2] == ["b", "e"]


def test_models_that_hold_the_visitor_are_fitted_again_or_dropped_and_named(lane, database, cli, caplog):
    [idle], [active] = lane.train(Remembering), lane.train(Remembering, seed=7, activate=True)
    lane.live.start_experiment([idle["id"], "popular"])

    lane.forget("u0")

    assert [(model["id"], model["seed"], model["active"]) for model in lane.models()] == [(3, 7, True)]
    assert [model.visits.tolist() for model in stored_models(lane, "ranker")] == [[0, 3, 3]]
    dropped = [(note["id"], note["stopped_experiment"]) for note in lane.info()["dropped"]]
    assert (dropped, bool(lane.live.experiments()[0]["stopped"])) == ([(idle["id"], 1), (active["id"], None)], True)
    told = "Model 1 (support.remembering:Remembering) was deleted: it held something of a visitor who was erased."
    assert told in caplog.text
    assert told in cli("info", lane.path, *(["--database", database] if database else [])).out


def test_a_model_that_cannot_be_fitted_again_gives_way_to_an_earlier_one(lane, caplog):
    lane.train("popular")
    lane.train(Demanding, activate=True)

    lane.forget("u0")

    assert [(model["name"], model["active"]) for model in lane.models()] == [("popular", True)]
    assert "may quote" not in caplog.text


def test_a_model_from_before_a_visitor_came_is_not_touched(lane):
    models = lane.train(Remembering)
    lane.record("ann", "a")
    lane.refresh()

    assert lane.forget("ann")["stored_visits"] == 1

    assert lane.models() == models


def test_a_model_whose_training_an_erasure_overtook_does_not_keep_the_visitor(lane):
    erased = []

    def forget_once(stage, done):
        if stage == "Checking against the rules" and not erased:
            erased.append(lane.forget("u0"))

    lane.train(progress=forget_once)

    assert (bool(erased), traces(lane, "quixotic")) == (True, set())
    assert [set(router.save()["trips.owner"]) for router in stored_models(lane, "router")] == [{1, 2}]


def test_the_upkeep_finishes_what_a_killed_request_began_and_folds_nobody_early(lane):
    lane.train(Remembering)
    lane.record("bob", "f", rating=1)
    erase_from_log(lane.path, lane.log, "u0")

    lane.live.upkeep()

    assert traces(lane, "quixotic") == set()
    assert [model.visits.tolist() for model in stored_models(lane, "ranker")] == [[0, 3, 3]]
    assert (len(lane.loaded_version().snapshot.visits), lane.knows("bob")) == (6, True)


@pytest.mark.skipif(os.name == "nt", reason="forks")
def test_no_kill_keeps_an_erasure_from_finishing(lane, database):
    lane.train("nextstop.models.trips.routers:PopularRouter", encoder=os.environ["NEXTSTOP_ENCODER"])

    assert int(run_script(_KILLS, lane.path, database or "")) > 100

    assert (traces(lane, "quixotic"), lane.info()["visits"]) == (set(), 6)
    assert [set(router.save()["trips.owner"]) for router in stored_models(lane, "router")] == [{1, 2}]


@pytest.mark.parametrize("megabytes", [0, 33])
def test_no_copy_of_a_row_stays_behind_in_sqlite_s_pages(tmp_path, opened, megabytes):
    guide = opened(nextstop.Guide.create(tmp_path / "g", street(), walks("ab")).path)
    rng, now = np.random.default_rng(0), time.time()
    ballast = Event("ballast", "", "a", "view", None, None, now, True, now, "x" * 1_000_000)
    guide.log.append_all([ballast._replace(event_id=str(number)) for number in range(megabytes // 2 + 1)])
    users = [f"<{rng.bytes(6).hex()}>" for _ in range(60)]
    for _ in range(60):
        events = [
            ballast._replace(user=users[at], event_id=rng.bytes(16).hex(), list_id=None)
            for at in rng.integers(0, 60, 40)
        ]
        guide.log.append_all(events)
    parts = sorted((guide.path / "parts").iterdir())

    for user in users[:30]:
        guide.forget(user, finish=False)
    assert sorted((guide.path / "parts").iterdir()) == parts  # visitors with events alone cost no rebuilding
    size = (guide.path / "log/events.sqlite").stat().st_size
    guide.live.upkeep()

    assert traces(guide, *users[:30]) == set()
    assert ((guide.path / "log/events.sqlite").stat().st_size < size) == bool(megabytes)  # a large one was put off


def test_old_models_are_capped_but_not_the_active_one_nor_an_experiment_s(lane, monkeypatch):
    monkeypatch.setattr(retiring, "MOST_INACTIVE", 2)
    lane.train(Remembering, seed=range(6))
    assert len(lane.models()) == 6
    lane.live.start_experiment([2, "popular"])

    lane.train("popular")

    assert [model["id"] for model in lane.models()] == [1, 2, 5, 6, 7]
    assert [note["id"] for note in lane.info()["dropped"]] == [3, 4]
    assert len(list(lane.path.glob("parts/model-*"))) == 5


def test_erasures_that_arrive_during_a_rewrite_share_the_next():
    rewrites = []

    async def rewrite(users):
        await asyncio.sleep(0)
        rewrites.append(sorted(users))

    async def erase_all():
        erasures = ErasureQueue(rewrite)
        await asyncio.gather(*map(erasures.rewritten_without, "abcde"))
        await erasures.rewritten_without("f")

    asyncio.run(erase_all())

    assert rewrites == [["a"], ["b", "c", "d", "e"], ["f"]]
