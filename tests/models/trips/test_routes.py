from dataclasses import asdict
from datetime import datetime, timedelta
from itertools import pairwise, permutations

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st

import nextstop
from nextstop.evaluation.trips import trip_scores
from nextstop.models.trips.base import RouteQuery
from nextstop.models.trips.signals import SIGNALS, Survey, Terrain
from nextstop.models.trips.trip_index import Trips, TripStops
from nextstop.ranking.routes import cheapest_order


def ids(route):
    return "".join(stop.place_id for stop in route)


def visits_of(*trips, user=None, hours_apart=1, trip_ids=True):
    """Each trip is a string of one-letter places, on a day of its own, by a visitor of its own unless one is named."""
    rows = [
        (
            user or f"u{day}",
            place,
            datetime(2026, 1, 1, 9) + timedelta(days=9 * day, hours=hours_apart * step),
            str(day),
        )
        for day, trip in enumerate(trips)
        for step, place in enumerate(trip)
    ]
    visits = pl.DataFrame(rows, ["user_id", "place_id", "time", "trip_id"], orient="row")
    return visits if trip_ids else visits.drop("trip_id")


def guide_of(folder, visits=None, model=None, **columns):
    guide = nextstop.Guide.create(folder / "guide", pl.DataFrame({"place_id": list("abcdefgh")} | columns), visits)
    if model:
        guide.train(model, activate=True)
    return guide


ROW = {"lat": [50.0] * 8, "lon": [4 + 0.003 * step for step in range(8)]}
LEARNED = "nextstop.models.trips.routers:TripRouter"


@pytest.mark.parametrize("model", [None, LEARNED])
@pytest.mark.parametrize("trip_ids", [True, False])
def test_routes_follow_real_trips_without_coordinates(tmp_path, model, trip_ids):
    guide = guide_of(tmp_path, visits_of(*["afcb"] * 5, *["bcfa"] * 2, *["gdeh"] * 9, trip_ids=trip_ids), model)
    route = guide.route("a", "b", stops=4)
    assert ids(route) == "afcb"
    assert "often on the same trip as your start or end" in route[1].reasons
    assert ids(guide.route("g", "h", stops=4)) == "gdeh"


def test_a_trip_id_holds_a_trip_together_across_nights_and_parts_trips_on_one_day(tmp_path):
    slow = visits_of(*["agb"] * 4, hours_apart=30)
    quick = visits_of(*["hacb"] * 9).with_columns(user_id="v" + pl.col("user_id"), trip_id=pl.col("place_id"))
    assert ids(guide_of(tmp_path, pl.concat([slow, quick])).route("a", "b", stops=3)) == "agb"


def test_one_visitors_habit_neither_outweighs_others_nor_shows_in_reasons(tmp_path):
    guide = guide_of(tmp_path, pl.concat([visits_of(*["agb"] * 300, user="keen"), visits_of("acb", "acb")]))
    route = guide.route("a", "b", stops=3)
    assert (ids(route), route[1].reasons) == ("acb", [])


@pytest.mark.parametrize("model", [None, LEARNED])
def test_places_alone_give_a_route_along_the_way_that_bends_for_a_major_sight(tmp_path, model):
    guide = guide_of(tmp_path, None, model, **ROW, importance=[0.0] * 7 + [0.9])
    route = guide.route("b", "f", stops=6)
    assert ids(route) in ("bcdehf", "bcdhef")  # equally long
    assert route[1].reasons == ["on the way"]
    assert [stop.distance_km for stop in route[:2]] == [None, pytest.approx(0.2144, abs=1e-3)]
    assert guide.route("b", "f", stops=3)[1].reasons[0] == "a major sight"


def test_closed_places_and_homes_are_never_between_and_a_strangers_home_stays_unknown(tmp_path):
    columns = {"closed": [place == "c" for place in "abcdefgh"], "listed": [place != "d" for place in "abcdefgh"]}
    guide = guide_of(tmp_path, visits_of(*["acdb"] * 9), LEARNED, **ROW, **columns, name=list("ABCDEFGH"))
    guide.update_place("d", address="1 Secret Lane", phone="555 0100", names={"de": "Secret"})
    assert sorted(ids(guide.route("a", "b", stops=6))) == list("abefgh")
    with pytest.raises(nextstop.NextstopError, match="6 stops at most"):
        guide.route("a", "b", stops=7)
    home, after = guide.route("d", "b", stops=2)
    assert (home.place_id, home.name, home.lat, after.distance_km) == ("d", None, None, None)
    assert (home.address, home.phone, home.names) == (None, None, {})
    assert guide.route("d", "b", stops=2, user="u1")[0].name == "D"


def test_a_route_from_a_strangers_home_tells_neither_where_it_is_nor_where_its_people_go(tmp_path):
    def route(lon, trip):
        row = ROW | {"lon": [lon, *ROW["lon"][1:]], "listed": [place != "a" for place in "abcdefgh"]}
        (folder := tmp_path / trip).mkdir()
        guide = guide_of(folder, visits_of(*[trip] * 4), **row)
        return [(stop.place_id, stop.distance_km, stop.reasons, stop.score) for stop in guide.route("a", "e", stops=4)]

    assert route(ROW["lon"][0], "abh") == route(ROW["lon"][-1], "bha")


def test_a_route_leans_to_the_visitors_taste_and_avoids_what_they_have_seen(tmp_path):
    guide = guide_of(tmp_path, category=["Station"] * 2 + ["Park"] * 3 + ["Museum"] * 3)
    assert ids(guide.route("a", "b", stops=3, visited=["c", "d"])) == "aeb"
    assert ids(guide.route("a", "b", stops=3, visited=["f", "g"])) == "ahb"
    assert ids(guide.route("a", "b", stops=3, visited=[nextstop.Visit("c", rating=1)])) == "afb"
    assert sorted(ids(guide.route("a", "b", stops=8, visited=["c"]))) == list("abcdefgh")


