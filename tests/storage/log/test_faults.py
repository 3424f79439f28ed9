"""Kills, full disks, outages and folders that cannot be written."""

import os
import shutil
import stat
import subprocess
import sys
import tempfile
from pathlib import Path
from urllib.parse import urlsplit

import pytest
from support.relay import relayed
from support.servers import eventually
from support.tables import ids

from nextstop import UnavailableError

pytestmark = pytest.mark.skipif(os.name == "nt", reason="uses POSIX signals, limits and permissions")

# Forks, so that twenty writers do not each import the libraries.
_KILLING = """
import itertools, os, random, signal, sys, threading, time
import alembic.command, nextstop.guide, nextstop.live, nextstop.storage.log.statements, nextstop.storage.log.postgres
path, database, acks = sys.argv[1], sys.argv[2] or None, os.open(sys.argv[3], os.O_WRONLY | os.O_CREAT | os.O_APPEND)

def write(guide, thread):
    done = [int(n) for t, n, _ in map(str.split, open(sys.argv[3])) if t == thread]
    for number in itertools.count(max(done, default=0)):  # begins by sending the last one again
        is_new = guide.record("ann", "p1", event_id=f"{thread} {number}")
        os.write(acks, f"{thread} {number} {is_new}\\n".encode())

def start(name):
    if pid := os.fork():
        return pid
    guide = nextstop.Guide.open(path, database)
    guide.live.automatic = False
    threading.Thread(target=write, args=(guide, name + "1")).start()
    write(guide, name + "2")

random.seed(0)
writers = {name: start(name) for name in "ab"}  # both make the log at the same moment
for kill in range(20):
    new = open(sys.argv[3]).read().count("True")
    while open(sys.argv[3]).read().count("True") == new:
        time.sleep(0.005)
    time.sleep(random.random() * 0.06)
    os.kill(writers[name := "ab"[kill % 2]], signal.SIGKILL)
    assert os.WIFSIGNALED(os.waitpid(writers.pop(name), 0)[1])
    if kill < 18:
        writers[name] = start(name)
"""
_FULL_DISK = """
import resource, sys, nextstop, pytest
sys.dont_write_bytecode = True  # the limit would cut a module's file short, for every later test
guide = nextstop.Guide.open(sys.argv[1])
resource.setrlimit(resource.RLIMIT_FSIZE, (10, resource.RLIM_INFINITY))
with pytest.raises(nextstop.UnavailableError, match="free space"):
    guide.train("markov")
resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
guide.record("ann", "p1")
before = guide.recommend("ann", at=None)
resource.setrlimit(resource.RLIMIT_FSIZE, (1000, resource.RLIM_INFINITY))
for write in (lambda: guide.record("ann", "p2", event_id="e"), guide.refresh, lambda: guide.forget("ann")):
    with pytest.raises(nextstop.UnavailableError, match="free space"):
        write()
guide.live.exploration = 0
assert guide.live.offer("ann", at=None).suggestions == before
resource.setrlimit(resource.RLIMIT_FSIZE, (resource.RLIM_INFINITY,) * 2)
assert guide.record("ann", "p2", event_id="e")
assert guide.refresh()
"""
_FORKING = """
import os, signal, sys, nextstop
guide = nextstop.Guide.open(sys.argv[1], sys.argv[2] or None)
guide.live.automatic = False
guide.record("parent", "p0")
guide.live.offer("parent")  # a thread is waiting to write it
children = []
for name in ("p1", "p2", "parent"):
    if name != "parent" and (pid := os.fork()):
        children.append(pid)
        continue
    signal.alarm(180)
    guide.live.offer(name)
    for count in range(1, 30):
        assert guide.record(name + "'s", "p1", event_id=count)
        assert len(guide.loaded_version().context(name + "'s").history) == count
    while not guide.log.query('SELECT id FROM {log}lists WHERE "user" = ?', (name,)):
        pass
    if name != "parent":
        sys.exit()
assert [os.waitpid(pid, 0)[1] for pid in children] == [0, 0]
assert guide.knows("p1's") and guide.record("parent", "p1")
"""
_READ_ONLY = """
import os, sys, nextstop
before = nextstop.Guide.open(sys.argv[1]).recommend("ann", at=None)
assert not {"sqlalchemy", "alembic", "polars"} & set(sys.modules)
import nextstop.storage.log.statements, pytest
if os.geteuid() == 0:  # who may write anywhere
    os.setuid(65534)
guide = nextstop.Guide.open(sys.argv[2])
assert guide.knows("ann") and guide.recommend("ann", at=None) == before
with pytest.raises(nextstop.UnavailableError, match="permissions"):
    guide.record("ann", "p2")
"""


def run(script, *arguments):
    done = subprocess.run([sys.executable, "-c", script, *map(str, arguments)], capture_output=True, timeout=200)
    assert (done.returncode, b"Traceback" in done.stderr) == (0, False), done.stderr.decode()


def test_twenty_kills_lose_no_acknowledged_event_and_count_none_twice(guide, database, tmp_path):
    stored = guide.loaded_version().snapshot.manifest.summary["visits"]
    run(_KILLING, guide.path, database or "", tmp_path / "acks")

    acks = [line.rsplit(" ", 1) for line in (tmp_path / "acks").read_text().splitlines()]
    logged = [event["event_id"] for event in guide.history("ann")["events"]]
    new = [event for event, is_new in acks if is_new == "True"]
    assert len(new) == len(set(new)) >= 20
    assert {event for event, _ in acks} <= set(logged)
    assert len(logged) == len(set(logged)) == guide.info()["visits"] - stored


