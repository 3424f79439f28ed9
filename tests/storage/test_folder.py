import json
import os
import shutil
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from support.tables import guide_of, ids, street, walks

import nextstop
from nextstop.core.ids import Ids
from nextstop.storage.log.event_log import EventLog

# Dies at the given flush to disk. The last two come just before and just after the manifest is replaced.
KILLED = """
import os, signal, sys, nextstop, nextstop.training.fitting, nextstop.maintenance.ingest
folder, visits, action = sys.argv[1:]
for line in sys.stdin:
    if child := os.fork():
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), flush=True)
        continue
    flushes = iter(range(int(line)))
    os.fsync = lambda _: next(flushes, None) is None and os.kill(os.getpid(), signal.SIGKILL)
    guide = nextstop.Guide.open(folder)
    guide.add(visits=visits) if action == "import" else guide.train("nearest", activate=True)
    os._exit(0)
"""


def files(folder):
    return {path: path.read_bytes() for path in folder.rglob("*") if path.is_file()}


@pytest.mark.skipif(os.name != "posix", reason="needs fork and SIGKILL")
@pytest.mark.parametrize("action", ["import", "train"])
def test_a_kill_leaves_the_old_guide_or_the_new(tmp_path, action):
    guide = guide_of(tmp_path, street(), walks("af", "f"), "popular")
    walks("c", "c", "c").write_csv(tmp_path / "more.csv")

    def state():
        opened = nextstop.Guide.open(guide.path)
        return opened.info()["visits"], len(opened.models()), opened.recommend(near=(60.01, 25))[0].place_id

    old, new = state(), {"import": (6, 1, "c"), "train": (3, 2, "b")}[action]
    flushes = len(list(guide.path.glob("parts/*/**/*"))) + 3 if action == "import" else 4
    program = [sys.executable, "-c", KILLED, guide.path, tmp_path / "more.csv", action]
    seen = []
    with subprocess.Popen(program, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True) as writer:
        for flush in (0, flushes // 2, *range(flushes - 3, flushes + 4)):
            print(flush, file=writer.stdin, flush=True)
            assert int(writer.stdout.readline()) == -signal.SIGKILL
            seen.append(state())
            if seen[-1] != old:
                break
    assert seen == [old] * (len(seen) - 1) + [new]
    assert len(seen) > 2
    guide.train("markov")  # the lock is free, and the debris goes
    assert len(list(guide.path.glob("parts/*-*"))) == 2 + len(guide.models())


def test_writers_at_once_lose_nothing(tmp_path):
    guide = guide_of(tmp_path, street())
    commands = [["train", guide.path, "--model", "popular"]]
    for number, path in enumerate(("ab", "cd", "ef")):
        walks(path).write_csv(tmp_path / f"{number}.csv")
        commands.append(["import", guide.path, "--visits", tmp_path / f"{number}.csv"])
    writers = [subprocess.Popen([sys.executable, "-m", "nextstop", *command]) for command in commands]
    assert [writer.wait() for writer in writers] == [0] * 4
    assert (guide.info()["visits"], len(guide.models())) == (6, 1)


def test_requests_go_on_while_the_guide_is_rewritten(tmp_path):
    guide = guide_of(tmp_path, street("ab"))
    with ThreadPoolExecutor(1) as pool:
        writing = pool.submit(lambda: [guide.add(street([f"new{number}"])) for number in range(12)])
        sizes = []
        while not writing.done():
            sizes.append(len(nextstop.Guide.open(guide.path).recommend(k=99)))
    writing.result()
    assert sizes == sorted(sizes)
    assert len(guide.recommend(k=99)) == 14


@pytest.mark.parametrize("removed", ["crowd-*/xyz.npy", "crowd-*/*.npy", "tables-*/stays/minutes.npy"])
def test_a_request_that_meets_a_half_removed_version_answers_from_the_next(tmp_path, monkeypatch, removed):
    guide = guide_of(tmp_path, street("ab"))

    def overtake(*_):
        monkeypatch.undo()
        files = list(guide.path.glob(f"parts/{removed}"))
        monkeypatch.setattr(shutil, "rmtree", lambda *_, **__: None)
        guide.add(street("c"))
        for file in files:
            file.unlink()

    reader = nextstop.Guide.open(guide.path)
    monkeypatch.setattr(EventLog, "follow", overtake)  # called between reading the tables and the rest
    assert sorted(ids(reader.recommend())) == ["a", "b", "c"]


def test_files_that_macos_adds_to_a_copy_are_ignored(copy):
    expected = copy.recommend(at=None)
    for file in list(copy.path.glob("parts/**/*.npy")):
        file.with_name(f"._{file.name}").write_bytes(b"\0\5\26\7")
    assert nextstop.Guide.open(copy.path).recommend(at=None) == expected


def test_bad_input_leaves_the_guide_as_it_was(tmp_path):
    guide = guide_of(tmp_path, street(), walks("ab"))
    before = files(guide.path)
    with pytest.raises(nextstop.InputError, match="time"):
        guide.add(street("xy"), walks("xy").drop("time"))
    assert files(guide.path) == before


def test_earlier_models_can_be_made_active_again(tmp_path, cli):
    guide = guide_of(tmp_path, street(), walks("f", "f"), "popular")
    assert not guide.train("nearest")[0]["active"]
    assert ids(guide.recommend(near=(60, 25), k=1)) == ["f"]
    assert [model["active"] for model in cli("activate", guide.path, "nearest", "--json").json] == [False, True]
    assert ids(guide.recommend(near=(60, 25), k=1)) == ["a"]
    guide.activate(1)
    assert ids(guide.recommend(near=(60, 25), k=1)) == ["f"]
    with pytest.raises(nextstop.RequestError, match=r"1 \(popular\), 2 \(nearest\)"):
        guide.activate(3)


def test_a_name_makes_each_job_s_model_of_that_name_active(copy):
    copy.train("popular", activate=True)
    copy.activate("default")
    assert [model["name"] for model in copy.models() if model["active"]] == ["default"] * 3


class Forgetful(nextstop.Ranker):
    def fit(self, data, run):
        self.learned = data.places.lat

    def score(self, crowd, context, places):
        return self.learned[places]


class Demanding(Forgetful):
    def __init__(self, argument):
        self.argument = argument


@pytest.mark.parametrize(
    ("model", "message"),
    [
        (Forgetful(), "lose learned"),
        (Demanding(1), "without arguments"),
        (type("InAScript", (Forgetful,), {"__module__": "__main__"}), "importable module"),
    ],
)
def test_a_model_that_could_not_be_loaded_again_is_not_kept(tmp_path, model, message):
    guide = guide_of(tmp_path, street())
    with pytest.raises(nextstop.RequestError, match=message):
        guide.train(model)
    assert guide.models() == []


def test_a_lost_manifest_does_not_let_an_import_wipe_the_guide(tmp_path):
    guide = guide_of(tmp_path, street(), walks("ab"))
    (guide.path / "manifest.json").unlink()
    before = files(guide.path)
    with pytest.raises(nextstop.GuideError, match="lost its manifest"):
        nextstop.Guide.create(guide.path, street())
    assert files(guide.path) == before


def test_a_guide_is_not_made_over_another(tmp_path):
    guide = guide_of(tmp_path, street())
    with pytest.raises(nextstop.GuideError, match="already a guide"):
        nextstop.Guide.create(guide.path, street("x"))


def test_a_missing_newer_or_damaged_guide_is_refused_with_the_cause(tmp_path):
    with pytest.raises(nextstop.GuideError, match="no guide at"):
        nextstop.Guide.open(tmp_path)
    guide = guide_of(tmp_path, street(), walks("ab"))
    next(guide.path.glob("parts/*/visits/records.npy")).write_bytes(b"cut")
    with pytest.raises(nextstop.GuideError, match=r"damaged.*records\.npy"):
        nextstop.Guide.open(guide.path)
    (guide.path / "manifest.json").write_text(json.dumps({"format": 99}))
    with pytest.raises(nextstop.GuideError, match=r"format 99.*Upgrade"):
        nextstop.Guide.open(guide.path)


@pytest.mark.skipif(os.name != "posix", reason="needs permission bits")
def test_other_accounts_cannot_read_the_visits(tmp_path):
    assert (guide_of(tmp_path, street(), walks("ab")).path / "parts").stat().st_mode & 0o077 == 0


def test_ids_with_the_same_hash_stay_apart():
    known = Ids.of(["plumless", "buckeroo"])  # their CRC-32 is the same
    assert [known.find(each) for each in ("buckeroo", "plumless", "other")] == [1, 0, None]
