"""Work on this machine's cores, and through executors of the caller's own."""

import os
import signal
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count
from types import SimpleNamespace

import numpy as np
import pytest
from polars.testing import assert_frame_equal
from safetensors.numpy import save_file

import nextstop
from nextstop.core.arrays import frozen
from nextstop.maintenance import crowds
from nextstop.parallel import local_pool, tasks
from nextstop.parallel.payloads import Mapped, Sealed
from nextstop.parallel.tasks import WORTH_WORKERS
from nextstop.serving import batch_lists
from nextstop.storage.bundles import load_weights
from nextstop.storage.manifest import Manifest

UNGUARDED = """
import os, sys
import nextstop
from nextstop.parallel import local_pool, tasks

tasks.WORTH_WORKERS, local_pool.room_for_workers = 0, lambda: 2
print("started")

class Mine(nextstop.Ranker):
    def fit(self, data, run):
        self.shift = run.seed
        open(os.path.join(os.environ["NOTES"], str(os.getpid())), "w").close()

    def score(self, crowd, context, places):
        return (places + self.shift) % 7

guide = nextstop.Guide.open(sys.argv[1])
spread = guide.evaluate(models=[Mine], seeds=range(4))
tasks.WORTH_WORKERS = 1e9
assert spread.cases.equals(guide.evaluate(models=[Mine], seeds=range(4)).cases)
"""

ENDLESS = """
import signal, time
from nextstop.parallel import local_pool, tasks

signal.signal(signal.SIGHUP, signal.SIG_DFL)  # in case the tests run under nohup
tasks.WORTH_WORKERS, local_pool.room_for_workers = 0, lambda: 2

def task(common, item, progress):
    if item:
        print("working", flush=True)
        time.sleep(600)

list(tasks.map_tasks(None, task, [("visits", item) for item in range(3)], 3))
"""


@pytest.fixture
def eager(monkeypatch):
    """Any work is worth two workers."""
    monkeypatch.setattr(tasks, "WORTH_WORKERS", 0)
    monkeypatch.setattr(local_pool, "room_for_workers", lambda: 2)


def where(common, item, progress):
    return item, os.getpid()


def test_small_jobs_start_no_process(monkeypatch):
    monkeypatch.setattr(tasks, "WORTH_WORKERS", WORTH_WORKERS)
    monkeypatch.setattr(tasks, "time", SimpleNamespace(perf_counter=count(step=0.1).__next__))  # each job's time
    assert list(tasks.map_tasks(None, where, [(None, item) for item in range(9)], 9)) == [
        (item, os.getpid()) for item in range(9)
    ]


def test_a_script_without_a_main_guard_spreads_its_own_model(trained, tmp_path):
    script, notes, scratch = tmp_path / "script.py", tmp_path / "notes", tmp_path / "scratch"
    script.write_text(UNGUARDED), notes.mkdir(), scratch.mkdir()
    environment = os.environ | {"NOTES": str(notes), "TMPDIR": str(scratch)}
    ran = subprocess.run([sys.executable, script, trained.path], env=environment, capture_output=True, text=True)
    assert (ran.stdout, ran.stderr, ran.returncode) == ("started\n", "", 0)
    assert len(list(notes.iterdir())) > 1
    assert not list(scratch.glob("nextstop-*"))


@pytest.mark.parametrize(("send", "number"), [(os.kill, signal.SIGKILL), (os.killpg, signal.SIGHUP)])
def test_no_worker_and_no_data_outlive_a_killed_caller_or_a_closed_terminal(tmp_path, send, number):
    command, environment = [sys.executable, "-c", ENDLESS], os.environ | {"TMPDIR": str(tmp_path)}
    with subprocess.Popen(command, env=environment, stdout=subprocess.PIPE, start_new_session=True) as caller:
        try:
            assert caller.stdout.readline().startswith(b"working")
            assert list(tmp_path.glob("nextstop-*/*"))
            send(caller.pid, number)
            caller.communicate(timeout=180)  # until every process that shares its output has ended
        finally:
            with suppress(ProcessLookupError):
                os.killpg(caller.pid, signal.SIGKILL)
    assert not list(tmp_path.iterdir())


def test_the_temporary_folder_holds_only_the_data_in_use(eager, monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path))
    results = tasks.map_tasks(None, lambda common, *_: common, (([guide], None) for guide in range(40)), 40)
    held = {result[0]: len(list(tmp_path.glob("nextstop-*/*"))) for result in results}
    assert list(held) == list(range(40))
    assert 0 < max(held.values()) < 12


