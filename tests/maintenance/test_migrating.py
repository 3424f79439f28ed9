"""A guide in use, as release 0.1.0 stored it, opens whole: also when read-only, among kills, and twice at once."""

import json
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import pytest
import sqlalchemy as sa
from alembic import command
from alembic.config import Config
from support.forks import run_script
from support.format_1_in_use import ARCHIVE, AT
from support.map_files import point

import nextstop
from nextstop.geo.basemap.tiles import Tile
from nextstop.geo.travel import travel_times
from nextstop.models import format_1
from nextstop.models.signal_names import CANDIDATE_NAMES, REQUEST_NAMES, Alignment
from nextstop.serving.loaded_version import load_model
from nextstop.signals.crowd import Crowd
from nextstop.storage.manifest import Manifest
from nextstop.storage.versions import PART_VERSIONS

SOME = np.arange(12)
COUNTS = ("places", "visits", "users", "ratings", "reviews", "events")
_READ_ONLY = """
import os, sys, nextstop, pytest
def answers(guide):
    return guide.recommend("u1", at=None, like="museum"), guide.history("u1"), guide.saved_plan("u1"), guide.info()
expected = answers(nextstop.Guide.open(sys.argv[1]))
if os.geteuid() == 0:  # who may write anywhere
    os.setuid(65534)
guide = nextstop.Guide.open(sys.argv[2])
assert answers(guide) == expected
with pytest.raises(nextstop.NextstopError, match="permissions"):
    guide.record("ann", "p2")
with pytest.raises(nextstop.NextstopError, match="permissions"):
    guide.activate(1)
"""
_KILLS = """
import sys, nextstop
from nextstop.maintenance.migrations import rebuilding
from support.forks import die_at, forked, was_killed
path, database = sys.argv[1], sys.argv[2] or None
def upgrade():
    die_at(step, path)
    nextstop.Guide.open(path, database).info()
step = 3
while was_killed(forked(upgrade)):
    step += 1 + step * 2 // 3
print(step)
"""


@pytest.fixture
def old(tmp_path, monkeypatch):
    monkeypatch.setenv("NEXTSTOP_ENCODER", "nothing/is-fetched")
    shutil.unpack_archive(ARCHIVE, tmp_path)
    return tmp_path / "town"


@pytest.fixture
def expected(old):
    return json.loads((old.parent / "answers.json").read_text())


@pytest.fixture
def database(database, old):
    """On PostgreSQL, the log is there already. `test_format` moves one there as it is opened."""
    if database:
        move_log_as_the_release_did(old, database)
    return database


def assert_whole(guide, expected):
    info = guide.info()
    assert (info["format"], [info[name] for name in COUNTS]) == (2, [expected["info"][name] for name in COUNTS])
    assert [(model["id"], model["active"]) for model in info["models"]] == [
        (model["id"], model["active"]) for model in expected["info"]["models"]
    ]
    assert guide.saved_plan("u1").items() >= expected["plan"].items()
    assert guide.place("p9").opening_hours == "Mo-Su 10:00-12:00"
    guide.activate(1)  # any writer removes what a killed one left
    parts = {part.name for part in (guide.path / "parts").iterdir() if part.is_dir()}
    assert parts == Manifest.read(guide.path).folders()


def test_it_opens_whole(old, expected, database, opened):
    guide = opened(old, database)

    assert_whole(guide, expected)
    assert guide.recommend(like="museum", at=None)
    streets, (lat, lon) = guide.loaded_version().destination.streets, np.array([point(0, 0), point(600, 17)]).T
    assert travel_times(lat, lon, streets=streets).minutes == pytest.approx(np.array(expected["walk"]))
    assert "park" in guide.map.scenery(Tile(14, 9557, 8191))["shapes"]
    assert guide.plan("p0", "2026-06-01", must=["p1"], keep=expected["plan"]["plan"], time_limit=0.05).days
    assert [(update["verdict"], update["live"]) for update in guide.live.updates()] == [("accepted", True)]
    report = guide.live.experiment_report()
    assert ([arm["name"] for arm in report["arms"]], report["stopped"]) == (["default", "popular"], None)
    assert sum(arm["visitors"] for arm in report["arms"]) == 4
    assert guide.live.offer("u1", at=AT).suggestions


def move_log_as_the_release_did(guide, url):
    """Its tables come from the first migration alone."""
    manifest = json.loads((guide / "manifest.json").read_text())
    schema, config = f"nextstop_{manifest['identity']}", Config()
    config.set_main_option("script_location", "nextstop.storage.log:migrations")
    file, server = (
        sa.create_engine(address, poolclass=sa.NullPool)
        for address in (f"sqlite:///{guide}/log/events.sqlite", url.replace("postgresql:", "postgresql+psycopg:"))
    )
    with file.connect() as source, server.begin() as target:
        target.exec_driver_sql(f"CREATE SCHEMA {schema}; SET search_path = {schema}")
        config.attributes["connection"] = target
        command.upgrade(config, "1")
        (tables := sa.MetaData()).reflect(target)
        for table in tables.sorted_tables:
            target.execute(table.delete())
            if (
                rows := source.execute(sa.Table(table.name, sa.MetaData(), autoload_with=source).select())
                .mappings()
                .all()
            ):
                target.execute(table.insert(), list(map(dict, rows)))
    shutil.rmtree(guide / "log")
    (guide / "manifest.json").write_text(json.dumps(manifest | {"log": "postgresql"}))


