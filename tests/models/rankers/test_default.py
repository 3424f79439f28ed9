import subprocess
import sys
from datetime import date, datetime, timedelta

import numpy as np
import polars as pl
import pytest
import torch
from support.tables import guide_of, ids, street, walks

import nextstop
from nextstop import Visit
from nextstop.models.base import Run
from nextstop.models.rankers.blend import Blend
from nextstop.models.rankers.default import fitting
from nextstop.models.rankers.default.network import Network
from nextstop.models.rankers.default.network_fitting import RankingExamples, TorchNetwork
from nextstop.models.rankers.default.ranker import DefaultRanker
from nextstop.serving.loaded_version import LoadedVersion, dataset_of
from nextstop.signals.catalog import CANDIDATE, REQUEST
from nextstop.storage.snapshot import read_latest
from nextstop.synthetic.city import generate_places
from nextstop.synthetic.visitors import Behaviour, simulate_visits

NOTHING = dict.fromkeys(("fame", "distance", "taste", "theme", "interest", "order", "hour"), 0)


def test_it_beats_the_simple_rules_on_simulated_visitors(trained):
    differences = trained.evaluate("discover").differences.filter(condition="untimed", group="all", metric="ndcg@10")
    assert differences["model"].to_list() == ["popular", "nearest", "markov"]
    assert (differences["low"] > 0).all()


def test_a_history_given_with_the_request_counts_like_a_stored_one(trained, town):
    rows = town[1].filter(user_id="u7").iter_rows(named=True)
    visited = [Visit(row["place_id"], row["time"], row["rating"], row["text"]) for row in rows]
    at = visited[-1].time + timedelta(hours=2)
    assert ids(trained.recommend("never seen", visited=visited, at=at)) == ids(trained.recommend("u7", at=at))
    assert ids(trained.recommend("never seen", visited=visited[:2], at=at)) != ids(trained.recommend(at=at))


def test_a_stated_position_draws_the_list_toward_it(trained, town):
    north, south = (town[0].sort("lat").row(row, named=True) for row in (-20, 20))
    for user in (None, "u7"):
        lists = [trained.recommend(user, near=(place["lat"], place["lon"])) for place in (north, south)]
        assert min(found.lat for found in lists[0][:3]) > max(found.lat for found in lists[1][:3])


def test_a_stated_position_outweighs_where_the_visitor_usually_goes(tmp_path):
    # Two towns 55 km apart, and nobody visits both.
    south = generate_places(60, seed=6)
    north = south.with_columns(pl.format("n{}", "place_id").alias("place_id"), pl.col("lat") + 0.5)
    northerners = simulate_visits(north, 200, seed=7).with_columns(user_id=pl.format("n{}", "user_id"))
    visits = pl.concat([simulate_visits(south, 200, seed=6), northerners])
    guide = guide_of(tmp_path, pl.concat([south, north]), visits, "default")
    near = north["lat"].median(), north["lon"].median()
    lists = [guide.recommend(f"u{user}", near=near, k=5) for user in range(30)]
    assert np.mean([place.startswith("n") for found in lists for place in ids(found)]) > 0.9


def test_a_bare_id_on_a_date_is_a_visit_on_that_date(trained):
    day = date(2025, 6, 1)
    assert trained.recommend(visited=["p3"], at=day) == trained.recommend(visited=[Visit("p3", day)], at=day)


def test_a_visit_is_described_by_the_crowd_before_its_block(town, tmp_path, monkeypatch):
    honest, checked = fitting.make_examples, []

    def watched(crowd, data, questions, *rest):
        first_asked = (questions["instant"] + 3 * 3600).min()  # a question may come up to three hours early
        checked.append(
            crowd.facts["visitors"].sum()
            <= data.visits.is_discovery[data.visits.records["instant"] < first_asked].sum()
        )
        return honest(crowd, data, questions, *rest)

    monkeypatch.setattr(fitting, "make_examples", watched)
    guide_of(tmp_path, *town, "default")
    assert len(checked) > 10
    assert all(checked)


def test_asking_at_once_does_not_mean_the_same_spot_again(tmp_path):
    places = generate_places(40, seed=3)
    visits = simulate_visits(places, 300, seed=3, behaviour=Behaviour(hour=0))
    doubled = visits.gather_every(25).with_columns(pl.col("time") + timedelta(seconds=20))  # a double tap
    guide = guide_of(tmp_path, places, pl.concat([visits, doubled]), "default")
    at = datetime(2026, 3, 1, 14)
    firsts = {
        place: guide.recommend(visited=[Visit(place, at)], at=at + timedelta(seconds=20), revisits=True)[0].place_id
        for place in places["place_id"]
    }
    assert sum(place == first for place, first in firsts.items()) < len(firsts) / 4


@pytest.mark.parametrize(("trait", "words"), [("distance", " away"), ("order", "often follows")])
def test_the_first_reason_is_what_drives_these_visitors(tmp_path, trait, words):
    places = generate_places(60, seed=4)
    behaviour = Behaviour(**NOTHING | {trait: 2.5})
    guide = guide_of(tmp_path, places, simulate_visits(places, 500, seed=4, behaviour=behaviour), "default")
    firsts = [guide.recommend(visited=[place], at=None)[0].reasons[:1] for place in places["place_id"]]
    assert sum(words in "".join(first) for first in firsts) > 0.7 * len(firsts)


