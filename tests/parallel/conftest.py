import json
import os
import subprocess
import sys
import time
from typing import NamedTuple
from unittest.mock import patch

import pytest

import nextstop
from nextstop.synthetic.city import generate_places
from nextstop.synthetic.visitors import simulate_visits

_LOOPBACK = ["--host", "127.0.0.1", "--no-dashboard", "--dashboard-address", "127.0.0.1:0"]


class Dask(NamedTuple):
    address: str
    scheduler: subprocess.Popen
    workers: list[subprocess.Popen]


@pytest.fixture(scope="module")
def dask(tmp_path_factory):
    """A real scheduler and two worker processes, all on 127.0.0.1."""
    distributed = pytest.importorskip("distributed")
    folder, started = tmp_path_factory.mktemp("dask"), []

    def start(*arguments):
        command = [sys.executable, "-m", "dask", *map(str, arguments), *_LOOPBACK]
        environment = os.environ | {"DASK_TEMPORARY_DIRECTORY": str(folder), "OMP_NUM_THREADS": "1"}
        started.append(subprocess.Popen(command, cwd=folder, env=environment, stderr=subprocess.DEVNULL))
        return started[-1]

    try:
        file = folder / "scheduler.json"
        scheduler = start("scheduler", "--port", 0, "--scheduler-file", file)
        workers = [start("worker", "--scheduler-file", file, "--nthreads", 1, "--no-nanny") for _ in range(2)]
        while not file.exists() or not file.read_text().endswith("}"):
            assert scheduler.poll() is None
            time.sleep(0.1)
        address = json.loads(file.read_text())["address"]
        with distributed.Client(address, set_as_default=False) as client:
            client.wait_for_workers(2, timeout=300)
        with patch("nextstop.parallel.dask_cluster.CONNECT_SECONDS", 120):  # a busy machine is no missing scheduler
            yield Dask(address, scheduler, workers)
    finally:
        for process in started:
            process.kill()
            process.wait()


@pytest.fixture
def village(tmp_path):
    """Makes guides small enough to train in a second or two. The same seed gives the same village."""

    def make(name, seed=0):
        places = generate_places(40, seed=seed)
        return nextstop.Guide.create(tmp_path / name, places, simulate_visits(places, 90, seed=seed))

    return make
