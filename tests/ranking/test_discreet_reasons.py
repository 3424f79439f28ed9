"""No reason rests on fewer than three visitors besides whoever asks, who may ask under no name."""

import shutil
from datetime import timedelta

import polars as pl
import pytest
from support.tables import NOON, guide_of, street, walks

import nextstop
from nextstop.models.rankers.rules import Popular
from nextstop.signals.catalog import Reason


def reasons_for_c(guide, **request):
    return guide.recommend(only=["c"], **request)[0].reasons


@pytest.fixture
def giving(monkeypatch):
    """Makes the `popular` ranker credit one reason, so that only what stands behind it decides."""
    return lambda reason: monkeypatch.setattr(Popular, "reason", reason)


def test_three_visitors_give_no_reason_in_a_list_a_wish_or_a_route_and_four_do(tmp_path, giving):
    guide = guide_of(tmp_path, street(), walks(*"bde", start=NOON - timedelta(hours=8)))
    guide.train("popular", activate=True)
    guide.live.automatic = False

    def reasons():
        guide.refresh()
        found = {*guide.route("a", "f", 6)[2].reasons, *reasons_for_c(guide, like="zebra")}
        for reason in Reason:
            giving(reason)
            found.update(reasons_for_c(guide, visited=["a"], at=NOON))
        return found

    def come(user):
        for day in range(2):
            guide.record(user, "a", time=NOON + timedelta(days=day))
            guide.record(user, "c", rating=5, text="zebra", time=NOON + timedelta(days=day, minutes=30))

    unvisited = reasons()
    for user in ("ann", "bob", "cat"):
        come(user)
    assert reasons() <= unvisited
    come("dan")
    assert reasons() - unvisited >= {
        'matches "zebra"',
        "often follows Place A",
        "often on the same trip as your start or end",
        "people who go where you go come here too",
        "popular: 4 visitors",
        "well rated",
    }


def test_a_route_stops_counting_an_erased_visitor_before_the_next_training(tmp_path):
    guide = guide_of(tmp_path, street(), walks(*"cccc"), "nextstop.models.trips.routers:TripRouter")
    assert "popular: 4 visitors" in guide.route("a", "f", 6)[2].reasons
    guide.forget("u0")
    assert not any("popular" in reason for reason in guide.route("a", "f", 6)[2].reasons)


@pytest.mark.parametrize(("in_january", "expected"), [(1, []), (3, []), (4, ["in season"])])
def test_a_season_does_not_tell_in_which_month_a_few_people_came(tmp_path, giving, in_january, expected):
    summer = walks(*["abdef"] * 60, *"c" * 40)
    winter = walks(*"c" * in_january, start=NOON.replace(month=1)).with_columns(user_id="w" + pl.col("user_id"))
    guide = guide_of(tmp_path, street(), pl.concat([summer, winter]))
    guide.train("popular", activate=True)
    giving(Reason.SEASON)
    assert reasons_for_c(guide, at=NOON.replace(month=1)) == expected


def reviewed(folder, encoder, reviews):
    """A guide in which c has these reviews, each a visitor and a text, and other places many dull ones."""
    rows = [("c", *review) for review in reviews] + [(p, f"x{n}", "good") for p in "abd" for n in range(30)]
    visits = pl.DataFrame(rows, ["place_id", "user_id", "text"], orient="row")
    visits = visits.with_columns(time=pl.lit(NOON) + pl.duration(days=pl.int_range(pl.len())))
    guide = guide_of(folder, street(category=["Restaurant"] * 6), visits)
    guide.train("blend", encoder=encoder)
    guide.train("popular", activate=True)
    return guide


@pytest.mark.parametrize(("writers", "expected"), [("aabc", []), ("abcd", ["fits what you have written"])])
def test_a_theme_does_not_tell_what_a_few_people_wrote(tmp_path, tiny_encoder, giving, writers, expected):
    guide = reviewed(tmp_path, tiny_encoder, [(writer, "espresso") for writer in writers])
    giving(Reason.THEME)
    assert reasons_for_c(guide, visited=[nextstop.Visit("a", text="espresso")]) == expected


def test_one_persons_text_moves_nobody_elses_score_or_stars(copy, tmp_path):
    lone = pl.DataFrame({"place_id": ["lone"], "name": ["Lone"], "category": ["Café"], "lat": [60.17], "lon": [24.94]})
    copy.add(places=lone)
    twin, answers = nextstop.Guide.open(shutil.copytree(copy.path, tmp_path / "twin")), []
    for guide, text in ((copy, "espresso"), (twin, "temple")):
        guide.record("ann", "lone", rating=4, text=text, time=NOON)
        guide.refresh()
        visited = [nextstop.Visit("p1", rating=5, text="espresso")]
        answers.append([(each.score, each.stars) for each in guide.recommend(visited=visited, at=None, k=300)])
    assert answers[0] == answers[1]


@pytest.mark.parametrize(("writers", "matches"), [(["ann"] * 30, False), ([f"w{n}" for n in range(30)], True)])
def test_one_persons_many_reviews_do_not_give_a_place_its_meaning(tmp_path, tiny_encoder, writers, matches):
    reviews = [(writer, "good") for writer in "pqr"] + [(writer, "espresso") for writer in writers]
    guide = reviewed(tmp_path, tiny_encoder, reviews)
    assert ('matches "coffee"' in reasons_for_c(guide, like="coffee")) == matches
