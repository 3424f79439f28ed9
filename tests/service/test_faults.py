"""Kills, outages and requests that nobody meant."""

import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count

import psutil
import pytest
from support.fuzzing import fuzz
from support.killing import kill_under_load
from support.relay import relayed
from support.servers import eventually, serving

PLAN = {"start": [60.17, 24.94], "first_day": "2027-04-03", "time_limit": 0.05}
_EVENTS = count()


@pytest.fixture(scope="module")
def lone(trained, tmp_path_factory):
    """One worker, for a copy of the town that tests may change at will."""
    guide = shutil.copytree(trained.path, tmp_path_factory.mktemp("lone") / "town")
    with serving(guide, env={"PYTHONDONTWRITEBYTECODE": "1"}) as server:  # a full disk would cut such files short
        server.folder = guide
        yield server


def visit(server, user="u1", place="p1"):
    event = {"event_id": f"e{next(_EVENTS)}", "user": user, "place_id": place, "kind": "visit"}
    return server.operator.post("feedback", json=event)


def assert_lists_but_no_writes(server, *secrets):
    refused = visit(server)
    assert (refused.status_code, "retry-after" in refused.headers) == (503, True)
    assert "disk is full, or the database is down" in refused.json()["error"]
    assert not [secret for secret in secrets if secret in refused.text]
    assert len(server.operator.post("recommend", json={"user": "u1"}).json()["suggestions"]) == 10
    assert server.operator.get(f"{server.url}/healthz").status_code == 200


def test_a_kill_loses_nothing_and_doubles_nothing(copy, database):
    account = kill_under_load(copy.path, 1, (0.05, 0.3), database, workers=1)
    assert account.acknowledged > account.cut_off > 0
    assert (account.lost, account.doubled) == (0, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
def test_a_full_disk_stops_writes_alone_and_only_while_it_lasts(lone):
    assert visit(lone).status_code == 200
    lone.operator.post("plan", json=PLAN).raise_for_status()  # or a helper might start under the limit, and keep it
    [worker] = lone.workers()
    worker.rlimit(psutil.RLIMIT_FSIZE, (1000, psutil.RLIM_INFINITY))
    try:
        assert_lists_but_no_writes(lone, str(lone.folder))
    finally:
        worker.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
    assert visit(lone).status_code == 200
    assert len(eventually(lambda: lone.operator.get("users/u1").json().get("events"))) == 2


def test_a_long_plan_holds_up_no_list(lone):
    eager, other = lone.visitor(), lone.visitor()
    eager.post("plan", json=PLAN).raise_for_status()
    helpers = lone.workers()[0].children()
    with ThreadPoolExecutor() as pool:
        try:
            for helper in helpers:  # so that the plan lasts as long as the test likes
                helper.suspend()
            long = pool.submit(eager.post, "plan", json=PLAN)
            assert all(other.post("recommend").is_success for _ in range(20))
            assert not long.done()
        finally:
            for helper in helpers:
                helper.resume()
        assert long.result().status_code == 200


def counts_at_once(taking, answering):
    """Whether a new visitor's dismissal on one replica holds in their very next list from another."""
    visitor, asked = answering.visitor(), {"only": ["p2"], "at": None}
    assert visitor.post("recommend", json=asked).json()["suggestions"]
    dismissal = {"event_id": "1", "place_id": "p2", "kind": "dismiss"}
    taking.client(cookies=visitor.cookies).post("feedback", json=dismissal).raise_for_status()
    return visitor.post("recommend", json=asked).json()["suggestions"] == []


def test_replicas_share_visitors_and_outlast_their_database(copy, postgres, tmp_path):
    other = shutil.copytree(copy.path, tmp_path / "elsewhere" / copy.path.name)
    with relayed(postgres) as relay:
        relay.state = "down"
        with serving(copy.path, "--database", relay.url) as one, serving(other, "--database", postgres) as two:
            for _ in ("down at the start", "down later"):
                relay.state = "down"
                assert_lists_but_no_writes(one, "127.0.0.1", "nextstop_test")
                relay.state = "up"
                eventually(lambda: visit(one).status_code == 200)
            assert counts_at_once(two, one)
            two.operator.put("places/p3", json={"closed": True}).raise_for_status()
            eventually(lambda: one.operator.get("places/p3").json()["closed"])


def test_schemathesis_finds_no_server_error(lone, tmp_path):
    ran = fuzz(lone, tmp_path, options=["--seed", "0", "--phases", "examples,fuzzing", "-n", "5"])
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert " passed" in ran.stdout
