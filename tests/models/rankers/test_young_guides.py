"""A guide gets no worse as its first visits arrive."""

import numpy as np
import pytest
from support.tables import guide_of, ids, street, walks

import nextstop
from nextstop.synthetic.city import generate_places

LETTERS = "abcdefghijkl"


def test_one_visitors_move_does_not_outweigh_nearness_and_many_do(tmp_path):
    lists = [
        ids(guide_of(tmp_path / str(movers), street(LETTERS), walks(*["ak"] * movers)).recommend(visited=["a"], k=1))
        for movers in (1, 20)
    ]
    assert lists == [["b"], ["k"]]


def test_scattered_first_visits_leave_the_list_nearly_as_it_was(tmp_path):
    places = generate_places(600, seed=2)
    visits = walks(*np.random.default_rng(0).choice(places["place_id"], (30, 2)).tolist())
    empty, young = guide_of(tmp_path / "empty", places), guide_of(tmp_path / "young", places, visits)
    kept = [
        len({*ids(empty.recommend(visited=[p]))} & {*ids(young.recommend(visited=[p]))}) for p in ("p1", "p2", "p3")
    ]
    assert min(kept) >= 7


def test_no_rule_takes_over_on_a_few_cases(tmp_path):
    # The last few visitors all go to the nearest place, which nobody did before.
    guide = guide_of(tmp_path, street(LETTERS), walks(*["ak"] * 100, *["ab"] * 12), "default")
    check = guide.models()[0]["validation"]["discover"]
    assert check["ndcg@10"]["nearest"] > check["ndcg@10"]["network"]
    assert check["served_by"] == "network"


def test_the_learning_curve_asks_the_same_cases_at_each_size(trained, cli):
    result = trained.evaluate("discover", ["blend", "popular"], sizes=[300, 0, 10**9], max_cases=150)
    curve = result.curve.filter(condition="untimed", metric="ndcg@10", model="blend")
    assert curve["visits"][:2].to_list() == [0, 300]
    assert curve["cases"].to_list() == [result.case_count] * 3
    assert curve["value"].is_sorted()
    assert curve["value"][0] < curve["value"][-1] == result.value("blend", "ndcg@10")
    printed = cli("evaluate", trained.path, "--model", "popular", "--curve", "--max-cases", 20).out
    assert "learning curve, untimed" in printed
    assert "1,000" in printed


def test_a_learning_curve_is_for_rankers(trained):
    with pytest.raises(nextstop.RequestError, match="for rankers"):
        trained.evaluate("stars", curve=True)
