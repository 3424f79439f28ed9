"""A visit that was marked by mistake can be taken back."""

import time

import polars as pl
import pytest
from support.tables import street, walks
from support.traces import traces

import nextstop
from nextstop import RequestError
from nextstop.core.feedback import Event
from nextstop.online.reactions import read_feedback


def visits(guide, user):
    return [(visit["place_id"], visit["rating"], visit["text"]) for visit in guide.history(user)["visits"]]


@pytest.mark.parametrize("folded", [False, True])
def test_a_retraction_leaves_the_visitor_as_before(guide, folded):
    guide.record_all([{"user": "ann", "place_id": "p9", "rating": 3}] * 60)  # so that requests keep the history

    def state():
        context = guide.loaded_version().context("ann")
        return visits(guide, "ann"), context.history["place"].tolist(), context.history["rating"].tolist()

    guide.record("ann", "p1", rating=4, text="Calm.", time="2026-03-01T10:00")
    guide.record("ann", "p2", rating=3, time="2026-03-03T10:00")
    before, count = state(), guide.info()["visits"]
    guide.record("ann", "p1", rating=1, text="A slip.", time="2026-03-02T10:00")
    if folded:
        guide.refresh()
    assert state() != before
    guide.record("ann", "p1", "retract")
    guide.record("ann", "p3", "retract")  # never visited
    assert state() == before
    guide.refresh()
    assert (state(), guide.info()["visits"]) == (before, count)


def test_an_opinion_after_a_retraction_is_a_new_visit(guide):
    guide.record("ann", "p1", text="A slip.")
    guide.record("ann", "p1", "retract")
    assert not guide.knows("ann")
    assert read_feedback(guide.log, guide.loaded_version(), 0, 0, guide.log.newest()).reactions == []
    guide.record("ann", "p1", "click", rating=5)
    assert visits(guide, "ann") == [("p1", 5, None)]
    with pytest.raises(RequestError, match="takes no rating"):
        guide.record("ann", "p1", "retract", rating=5)


@pytest.mark.parametrize("folded", [False, True])
def test_a_removed_visit_leaves_the_log_and_cannot_be_sent_or_imported_again(guide, folded, tmp_path):
    guide.record("ann", "p1", text="Calm.", time="2026-03-01T10:00")
    sent = [
        {"place_id": "p1", "text": "So quixotic.", "time": "2026-03-02T10:00", "event_id": "1"},
        {"place_id": "p1", "kind": "click", "rating": 1, "text": "Most quixotic.", "event_id": "2"},
        {"place_id": "p1", "kind": "retract", "event_id": "3"},
    ]
    guide.record_all([event | {"user": "ann"} for event in sent[:2]])
    earlier = guide.export(tmp_path / "before")[1]
    if folded:
        guide.refresh()

    guide.record("ann", **sent[2])

    assert not [name for name in traces(guide, "quixotic") if not name.startswith("parts/")]
    assert [event["text"] for event in guide.history("ann")["events"]] == ["Calm."]
    assert "quixotic" not in guide.export(tmp_path / "after")[1].read_text()
    assert not any(guide.record("ann", **event) for event in sent)
    account = guide.add(visits=earlier).files[0]
    assert (account.kept, visits(guide, "ann"), traces(guide, "quixotic")) == (0, [("p1", None, "Calm.")], set())


def test_an_imported_visit_that_was_removed_stays_out_of_the_next_import(tmp_path, database):
    rows = walks("aba").with_columns(text=pl.Series(["First.", "Fine.", "quixotic"]))
    guide = nextstop.Guide.create(tmp_path / "g", street(), rows, database=database)
    guide.record("u0", "a", "retract")

    account = guide.add(visits=rows)

    assert (visits(guide, "u0"), traces(guide, "quixotic")) == ([("a", None, "First."), ("b", None, "Fine.")], set())
    assert "1 visit skipped, which visitors have removed" in str(account)


def test_replicas_remove_the_same_visit_whichever_had_folded_it(replicas):
    """The two visits have one place and one date."""
    here, there = replicas
    here.record("ann", "p1", rating=5, time="2026-03-01")
    for replica in replicas:
        replica.refresh()
    here.record("ann", "p1", rating=1, time="2026-03-01")
    here.refresh()

    there.record("ann", "p1", "retract")

    for replica in replicas:
        assert visits(replica, "ann") == [("p1", 5, None)]
        replica.refresh()
        assert visits(replica, "ann") == [("p1", 5, None)]


@pytest.mark.parametrize("kind", ["visit", "click"])
@pytest.mark.parametrize("line", ["Better.", ""])
def test_a_text_that_was_replaced_or_emptied_leaves_the_log(guide, kind, line):
    guide.record("ann", "p1", kind, text="So quixotic.")

    guide.record("ann", "p1", "click", text=line)

    assert (visits(guide, "ann"), traces(guide, "quixotic")) == ([("p1", None, line or None)], set())


def test_folding_scrubs_a_retraction_whose_process_was_killed(guide):
    guide.record("ann", "p1", text="So quixotic.")
    guide.log.append(Event("ann", "undo", "p1", "retract", None, None, time.time(), True, time.time(), None))

    guide.refresh()

    assert traces(guide, "quixotic") == set()
