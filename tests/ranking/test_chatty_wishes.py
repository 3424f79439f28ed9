"""Wishes as people type them, and claims that the evidence must bear out."""

import polars as pl
import pytest
from support.tables import guide_of


def matches(guide, like):
    found = guide.recommend(like=like, at=None, k=20)
    return {each.place_id for each in found if f'matches "{like}"' in each.reasons}


@pytest.mark.parametrize(
    ("like", "expected"),
    [
        ("not too expensive pizza", {"pizza"}),
        ("a park for my son, he hates museums", {"park"}),
        ("can't find a good pizza", {"pizza"}),
        ("I hate museums, a park", {"park"}),
        ("why not a zoo", {"zoo"}),
        ("I have already booked a hotel and fancy some Thai", {"thai"}),
        ("where now? we saw the church", set()),
        ("je cherche un resto pas trop cher", {"pizza"}),
        ("ich sehe mir gerne die Tiere und den Zoo an, parken ist egal", {"zoo"}),
        ("non-chain coffee", {"own"}),
        ("a museum, no chain coffee", {"art", "history"}),
        ("we don't want to spend much, dinner for four", {"pizza"}),
        ("chain-free coffee", {"own"}),
        ("dairy-free lunch", {"green"}),
        ("pizza, I am allergic to nuts", set()),
        ("already had lunch, now some art", {"art"}),
        ("we went to the church and now want a park", {"park"}),
        ("staying near the church looking for pizza", {"pizza"}),
        ("we've seen enough museums and churches, a park?", {"park"}),
        ("a cafe that isn't a coffee shop", {"own"}),
    ],
)
def test_a_negation_or_a_story_reaches_only_as_far_as_it_is_meant(quay, like, expected):
    assert matches(quay, like) == expected


def test_reviews_of_one_dish_are_no_evidence_of_another(tmp_path):
    places = pl.DataFrame({"place_id": ["a", "b"], "category": "Restaurant"})
    said = {"a": "Superb oysters and mussels", "b": "Superb lobster"}
    visits = pl.DataFrame(
        {"user_id": f"u{n}", "place_id": p, "text": said[p], "time": "2026-05-01"} for p in "ab" for n in range(4)
    )
    guide = guide_of(tmp_path, places, visits)
    assert (matches(guide, "seafood"), matches(guide, "lobster")) == ({"a", "b"}, {"b"})


def test_a_building_that_cannot_be_entered_is_no_match_for_a_museum(tmp_path):
    places = pl.DataFrame(
        {"place_id": ["open", "shut"], "name": ["Mill Museum", "Plant Museum"], "outside_only": [False, True]}
    )
    assert matches(guide_of(tmp_path, places), "museum") == {"open"}


def test_changing_a_suggestion_changes_no_later_one(quay):
    quay.recommend(only=["green"], at=None)[0].diet.clear()
    assert "vegan" in quay.recommend(only=["green"], at=None)[0].diet
