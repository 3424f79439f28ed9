"""Folders and logs that are copied, or restored from different moments."""

import json
import os
import shutil
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import polars as pl
import pytest
from support.forks import run_script
from support.tables import street, walks

import nextstop
from nextstop import GuideError
from nextstop.service.http.keys import operator_key


def places_of(guide, user):
    return "".join(visit["place_id"] for visit in guide.history(user)["visits"])


@pytest.fixture
def lane(tmp_path, database, opened):
    guide = opened(nextstop.Guide.create(tmp_path / "lane", street(), walks("ab")).path, database)
    guide.record("ann", "a", event_id="first")
    return guide


@pytest.mark.skipif(os.name == "nt", reason="is about POSIX locks")
def test_a_program_that_copies_its_open_guide_loses_no_later_event(tmp_path):
    def known_elsewhere():
        script = "import sys, nextstop; print(len(nextstop.Guide.open(sys.argv[1]).history('ann')['events']))"
        return int(subprocess.check_output([sys.executable, "-c", script, guide.path]))

    guide = nextstop.Guide.create(tmp_path / "g", street())
    guide.record("ann", "a")
    shutil.copytree(guide.path, tmp_path / "spare")  # closing a file releases all of a process's locks on it
    assert known_elsewhere() == 1

    guide.record("ann", "b")

    assert known_elsewhere() == 2


def test_a_copy_made_among_writers_holds_every_earlier_event(lane, database, opened, tmp_path, cli):
    done, stop = [], Event()

    def write():
        while not stop.is_set():
            done.append(lane.record("bob", "b"))
            lane.refresh()

    with ThreadPoolExecutor(1) as pool:
        writer, earlier = pool.submit(write), []
        try:
            for number in range(3):
                earlier.append(len(done))
                lane.copy(tmp_path / "backups" / str(number))
        finally:
            stop.set()
    writer.result()

    for number, count in enumerate(earlier):
        backup = opened(tmp_path / "backups" / str(number), database)
        assert places_of(backup, "ann") == "a"
        assert len(places_of(backup, "bob")) == len(backup.history("bob")["events"]) >= count
    options = ["--database", database] if database else []
    targets = tmp_path / "new", tmp_path / "new", lane.path / "inside"
    assert [cli("copy", lane.path, target, *options).status for target in targets] == [0, 2, 2]
    assert all(file.stat().st_mode & 0o077 == 0 for file in targets[0].glob("log/*"))


def test_events_at_places_that_an_old_folder_lacks_count_once_it_has_them(tmp_path, postgres, opened):
    new = nextstop.Guide.create(tmp_path / "new", street("ab"), database=postgres)
    old = opened(shutil.copytree(new.path, tmp_path / "old"), postgres)
    new.add(places=street("abcd"))
    for place in "acd":
        new.record("ann", place)
    old.refresh()
    assert places_of(old, "ann") == "a"

    old.add(places=street("abc"))
    assert places_of(old, "ann") == "ac"
    old.update_place("d", name="Place D")
    old.add(places=street("abcde"))
    assert places_of(old, "ann") == "acd"


def test_events_count_where_the_clock_is_behind_that_of_the_folder_s_last_machine(lane, database, opened, monkeypatch):
    (before,), ahead = lane.log.query("SELECT id FROM {log}clock")[0], time.time() + 3600
    with monkeypatch.context() as patch:
        patch.setattr(time, "time", lambda: ahead)
        lane.record("ann", "b", time="2024-01-01")
        lane.refresh()
    with lane.log.writing() as connection:  # as if restored from a backup
        connection.exec_driver_sql(lane.log.database.spelled("DELETE FROM {log}events WHERE id > ?"), (before,))
        connection.exec_driver_sql(lane.log.database.spelled("UPDATE {log}clock SET id = ?"), (before,))
    guide = opened(lane.path, database)

    assert guide.record("ann", "c")

    assert places_of(guide, "ann") == "bac"
    assert guide.refresh()
    assert places_of(guide, "ann") == "bac"


def test_a_guide_whose_log_is_lost_can_go_on_from_its_tables(lane, database, opened):
    lane.refresh()
    if database:
        with lane.log.writing() as connection:
            connection.exec_driver_sql(f"DROP SCHEMA nextstop_{lane.log.identity} CASCADE")
    lane.close()
    shutil.rmtree(lane.path / "log", ignore_errors=True)
    with pytest.raises(GuideError, match='set "log" to null in'):
        opened(lane.path, database).knows("ann")

    manifest = lane.path / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"log": None}))

    guide = opened(lane.path, database)
    assert not guide.record("ann", "a", event_id="first")
    assert guide.record("ann", "b")
    assert places_of(guide, "ann") == "ab"


def test_an_old_folder_with_its_own_log_undoes_nothing_on_the_server(tmp_path, postgres, opened):
    guide = nextstop.Guide.create(tmp_path / "g", street(), walks("ab"))
    guide.record("ann", "c", "dismiss")
    guide.close()
    spare = opened(shutil.copytree(guide.path, tmp_path / "spare"))
    spare.forget("u0")
    spare.update_place("a", name="Old")
    spare.close()
    backup = shutil.copytree(spare.path, tmp_path / "backup")
    live = opened(guide.path, postgres)
    live.record("ann", "c", "click")
    assert not opened(spare.path, postgres).knows("u0")
    live.record("u0", "d")
    live.update_place("a", name="New")

    restored = opened(backup, postgres)

    for each in (restored, live):
        each.refresh()
        assert (places_of(each, "u0"), each.place("a").name) == ("d", "New")
        assert each.loaded_version().context("ann").dismissed == ()


def test_an_import_still_knows_its_visit_after_an_opinion_has_amended_it(lane, tmp_path):
    lane.record("u0", "a", "click", rating=2, text="Loud.")
    exported = lane.export(tmp_path / "out")[1]
    lane.record("u0", "a", "click", rating=3)

    for same in (walks("ab"), exported):
        assert lane.add(visits=same).files[0].kept == 0
    assert [visit["rating"] for visit in lane.history("u0")["visits"]] == [3, None]
    assert lane.add(visits=walks("ab").with_columns(rating=pl.lit(5))[1]).files[0].kept == 1


def test_a_copy_leaves_out_the_operator_s_key(lane, tmp_path):
    key = operator_key(lane.path)

    lane.copy(tmp_path / "copy")

    assert operator_key(tmp_path / "copy") != key


@pytest.mark.skipif(os.name == "nt", reason="forks")
def test_a_killed_copy_leaves_no_hidden_folder_of_visits(lane, database, tmp_path):
    script = """
import os, sys, nextstop.guide
from support.forks import die_at, forked, was_killed
def copy():
    guide = nextstop.Guide.open(sys.argv[1], sys.argv[3] or None)
    die_at(step, os.path.dirname(sys.argv[1]))
    guide.copy(sys.argv[2] + "/copy")
for step in (10, 40, 80):
    assert was_killed(forked(copy)) and not os.listdir(sys.argv[2])
"""
    (tmp_path / "backups").mkdir()
    run_script(script, lane.path, tmp_path / "backups", database or "")
    assert list(lane.path.glob("parts/copy-*"))

    lane.forget("u0")

    assert not list(lane.path.glob("parts/copy-*"))
