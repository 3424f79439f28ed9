"""What every rater must do."""

import shutil
from datetime import date

import numpy as np
import polars as pl
import pytest

import nextstop
from nextstop import Visit
from nextstop.models.registry import BUILT_IN
from nextstop.synthetic.city import generate_places
from nextstop.synthetic.visitors import simulate_visits

RATERS = [*BUILT_IN["rater"], "bst,window=4,text=false"]
ODD_TEXTS = ["", "😀😍", "wonderful " * 5000, "\ud83d", None]


def choice(name):
    return "nextstop.models.raters.default:DefaultRater" if name == "default" else name


@pytest.fixture(scope="module")
def tables():
    places = generate_places(40, seed=2)
    visits = simulate_visits(places, 130, seed=2).sort("time", maintain_order=True).with_row_index("row")
    odd = pl.col("row").replace_strict(dict(enumerate(ODD_TEXTS[:3], 300)), default=pl.col("text"))
    split = pl.when(pl.col("row") < 0.85 * len(visits)).then(pl.lit("train")).otherwise(pl.lit("test"))
    return places, visits.with_columns(text=odd, split=split)


@pytest.fixture(scope="module", params=RATERS)
def name(request):
    if request.param in ("mf", "svd", "svdpp", "nmf"):
        pytest.importorskip("surprise")
    return request.param


@pytest.fixture(scope="module")
def guide(name, tables, tmp_path_factory):
    places, visits = tables
    guide = nextstop.Guide.create(
        tmp_path_factory.mktemp("rater") / "g", places, visits.filter(split="train").drop("row")
    )
    guide.train(choice(name))
    return guide


@pytest.fixture(scope="module")
def evaluation(name, tables, tmp_path_factory):
    whole = nextstop.Guide.create(tmp_path_factory.mktemp("whole") / "g", tables[0], tables[1].drop("row"))
    return whole.evaluate("stars", [name])


def rating_cases(evaluation):
    return evaluation.cases.filter(condition="ratings").sort("case")


def test_a_held_out_review_has_no_part_in_its_own_prediction(name, tables, evaluation, tmp_path):
    """Each visitor's last rated visit is turned round, so that no changed review is in anyone's history."""
    places, visits = tables
    last = pl.col("row").filter(pl.col("rating").is_not_null()).max().over("user_id")
    is_changed = (pl.col("row") == last) & (pl.col("split") == "test")
    changed = visits.with_columns(
        rating=pl.when(is_changed).then(pl.when(pl.col("rating") > 2).then(1).otherwise(5)).otherwise("rating"),
        text=pl.when(is_changed).then(pl.lit("Awful, terrible, loud and brand new words")).otherwise("text"),
    )
    other = nextstop.Guide.create(tmp_path / "changed", places, changed.drop("row")).evaluate("stars", [name])
    before, after = rating_cases(evaluation), rating_cases(other)
    assert (before["rating"] != after["rating"]).sum() > 10
    assert before["stars"].to_list() == after["stars"].to_list()


def test_the_stored_model_answers_requests_as_it_was_evaluated(guide, tables, evaluation):
    held_out = tables[1].filter(split="test")
    for case in rating_cases(evaluation)[::10].iter_rows(named=True):
        earlier = held_out.filter(pl.col("row") < case["case"], user_id=case["user_id"])
        visited = [Visit(*visit) for visit in earlier.select("place_id", "time", "rating", "text").rows()]
        assert guide.stars([case["place_id"]], case["user_id"], visited=visited) == pytest.approx([case["stars"]], 1e-5)


def test_what_a_new_visitor_has_just_said_counts(guide, tables):
    places = tables[0]["place_id"].to_list()
    pleased, put_off = (
        guide.stars(
            places[6:], "stranger", visited=[Visit(place, date(2026, 9, 1), rating, text) for place in places[:6]]
        )
        for rating, text in ((5, "Wonderful, I loved it!"), (1, "Awful, stay away."))
    )
    assert pleased != put_off
    assert 1 <= min(pleased + put_off) <= max(pleased + put_off) <= 5


def test_a_place_gets_the_same_stars_in_any_company(guide):
    together = guide.stars(["p3", "p9", "p3"], "u1")
    assert together == pytest.approx([guide.stars([place], "u1")[0] for place in ("p3", "p9", "p3")], 1e-5)
    assert guide.stars([]) == []
    suggestion = guide.recommend("u1", at=None, k=1)[0]
    assert [suggestion.stars] == pytest.approx(guide.stars([suggestion.place_id], "u1"), 1e-5)


@pytest.mark.parametrize("text", ODD_TEXTS, ids=["empty", "emoji", "long", "half a character", "none"])
def test_odd_reviews_work(guide, text):
    assert 1 <= guide.stars(["p1"], "u2", visited=[Visit("p2", rating=4, text=text), "p5"])[0] <= 5


def test_places_and_visitors_may_be_newer_than_the_model(guide, tmp_path):
    later = nextstop.Guide.open(shutil.copytree(guide.path, tmp_path / "later"))
    visit = {"user_id": ["late"], "place_id": ["new"], "time": ["2027-01-01"], "rating": [4], "text": ["Pleasant."]}
    later.add(pl.DataFrame({"place_id": ["new", "newer"], "category": "Zoo"}), pl.DataFrame(visit))
    stars = later.stars(["new", "newer", "p1"], "late") + later.stars(["newer"], "u1")
    assert np.all(np.array(stars) > 1.5)


@pytest.mark.parametrize("days", [["2026-01-01"], ["2026-01-01", "2026-01-02", "2026-01-03"]])
def test_a_handful_of_ratings_is_enough(name, tmp_path, days):
    visits = pl.DataFrame({"time": days}).with_columns(user_id=pl.lit("ann"), place_id=pl.lit("a"), rating=4)
    guide = nextstop.Guide.create(tmp_path / "tiny", pl.DataFrame({"place_id": ["a", "b"]}), visits)
    guide.train(choice(name))
    assert guide.stars(["a", "b"], "ann") == pytest.approx([4, 4], abs=0.5)