def test_a_network_that_loses_to_a_rule_is_not_handed_over(copy, monkeypatch):
    honest = fitting.fit_networks

    def inverted(*arguments):
        return {
            task: network._replace(twin=network.twin | {"blend_weights": -network.twin["blend_weights"]})
            for task, network in honest(*arguments).items()
        }

    monkeypatch.setattr(fitting, "fit_networks", inverted)
    check = copy.train("default", activate=True)[0]["validation"]["discover"]
    assert check["served_by"] == max(check["ndcg@10"], key=check["ndcg@10"].get) != "network"
    served = ids(copy.recommend("u7", at=None))
    copy.train(check["served_by"], activate=True)
    assert ids(copy.recommend("u7", at=None)) == served


def test_dates_alone_and_no_coordinates_will_do(tmp_path):
    visits = walks(*["abc", "def"] * 100, step=timedelta(0)).with_columns(pl.col("time").dt.date())
    guide = guide_of(tmp_path, street().select("place_id"), visits, "default")
    assert guide.models()[0]["validation"]["discover"]["served_by"] == "network"
    assert [ids(guide.recommend(visited=[place], k=1)) for place in "ad"] == [["b"], ["e"]]


def test_a_request_gets_the_blend_plus_the_trusted_share_of_what_pytorch_fitted():
    rng = np.random.default_rng(0)
    candidates, request = (
        rng.normal(2, 3, (50, 7, len(CANDIDATE))).astype(np.float32),
        rng.uniform(0, 1, (50, len(REQUEST))).astype(np.float32),
    )
    network = TorchNetwork(
        RankingExamples(candidates, request, np.zeros((50, 7)), None, None), (8, 4), torch.Generator()
    )
    with torch.no_grad():
        for parameter in network.parameters():
            parameter += torch.from_numpy(rng.normal(0, 0.3, parameter.shape)).float()
        expected = (0.4 * network(torch.from_numpy(candidates), torch.from_numpy(request))).log_softmax(dim=1)
    served, cases = Network(network.weights(trust=0.4)), zip(candidates, request, strict=True)
    scores = [served.scorer(asked)(rows) - Blend().scorer(asked)(rows) for rows, asked in cases]
    np.testing.assert_allclose(torch.tensor(np.array(scores)).log_softmax(dim=1), expected, atol=1e-3)


def test_a_seed_gives_the_same_model_in_another_process(trained, town, tmp_path):
    other = nextstop.Guide.create(tmp_path / "other", *town)
    subprocess.run([sys.executable, "-m", "nextstop", "train", other.path], check=True, capture_output=True)
    assert other.recommend("u7", at=None) == trained.recommend("u7", at=None)
    other.train(seed=1)
    assert other.recommend("u7", at=None) != trained.recommend("u7", at=None)


def test_a_request_loads_no_heavy_library_and_compiles_nothing(trained):
    program = f"""
import sys, nextstop
from numba.core import event
with event.install_recorder("numba:compile") as compiled:
    nextstop.Guide.open({str(trained.path)!r}).recommend("u7", visited=["p3"], near=(60.17, 24.94))
print(len(compiled.buffer), {{"torch", "polars"}} & set(sys.modules))
"""
    trained.recommend("u7")
    assert subprocess.check_output([sys.executable, "-c", program], text=True) == "0 set()\n"


@pytest.mark.parametrize("better", ["b", "c"])
def test_of_two_places_as_likely_the_better_rated_comes_first(tmp_path, better):
    visits = walks(*["ab", "ac"] * 8).with_columns(
        time=pl.datetime(2024, 5, 6, 10 + pl.int_range(pl.len()) % 2),
        rating=pl.when(pl.col("place_id") == better).then(5).otherwise(3),
    )
    guide = guide_of(tmp_path, street("abc").select("place_id"), visits, "default")
    first, second = guide.recommend(visited=["a"])
    assert (first.place_id, first.stars > second.stars) == (better, True)


def test_reviews_lead_visitors_to_places_of_their_theme(tmp_path):
    places = generate_places(120, seed=5)
    behaviour = Behaviour(**NOTHING | {"theme": 3, "days": 1, "stops": 2, "reviewed": 1})
    guide = guide_of(tmp_path, places, simulate_visits(places, 1200, seed=5, behaviour=behaviour))
    with_text, without = (
        guide.evaluate("discover", ["default"], encoder=encoder).value("default", "ndcg@10")
        for encoder in (None, "none")
    )
    assert with_text > 1.1 * without


def test_a_stored_model_answers_as_the_fitted_one_did(trained):
    loaded, fitted = read_latest(trained.path, LoadedVersion.load), DefaultRanker()
    fitted.fit(dataset_of(loaded.snapshot), Run())
    asked = loaded.recommender.crowd, loaded.context("u7"), np.arange(50)
    np.testing.assert_allclose(loaded.recommender.ranker.score(*asked), fitted.score(*asked), atol=1e-5)
