"""The operator's own columns as signals, on simulated visits."""

import numpy as np
import polars as pl
import pytest
from support.tables import guide_of, ids, walks

import nextstop
from nextstop.synthetic.city import generate_places

PLACES, VISITORS = 1000, 500


@pytest.fixture(scope="module")
def guide(tmp_path_factory):
    """Visitors prefer a large `discount`, and each keeps to one `segment`. `shelf` and `colour` mean nothing."""
    rng = np.random.default_rng(0)
    discount, segment = rng.uniform(0, 40, PLACES).round(1), rng.choice(["family", "luxury", "budget"], PLACES)
    places = generate_places(PLACES, seed=8).select("place_id", "name")
    places = places.with_columns(
        discount=discount, segment=segment, shelf=rng.normal(size=PLACES), colour=rng.choice(list("rgb"), PLACES)
    )
    odds = [np.exp(discount / 10 + 3 * (segment == own)) for own in rng.choice(segment, VISITORS)]
    paths = [rng.choice(places["place_id"], 4, replace=False, p=each / each.sum()).tolist() for each in odds]
    return guide_of(tmp_path_factory.mktemp("columns"), places, walks(*paths))


def test_columns_that_drive_visits_are_learned_and_useless_ones_cost_nothing(guide):
    models = ["default,signals=discount+segment", "default", "default,signals=shelf+colour"]
    result = guide.evaluate("discover", models, ks=[100], hold_out=0.3, encoder="none")
    useful, plain, useless = (result.value(model, "ndcg@100") for model in models)
    print(f"NDCG@100: {useful:.4f} with the useful columns, {plain:.4f} without, {useless:.4f} with the useless ones")
    assert useful > 1.3 * plain
    assert useless == plain


def test_a_guide_keeps_its_columns_and_reads_their_present_values(guide, cli):
    printed = cli("train", guide.path, "--signal", "discount", "--signal", "shelf", "--encoder", "none").out
    assert "discount, for discover: learned" in printed
    assert "shelf, for discover: not used" in printed
    assert guide.train("default", activate=True)[0]["validation"]["discover"]["signals"]["discount"]

    for place, discount in (("new1", 1), ("new2", 39)):
        guide.add(places=pl.DataFrame({"place_id": [place], "name": [place], "discount": [discount]}))
    assert ids(guide.recommend(only=["new1", "new2"])) == ["new2", "new1"]
    assert "signals" not in guide.train("default", signals=[])[0]["validation"]["discover"]


@pytest.mark.parametrize(
    ("model", "signals", "says"),
    [(None, ["discont"], "Did you mean discount"), ("popular", ["discount"], "Only the default"), (None, [3], "names")],
)
def test_a_wrong_name_is_refused(guide, model, signals, says):
    with pytest.raises(nextstop.RequestError, match=says):
        guide.train(model, signals=signals)
