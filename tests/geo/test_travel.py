from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array
from scipy.sparse.csgraph import dijkstra
from support.map_files import Sketch, point

import nextstop
from nextstop.geo.streets.hierarchy import Hierarchy
from nextstop.geo.streets.network import Streets
from nextstop.geo.travel import travel_path, travel_times
from nextstop.importing.osm.streets import read_streets

METRES_A_MINUTE = 75


def times(metres, mode="walk", streets=None):
    return travel_times(*np.array([point(*at) for at in metres]).T, mode, streets)


def river_town(**bridge):
    """Two banks 400 m apart, with a road bridge at each end, and perhaps another at 500 m."""
    town = Sketch()
    town.street(0, 0, 3000, oneway="yes")
    town.street(400, 0, 3000)
    for east in (0, 3000):
        town.way([(0, east), (400, east)], {"highway": "residential"})
    town.way([(0, 500), (400, 500)], bridge)
    return town


@settings(max_examples=60, deadline=None, derandomize=True)
@given(st.integers(0, 10**6), st.integers(2, 150), st.sampled_from([2, 1000]))
def test_the_hierarchy_agrees_with_plain_dijkstra(seed, count, dearest):
    rng = np.random.default_rng(seed)
    costs = rng.integers(1, dearest + 1, (count, count)) * (rng.random((count, count)) < 3 / count)
    np.fill_diagonal(costs, 0)
    hierarchy, expected = Hierarchy.of(csr_array(costs)), dijkstra(costs)
    assert (hierarchy.costs(np.arange(count)) == expected).all()
    for origin, destination in rng.choice(np.argwhere(np.isfinite(expected)), 10).tolist():
        path = hierarchy.path(origin, destination)
        steps = [costs[step] for step in pairwise(path)]
        assert (path[0], path[-1], all(steps), sum(steps)) == (origin, destination, True, expected[origin, destination])


def test_without_streets_the_straight_line_is_stretched_and_marked():
    walk = times([(0, 0), (900, 1200)])
    assert walk.minutes == pytest.approx(np.array([[0, 26], [26, 0]]), abs=0.01)
    assert not walk.by_street.any()
    assert times([(0, 0), (0, 5000)], "drive").minutes[0, 1] == pytest.approx(5 + 15 + 0.5 / 55 * 60, abs=0.01)
    assert len(travel_path(point(0, 0), point(900, 1200))) == 2


@pytest.mark.parametrize(
    ("bridge", "metres"),
    [
        ({"highway": "footway"}, 600),
        ({"highway": "steps"}, 1000),
        ({"highway": "footway", "access": "private"}, 1600),
        ({"highway": "service", "access": "no", "foot": "yes"}, 600),
        ({"highway": "motorway"}, 1600),
        ({"highway": "construction"}, 1600),
    ],
)
def test_walkers_take_the_nearest_bridge_that_they_may_use(tmp_path, bridge, metres):
    walk = times([(0, 600), (400, 600)], "walk", read_streets(river_town(**bridge).save(tmp_path)))
    assert walk.minutes[0, 1] == walk.minutes[1, 0] == pytest.approx(metres / METRES_A_MINUTE, rel=0.01)
    assert walk.by_street.all()


@pytest.mark.parametrize(("mapped_as", "metres"), [("way", 200), ("relation", 200), ("relation with a pond", 400)])
def test_walkers_cross_a_square_but_not_what_stands_in_it(tmp_path, mapped_as, metres):
    town, tags = Sketch(), {"highway": "pedestrian"}
    town.street(0, -500, -100)
    town.street(0, 100, 500)
    outline = [(0, -100), (100, -100), (100, 100), (0, 100), (-100, 100), (-100, -100), (0, -100)]
    if mapped_as == "way":
        town.way(outline, tags | {"area": "yes"})
    else:
        town.area(town.way(outline), tags, holes=[town.square(0, 0, 20)] if "pond" in mapped_as else [])
    walk = times([(0, -200), (0, 200)], "walk", read_streets(town.save(tmp_path)))
    assert walk.minutes[0, 1] == pytest.approx((200 + metres) / METRES_A_MINUTE, rel=0.01)


