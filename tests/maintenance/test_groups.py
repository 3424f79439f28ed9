"""Feedback reaches others only in groups, and one address is one voice."""

import time

import numpy as np
import polars as pl
import pytest
from support.traces import traces

PLACES = [f"p{number}" for number in range(8)]


def session(address, number=0):
    return f"anon-{address:06x}{number:026x}"


def rate(guide, users, rating=1, places=PLACES):
    guide.record_all({"user": user, "place_id": place, "rating": rating} for user in users for place in places)


def numbers(guide):
    """All that a stranger can measure."""
    return guide.stars(PLACES), [(place.place_id, place.score) for place in guide.recommend(at=None, k=300)]


def keep_up_later(guide, monkeypatch):
    with monkeypatch.context() as patch:
        later = time.time() + 3600
        patch.setattr("nextstop.online.learner.time.time", lambda: later)
        guide.live.upkeep()


def test_no_command_passes_on_fewer_than_ten_anonymous_travellers(guide, town, tmp_path, monkeypatch):
    before = numbers(guide)
    rate(guide, map(session, range(9)))
    guide.record(session(9), "p0", rating=1)
    guide.record(session(9), "p0", "retract")  # so there are still nine
    guide.refresh()
    guide.live.learn()
    keep_up_later(guide, monkeypatch)
    guide.forget(session(10))
    guide.update_place("p200", remark="An edit folds the log")
    guide.add(town[0].head(1))
    guide.recommend_all(k=1)
    assert numbers(guide) == before
    assert len(guide.history(session(0))["visits"]) == 8
    assert not {place.place_id for place in guide.recommend(session(0), at=None, k=300)} & set(PLACES)

    rate(guide, [session(11)])
    assert guide.refresh()
    assert all(after < earlier for after, earlier in zip(guide.stars(PLACES), before[0], strict=True))
    assert len(guide.history(session(0))["visits"]) == 8


def test_a_correction_waits_for_a_group_too(guide):
    rate(guide, map(session, range(10)), rating=5)
    guide.refresh()
    before = numbers(guide)
    guide.record(session(0), "p0", "click", rating=1)
    guide.record(session(0), "p1", "retract")
    guide.update_place("p200", remark="An edit folds the log")
    assert not guide.refresh()
    assert numbers(guide) == before
    assert [visit["rating"] for visit in guide.history(session(0))["visits"]] == [1, *[5] * 6]


def test_the_upkeep_holds_back_named_visitors_and_a_refresh_only_anonymous_ones(guide, monkeypatch):
    def stored():
        return len(guide.loaded_version().snapshot.histories)

    before, count = numbers(guide), stored()
    rate(guide, ["ann", session(1)])
    keep_up_later(guide, monkeypatch)
    guide.forget("nobody")
    guide.live.upkeep()
    guide.update_place("p200", remark="An edit folds the log")
    assert numbers(guide) == before
    assert guide.refresh()
    assert stored() == count + 8
    rate(guide, [f"guest-{number}" for number in range(9)])
    keep_up_later(guide, monkeypatch)
    assert stored() == count + 11 * 8
    assert [len(guide.history(user)["visits"]) for user in ("ann", session(1))] == [8, 8]


def test_the_sessions_of_one_address_are_no_group_and_count_as_three(guide, copy):
    before = numbers(guide)
    rate(guide, (session(1, number) for number in range(300)), places=["p0"])
    assert not guide.refresh()
    assert guide.live.learn()["verdict"] == "skipped"
    assert numbers(guide) == before
    rate(copy, (session(1, number) for number in range(297, 300)), places=["p0"])
    for each in (guide, copy):
        rate(each, map(session, range(2, 11)), places=["p9"])
        assert each.refresh()
    assert guide.stars(["p0"]) == pytest.approx(copy.stars(["p0"]), abs=1e-4)
    assert guide.stars(["p0"])[0] < before[0][0]


def test_one_persons_text_shapes_nobody_elses_score(guide, copy, town, regular):
    """A place's reviews count in whole groups of four writers, so these places are those where she completes none."""
    writers = town[1].drop_nulls("text").group_by("place_id").agg(pl.n_unique("user_id")).sort("user_id", "place_id")
    places = writers.filter(pl.col("user_id") % 4 != 3)["place_id"].tail(12)

    def scores(each):
        asked = [{"user": user, "like": wish} for user in (None, regular) for wish in (None, "quiet garden", "noisy")]
        lists = (each.recommend(**request, at=None, k=300) for request in asked)
        return [{place.place_id: (place.score, place.stars, place.reasons) for place in places} for places in lists]

    for each, text in ((guide, "A quiet garden with old trees"), (copy, "Noisy bars and live music all night")):
        each.record_all({"user": "ann", "place_id": place, "rating": 4, "text": text} for place in places)
        assert each.refresh()
    assert scores(guide) == scores(copy)


@pytest.mark.parametrize(
    ("change", "left"),
    [
        ({"kind": "retract"}, []),
        ({"kind": "click", "text": ""}, [None]),
        ({"kind": "click", "text": "Fine."}, ["Fine."]),
    ],
)
def test_a_text_that_is_taken_back_does_not_wait_for_a_group_though_its_stars_do(guide, monkeypatch, change, left):
    guide.record(session(0), "p0", rating=1, text="So quixotic.")
    rate(guide, map(session, range(1, 10)), places=["p1"])
    guide.refresh()
    guide.moderation.approve(guide.moderation.texts()[0]["id"])
    stored = guide.loaded_version().snapshot.visits.records["rating"].copy()

    guide.record(session(0), "p0", **change)
    keep_up_later(guide, monkeypatch)

    assert traces(guide, "quixotic") == set()
    np.testing.assert_array_equal(guide.loaded_version().snapshot.visits.records["rating"], stored)
    assert not guide.refresh()
    assert [visit["text"] for visit in guide.history(session(0))["visits"]] == left
    rate(guide, map(session, range(1, 10)), places=["p2"])
    assert guide.refresh()
    assert [visit["text"] for visit in guide.history(session(0))["visits"]] == left
