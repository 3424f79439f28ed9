"""Stars, dismissals and interests move the next list, in any guide."""

import re
from collections import Counter
from importlib.resources import files

import numpy as np
import polars as pl
import pytest
from support.tables import guide_of, ids, walks

import nextstop
from nextstop import Visit

KINDS = ("Museum", "Park")


def two_kinds():
    rng = np.random.default_rng(0)
    names = [f"{kind} {number}" for kind in KINDS for number in range(15)]
    lat, lon = rng.normal([[60.17], [24.94]], 0.003, (2, 30))
    return pl.DataFrame({"place_id": names, "name": names, "category": np.repeat(KINDS, 15), "lat": lat, "lon": lon})


def opinionated_visits(places):
    """Everyone goes everywhere, and half love museums and hate parks."""
    rng = np.random.default_rng(0)
    visits = walks(*(rng.choice(places["place_id"], 8, replace=False).tolist() for _ in range(80)))
    loves_museums = pl.col("user_id").str.slice(1).cast(int) % 2 == 0
    return visits.with_columns(rating=1 + 4 * (pl.col("place_id").str.starts_with("Museum") == loves_museums))


@pytest.fixture(scope="module", params=["no visits", "untrained", "trained"])
def guide(request, tmp_path_factory):
    places = two_kinds()
    visits = None if request.param == "no visits" else opinionated_visits(places)
    return guide_of(tmp_path_factory.mktemp("tastes"), places, visits, "default" * (request.param == "trained"))


def rated(kind, stars, count=3):
    return [Visit(f"{kind} {number}", rating=stars) for number in range(count)]


def categories(suggestions):
    return Counter(each.category for each in suggestions)


@pytest.mark.parametrize(("loved", "hated"), [KINDS, KINDS[::-1]])
def test_stars_bring_places_of_the_loved_kind_and_the_reason_names_one(guide, loved, hated):
    found = guide.recommend(visited=rated(loved, 5) + rated(hated, 1), k=8)
    assert categories(found)[loved] >= 6
    assert re.fullmatch(f"like {loved} [012], which you gave five stars", found[0].reasons[0])
    assert not any(f"visited ({hated})" in reason for each in found for reason in each.reasons)


def test_five_stars_and_one_star_give_different_lists(guide):
    loving, hating = (guide.recommend(visited=rated("Museum", stars, 2), k=8) for stars in (5, 1))
    assert categories(loving)["Museum"] >= 6
    assert categories(hating)["Museum"] <= 2


def test_the_latest_rating_of_a_place_stands(guide):
    assert categories(guide.recommend(visited=rated("Park", 5, 1) + rated("Park", 1, 1), k=8))["Park"] <= 2


def test_a_dismissal_moves_the_very_next_list_away(guide):
    user = "ann"
    first = guide.recommend(user, k=1)[0]

    def ranks():
        found = guide.recommend(user, exclude=[first.place_id], k=29)
        return sum(rank for rank, each in enumerate(found) if each.category == first.category)

    before = ranks()
    guide.record(user, first.place_id, "dismiss")
    assert ranks() > before


@pytest.mark.parametrize(("interest", "category"), [("park", "Park"), ("Museum", "Museum"), ("culture", "Museum")])
def test_a_first_time_traveller_gets_their_interests(guide, interest, category):
    found = guide.recommend(interests=[interest], k=8)
    assert categories(found)[category] >= 6
    assert found[0].reasons[0] == "one of your interests"


def test_an_unknown_interest_is_refused(guide):
    with pytest.raises(nextstop.RequestError, match=r"takes .*museum.*not 'yodelling'"):
        guide.recommend(interests=["yodelling"])


def test_five_stars_lift_a_rare_kind_into_the_list_where_everyone_gives_five(tmp_path):
    rng, places = np.random.default_rng(0), two_kinds().drop("lat", "lon")
    odds = np.repeat([1, 2], 15) / 45
    visits = walks(*rng.choice(places["place_id"], (1500, 1), p=odds).tolist()).with_columns(rating=5)
    guide = guide_of(tmp_path, places, visits.with_columns(time=pl.col("time").min()))
    fond, indifferent = (guide.recommend(visited=rated("Museum", stars, 2), k=8) for stars in (5, 3))
    assert categories(fond)["Museum"] > categories(indifferent)["Museum"]


def test_a_rule_that_is_asked_for_by_name_stays_that_rule(tmp_path):
    guide = guide_of(tmp_path, two_kinds(), model="nearest")
    assert ids(guide.recommend(visited=rated("Park", 5))) == ids(guide.recommend(visited=rated("Park", 1)))


def test_stars_steer_on_a_map_alone(tmp_path):
    guide = nextstop.Guide.create(tmp_path / "helsinki", files("nextstop") / "data" / "helsinki.osm.pbf")
    known = {kind: ids(guide.recommend(categories=[kind], at=None, k=3)) for kind in KINDS}
    for loved, hated in (KINDS, KINDS[::-1]):
        visited = [Visit(place, rating=stars) for kind, stars in ((loved, 5), (hated, 1)) for place in known[kind]]
        kinds = Counter(each.kind for each in guide.recommend(visited=visited, at=None, k=8))
        assert kinds[loved.lower()] >= 3
        assert kinds[hated.lower()] <= 1


def test_a_restaurant_is_called_like_a_loved_one_only_if_it_shares_the_cuisine(tmp_path):
    cuisines = {"Fuku": "sushi", "Umi": "sushi", "Mario": "pizza", "Corner": None}
    places = pl.DataFrame({"place_id": list(cuisines), "cuisine": list(cuisines.values()), "category": "Restaurant"})
    found = guide_of(tmp_path, places).recommend(visited=[Visit("Fuku", rating=5)], at=None)
    codes = {each.place_id: [why["code"] for why in each.why] for each in found}
    assert [place for place in codes if "liked" in codes[place]] == ["Umi"]
    assert "taste" not in codes["Umi"]
