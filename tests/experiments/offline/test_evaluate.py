import json
import math
import subprocess
import sys
from datetime import timedelta

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from support.tables import NOON, guide_of, street, walks

import nextstop
from nextstop.evaluation.intervals import estimate, resampled_means
from nextstop.evaluation.ranks import rank_metrics


class Indifferent(nextstop.Ranker):
    def score(self, crowd, context, places):
        return np.zeros(len(places))


class Broken(nextstop.Ranker):
    def score(self, crowd, context, places):
        return np.full(len(places), np.nan)


@pytest.fixture
def small(tmp_path):
    """In training, a has 3 visitors, b 2 and c 1. u3 then goes d, b, d, and u4 goes a, c."""
    visits = walks("abc", "ab", "a", "dbd", "ac").with_columns(split=pl.Series(["train"] * 6 + ["test"] * 5))
    return guide_of(tmp_path, street("abcd"), visits)


def test_figures_worked_out_by_hand(small):
    result = small.evaluate("next", ["popular"], ks=(1, 2))
    assert result.cases.filter(condition="untimed")["rank"].to_list() == [2, 4, 3]
    assert result.left_out == {"a visitor's first visit": 2}
    assert result.value("popular", "acc@2") == pytest.approx(1 / 3)
    assert result.value("popular", "mrr@2", group="new places") == pytest.approx(1 / 4)
    assert result.value("popular", "ndcg@2") == pytest.approx(1 / math.log2(3) / 3)
    assert result.value("popular", "acc@2", group="returns") == 0
    assert result.value("popular", "distance_km") == pytest.approx(1.112 * (1.5 + 1 + 1.5) / 3, abs=1e-3)
    discover = small.evaluate("discover", ["popular"])
    assert discover.cases.filter(condition="untimed")["rank"].to_list() == [2, 2]
    assert discover.left_out == {"a visitor's first visit": 2, "a return": 1}


def test_an_unknown_figure_lists_the_known_ones(small):
    with pytest.raises(nextstop.RequestError, match=r"no metric 'recall@10'.* acc@10"):
        small.evaluate("next", "popular").value("popular", "recall@10")


def test_the_published_protocol_asks_about_the_ends_of_trips(tmp_path):
    visits = pl.concat([walks("abc", "ab"), walks("acb", "bd", "ab", start=NOON + timedelta(days=9))]).with_columns(
        trip_id=pl.col("time").dt.date().cast(pl.String), split=pl.Series(["train"] * 5 + ["test"] * 7)
    )
    result = guide_of(tmp_path, street(), visits).evaluate("next", "popular", published=True)
    assert result.cases.select("user_id", "place_id").unique().rows() == [("u0", "b")]
    assert list(result.left_out.values()) == [4, 1, 1]


def test_a_users_own_model_with_nothing_but_ties_gets_chance(small, cli):
    result = small.evaluate("next", [Indifferent(), "popular"], seeds=[0, 1])
    assert result.cases.filter(model="Indifferent")["rank"].unique().to_list() == [2.5]
    assert result.value("Indifferent", "acc@1") == 0.25
    difference = result.differences.filter(condition="untimed", group="all", metric="acc@1")
    assert difference["value"].to_list() == [0.25]
    printed = cli("evaluate", small.path, "--task", "next", "--model", f"{__name__}:Indifferent", "--json").json
    assert printed["metrics"][0]["value"] == 0.25


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"models": [Broken]}, "finite number"),
        ({"models": [object()]}, "not a model"),
        ({"models": ["populer"]}, "Choose default"),
        ({"models": ["no.such:Class"]}, "Cannot load"),
        ({"task": "later"}, "no task"),
        ({"split": "validation"}, "no case to score"),
        ({"seeds": -1}, "seed"),
        ({"seed": 1}, "The options: split"),
        ({"max_cases": 2.5}, "integer"),
    ],
)
def test_what_cannot_be_evaluated_says_why(small, arguments, message):
    with pytest.raises(nextstop.NextstopError, match=message):
        small.evaluate(**arguments)


def test_a_place_that_could_not_be_suggested_is_a_miss_and_is_counted(small):
    small.add(pl.DataFrame({"place_id": ["c"], "closed": [True]}))
    result = small.evaluate("discover", ["popular"])
    assert (result.value("popular", "acc@10"), result.value("popular", "not_eligible")) == (0.5, 0.5)