def test_one_way_streets_bind_drivers_who_walk_short_hops(tmp_path):
    streets = read_streets(river_town().save(tmp_path))
    drive = times([(0, 200), (0, 2900), (0, 2750)], "drive", streets).minutes
    assert drive[0, 1] == pytest.approx(5 + 2.7 / 18 * 60, rel=0.01)
    assert drive[1, 0] == pytest.approx(5 + 4.1 / 18 * 60, rel=0.01)
    assert drive[1, 2] == pytest.approx(150 / METRES_A_MINUTE, rel=0.01)
    assert travel_path(point(0, 2900), point(0, 200), "drive", streets)[:, 0].max() == pytest.approx(
        point(400, 0)[0], rel=1e-3
    )
    assert travel_path(point(0, 2900), point(0, 2750), "drive", streets)[:, 0].max() == 0


def test_a_cyclist_pushes_over_a_footbridge(tmp_path):
    streets = read_streets(river_town(highway="footway").save(tmp_path))
    cycle = times([(400, 2000), (0, 1000)], "cycle", streets).minutes
    assert cycle[0, 1] == pytest.approx(2 + 2 / 14 * 60 + 400 / METRES_A_MINUTE, rel=0.01)


@pytest.mark.parametrize("mode", ["walk", "cycle", "drive"])
def test_an_island_needs_its_ferry_and_a_far_place_is_estimated(tmp_path, mode):
    town, stops = river_town(), [(400, 0), (1400, 0), (1400, 150), (9000, 0)]
    town.street(1400, 0, 600, highway="footway")
    cut_off = times(stops, mode, read_streets(town.save(tmp_path)))
    assert np.isinf(cut_off.minutes[0, 1])
    assert cut_off.minutes[1, 2] == pytest.approx(2, rel=0.01)
    assert cut_off.minutes[0, 3] == times(stops, mode).minutes[0, 3]
    assert cut_off.by_street[0].tolist() == [True, True, True, False]
    town.way(stops[:2], {"route": "ferry"})
    assert times(stops, mode, read_streets(town.save(tmp_path))).minutes[0, 1] == pytest.approx(15 + 4, rel=0.01)


def test_a_courtyards_loose_path_does_not_trap_a_place(tmp_path):
    town = river_town()
    town.street(475, 0, 50, highway="footway")
    walk = times([(475, 0), (400, 750)], "walk", read_streets(town.save(tmp_path)))
    assert walk.minutes[0, 1] == pytest.approx(1 + 10, rel=0.01)


def test_a_narrow_strait_is_not_walked_across(tmp_path):
    town = Sketch()
    town.street(0, 0, 2000)
    town.street(100, 0, 800)
    assert np.isinf(times([(0, 400), (100, 400)], streets=read_streets(town.save(tmp_path))).minutes[0, 1])


def test_a_square_does_not_join_the_tunnel_beneath_it(tmp_path):
    town = Sketch()
    town.street(0, 0, 1000)
    town.way([(0, 1000), *((50, east) for east in range(1000, -1, -10))], {"highway": "service", "tunnel": "yes"})
    minutes = times([(0, 0), (50, 0)], streets=read_streets(town.save(tmp_path))).minutes
    assert minutes[0, 1] == pytest.approx(50 / METRES_A_MINUTE, abs=0.05)


def test_stored_streets_give_the_same_times(tmp_path):
    town = river_town()
    town.node(10, 0, {"tourism": "museum", "name": "River Museum"})
    streets, stops = read_streets(town.save(tmp_path)), [(0, 200), (390, 2900)]
    guide = nextstop.Guide.create(tmp_path / "guide", town.save(tmp_path))
    stored = Streets(guide.loaded_version().snapshot.bundle("streets"))
    assert (times(stops, "drive", stored).minutes == times(stops, "drive", streets).minutes).all()


def test_a_circle_without_streets_has_none(tmp_path):
    assert read_streets(river_town().save(tmp_path), (*point(50_000, 0), 5)) is None


def test_a_map_of_footpaths_alone_serves_a_driver(tmp_path):
    town = Sketch()
    town.street(0, 0, 150, highway="footway")
    assert times([(0, 0), (0, 150)], "drive", read_streets(town.save(tmp_path))).minutes[0, 1] == pytest.approx(
        2, rel=0.01
    )
