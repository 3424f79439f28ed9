"""Kills, outages and requests that nobody meant."""

import shutil
import sys
from itertools import count

import psutil
import pytest
from fuzzing import fuzz
from killing import kill_under_load
from relay import relayed
from serving import eventually, serving

_EVENTS = count()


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
    account = kill_under_load(copy.path, 2, (0.05, 0.3), database, workers=1)
    assert account.acknowledged > account.cut_off > 0
    assert (account.lost, account.doubled) == (0, 0)


@pytest.mark.skipif(sys.platform != "linux", reason="limits another process's files")
def test_a_full_disk_stops_writes_alone_and_only_while_it_lasts(copy):
    with serving(copy.path) as server:
        assert visit(server).status_code == 200
        [worker] = server.workers()
        worker.rlimit(psutil.RLIMIT_FSIZE, (1000, psutil.RLIM_INFINITY))
        assert_lists_but_no_writes(server, str(copy.path))
        worker.rlimit(psutil.RLIMIT_FSIZE, (psutil.RLIM_INFINITY,) * 2)
        assert visit(server).status_code == 200
        assert len(eventually(lambda: server.operator.get("users/u1").json().get("events"))) == 2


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
            visitor = one.visitor()
            roaming = two.client(cookies=visitor.cookies)
            roaming.post("feedback", json={"event_id": "1", "place_id": "p2", "kind": "dismiss"}).raise_for_status()
            assert visitor.post("recommend", json={"only": ["p2"]}).json()["suggestions"] == []
            two.operator.put("places/p3", json={"closed": True}).raise_for_status()
            eventually(lambda: visitor.get("places/p3").json()["closed"])


def test_schemathesis_finds_no_server_error(copy, tmp_path):
    with serving(copy.path) as server:
        ran = fuzz(server, tmp_path, options=["--seed", "0", "--phases", "examples,fuzzing", "-n", "5"])
    assert ran.returncode == 0, ran.stdout + ran.stderr
    assert " passed" in ran.stdout