@given(st.integers(0, 30), st.integers(1, 30), st.integers(1, 20))
def test_metrics_are_the_mean_over_the_tied_ranks(above, tied, k):
    ranks = [rank for rank in range(above + 1, above + tied + 1) if rank <= k]
    expected = len(ranks), sum(1 / rank for rank in ranks), sum(1 / math.log2(rank + 1) for rank in ranks)
    found = [gain.item() for gain in rank_metrics(np.array([above]), np.array([tied]), k).values()]
    assert found == pytest.approx([total / tied for total in expected])
    assert all(0 <= value <= 1 + 1e-12 for value in found)


def test_intervals_count_visitors_not_cases():
    hits = np.repeat(np.arange(100) % 2, 50).astype(float)[:, None]
    by_visitor = estimate(resampled_means(hits, np.repeat(np.arange(100), 50))[:, 0])
    assert by_visitor == pytest.approx((0.5, 0.5 - 1.96 * 0.05, 0.5 + 1.96 * 0.05), abs=0.015)


def test_held_out_rows_do_not_reach_the_model(town, tmp_path):
    places, visits = town
    late = pl.int_range(pl.len()) >= int(0.8 * len(visits))
    visits = visits.with_columns(split=pl.when(late).then(pl.lit("test")).otherwise(pl.lit("train")))
    others = late & pl.col("user_id").str.contains("[02468]$")
    changed = visits.with_columns(
        place_id=pl.when(others).then(pl.lit("p3")).otherwise("place_id"),
        rating=pl.when(others).then(1.0).otherwise("rating"),
        text=pl.when(others).then(pl.lit("awful")).otherwise("text"),
    )
    first, second = (
        guide_of(tmp_path / name, places, rows).evaluate("discover", ["default"]).cases
        for name, rows in (("first", visits), ("second", changed))
    )
    untouched = pl.col("user_id").str.contains("[13579]$")
    assert len(first.filter(untouched)) > 100
    assert first.filter(untouched).equals(second.filter(untouched))


def test_a_split_by_time_keeps_ties_together(tmp_path):
    visits = walks(*["abcd"] * 5).with_columns(pl.col("time").dt.date())
    result = guide_of(tmp_path, street(), pl.concat([visits, walks("ef").with_columns(time=visits["time"][-1])]))
    assert "16 train rows, 6 test rows" in result.evaluate("discover", ["popular"]).description


def test_the_report_is_one_file_and_the_guide_is_unchanged(small, cli, tmp_path):
    before = {path: path.stat().st_mtime_ns for path in small.path.rglob("*")}
    ran = cli("evaluate", small.path, "--task", "next", "--report", tmp_path / "report.html")
    assert "timed, returns: 1 case" in ran.out
    page = (tmp_path / "report.html").read_text()
    assert page.count('src="data:image/svg+xml') == page.count("src=") == 2
    assert "default − popular" in page
    assert ">u3" not in page
    assert " u3" not in page
    assert {path: path.stat().st_mtime_ns for path in small.path.rglob("*")} == before


def test_the_published_protocol_agrees_with_the_outside_scorer(shared, tmp_path):
    city = shared / "data/cities/nyc"
    # `evaluate` scores the ranker's own order, so the scorer's lists are asked for without variety.
    scorer = f"""import runpy, nextstop.ranking.listing as listing
listing.USUAL_VARIETY = 0
runpy.run_path({str(shared / "checks/accuracy.py")!r}, run_name="__main__")"""
    check = [sys.executable, "-c", scorer, city, "next", "--model", "blend", "--timed"]
    outside = json.loads(subprocess.check_output(check))
    guide = guide_of(tmp_path, city / "places.csv", city / "visits.parquet")
    result = guide.evaluate("next", ["blend"], published=True)
    assert result.case_count == outside["cases"]
    for ours, theirs in (("acc@1", "acc@1"), ("acc@10", "acc@10"), ("ndcg@10", "ndcg@10"), ("mrr@100", "mrr")):
        assert result.value("blend", ours, "timed") == pytest.approx(outside[theirs], abs=2e-4)
