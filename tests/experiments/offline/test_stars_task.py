from itertools import permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nextstop
from nextstop.evaluation.ratings import order_metrics


def test_order_metrics_match_a_worked_example():
    precision, _, recall, _, ndcg, _ = order_metrics(np.array([4.9, 4.5, 3.0, 2.0]), np.array([4.0, 2, 5, 3.5]), 2)
    assert (precision, recall) == pytest.approx((1 / 2, 1 / 3))
    assert ndcg == pytest.approx((4 + 2 / np.log2(3)) / (5 + 4 / np.log2(3)))


@given(st.lists(st.integers(1, 5), min_size=2, max_size=4))
def test_a_random_orders_figures_are_the_mean_over_every_order(ratings):
    ratings = np.array(ratings, float)
    figures = np.array([order_metrics(np.array(order), ratings, 2) for order in permutations(range(len(ratings)))])
    np.testing.assert_allclose(figures[:, ::2].mean(axis=0), figures[0, 1::2])
    np.testing.assert_allclose(order_metrics(np.ones(len(ratings)), ratings, 2)[::2], figures[0, 1::2])


class ByIndex(nextstop.Rater):
    def stars(self, crowd, context, places):
        return 5 - places / 2


def test_the_task_scores_ratings_and_each_visitors_list(tmp_path):
    rows = [("old", "0", 4, "train"), ("bob", "0", 3, "test"), ("bob", "1", None, "test")]
    rows += [("ann", str(place), stars, "test") for place, stars in enumerate([5, 2, 4, 4, 1])]
    visits = pl.DataFrame(rows, ["user_id", "place_id", "rating", "split"], orient="row").with_columns(
        time=pl.date(2026, 1, 1 + pl.int_range(pl.len()))
    )
    guide = nextstop.Guide.create(tmp_path / "g", pl.DataFrame({"place_id": list("01234")}), visits)
    evaluation = guide.evaluate("stars", [ByIndex])
    errors = np.array([2, 0, 2.5, 0, -0.5, 2])
    assert evaluation.value("ByIndex", "rmse") == pytest.approx(np.sqrt(np.mean(errors**2)))
    assert evaluation.value("ByIndex", "mae") == pytest.approx(np.abs(errors).mean())
    assert evaluation.value("ByIndex", "precision", "top 1") == pytest.approx((0 + 1) / 2)
    assert evaluation.value("ByIndex", "random_precision", "top 1") == pytest.approx((0 + 3 / 5) / 2)
    assert evaluation.value("ByIndex", "recall", "top 1") == pytest.approx(1 / 3)  # Bob liked nothing
    assert dict(evaluation.metrics.select("condition", "cases").rows()) == {"ratings": 6, "top 1": 2, "top 5": 1}
    assert evaluation.left_out == {"without a rating": 1}
    assert guide.evaluate("stars", [ByIndex], max_cases=2).case_count == 2  # Ann's list begins at a third rating


def test_the_command_prints_and_reports_the_figures(trained, cli, tmp_path):
    ran = cli("evaluate", trained.path, "--task", "stars", "--report", tmp_path / "stars.html")
    assert all(word in ran.out for word in ("rmse", "mae", "top 10", "random_precision", "means"))
    assert "random_ndcg" in (tmp_path / "stars.html").read_text()
