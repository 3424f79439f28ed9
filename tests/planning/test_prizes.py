from dataclasses import replace

import numpy as np
import pytest

from nextstop import Ranker, Rater
from nextstop.core.kinds import Role
from nextstop.places.kinds import kind_of
from nextstop.serving.loaded_version import LoadedVersion

SHORT_DAY = {"start": "hotel", "first_day": "2027-06-08", "from_": "09:00", "until": "10:15"}
RING = [(f"S{n}", "Attraction", 0.2 * np.sin(n), 0.2 * np.cos(n), {"dwell_minutes": 60}) for n in range(6)]


@pytest.fixture
def serve(monkeypatch):
    """Plan with these models in place of the guide's own."""
    load = LoadedVersion.load

    def with_models(**models):
        def with_models(snapshot, log):
            loaded = load(snapshot, log)
            return replace(loaded, recommender=replace(loaded.recommender, **models))

        monkeypatch.setattr(LoadedVersion, "load", with_models)

    return with_models


@pytest.mark.parametrize(("scale", "shift"), [(1e-7, 0), (1, -500), (1e9, 0)])
def test_the_best_score_wins_on_any_scale(make, serve, scale, shift):
    class LikesThird(Ranker):
        def score(self, crowd, context, places):
            return shift - scale * abs(places - 3.1)

    serve(ranker=LikesThird())
    assert [stop.place_id for stop in make(*RING).plan(**SHORT_DAY).days[0].stops] == ["s2"]


def test_expected_stars_decide_between_equal_scores(make, serve):
    class LikesFifth(Rater):
        def stars(self, crowd, context, places):
            return np.where(places == 5, 4.8, 3.0)

    serve(rater=LikesFifth())
    assert [(stop.place_id, stop.stars) for stop in make(*RING).plan(**SHORT_DAY).days[0].stops] == [("s4", 4.8)]


def test_nearness_to_the_last_visit_earns_nothing(make):
    sights = [
        ("Plain", "Attraction", 0.2, 0, {"importance": 0.3}),
        ("Fine", "Attraction", -0.2, 0, {"importance": 0.5}),
    ]
    guide = make(*sights, ("Shop", "Office", 0.201, 0))
    assert guide.recommend(visited=["shop"], at=None)[0].place_id == "plain"
    plan = guide.plan(**SHORT_DAY | {"until": "09:45"}, visited=["shop"])
    assert [stop.place_id for stop in plan.days[0].stops] == ["fine"]


@pytest.mark.parametrize(
    ("role", "categories"),
    [
        (Role.SIGHT, "Art Museum|Sights & Landmarks|Igreja|Musée|Stadtkirche|神社|Храм|historic_site|Theme Park"),
        (Role.MEAL, "Ramen /  Noodle House|Restaurants|Ristorante|Ravintola|中餐馆|Sushi Bars|Fast Food"),
        (Role.TREAT, "Café|Beer Garden|Coffee & Tea|Dive Bars|Bäckerei"),
        (Role.NEITHER, "Office|Subway|Parking|Garden Center|Barbershop|Supermarket|Adult Entertainment|Pousada"),
    ],
)
def test_categories_of_any_source_have_their_role(role, categories):
    assert {name: kind_of(name).role for name in categories.split("|")} == dict.fromkeys(categories.split("|"), role)


def test_a_name_tells_what_a_vague_category_does_not(make):
    guide = make(("Grand Hotel", "Structure", 0.1, 0), ("Old College", None, 0.2, 0))
    assert {stop.name for stop in guide.plan("hotel", "2027-06-08").days[0].stops} == {"Old College"}


def test_in_a_guide_of_restaurants_the_uncategorised_are_restaurants(make):
    guide = make(*((f"Place {n}", "Restaurant" if n < 3 else None, 0.05 * n, 0) for n in range(12)))
    plan = guide.plan("hotel", "2027-06-08")
    assert [stop.meal for stop in plan.days[0].stops] == ["lunch"]
    assert any("no sights" in note for note in plan.notes)
