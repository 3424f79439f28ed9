"""Work on a real Dask cluster. The tests share it, and the last ones destroy it."""

import os
import signal
import socket
import threading
import time
from unittest.mock import patch
from zlib import crc32

import psutil
import pytest
from polars.testing import assert_frame_equal

import nextstop
from nextstop.parallel import dask_cluster, tasks
from nextstop.serving import batch_lists
from nextstop.storage.manifest import Manifest
from nextstop.text import cache


def stored(guide):
    """A checksum of each file of the models and the text vectors."""
    manifest, parts = Manifest.read(guide.path), guide.path / "parts"
    folders = [*(model.part for model in manifest.models), manifest.parts["text"]]
    return manifest.active, [
        {file.name: crc32(file.read_bytes()) for file in (parts / each).iterdir()} for each in folders
    ]


class OnlyHere(nextstop.Ranker):
    def score(self, crowd, context, places):
        return places


def test_the_cluster_listens_on_loopback_alone(dask):
    processes = [psutil.Process(each.pid) for each in (dask.scheduler, *dask.workers)]
    assert {link.laddr.ip for each in processes for link in each.net_connections()} == {"127.0.0.1"}


def test_guides_trained_on_a_cluster_are_those_trained_here(dask, village, cli, monkeypatch):
    monkeypatch.setattr(cache, "BATCH", 16)
    here, there = ([village(f"{side}{seed}", seed) for seed in (0, 1)] for side in ("here", "there"))
    nextstop.Guide.train_all(here)
    trained = cli("train", *(guide.path for guide in there), "--cluster", dask.address, "--json").json
    assert [model["guide"] for model in trained] == [str(guide.path) for guide in there for _ in range(3)]
    assert list(map(stored, there)) == list(map(stored, here))
    assert stored(here[0]) != stored(here[1])


def test_lists_need_no_shared_disk_and_include_the_log(dask, copy, monkeypatch, tmp_path):
    monkeypatch.setattr(batch_lists, "BATCH", 100)
    first = copy.recommend_all(k=3).row(0, named=True)
    copy.record(first["user_id"], first["place_id"], "dismiss")
    here = copy.recommend_all(k=3)
    assert here.row(0, named=True)["place_id"] != first["place_id"]

    def hide_the_guide(stage, done):
        if stage == "Making lists" and not done:
            (copy.path / "parts").rename(tmp_path / "hidden")

    assert_frame_equal(copy.recommend_all(k=3, cluster=dask.address, progress=hide_the_guide), here, check_exact=True)


def test_a_worker_that_lacks_something_is_named(dask, trained, monkeypatch):
    with pytest.raises(nextstop.NextstopError, match=r"A worker cannot load its task: No module named"):
        trained.evaluate(models=[OnlyHere], cluster=dask.address)
    with pytest.raises(nextstop.NextstopError, match="must be a whole number"):
        trained.recommend_all(k=0, cluster=dask.address)
    monkeypatch.setattr(tasks, "own_version", lambda: "0.0.1")
    with pytest.raises(nextstop.NextstopError, match=r"A worker runs nextstop .* and this is 0\.0\.1"):
        trained.recommend_all(cluster=dask.address)
    monkeypatch.setattr(dask_cluster, "own_version", lambda: "0.0.1")
    with pytest.raises(nextstop.NextstopError, match=r"The worker at tcp://127\.0\.0\.1:\d+ runs nextstop"):
        trained.recommend_all(cluster=dask.address)


def test_results_are_the_same_when_a_worker_is_killed(dask, village, tmp_path):
    caller, last_words = os.getpid(), tmp_path / "killed"

    class Fatal(nextstop.Ranker):
        """Kills the first worker that fits it."""

        def fit(self, data, run):
            self.shift = run.seed
            if os.getpid() != caller and run.seed == 1 and not last_words.exists():
                last_words.write_text(str(os.getpid()))
                os.kill(os.getpid(), signal.SIGKILL)

        def score(self, crowd, context, places):
            return (places + self.shift) % 7

    guide = village("village")
    here, there = (guide.evaluate("next", [Fatal, "default"], [0, 1], cluster=on) for on in (None, dask.address))
    assert [worker.pid for worker in dask.workers if worker.poll() is not None] == [int(last_words.read_text())]
    assert_frame_equal(there.cases, here.cases, check_exact=True)
    assert_frame_equal(there.metrics, here.metrics)


def test_a_scheduler_that_is_lost_as_its_workers_are_counted_is_named(dask, trained):
    gone = patch("distributed.Client.wait_for_workers", side_effect=OSError("Timed out trying to connect"))
    with gone, pytest.raises(nextstop.NextstopError, match="was lost"):
        trained.recommend_all(cluster=dask.address)


def test_losing_the_scheduler_is_an_error_and_changes_nothing(dask, copy):
    before = copy.models()

    def kill_the_scheduler(stage, done):
        if stage == "Training":
            for worker in dask.workers:  # so that the work cannot end first
                worker.send_signal(signal.SIGSTOP)
            threading.Timer(0.5, dask.scheduler.kill).start()

    with pytest.raises(nextstop.NextstopError, match="was lost"):
        copy.train(cluster=dask.address, progress=kill_the_scheduler)
    assert copy.models() == before


@pytest.mark.parametrize("listening", [False, True])
def test_an_address_where_nothing_answers_is_refused_quickly(trained, cli, monkeypatch, listening):
    pytest.importorskip("distributed")
    monkeypatch.setattr(dask_cluster, "CONNECT_SECONDS", 0.5)
    with socket.socket() as ours:
        ours.bind(("127.0.0.1", 0))
        if listening:
            ours.listen()
        address, began = f"127.0.0.1:{ours.getsockname()[1]}", time.monotonic()
        ran = cli("evaluate", trained.path, "--cluster", address)
    assert (ran.status, time.monotonic() - began < 20) == (2, True)
    assert f"No Dask scheduler answers at {address}" in ran.err
    assert "address" in cli("train", trained.path, "--cluster", " ").err