def test_training_learns_that_visitors_here_ignore_distance(tmp_path):
    """Everyone crosses town to h, whatever their ends."""
    trips = [f"{start}h{end}" for start, end in permutations("abcde", 2)]
    far = ROW | {"lon": [*ROW["lon"][:7], 5.0]}
    guide = guide_of(tmp_path, visits_of(*trips * 3), **far)
    assert "h" not in ids(guide.route("e", "g", stops=3))
    guide.train(LEARNED)
    assert ids(guide.route("e", "g", stops=3)) == "ehg"


def test_a_stored_router_accepts_newer_places(tmp_path):
    guide = guide_of(tmp_path, visits_of(*["acb"] * 5), LEARNED, **ROW)
    guide.add(places=pl.DataFrame({"place_id": ["y", "z"], "lat": [50.0, None], "lon": [4.0, None]}))
    assert sorted(ids(nextstop.Guide.open(guide.path).route("y", "z", stops=10))) == list("abcdefghyz")


@pytest.mark.parametrize("ends", [(0, 1), (0, 7), (6, 7)])
@pytest.mark.parametrize("secret", [(), (0,)])
def test_a_request_scores_by_the_signals_that_training_saw(tmp_path, ends, secret):
    located = {axis: [*values[:6], None, None] for axis, values in ROW.items()}
    loaded = guide_of(
        tmp_path, visits_of("acb", "adch", "gfh", "bea"), category=list("xxyyzzxy"), **located
    ).loaded_version()
    crowd, visits = loaded.recommender.crowd, loaded.snapshot.visits
    terrain = Terrain(Trips.of(visits, TripStops.of(visits), 8), crowd)
    survey, weights = Survey(terrain, RouteQuery(*ends, 4, visits.history(0), secret)), np.arange(1.0, len(SIGNALS) + 1)
    assert survey.scores(weights) == pytest.approx(survey.signals(np.arange(8)) @ weights, abs=1e-4)


class Alphabetical(nextstop.Router):
    def score(self, crowd, journey, places):
        return -places.astype(float)


def test_a_router_of_ones_own_needs_only_to_score(tmp_path):
    assert ids(guide_of(tmp_path, model=Alphabetical, **ROW).route("h", "a", stops=4)) == "hcba"


@given(st.lists(st.integers(0, 249), min_size=2, max_size=2, unique=True), st.integers(2, 50), st.integers(0, 600))
def test_every_route_has_its_ends_its_length_and_no_place_twice(trained, ends, stops, user):
    start, end = (f"p{place}" for place in ends)
    route = trained.route(start, end, stops, user=f"u{user}")
    assert (route[0].place_id, route[-1].place_id) == (start, end)
    assert len(route) == len({stop.place_id for stop in route}) == stops
    assert all(0 <= stop.score <= 1 for stop in route)


@pytest.mark.parametrize(
    ("end", "stops", "cause"),
    [("p1", 3, "ends must differ"), ("p2", 1, "from 2 to 50"), ("p2", 51, "from 2 to 50"), ("nowhere", 3, "no place")],
)
def test_a_route_that_cannot_be_gets_the_cause(trained, cli, end, stops, cause):
    ran = cli("route", trained.path, "p1", end, "--stops", stops)
    assert ran.status == 2
    assert cause in ran.err


def test_the_command_gives_the_librarys_route(trained, cli):
    printed = cli("route", trained.path, "p1", "p2", "--stops", 4, "--user", "u3", "--json").json
    assert printed == [asdict(stop) for stop in trained.route("p1", "p2", 4, user="u3")]


@given(st.integers(0, 10**6))
def test_a_few_stops_get_the_best_order_and_many_on_a_line_get_theirs(seed):
    rng = np.random.default_rng(seed)
    costs = rng.random((7, 7))
    least = min(sum(costs[leg] for leg in pairwise([0, *inner, 6])) for inner in permutations(range(1, 6)))
    assert sum(costs[leg] for leg in pairwise(cheapest_order(costs))) == pytest.approx(least)
    line = np.array([0, *rng.permutation(np.arange(1, 19)), 19])
    assert line[cheapest_order(abs(line[:, None] - line))].tolist() == list(range(20))


def test_trip_scores_match_a_worked_example():
    # Four of five stops are shared, and five of the ten ordered pairs: b and c are swapped.
    assert trip_scores("abcxe", "acbde") == pytest.approx((4 / 5, 5 / 10, 2 / 3))


def test_evaluation_scores_every_long_trip_and_the_default_beats_the_rules(trained, town):
    evaluation = trained.evaluate("trip")
    lengths = town[1].group_by("trip_id").len()["len"]
    assert evaluation.case_count == (lengths >= 3).sum()
    assert evaluation.left_out == {"in a trip of under three places": lengths.filter(lengths < 3).sum()}
    rules = [evaluation.value(rule, "inner_f1") for rule in ("popular", "nearest")]
    assert evaluation.value("default", "inner_f1") > 1.3 * max(rules)


def test_a_visitors_own_trips_never_help_to_predict_them(tmp_path):
    alone = guide_of(tmp_path, visits_of(*["ahb"] * 20, user="only"))
    assert alone.evaluate("trip", ["default"]).value("default", "inner_f1") == 0


def test_evaluation_without_a_long_trip_says_so(tmp_path):
    with pytest.raises(nextstop.NextstopError, match="no trip of three places"):
        guide_of(tmp_path, visits_of("ab", "cd")).evaluate("trip")
