import numpy as np
import pytest
from support.map_files import Sketch, point

import nextstop
from nextstop.geo.basemap.tiles import Tile, projected
from nextstop.geo.travel import travel_way
from nextstop.importing.osm.streets import read_streets

A, B = point(0, 0), point(0, 3000)
ROAD = {"highway": "residential"}
TRAVELLERS = {"walk", "wheelchair", "hiking", "cycle", "drive"}


def two_ways(way=ROAD, node=None):
    """From A to B straight, and by a road three times as long."""
    town = Sketch()
    town.node(0, 1500, node)
    town.way([(0, 0), (0, 1500), (0, 3000)], way)
    town.way([(0, 0), (30_000, 0), (30_000, 3000), (0, 3000)], ROAD)
    return town


def go_straight(streets, start=A, end=B):
    """Who takes the straight way in their own mode."""
    found = set()
    for traveller in TRAVELLERS:
        mode = traveller if traveller in ("cycle", "drive") else "walk"
        way = travel_way(start, end, mode, streets if mode == traveller else streets.variant(traveller))
        if way.mode == mode and way.points[:, 0].max() < 0.001 and way.minutes < np.inf:
            found.add(traveller)
    return found


@pytest.mark.parametrize(
    ("node", "stopped"),
    [
        ({"barrier": "gate"}, set()),
        ({"barrier": "gate", "locked": "yes"}, TRAVELLERS),
        ({"barrier": "gate", "access": "private"}, TRAVELLERS),
        ({"barrier": "gate", "access": "no", "foot": "yes"}, {"drive"}),
        ({"barrier": "lift_gate", "access": "private"}, {"drive"}),
        ({"barrier": "bollard"}, {"drive"}),
        ({"barrier": "bollard", "motor_vehicle": "yes"}, set()),
        ({"barrier": "stile"}, {"drive", "cycle", "wheelchair"}),
        ({"barrier": "kerb", "kerb": "raised"}, {"wheelchair"}),
        ({"barrier": "wall"}, TRAVELLERS),
        ({"highway": "crossing", "foot": "no"}, set()),
    ],
)
def test_a_barrier_stops_those_whom_it_is_meant_for(tmp_path, node, stopped):
    assert go_straight(read_streets(two_ways(node=node).save(tmp_path))) == TRAVELLERS - stopped


@pytest.mark.parametrize(
    ("way", "there", "back"),
    [
        (ROAD | {"disused": "yes"}, set(), set()),
        (ROAD | {"access": "permit"}, set(), set()),
        (ROAD | {"motor_vehicle": "agricultural;forestry"}, TRAVELLERS - {"drive"}, TRAVELLERS - {"drive"}),
        (ROAD | {"oneway": "yes", "oneway:bicycle": "no"}, TRAVELLERS, TRAVELLERS - {"drive"}),
        (ROAD | {"oneway": "-1", "cycleway:left": "opposite_lane"}, TRAVELLERS - {"drive"}, TRAVELLERS),
        (ROAD | {"motor_vehicle:backward": "no"}, TRAVELLERS, TRAVELLERS - {"drive"}),
        (ROAD | {"oneway:foot": "yes"}, TRAVELLERS, {"cycle", "drive"}),
        ({"highway": "steps"}, {"walk", "hiking"}, {"walk", "hiking"}),
        ({"highway": "steps", "conveying": "forward"}, {"walk", "hiking"}, set()),
        ({"highway": "steps", "ramp:wheelchair": "yes"}, {"walk", "hiking", "wheelchair"}, None),
        ({"highway": "path", "sac_scale": "alpine_hiking"}, {"hiking"}, {"hiking"}),
        ({"highway": "via_ferrata"}, set(), set()),
    ],
)
def test_a_way_is_open_to_each_traveller_in_the_directions_that_its_tags_say(tmp_path, way, there, back):
    streets = read_streets(two_ways(way).save(tmp_path))
    assert (go_straight(streets), go_straight(streets, B, A)) == (there, there if back is None else back)


