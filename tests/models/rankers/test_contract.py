"""What every ranker must do, built in or not."""

import math
import shutil
from datetime import date, datetime

import numpy as np
import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from support.tables import guide_of, ids, street, walks

import nextstop
from nextstop.models.registry import BUILT_IN
from nextstop.synthetic.city import generate_places
from nextstop.synthetic.visitors import simulate_visits

HOME, SHUT = "p0", "p1"
PLACES = 230  # more than a shortlist holds


class Northmost(nextstop.Ranker):
    def fit(self, data, run):
        self.north = np.nan_to_num(data.places.lat)

    def save(self):
        return {"north": self.north}

    def load(self, arrays):
        self.north = arrays["north"]

    def score(self, crowd, context, places):
        return self.north.take(places, mode="clip")


@pytest.fixture(scope="module")
def tables():
    places = generate_places(PLACES, seed=2)
    visits = simulate_visits(places, 120, seed=2)
    regular = pl.DataFrame({"user_id": "resident", "place_id": [HOME, SHUT, "p9"] * 5}).with_columns(
        time=pl.datetime(2025, 3, 1 + pl.int_range(15), 12)
    )
    place = pl.col("place_id")
    places = places.with_columns(
        category=pl.when(place == HOME).then(pl.lit("Home (private)")).otherwise("category"),
        closed=place == SHUT,
        lat=pl.when(place != "p2").then("lat"),
        lon=pl.when(place != "p2").then("lon"),
    )
    return places, pl.concat([visits, regular], how="diagonal_relaxed")


@pytest.fixture(scope="module", params=[*BUILT_IN["ranker"], f"{__name__}:Northmost"])
def model(request):
    return request.param


@pytest.fixture(scope="module")
def guide(model, tables, tmp_path_factory):
    return guide_of(tmp_path_factory.mktemp("contract"), *tables, model)


@settings(max_examples=15)
@given(
    k=st.integers(1, PLACES + 5),
    user=st.sampled_from([None, "u3", "resident", "a stranger"]),
    exclude=st.sets(st.integers(0, PLACES - 1)),
    only=st.none() | st.sets(st.integers(0, PLACES - 1)),
    revisits=st.booleans(),
    at=st.sampled_from([None, date(2025, 6, 1), datetime(2041, 6, 1, 14)]),
)
def test_a_list_holds_k_eligible_places_or_all_of_them(guide, tables, k, user, exclude, only, revisits, at):
    exclude, only = {f"p{i}" for i in exclude}, only and {f"p{i}" for i in only}
    been = set(tables[1].filter(pl.col("user_id").eq_missing(user))["place_id"])
    eligible = (set(tables[0]["place_id"]) if only is None else only) - exclude - {SHUT}
    eligible -= {HOME} - been if revisits else {HOME} | been

    found = guide.recommend(user, k=k, exclude=exclude, only=only, revisits=revisits, at=at, everyday=True)

    assert len(set(ids(found))) == len(found) == min(k, len(eligible))
    assert set(ids(found)) <= eligible
    scores = [suggestion.score for suggestion in found]
    assert all(map(math.isfinite, scores))
    assert scores == sorted(scores, reverse=True)


def test_asking_changes_nothing_and_a_copy_answers_alike(guide, tmp_path):
    request = {"user": "u3", "visited": ["p7"], "at": datetime(2025, 6, 1, 14), "revisits": True}
    first = guide.recommend(**request)
    guide.recommend("u3", visited=["p8", "p9"])
    assert guide.recommend(**request) == first
    assert nextstop.Guide.open(shutil.copytree(guide.path, tmp_path / "copy")).recommend(**request) == first


def test_places_newer_than_the_model_are_ranked(guide, tmp_path):
    grown = nextstop.Guide.open(shutil.copytree(guide.path, tmp_path / "copy"))
    grown.add(street(["new", "newer"], category=["Kite shop", None]), walks(["new", "p5"], ["newer", "new"]))
    assert "newer" in ids(grown.recommend(visited=["new"], k=PLACES + 2))
    assert len(grown.recommend("u1", revisits=True)) == 10


@pytest.mark.parametrize("paths", [[], ["a"], ["ab", "ba", "aa"]])
def test_tiny_data_gives_finite_scores(model, tmp_path, paths):
    guide = guide_of(tmp_path, street("abc").select("place_id"), walks(*paths) if paths else None, model)
    for request in ({}, {"user": "u0", "revisits": True}, {"near": (60, 25), "at": None}):
        scores = [suggestion.score for suggestion in guide.recommend(**request)]
        assert len(scores) == 3
        assert all(map(math.isfinite, scores))
