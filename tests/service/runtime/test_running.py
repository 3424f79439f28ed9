"""Starting, stopping, and keeping up with a guide that changes."""

import os
import shutil
import signal
import socket
import stat
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import psutil
from support.servers import KEY, eventually, serving

import nextstop
from nextstop.storage.latest import Latest

PLAN = {"start": "p1", "first_day": "2027-04-03", "time_limit": 0.05}


def gone(processes):
    def is_gone(process):
        try:
            return process.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    return all(map(is_gone, processes))


def logged(guide):
    return {list_id for (list_id,) in guide.log.query("SELECT list_id FROM {log}lists")}


def assert_stops_cleanly(server, guide, client, stop):
    """It writes the lists, says nothing, and leaves no process."""
    client.post("plan", json=PLAN).raise_for_status()  # so that a helper runs
    family, said = server.family(), server.output
    lists = {client.post("recommend").json()["list_id"] for _ in range(5)}
    server.process.send_signal(stop)
    assert server.process.wait(60) == (0 if stop == signal.SIGTERM else -stop)
    eventually(lambda: gone(family))
    assert server.output == said
    assert logged(guide) >= lists


def test_each_guide_has_its_own_key_and_killing_a_worker_or_the_parent_is_harmless(copy, lane, tmp_path):
    other = shutil.copytree(lane, tmp_path / "lane")
    with serving(copy.path, other, key=None) as server:
        file = copy.path / "api-key"
        key = file.read_text().strip()
        assert stat.S_IMODE(file.stat().st_mode) == 0o600
        assert str(file) in server.output
        assert key not in server.output
        assert [server.client(key, name).get("info").status_code for name in ("copy", "lane")] == [200, 401]
        metrics = server.client(key).get(f"{server.url}/metrics").text
        assert ('guide="copy"' in metrics, 'guide="lane"' in metrics) == (True, False)

        server.client(key).post("plan", json=PLAN).raise_for_status()  # so that it dies with a helper
        [worker] = server.workers()
        os.kill(worker.pid, signal.SIGKILL)
        eventually(lambda: gone([worker]))
        assert server.client(key).post("recommend").status_code == 200  # from its replacement
        assert_stops_cleanly(server, copy, server.client(key), signal.SIGKILL)


def test_a_new_model_is_taken_up_without_a_failed_request_and_sigterm_is_clean(copy):
    asked = {"user": "u3", "at": None}

    def served(client):
        return [
            each["place_id"] for each in client.post("recommend", json=asked).raise_for_status().json()["suggestions"]
        ]

    with serving(copy.path, "--exploration", 0) as server, ThreadPoolExecutor() as pool:
        before, done, client = served(server.operator), Event(), server.client(KEY)

        def keep_asking():
            while not done.wait(0.01):
                served(client)

        asking = pool.submit(keep_asking)
        try:
            copy.train("popular", activate=True)
            after = [each.place_id for each in copy.recommend(**asked)]
            assert after != before
            eventually(lambda: served(server.operator) == after)
        finally:
            done.set()
        asking.result()
        assert_stops_cleanly(server, copy, client, signal.SIGTERM)
        assert len(server.output.splitlines()) == 2, server.output


def test_the_old_version_answers_while_a_new_one_is_slow_to_warm_or_broken(copy, monkeypatch):
    monkeypatch.setattr("nextstop.storage.latest._PATIENCE_SECONDS", 0.01)
    monkeypatch.setattr("nextstop.storage.latest._RETRY_SECONDS", 0.01)
    latest, warm, attempts = Latest(copy.path, lambda snapshot: snapshot.manifest.revision), Event(), []
    old = latest.get()

    def warming(revision):
        attempts.append(revision)
        if len(attempts) == 2:
            raise nextstop.GuideError("half copied")
        if revision != old:
            warm.wait()

    latest.keep_warm(warming)
    copy.train("popular", activate=True)
    eventually(lambda: latest.get() != old or len(attempts) == 3)
    assert latest.get() == old
    warm.set()
    eventually(lambda: latest.get() > old)


def test_a_caller_waits_for_the_newest_version_although_an_older_one_is_loading(copy, monkeypatch):
    class Loaded(Event):
        def wait(self, seconds):
            if is_patient:  # and only now may the older load end
                asked.set()
                super().wait()

    is_patient = False
    monkeypatch.setattr("nextstop.storage.latest.Event", Loaded)
    latest, loading, asked = Latest(copy.path, lambda snapshot: snapshot.manifest.revision), Event(), Event()
    old = latest.get()
    latest.keep_warm(lambda revision: revision == old or (loading.set(), asked.wait()))
    copy.update_place("p1", name="First")
    assert latest.get() == old
    loading.wait()
    copy.update_place("p1", name="Second")
    is_patient = True
    assert latest.get() == copy.loaded_version().snapshot.manifest.revision


def test_what_cannot_start_says_why(cli, trained, tmp_path, monkeypatch):
    monkeypatch.setenv("NEXTSTOP_API_KEY", KEY)
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        for arguments, words in [
            (["--workers", 2], f"Port {port} of 127.0.0.1 is in use"),
            ([tmp_path / "town"], "would both be served as 'town'"),
            ([tmp_path / "none"], "There is no guide at"),
            (["--allow-origin", "*"], "'*' is not an origin"),
            (["--tiles", "https://tiles.test; script-src *"], "--tiles is an address"),
            (["--workers", 0], "--workers must be"),
        ]:
            ran = cli("serve", trained.path, *arguments, "--port", port)
            assert (ran.status, words in ran.err) == (2, True), ran.err


def test_a_damaged_guide_is_refused_with_the_cause(cli, copy):
    next((copy.path / "parts").glob("crowd-*/*.npy")).write_bytes(b"")
    ran = cli("serve", copy.path, "--port", 0)
    assert (ran.status, "is damaged" in ran.err) == (2, True)
