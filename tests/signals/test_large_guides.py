"""A large guide's shortlist is drawn from a pool of places. Here a town is taken for large."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nextstop
from nextstop.ranking.list_request import ListRequest
from nextstop.ranking.listing import Listing
from nextstop.signals import aggregator
from nextstop.signals.crowd import Crowd
from nextstop.signals.shortlist import shortlist
from nextstop.signals.slots import empty_table, enlist, slot_of


@given(st.lists(st.integers(0, 40).map(lambda n: n * 64) | st.integers(0, 10**6), max_size=30))
def test_a_table_finds_each_place_however_they_collide(given_places):
    table, places, count = empty_table(len(given_places), 10**6), np.empty(len(given_places), np.int64), 0
    for place in given_places:
        count = enlist(table, places, count, place)
    distinct = list(dict.fromkeys(given_places))
    assert places[:count].tolist() == distinct
    assert [slot_of(table, places, place) for place in [*distinct, 10**6 + 64]] == [*range(count), -1]


def country(folder, located):
    """Forty towns of 300 places, the first of each the best known. Every tenth place is a park."""
    rng, count, visits = np.random.default_rng(0), 12_000, 30_000
    town = np.arange(count) // 300
    places = pl.DataFrame({"place_id": np.arange(count), "category": np.where(np.arange(count) % 10, "Shop", "Park")})
    if located:
        places = places.with_columns(lat=40 + town / 5 + rng.normal(0, 0.01, count), lon=rng.normal(10, 0.01, count))
    user = rng.integers(4000, size=visits)
    place = user % 40 * 300 + (300 ** rng.random(visits)).astype(int)
    time = np.datetime64("2024-01-01") + rng.integers(300, size=visits)
    frame = pl.DataFrame({"user_id": user, "place_id": place, "time": time})
    loaded = nextstop.Guide.create(folder / "country", places, frame).loaded_version()
    pooled = loaded.recommender
    assert len(pooled.crowd.regions.by_appeal) == count > aggregator.LARGE
    return (
        loaded,
        pooled,
        replace(pooled, crowd=Crowd.from_bundle(pooled.crowd.arrays._asdict() | {"witnesses": pooled.crowd.witnesses})),
    )


@pytest.mark.parametrize(("located", "least"), [(False, 0.99), (True, 0.95)])
def test_the_pool_holds_what_weighing_every_place_would_find(tmp_path, located, least):
    loaded, pooled, whole = country(tmp_path, located)
    shares = []
    for user in range(30):
        near = (40 + user / 5, 10) if located and user % 3 == 0 else None
        context = loaded.context(str(user), near=near, revisits=user % 2 == 1)
        eligible = Listing(pooled, context, ListRequest(categories="Park" if user % 5 == 0 else None)).allowed
        found, wanted = (shortlist(each.crowd, context, eligible, 200) for each in (pooled, whole))
        assert len(set(found)) == 200
        assert eligible[found].all()
        shares.append(np.isin(found, wanted).mean())
    assert np.mean(shares) >= least

    context, far_and_unknown = loaded.context("0"), ["11999", "7298", "3001"]
    assert {place.place_id for place in Listing(pooled, context, ListRequest(only=far_and_unknown)).suggestions()} == {
        *far_and_unknown
    }
    assert len({place.place_id for place in Listing(pooled, context, ListRequest(k=9000)).suggestions()}) == 9000