def test_a_guide_that_is_open_works_on_in_forked_processes(guide, database):
    run(_FORKING, guide.path, database or "")

    assert guide.info()["events"] == 2 + 3 * 29


def test_a_full_disk_refuses_writes_while_lists_go_on(copy):
    run(_FULL_DISK, copy.path)

    assert [visit["place_id"] for visit in copy.history("ann")["visits"]] == ["p1", "p2"]
    assert len(copy.log.query("SELECT id FROM {log}lists")) == 1  # written when the process ended


def test_a_server_s_full_disk_refuses_writes_while_lists_go_on(replicas):
    guide = replicas[0]
    guide.record("ann", "p1")
    schema = f"nextstop_{guide.log.identity}"
    with guide.log.writing() as connection:
        connection.exec_driver_sql(
            f"CREATE FUNCTION {schema}.full() RETURNS trigger AS 'BEGIN RAISE disk_full; END' LANGUAGE plpgsql;"
            f"CREATE TRIGGER is_full BEFORE INSERT ON {schema}.events EXECUTE FUNCTION {schema}.full()"
        )

    with pytest.raises(UnavailableError, match="disk_full"):
        guide.record("ann", "p2", event_id="e")

    assert guide.knows("ann")
    with guide.log.writing() as connection:
        connection.exec_driver_sql(f"DROP TRIGGER is_full ON {schema}.events")
    assert guide.record("ann", "p2", event_id="e")


@pytest.mark.parametrize("state", ["down", "hung"])
def test_an_outage_refuses_writes_while_lists_go_on_and_erasures_hold(replicas, postgres, opened, regular, state):
    with relayed(postgres) as relay:
        guide = opened(replicas[0].path, relay.url)
        stored = guide.recommend("u1", at=None)
        guide.record("ann", "p1")
        replicas[1].forget(regular)
        assert guide.knows("ann")  # any visitor's request brings word of erasures

        patient, guide.log.database.connect_seconds = guide.log.database.connect_seconds, 2  # the default
        relay.state = state
        with pytest.raises(UnavailableError, match=r"Cannot use the event log in the database .* at 127.0.0.1"):
            guide.record("ann", "p2", event_id="e")
        assert [guide.recommend("u1", at=None) for _ in range(500)] == [stored] * 500  # none of which waits
        assert not guide.knows(regular)
        assert ids(guide.live.offer("u1").suggestions)
        if state == "down":
            assert not opened(guide.path, relay.url).knows(regular)
            assert (guide.info()["log"], guide.info()["events"]) == ("unavailable", None)
            for needs_the_log in (guide.train, lambda: guide.forget("u1"), lambda: guide.history("u1")):
                with pytest.raises(UnavailableError):
                    needs_the_log()

        relay.state = "up"
        guide.log.database.connect_seconds = patient
        eventually(lambda: guide.knows("ann"))
        assert guide.record("ann", "p2", event_id="e")
        eventually(lambda: guide.log.query("SELECT id FROM {log}lists"))


@pytest.mark.parametrize(("query", "waits"), [("", [0.5, 5]), ("connect_timeout=8", [2, 20])])
def test_only_a_request_s_own_read_gives_up_on_a_slow_server_at_once(copy, postgres, opened, monkeypatch, query, waits):
    import psycopg

    asked, wait = [], psycopg.Connection.wait
    monkeypatch.setattr(psycopg.Connection, "wait", lambda *given: asked.append(given[3]) or wait(*given[:3]))
    guide = opened(copy.path, urlsplit(postgres)._replace(query=query).geturl())

    for seconds, ask in zip(waits, (lambda: guide.knows("ann"), guide.refresh), strict=True):
        ask()
        assert asked[-1] == seconds


def test_a_restart_of_the_server_costs_no_request(replicas, postgres):
    guide = replicas[0]
    guide.record("ann", "p1")
    replicas[1].log.query(
        "SELECT pg_terminate_backend(pid, 20000) FROM pg_stat_activity "
        "WHERE datname = current_database() AND pid <> pg_backend_pid()"
    )

    assert guide.knows("ann")
    assert guide.record("ann", "p2")


def test_a_copy_that_cannot_be_written_answers_from_its_log_without_heavy_libraries(copy):
    copy.record("ann", "p1")
    copy.close()
    with tempfile.TemporaryDirectory() as folder:  # pytest's own is closed to other accounts
        frozen = shutil.copytree(copy.path, Path(folder) / "town")
        for path in (Path(folder), frozen, *frozen.rglob("*")):
            path.chmod(0o555)
        run(_READ_ONLY, copy.path, frozen)


def test_a_folder_put_in_the_guide_s_place_gets_the_next_events(copy, tmp_path, opened):
    copy.record("ann", "p1")
    copy.close()
    spare = shutil.copytree(copy.path, tmp_path / "spare")
    assert copy.knows("ann")
    copy.path.rename(tmp_path / "old")
    spare.rename(copy.path)

    copy.record("bob", "p1")

    assert [opened(copy.path).knows(user) for user in ("ann", "bob")] == [True, True]


def test_only_the_owner_can_read_the_log(copy):
    copy.record("ann", "p1")

    modes = {file.name: stat.S_IMODE(file.stat().st_mode) for file in (copy.path / "log").glob("events*")}

    assert modes == dict.fromkeys(["events.sqlite", "events.sqlite-wal", "events.sqlite-shm"], 0o600)
    assert stat.S_IMODE((copy.path / "log").stat().st_mode) == 0o700