def test_ctrl_c_does_not_wait_for_the_networks(copy, monkeypatch):
    steps, pressed, given_up, shutdown = [], threading.Event(), threading.Event(), ThreadPoolExecutor.shutdown

    def interrupt(stage, done):
        """The networks stand still until the caller has given them up, however late it gets a core."""
        if stage.startswith(("Learning", "Trying")):
            steps.append(done)
            while len(steps) >= 10 and not given_up.wait(0.05):
                signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)

    def once(*_):
        if not pressed.is_set():
            pressed.set()
            raise KeyboardInterrupt

    def giving_up(pool, *arguments, **options):
        if pressed.is_set():
            given_up.set()
        shutdown(pool, *arguments, **options)

    monkeypatch.setattr(ThreadPoolExecutor, "shutdown", giving_up)
    handler, before = signal.signal(signal.SIGINT, once), copy.models()
    try:
        with pytest.raises(KeyboardInterrupt):
            copy.train("default", progress=interrupt)
    finally:
        signal.signal(signal.SIGINT, handler)
    assert max(steps) < 1
    assert copy.models() == before


def test_lists_from_workers_are_those_made_here(trained, eager, monkeypatch, caplog):
    here = trained.recommend_all(k=3)
    monkeypatch.setattr(batch_lists, "BATCH", 60)
    with caplog.at_level("INFO", "nextstop"):
        assert_frame_equal(trained.recommend_all(k=3), here, check_exact=True)
    assert not caplog.messages


@pytest.mark.parametrize("fault", ["cannot be sent", "kills its worker", "has no folder"])
def test_this_process_finishes_what_workers_cannot(eager, fault, monkeypatch, tmp_path):
    caller = os.getpid()
    if fault == "has no folder":
        monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "missing"))

    def task(common, item, progress):
        if os.getpid() != caller and item == 3:
            os._exit(1)
        return item

    common = threading.Lock() if fault == "cannot be sent" else None
    assert list(tasks.map_tasks(None, task, [(common, item) for item in range(20)], 20)) == list(range(20))


def test_models_and_seeds_come_out_the_same_from_threads(village):
    here, there = village("here"), village("there")
    models = here.train(["lr", "popular"], seed=[3, 4], activate=True)
    assert [(each["name"], each["seed"], each["active"]) for each in models] == [
        ("lr", 3, True),
        ("lr", 4, False),
        ("popular", 3, False),
        ("popular", 4, False),
    ]
    with ThreadPoolExecutor(3) as threads:
        there.train(["lr", "popular"], seed=[3, 4], activate=True, cluster=threads)
    weights = [
        [
            (guide.path / "parts" / each.part / "weights.safetensors").read_bytes()
            for each in Manifest.read(guide.path).models
        ]
        for guide in (here, there)
    ]
    assert weights[0] == weights[1]
    assert weights[0][0] != weights[0][1]


def test_a_mistake_in_a_later_guide_is_refused_before_any_work(village, town, tmp_path):
    rated, unrated = village("rated"), nextstop.Guide.create(tmp_path / "unrated", town[0])
    with pytest.raises(nextstop.NextstopError, match="no ratings"):
        nextstop.Guide.train_all([rated, unrated], "means")
    assert rated.models() == []


def test_a_failure_in_a_later_guide_leaves_the_earlier_ones_finished(village):
    first, second = village("first"), village("second")
    first.train("popular")

    def fail_after_one(stage, done):
        if stage == "Training" and done:
            raise MemoryError

    with pytest.raises(MemoryError):
        nextstop.Guide.train_all([first, second], "markov", activate=True, progress=fail_after_one)
    assert [(model["name"], model["active"]) for model in first.models()] == [("popular", False), ("markov", True)]
    assert second.models() == []


def test_arrays_arrive_as_they_were_sent(tmp_path):
    sent = {"fixed": frozen(np.arange(5, dtype=np.int8)), "free": np.arange(6.0).reshape(2, 3), "none": np.zeros(0)}
    for payload in (Sealed.of(sent), Mapped.of(sent, tmp_path)):
        for name, array in payload.value.items():
            np.testing.assert_array_equal(array, sent[name], strict=True)
            assert (array.flags.writeable, array.flags.aligned) == (sent[name].flags.writeable, True)


def test_weights_are_mapped_and_a_change_to_them_stays_in_memory(tmp_path):
    saved = {kind: np.arange(6).reshape(2, 3).astype(kind) for kind in ("?", "i1", "u2", "f2", "f4", "i8", "f8")}
    save_file(saved | {"none": np.zeros((0, 4), np.float32)}, file := tmp_path / "weights")
    load_weights(file)["f4"][:] = 0
    loaded = load_weights(file)
    assert loaded.pop("none").shape == (0, 4)
    for kind, array in saved.items():
        np.testing.assert_array_equal(loaded[kind], array, strict=True)
        assert (loaded[kind].flags.owndata, loaded[kind].flags.aligned) == (False, True)


def test_the_crowd_is_built_only_when_it_would_change(copy, town, monkeypatch):
    built, honest = [], crowds.Aggregator
    monkeypatch.setattr(crowds, "Aggregator", lambda *given: built.append(1) or honest(*given))
    copy.train("lr")
    assert not built
    copy.add(visits=town[1].head(3).drop("text").with_columns(user_id="another " + town[1]["user_id"].head(3)))
    assert len(built) == 1
