"""A visit that was marked by mistake can be taken back."""

import pytest

from nextstop import RequestError
from nextstop.online.reactions import read_feedback
from nextstop.ranking import history


def visits(guide, user):
    return [(visit["place_id"], visit["rating"], visit["text"]) for visit in guide.history(user)["visits"]]


@pytest.mark.parametrize("folded", [False, True])
def test_a_retraction_leaves_the_visitor_as_before(guide, folded, monkeypatch):
    monkeypatch.setattr(history, "_LONG", 1)  # so that the history is kept between requests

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