def test_its_models_and_its_live_update_score_as_they_did(old, expected, opened):
    """Given the same themes: a place's theme now leaves out the reviews of too few writers."""
    themes = {
        name: np.load(*old.glob(f"parts/crowd-*/{name}.npy")) for name in ("themes", "theme_basis", "usual_review")
    }
    guide = opened(old)
    loaded = guide.loaded_version()
    crowd = Crowd.from_bundle(loaded.recommender.crowd.to_bundle() | themes)
    contexts = [loaded.context("u1", at=AT, revisits=each) for each in (False, True)]

    for stored in loaded.snapshot.manifest.models:
        model = load_model(loaded.snapshot, stored)
        if stored.job != "router":
            score = model.score if stored.job == "ranker" else model.stars
            found = np.array([score(crowd, context, SOME) for context in contexts])
            assert found == pytest.approx(np.array(expected["scores"][str(stored.id)]), abs=0.01), stored.name
    scoring = loaded.recommender.ranker.score_in_detail(crowd, contexts[0], SOME)
    steered = guide.live.recommender(loaded).actor.steer(scoring, SOME, contexts[0]).scores
    assert steered == pytest.approx(np.array(expected["steered"]), abs=0.01)
    assert [place.place_id for place in guide.route("p1", "p2", 5)] == expected["route"]


def test_no_signal_that_a_released_model_reads_has_gone():
    assert set(format_1.SIGNALS["candidate"]) <= set(CANDIDATE_NAMES)
    assert set(format_1.SIGNALS["request"]) <= set(REQUEST_NAMES)


def test_weights_follow_their_signals_and_a_new_one_weighs_nothing():
    weights = np.array([[9.0, 1, 2, 8], [9, 3, 4, 8]])

    moved = Alignment(["near", "famous"], ["famous", "open", "near"]).apply(weights, axis=1, start=1)

    assert moved.tolist() == [[9, 2, 0, 1, 8], [9, 4, 0, 3, 8]]
    with pytest.raises(nextstop.GuideError, match="reads the signal famous"):
        Alignment(["near", "famous"], ["near"]).apply(weights, axis=1)


@pytest.mark.parametrize("kind", PART_VERSIONS)
def test_a_part_of_another_version_is_rebuilt_with_those_made_from_it(copy, monkeypatch, kind):
    before, answer = Manifest.read(copy.path).parts, copy.recommend("u1", at=None, like="quiet")
    monkeypatch.setitem(PART_VERSIONS, kind, "next")

    guide = nextstop.Guide.open(copy.path)

    after = Manifest.read(copy.path).parts
    assert guide.recommend("u1", at=None, like="quiet") == answer
    assert (after[kind] != before[kind], after["crowd"] != before["crowd"]) == (True, True)
    assert (after["tables"] == before["tables"]) == (kind != "tables")
    assert Manifest.read(nextstop.Guide.open(copy.path).path).parts == after


@pytest.mark.skipif(os.name == "nt", reason="uses POSIX permissions")
def test_a_read_only_copy_answers_alike_and_stays_as_it_is(old, monkeypatch):
    with tempfile.TemporaryDirectory() as folder:  # which another user can reach
        frozen, scratch = shutil.copytree(old, Path(folder) / "town"), Path(folder) / "scratch"
        for path in (Path(folder), frozen, *frozen.rglob("*")):
            path.chmod(0o755 if path == Path(folder) else 0o555)
        scratch.mkdir()
        scratch.chmod(0o777)
        monkeypatch.setenv("TMPDIR", str(scratch))

        run_script(_READ_ONLY, old, frozen)

        assert (Manifest.read(frozen).format, list(scratch.iterdir())) == (1, [])


def test_two_processes_open_it_at_once(old, expected, database, opened):
    script = "import sys, nextstop.guide; input('\\n'); print(nextstop.Guide.open(*sys.argv[1:]).info()['events'])"
    arguments = [sys.executable, "-c", script, old, *([database] if database else [])]
    both = [subprocess.Popen(arguments, stdin=subprocess.PIPE, stdout=subprocess.PIPE, bufsize=0) for _ in range(2)]
    for process in both:
        process.stdout.readline()
    for process in both:
        process.stdin.write(b"\n")

    assert [int(process.communicate()[0]) for process in both] == [expected["info"]["events"]] * 2
    assert_whole(opened(old, database), expected)


@pytest.mark.skipif(os.name == "nt", reason="forks")
def test_no_kill_tears_the_migration(old, expected, database, opened):
    assert int(run_script(_KILLS, old, database or "")) > 100

    assert_whole(opened(old, database), expected)
