"""Several folders on one PostgreSQL database, and the way there from SQLite."""

import shutil
from urllib.parse import urlsplit

import pytest
import sqlalchemy as sa
from support.relay import relayed
from support.tables import ids, street, walks

import nextstop
from nextstop import GuideError, NextstopError
from nextstop.storage.log import schema


def places_of(guide, user):
    return [visit["place_id"] for visit in guide.history(user)["visits"]]


def test_replicas_share_events_at_once_and_changed_places_at_their_next_refresh(replicas):
    here, there = replicas
    top = there.recommend(at=None)[0].place_id

    here.record("ann", "p1", event_id="e")
    assert there.knows("ann")
    assert not there.record("ann", "p1", event_id="e")
    assert not there.refresh(urgent=True)
    here.update_place(top, closed=True)
    assert there.refresh(urgent=True)

    assert top not in ids(there.recommend(at=None))
    assert there.recommend("ann", at=None) == here.recommend("ann", at=None)


def test_two_guides_of_one_name_keep_apart(tmp_path, postgres):
    one, other = (nextstop.Guide.create(tmp_path / name / "town", street(), database=postgres) for name in "ab")
    one.record("ann", "a")
    assert (one.knows("ann"), other.knows("ann")) == (True, False)


def test_a_guide_is_never_used_without_its_database(replicas, postgres, cli, monkeypatch, tmp_path):
    guide, earlier = replicas[0], nextstop.Guide.open(replicas[0].path)
    guide.record("ann", "p1")
    town, visits = guide.path, guide.export(tmp_path / "out")[1]

    for command in (
        ["train", town],
        ["export", town, "--tables", tmp_path / "again"],
        ["next", town],
        ["info", town],
        ["forget", town, "ann"],
        ["import", town, "--visits", visits],
    ):
        ran = cli(*command)
        assert (ran.status, "NEXTSTOP_DATABASE" in ran.err) == (2, True), command
    with pytest.raises(GuideError, match="NEXTSTOP_DATABASE"):
        earlier.recommend("ann")
    with pytest.raises(GuideError, match="Give the database that it logs to"):
        nextstop.Guide.open(town, urlsplit(postgres)._replace(path="/template1").geturl()).recommend("ann")
    monkeypatch.setenv("NEXTSTOP_DATABASE", postgres)
    assert cli("info", town, "--json").json["events"] == 1


def test_the_password_is_neither_stored_nor_printed(copy, postgres, cli):
    with relayed(postgres) as relay:
        address = urlsplit(relay.url)
        password = address.password or "hunter2"

        def url(ending=""):
            return address._replace(netloc=f"{address.username}:{password}{ending}@127.0.0.1:{address.port}").geturl()

        assert cli("record", copy.path, "ann", "p1", "--database", url()).status == 0
        relay.state = "down"
        for wrong in (url(), url("%zz"), url().replace("postgresql", "mysql")):
            ran = cli("record", copy.path, "ann", "p1", "--database", wrong)
            assert (ran.status, password in ran.out + ran.err) == (2, False)
    assert not any(password.encode() in file.read_bytes() for file in copy.path.rglob("*") if file.is_file())


def test_moving_to_a_server_loses_nothing(tmp_path, postgres, opened):
    old = nextstop.Guide.create(tmp_path / "g", street(), walks("ab", "cd"))
    old.record("ann", "a", event_id="folded")
    old.forget("u1")
    old.record("ann", "b", event_id="unfolded")
    old.record("ann", "c", "dismiss")
    old.save_plan("ann", {"days": 1})
    old.live.offer("ann")
    old.log.flush()
    history, answer = old.history("ann"), old.recommend("ann", at=None)

    moved = opened(old.path, postgres)

    assert (moved.history("ann"), moved.recommend("ann", at=None)) == (history, answer)
    assert moved.saved_plan("ann") == {"days": 1}
    assert not moved.record("ann", "b", event_id="unfolded")
    assert moved.add(visits=walks("ab", "cd")).files[0].kept == 0
    moved.live.offer("ann")
    moved.log.flush()
    with moved.log.reading() as connection:
        assert connection.scalars(sa.select(schema.lists.c.id).order_by("id")).all() == [1, 2]
    assert not list((old.path / "log").glob("events*"))
    for late in (lambda: old.record("ann", "d"), lambda: old.recommend("ann")):
        with pytest.raises(NextstopError, match="PostgreSQL"):
            late()


def test_copies_that_went_their_own_ways_on_sqlite_come_together(tmp_path, postgres, opened):
    one = nextstop.Guide.create(tmp_path / "one", street(), walks("ab"))
    one.record("ann", "a")
    one.record("eve", "a")
    one.close()
    other = opened(shutil.copytree(one.path, tmp_path / "other"))
    one.record("ann", "b")
    other.record("ann", "c")
    other.forget("eve")
    one.record("ann", "d")
    other.record("ann", "e")
    one.refresh()
    other.refresh()

    moved = [opened(guide.path, postgres) for guide in (one, other)]
    for guide in moved:
        assert guide.knows("ann")

    for guide in moved:
        assert places_of(guide, "ann") == list("abcde")
        assert guide.history("eve") == {"visits": [], "events": []}
        assert guide.refresh()
        assert guide.info()["visits"] == 2 + 5
