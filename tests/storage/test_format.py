"""A guide that an earlier version wrote still opens. A newer or a damaged one is refused with the cause."""

import json
import shutil
import sqlite3
from contextlib import closing

import pytest
from support.format_1 import ARCHIVE, answers

import nextstop
from nextstop import GuideError


@pytest.fixture
def kept(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    return tmp_path / "town"


def flipped(content):
    return content[:-9] + bytes([content[-9] ^ 1]) + content[-8:]


def test_a_guide_of_format_1_holds_what_it_held(kept, database):
    expected = json.loads((kept.parent / "answers.json").read_text())

    found = answers(nextstop.Guide.open(kept, database))

    assert [found[name] for name in ("plan", "counts")] == [expected[name] for name in ("plan", "counts")]
    for kind, rows in expected["history"].items():
        assert all(old.items() <= row.items() for old, row in zip(rows, found["history"][kind], strict=True))
    assert found["numbers"][-3:] == pytest.approx(expected["numbers"][-3:], abs=1e-3)  # stars
    assert all(found["places"])


def test_a_guide_of_format_1_goes_on_learning(kept):
    guide = nextstop.Guide.open(kept)
    assert not guide.record("ann", "p1", event_id="folded")
    assert guide.record("ann", "p4")

    assert guide.train("popular")[0]["visits"] == guide.models()[0]["visits"] + 2
    assert [visit["place_id"] for visit in guide.history("ann")["visits"]] == ["p1", "p3", "p4"]


def test_a_newer_log_is_refused_and_left_alone(kept):
    with closing(sqlite3.connect(kept / "log/events.sqlite")) as connection, connection:
        connection.execute("UPDATE alembic_version SET version_num = '7'")
    before = (kept / "log/events.sqlite").read_bytes()

    with pytest.raises(GuideError, match=r"has schema 7, and this nextstop reads up to schema 2\. Upgrade"):
        nextstop.Guide.open(kept)
    assert (kept / "log/events.sqlite").read_bytes() == before


@pytest.mark.parametrize(
    ("pattern", "damage", "message"),
    [
        ("parts/model-*/weights.safetensors", flipped, "weights.safetensors is not as it was written"),
        ("parts/tables-*/visits.parquet", flipped, "visits.parquet is not as it was written"),
        ("parts/crowd-*/facts.npy", flipped, "facts.npy is not as it was written"),
        ("parts/tables-*/visits/records.npy", lambda content: content[:-40], r"records.npy has \d+ bytes instead of"),
        ("parts/text-*/fields.npy", None, "damaged.*fields.npy"),
        ("manifest.json", lambda content: content[:-40], "manifest.json is damaged"),
        ("log/events.sqlite", lambda content: content[:20_000], "events.sqlite is damaged"),
        ("log/events.sqlite", lambda content: b"junk" + content[4:], "events.sqlite is damaged"),
        ("log/events.sqlite", lambda content: b"", "has an event log, and it is not in"),
        ("log/events.sqlite", None, "has an event log, and it is not in"),
    ],
)
def test_a_damaged_file_is_named(kept, cli, pattern, damage, message):
    file = next(kept.glob(pattern))
    file.write_bytes(damage(file.read_bytes())) if damage else file.unlink()

    with pytest.raises(GuideError, match=f"{message}.*Restore"):
        nextstop.Guide.open(kept)
    assert cli("info", kept).status == 2


def test_damage_that_opening_does_not_reach_is_found_before_it_spreads(kept, cli, monkeypatch):
    nextstop.Guide.open(kept).close()
    monkeypatch.setattr("nextstop.guide.CHECKED_ON_OPENING", 0)
    file = next(kept.glob("parts/tables-*/visits.parquet"))
    file.write_bytes(flipped(file.read_bytes()))
    guide = nextstop.Guide.open(kept)

    with pytest.raises(GuideError, match=r"visits\.parquet is not as it was written"):
        guide.refresh()
    assert "visits.parquet" in cli("info", kept).err


def damage_table(guide, name):
    file = guide / "log/events.sqlite"
    with closing(sqlite3.connect(file)) as connection:
        (page,) = connection.execute("SELECT rootpage FROM sqlite_master WHERE name = ?", (name,)).fetchone()
    with file.open("r+b") as stream:
        stream.seek((page - 1) * 4096)
        stream.write(b"\xff" * 100)


def test_a_damaged_page_of_the_log_is_refused_when_it_is_read(kept):
    damage_table(kept, "events")

    with pytest.raises(GuideError, match=r"events\.sqlite is damaged"):
        nextstop.Guide.open(kept).recommend("ann")


def test_info_finds_damage_in_the_log_that_no_request_reaches(kept, cli):
    damage_table(kept, "leases")

    ran = cli("info", kept)

    assert (ran.status, "events.sqlite is damaged" in ran.err) == (2, True)
