from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from nextstop.geo.distance import distance_km
from nextstop.synthetic.city import generate_places
from nextstop.synthetic.reviews import THEMES
from nextstop.synthetic.visitors import Behaviour, simulate_visits

PLACES = generate_places(150)
INDIFFERENT = Behaviour(fame=0, distance=0, taste=0, theme=0, interest=0, order=0, hour=0, returns=0, reviewed=1)


def visits_with(**weights):
    visits = simulate_visits(PLACES, 500, behaviour=replace(INDIFFERENT, **weights))
    theme_of_word = {word: theme for theme, words in enumerate(THEMES) for word in words}
    theme = pl.col("text").str.extract(r"feels (\w+)").replace_strict(theme_of_word)
    return visits.join(PLACES, on="place_id", maintain_order="left").with_columns(theme=theme)


def earlier(column, steps=1):
    return pl.col(column).shift(steps).over("user_id")


def repeats(visits, column, steps=1):
    return visits.select((pl.col(column) == earlier(column, steps)).mean()).item()


def shortness_of_steps(visits):
    return 1 / np.nanmedian(distance_km(*visits.select("lat", "lon", a=earlier("lat"), b=earlier("lon"))))


def share_of_commonest_moves(visits):
    moves = visits.group_by("place_id", origin=earlier("place_id")).len().drop_nulls()
    return moves.group_by("origin").agg(pl.col("len").max())["len"].sum() / moves["len"].sum()


def share_of_top_places(visits):
    return visits["place_id"].value_counts()["count"].top_k(10).sum() / len(visits)


def evening_bars(visits):
    return (visits.filter(pl.col("time").dt.hour() >= 18)["category"] == "Bar").mean()


@pytest.mark.parametrize(
    ("trait", "measure"),
    [
        ("fame", share_of_top_places),
        ("distance", shortness_of_steps),
        ("taste", lambda visits: repeats(visits, "category", steps=6)),
        ("theme", lambda visits: repeats(visits, "theme")),
        ("interest", lambda visits: repeats(visits, "category")),
        ("order", share_of_commonest_moves),
        ("hour", evening_bars),
    ],
)
def test_each_hidden_trait_shows_in_the_visits(trait, measure):
    assert measure(visits_with(**{trait: 4})) > 1.7 * measure(visits_with())


@pytest.mark.parametrize("trait", ["order", "theme", "interest"])
def test_other_traits_leave_no_trace_of_geography(trait):
    assert shortness_of_steps(visits_with(**{trait: 4})) == pytest.approx(shortness_of_steps(visits_with()), rel=0.15)


def test_a_passing_interest_fades_and_themes_do_not_show_in_categories():
    passing = visits_with(interest=4)
    assert repeats(passing, "category") > 2 * repeats(passing, "category", steps=10)
    assert repeats(visits_with(theme=4), "category") < 0.15


def test_visitors_return_only_if_asked_to_and_never_on_the_same_day():
    returning = visits_with(returns=0.3)
    assert 0.1 < 1 - returning.n_unique(["user_id", "place_id"]) / len(returning) < 0.3
    assert returning.n_unique(["trip_id", "place_id"]) == len(returning)
    assert not visits_with().select("user_id", "place_id").is_duplicated().any()


def test_ratings_follow_taste_and_words_follow_ratings():
    visits = visits_with(theme=3)
    favourite = pl.col("theme") == pl.col("theme").mode().min().over("user_id")
    assert visits.filter(favourite)["rating"].mean() > visits.filter(~favourite)["rating"].mean() + 0.5
    assert visits.filter(pl.col("text").str.contains("loved"))["rating"].min() == 5
    assert visits.filter(pl.col("text").str.contains("Disappointing"))["rating"].max() == 2


def test_the_seed_decides_everything_and_a_trip_is_one_day():
    visits = simulate_visits(PLACES, 80, seed=3)
    assert visits.equals(simulate_visits(generate_places(150), 80, seed=3))
    assert not visits.equals(simulate_visits(PLACES, 80, seed=4))
    assert visits["time"].is_sorted()
    assert visits["user_id"].n_unique() == 80
    assert visits.group_by("trip_id").agg(pl.col("time").dt.date().n_unique())["time"].max() == 1


@pytest.mark.parametrize("count", [1, 3, 40])
def test_ids_alone_are_enough(count):
    places = generate_places(count).select("place_id")
    assert set(simulate_visits(places, 200)["place_id"]) == set(places["place_id"])
