"""Two things at once. Each test puts the second at the worst moment of the first, so that none rests on timing."""

import os
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest
from support.tables import street, walks
from support.traces import traces

import nextstop
from nextstop.maintenance import ingest, retiring
from nextstop.ranking.listing import Listing
from nextstop.serving.arms import UNTRAINED
from nextstop.storage.latest import Latest
from nextstop.storage.log import batching, schema, sqlite
from nextstop.training import activating

_CHECKPOINTING = "import fcntl, sys; fcntl.lockf(f := open(sys.argv[1], 'r+b'), fcntl.LOCK_EX, 1, 121); input('\\n')"


@pytest.fixture
def pair(tmp_path, opened):
    """One small guide, opened twice."""
    folder = nextstop.Guide.create(tmp_path / "g", street(), walks("abc", "bcd", "cde")).path
    return opened(folder), opened(folder)


@pytest.fixture
def just_before(monkeypatch):
    """Do something once, as a function is next called."""

    def arrange(owner, name, meanwhile):
        honest = getattr(owner, name)

        def overtaken(*arguments):
            monkeypatch.setattr(owner, name, honest)
            meanwhile()
            return honest(*arguments)

        monkeypatch.setattr(owner, name, overtaken)

    return arrange


@pytest.mark.skipif(os.name == "nt", reason="takes one of SQLite's POSIX locks")
def test_an_erasure_waits_for_another_process_s_checkpoint(pair, just_before):
    guide, _ = pair
    guide.record("ann", "a")
    command = [sys.executable, "-c", _CHECKPOINTING, f"{guide.path / sqlite.LOG}-shm"]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as other:
        other.stdout.readline()
        just_before(sqlite, "sleep", lambda: other.communicate(b"\n"))
        guide.forget("ann")
        assert other.returncode == 0
    assert (guide.path / f"{sqlite.LOG}-wal").stat().st_size == 0


def test_erasures_at_once_in_two_processes_each_leave_nothing(pair):
    users = [f"<leaver {number}>" for number in range(12)]
    pair[0].record_all({"user": user, "place_id": place, "kind": "click"} for place in "abcdef" for user in users)

    with ThreadPoolExecutor(2) as pool:
        list(pool.map(lambda guide, own: [guide.forget(user) for user in own], pair, [users[::2], users[1::2]]))

    assert traces(pair[0], "<leaver") == set()


def test_a_worker_that_still_holds_an_old_version_honours_every_erasure(pair):
    worker, other = pair
    old = worker.loaded_version()
    other.forget("u0")
    other.forget("never stored")
    worker.history("u1")  # which reads the newest version, and hears of the second erasure alone

    assert [len(old.context(user).history) for user in ("u0", "u1", "u0")] == [0, 3, 0]


def test_an_import_leaves_out_a_visitor_who_was_erased_while_it_read(pair, just_before):
    guide, other = pair
    just_before(ingest, "writing", lambda: (other.forget("u3"), other.refresh()))

    guide.add(visits=walks("", "", "", "ab", "cd"))

    assert (guide.knows("u3"), guide.knows("u4")) == (False, True)


def test_a_list_that_was_being_made_during_an_erasure_is_not_logged(pair, just_before):
    guide, other = pair
    just_before(Listing, "suggestions", lambda: other.forget("u0"))

    for user in ("u0", "u1"):
        guide.live.offer(user)
    guide.log.flush()

    assert guide.log.query('SELECT "user" FROM {log}lists') == [("u1",)]


def test_a_model_that_a_training_has_just_deleted_is_not_made_active(pair, just_before, monkeypatch):
    guide, other = pair
    [old] = guide.train("popular")
    monkeypatch.setattr(retiring, "MOST_INACTIVE", 0)
    just_before(activating, "writing", lambda: other.train("nearest", activate=True))

    with pytest.raises(nextstop.RequestError, match="has no model"):
        guide.activate(old["id"])
    assert guide.recommend("u1")


def test_a_server_that_has_yet_to_load_the_new_ranker_does_not_roll_back_the_old_one_s_update(pair, monkeypatch):
    server, other = pair
    with server.log.writing() as connection:
        update = {"time": 0, "base": UNTRAINED, "verdict": "accepted", "through": 0, "weights": b""}
        connection.execute(schema.updates.insert(), update)
    old = server.loaded_version()
    monkeypatch.setattr(Latest, "get", lambda _: old)
    other.train("popular")

    assert [update["live"] for update in server.live.updates()] == [False]
    with pytest.raises(nextstop.RequestError, match="No update is live"):
        server.live.roll_back()


def test_two_changes_of_one_place_both_hold(pair, just_before):
    guide, other = pair
    guide.update_place("a", price=5, toilets=True)
    just_before(guide.log, "change_place", lambda: other.update_place("a", wifi=True, toilets=None))

    guide.update_place("a", price=7)

    assert guide.place("a").extra == {"price": 7, "wifi": True}


def test_a_list_is_written_at_exit_however_far_its_thread_has_come(monkeypatch):
    written, at_exit, threads = [], [], []

    class Unstarted(batching.Thread):
        def start(self):
            threads.append(self)

    def register(function):
        at_exit.append(function)
        return function

    def unregister(function):  # as the real one, it removes all that are equal
        if len(threads) == 1 and function in at_exit:
            buffer.add("as the first thread ends")
        at_exit[:] = [each for each in at_exit if each != function]

    monkeypatch.setattr(batching, "Thread", Unstarted)
    monkeypatch.setattr(batching, "atexit", SimpleNamespace(register=register, unregister=unregister))
    buffer = batching.WriteBehind(written.extend, "lists")
    buffer.add("first")
    assert len(at_exit) == 1
    threads[0].run()

    for function in at_exit:
        function()
    assert written == ["first", "as the first thread ends"]
