import errno
import json
import os
import re
import shutil
import signal
import socket
import subprocess
import sys
from contextlib import suppress

import httpx
import psutil
import pytest
from support.servers import eventually

import nextstop
from nextstop.cli.demo.samples import print_samples


class Demo:
    """`nextstop demo` in a process of its own, with a temporary folder and a stand-in for the browser."""

    def __init__(self, folder, *arguments, **options):
        self.scratch, self.opened, self._log = folder / "tmp", folder / "opened", folder / "output"
        self.scratch.mkdir()
        browser = folder / "browser"
        browser.write_text(f'#!/bin/sh\necho "$1" > "{self.opened}"\n')
        browser.chmod(0o700)
        # No database answers on this socket, so the demo would fail if it used the operator's.
        database = f"postgresql:///real?host={folder}"
        environment = {"TMPDIR": str(self.scratch), "BROWSER": str(browser), "NEXTSTOP_DATABASE": database}
        with self._log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-m", "nextstop", "demo", *map(str, arguments)],
                **{"stdin": subprocess.DEVNULL, "stdout": log, "stderr": log} | options,
                env=os.environ | environment,
                start_new_session=True,
            )

    @property
    def output(self):
        return self._log.read_text()

    def wait_for(self, text):
        eventually(lambda: text in self.output or self.process.poll() is not None, 400)
        assert text in self.output

    def builders(self):
        children = psutil.Process(self.process.pid).children()
        return [child for child in children if "--multiprocessing-fork" in child.cmdline()]

    def stop(self, how):
        """Returns its exit status, having checked that it left nothing behind."""
        family = psutil.Process(self.process.pid).children(recursive=True)
        (os.killpg if how == signal.SIGINT else os.kill)(self.process.pid, how)  # a terminal tells the whole group
        status = self.process.wait(60)
        eventually(lambda: not any(each.is_running() and each.status() != "zombie" for each in family))
        assert not list(self.scratch.glob("nextstop-*"))
        assert "Traceback" not in self.output
        return status


@pytest.fixture
def start(tmp_path):
    started = []
    yield lambda *arguments, **options: started.append(Demo(tmp_path, *arguments, **options)) or started[0]
    with suppress(ProcessLookupError):
        os.killpg(started[0].process.pid, signal.SIGKILL)


def test_from_a_terminal_it_opens_the_map_even_if_its_port_is_taken_and_ctrl_c_cleans_up(start):
    keyboard, terminal = os.openpty()
    with socket.create_server(("127.0.0.1", 0)) as taken, os.fdopen(keyboard), os.fdopen(terminal):
        demo = start("--port", taken.getsockname()[1], stdin=terminal)
        demo.wait_for("Ctrl-C")
        address, key = re.search(r"(http://127.0.0.1:\d+)/operator +\(key: (\w+)\)", demo.output).groups()
        eventually(lambda: demo.opened.exists() and demo.opened.read_text().strip() == address)
        with httpx.Client(
            base_url=address, headers={"Authorization": f"Bearer {key}"}, trust_env=False, timeout=60
        ) as client:
            assert "<html" in client.get("/").text
            assert "simulated" in client.get("/v1/guides/helsinki").json()["notice"]
            assert "water" in client.get("/v1/guides/helsinki/map/scenery/12/2331/1185").json()["shapes"]
            periods = client.get("/v1/guides/helsinki/activity").json()["periods"]
            assert sum(period["lists"] > 0 for period in periods) > 10
            models = client.get("/v1/guides/helsinki/info").json()["models"]
            assert [(model["name"], model["active"]) for model in models[:2]] == [("blend", False), ("default", True)]
            arms = client.get("/v1/guides/helsinki/experiment").json()["arms"]
            assert [arm["visitors"] > 50 for arm in arms] == [True, True]
        assert demo.stop(signal.SIGINT) == 0


def test_without_a_terminal_it_prints_sensible_answers_and_ends(start, cli, capsys, tmp_path):
    kept = tmp_path / "helsinki"
    run = start("--keep", kept)
    assert run.process.wait(400) == 0
    assert "Where next?" in run.output
    assert "nextstop demo --serve" in run.output
    assert not run.opened.exists()
    assert not list(run.scratch.glob("nextstop-*"))

    print_samples(kept, as_json=True)
    demo = json.loads(capsys.readouterr().out)
    assert "simulated" in demo["notice"]
    assert "OpenStreetMap contributors" in demo["notice"]
    sights, dinner, walk = (answer["suggestions"] for answer in demo["answers"])
    assert all(place["distance_km"] < 1 and place["extra"]["importance"] > 0.3 and place["reasons"] for place in sights)
    assert {place["category"] for place in dinner} == {"Restaurant"}
    assert len(walk) == 6
    assert min(place["extra"]["importance"] for place in walk[1:]) > 0.5
    (day,) = demo["plan"]["days"]
    assert [stop["meal"] for stop in day["stops"]].count("lunch") == 1
    assert len(day["stops"]) >= 3

    assert "simulated" in cli("info", kept).out
    assert "simulated" in cli("next", kept, "--json").err
    assert "simulated" in cli("route", kept, "Kiasma", "Ateneum").err
    assert {"streets", "basemap"} <= {part.name.split("-")[0] for part in (kept / "parts").iterdir()}
    before = nextstop.Guide.open(kept).info()
    assert cli("demo", "--keep", kept).status == 2
    assert nextstop.Guide.open(kept).info() == before


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGTERM])
def test_stopped_while_it_builds_it_ends_without_waiting_and_leaves_nothing(start, tmp_path, how):
    demo = start("--keep", tmp_path / "kept")
    demo.wait_for("Reading places")
    for builder in demo.builders():
        builder.suspend()  # as deaf as one that is compiling
    assert demo.stop(how) == 130
    assert not (tmp_path / "kept").exists()


def test_a_guide_that_cannot_be_kept_whole_leaves_nothing_in_the_way(cli, tmp_path, monkeypatch):
    def fill_the_disk(source, target, *rest, **options):
        copy(source, target, *rest, **options)
        if target == kept:
            raise OSError(errno.ENOSPC, "No space left on device")

    copy, kept = shutil.copytree, tmp_path / "kept"
    monkeypatch.setattr("nextstop.cli.demo.command.build", lambda folder, _: (folder / "parts").mkdir(parents=True))
    monkeypatch.setattr(shutil, "copytree", fill_the_disk)
    assert "No space left on device" in cli("demo", "--keep", kept).err
    assert list(kept.iterdir()) == []