def test_a_summit_is_out_of_reach_unless_one_hikes(tmp_path):
    mountain = Sketch()
    mountain.way([(0, 0), (1000, 0)], {"highway": "path", "sac_scale": "difficult_alpine_hiking"})
    streets = read_streets(mountain.save(tmp_path))
    assert travel_way(A, point(1000, 0), "walk", streets).minutes == np.inf
    assert travel_way(A, point(1000, 0), "walk", streets.variant("hiking")).minutes == pytest.approx(60, rel=0.01)


@pytest.mark.parametrize(
    ("tags", "kmh"),
    [
        ({"maxspeed": "80"}, 68),
        ({"maxspeed": "50 mph"}, 68.4),
        ({"maxspeed": "DE:rural"}, 72),
        ({"maxspeed": "30"}, 25.5),
        ({}, 58),
        ({"maxspeed": "80", "surface": "gravel"}, 35),
    ],
)
def test_cars_follow_the_limit_of_a_country_road(tmp_path, tags, kmh):
    country = Sketch()
    country.way([(0, 0), (50_000, 0)], {"highway": "secondary"} | tags)
    way = travel_way(A, point(50_000, 0), "drive", read_streets(country.save(tmp_path)))
    assert way.minutes == pytest.approx(5 + 60 * 50 / kmh, rel=0.01)


@pytest.mark.parametrize(
    ("tags", "minutes"),
    [({"duration": "01:10"}, 85), ({"duration": "PT40M", "interval": "10"}, 45), ({"duration": "soon"}, 27)],
)
@pytest.mark.parametrize("as_relation", [False, True])
def test_a_ferry_takes_as_long_as_the_map_says(tmp_path, tags, minutes, as_relation):
    strait, tags = Sketch(), tags | {"route": "ferry"}
    strait.street(0, -100, 0)
    strait.street(0, 3000, 3100)
    if as_relation:
        ways = [strait.way([(0, west), (0, west + 1500)]) for west in (0, 1500)]
        strait.relations.append(("".join(f'<member type="way" ref="{way}" role=""/>' for way in ways), tags))
    else:
        strait.way([(0, 0), (0, 1500), (0, 3000)], tags)
    way = travel_way(A, B, "walk", read_streets(strait.save(tmp_path)))
    assert (way.minutes, way.by_ferry) == (pytest.approx(minutes, rel=0.01), True)


def test_a_long_line_to_the_nearest_street_is_an_estimate(tmp_path):
    streets = read_streets(two_ways().save(tmp_path))
    assert [travel_way(A, point(south, 3000), "walk", streets).estimated for south in (-50, -400, -4000)] == [0, 1, 1]


def test_a_newer_map_changes_the_streets_and_the_basemap_of_its_own_area_alone(tmp_path):
    def town(**bridge):
        sketch = Sketch()
        sketch.node(5, 500, {"tourism": "museum", "name": "River Museum"})
        for north in (0, 400):
            sketch.street(north, 0, 3000)
        for east, tags in ((500, bridge), (2500, {})):
            sketch.way([(0, east), (400, east)], ROAD | tags)
        return sketch

    def minutes(east):
        streets = guide.loaded_version().destination.streets
        return travel_way(point(0, east), point(400, east), "walk", streets).minutes

    def drawn(east):
        tile = Tile(18, *(projected(*point(200, east))[0] * 2**18).astype(int).tolist())
        return set(guide.map.scenery(tile)["shapes"]) - {"land"}

    guide = nextstop.Guide.create(tmp_path / "guide", town().save(tmp_path))
    assert drawn(500)
    guide.add(town(highway="construction").save(tmp_path, cut_to=(-100, -100, 500, 1000)))
    assert [minutes(500), minutes(2500)] == pytest.approx([4400 / 75, 400 / 75], rel=0.01)
    assert not drawn(500)
    assert drawn(2500)
    square = Sketch()
    square.square(0, 1500, 25, {"highway": "pedestrian", "area": "yes", "place": "square", "name": "New Square"})
    guide.add(square.save(tmp_path))
    assert minutes(500) == pytest.approx(4400 / 75, rel=0.01)
