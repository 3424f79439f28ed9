import math

import numpy as np
import pytest
import shapely
from hypothesis import given, settings
from hypothesis import strategies as st
from support.map_files import METRES_PER_DEGREE, Sketch, point

from nextstop.core.errors import RequestError
from nextstop.geo.basemap import layers as basemap_module
from nextstop.geo.basemap.dots import MOST_DOTS, MOST_NAMED, Dots
from nextstop.geo.basemap.layers import Basemap, Layer
from nextstop.geo.basemap.tiles import EXTENT, Tile, projected
from nextstop.importing.osm.basemap import read_basemap

WORLD_METRES = 360 * METRES_PER_DEGREE
FRAME = (-1000, -1000, 1000, 1000)  # metres south, west, north and east


def drawn(scenery, kind, zoom=13):
    """What the tiles over the frame draw, in metres east and north. Rings are filled as a canvas fills them."""
    side, areas, lines = WORLD_METRES / 2**zoom, [], []
    west = WORLD_METRES * (180 + 30) / 360
    for x in range(int((west - 1500) // side), int((west + 1500) // side) + 1):
        for y in range(int((WORLD_METRES / 2 - 1500) // side), int((WORLD_METRES / 2 + 1500) // side) + 1):
            rings = []
            for path in scenery.tile(Tile(zoom, x, y))["shapes"].get(kind, []):
                across, down = (np.reshape(path, (-1, 2)).cumsum(axis=0) / EXTENT + (x, y)).T * side
                line = shapely.LineString(np.column_stack((across - west, WORLD_METRES / 2 - down)))
                (rings if line.is_closed and len(path) > 6 else lines).append(line)
            outer, holes = (
                shapely.union_all([shapely.Polygon(ring).buffer(0) for ring in rings if shapely.is_ccw(ring) == hole])
                for hole in (False, True)
            )
            areas += [outer - holes] * bool(rings)
    return shapely.union_all(areas + lines)


def names(scenery, zoom, near=None):
    x, y = (projected(*near or point(1, 1))[0] * 2**zoom).astype(int).tolist()
    return [(label["kind"], label["name"]) for label in scenery.tile(Tile(zoom, x, y))["labels"]]


def town():
    sketch = Sketch()
    sketch.street(600, -900, 900, name="High Street")
    return sketch


def extract(sketch, folder, around=None):
    return read_basemap(sketch.save(folder, cut_to=FRAME), around)


def along(north, west=-1200, east=1200):
    """From west to east, and past the frame at both ends."""
    return [(north, at) for at in range(west, east + 1, 70)]


def test_tiles_are_numbered_as_on_other_web_maps():
    # The Brandenburg Gate, by the textbook's formula in its other form.
    lat, lon = 52.5163, 13.3777
    north = math.log(math.tan(math.pi / 4 + math.radians(lat) / 2))
    assert projected(lat, lon)[0] == pytest.approx([(lon + 180) / 360, (1 - north / math.pi) / 2], abs=1e-12)
    assert (projected(lat, lon)[0] * 2**17).astype(int).tolist() == [70406, 42987]
    assert projected([90, -90], [-180, 180]) == pytest.approx(np.array([[0, 0], [1, 1]]), abs=1e-9)
    assert Tile(1, 1, 0).steps(projected(0, 90)).tolist() == [[EXTENT // 2, EXTENT]]


@pytest.mark.parametrize("tile", [(-1, 0, 0), (19, 0, 0), (2, 4, 0), (2, 0, -1)])
def test_a_tile_off_the_world_is_refused(tile):
    with pytest.raises(RequestError, match="no tile"):
        Tile(*tile)


@pytest.mark.parametrize(("eastward", "wet", "km2"), [(True, -500, 2.4), (False, 500, 1.6)])
def test_the_sea_lies_right_of_a_coast_that_the_extract_cuts(tmp_path, eastward, wet, km2):
    sketch, coast = town(), along(200)[:: 1 if eastward else -1]
    sketch.way(coast[:20], {"natural": "coastline"})
    sketch.way(coast[19:], {"natural": "coastline"})
    scenery = extract(sketch, tmp_path)
    sea = drawn(scenery, "water")
    assert sea.area == pytest.approx(km2 * 1e6, rel=0.01)
    assert sea.contains(shapely.Point(0, wet))
    assert drawn(scenery, "land").area == pytest.approx(4e6, rel=0.01)


def test_islands_stay_dry_and_a_gap_in_the_coast_lets_no_sea_in(tmp_path):
    sketch, coast = town(), along(200)
    sketch.way(coast[:15], {"natural": "coastline"})
    sketch.way(coast[16:], {"natural": "coastline"})
    sketch.square(-400, 0, 150, {"natural": "coastline"})
    assert drawn(extract(sketch, tmp_path), "water").area == pytest.approx(2000 * 1200 - 300**2, rel=0.01)


def test_a_map_of_one_island_has_sea_all_round(tmp_path):
    sketch = town()
    sketch.square(0, 0, 950, {"natural": "coastline"})
    assert drawn(extract(sketch, tmp_path), "water").area == pytest.approx(2000**2 - 1900**2, rel=0.1)


def test_a_circle_cuts_the_sea_too(tmp_path):
    sketch = town()
    sketch.way(along(0, -3000, 3000), {"natural": "coastline"})
    scenery = read_basemap(sketch.save(tmp_path, cut_to=(-4000, -2900, 4000, 2900)), (*point(0, 0), 0.1))
    assert drawn(scenery, "water", 11).area == pytest.approx(math.pi * 1600**2 / 2, rel=0.02)


def test_a_circle_reaches_across_the_date_line(tmp_path):
    sketch, line = Sketch(), 150 * METRES_PER_DEGREE
    sketch.street(-100, line - 500, line, name="West Road")
    sketch.street(-100, line - WORLD_METRES, line - WORLD_METRES + 500, name="East Road")
    scenery = read_basemap(sketch.save(tmp_path), (0, 179.999, 1))
    assert names(scenery, 14, (-0.001, 179.999)) == [("street", "West Road")]
    assert names(scenery, 14, (-0.001, -179.999)) == [("street", "East Road")]


def test_a_lake_that_the_extract_cuts_is_on_the_side_without_streets(tmp_path):
    sketch = town()
    shore = sketch.way([*along(400), (-5000, 1200), (-5000, -1200), (400, -1200)])
    sketch.area(shore, {"natural": "water", "name": "Great Lake"}, holes=[sketch.square(-500, 500, 100)])
    scenery = extract(sketch, tmp_path)
    assert drawn(scenery, "water").area == pytest.approx(2000 * 1400 - 200**2, rel=0.01)
    assert ("water", "Great Lake") in names(scenery, 13, point(-200, -200)) + names(scenery, 13, point(-200, 200))


def test_a_river_that_crosses_the_extract_lies_between_its_banks(tmp_path):
    sketch = town()
    sketch.way([*along(-100), *along(100)[::-1], (-100, -1200)], {"waterway": "riverbank"})
    river = drawn(extract(sketch, tmp_path), "water")
    assert river.area == pytest.approx(2000 * 200, rel=0.03)
    assert river.contains(shapely.Point(0, 0))


def test_a_courtyard_is_a_hole_and_a_crossed_outline_is_still_drawn(tmp_path):
    sketch = town()
    sketch.area(sketch.square(0, 0, 50), {"building": "yes"}, holes=[sketch.square(0, 0, 20)])
    sketch.way([(200, 0), (400, 200), (400, 0), (200, 200), (200, 0)], {"leisure": "park"})
    scenery = extract(sketch, tmp_path)
    assert drawn(scenery, "building", 15).area == pytest.approx(100**2 - 40**2, rel=0.02)
    assert drawn(scenery, "park", 15).area == pytest.approx(200**2 / 2, rel=0.02)


def test_detail_comes_with_zoom_and_what_is_underground_never(tmp_path):
    sketch = town()
    sketch.street(300, 0, 500, highway="primary", name="Ring Road")
    sketch.street(200, 0, 400, highway="footway")
    sketch.street(100, 0, 400, highway="footway", tunnel="yes")
    sketch.square(50, 50, 10, {"building": "house", "name": "The Smiths"})
    scenery = extract(sketch, tmp_path)
    lengths = {
        z: [round(drawn(scenery, kind, z).length, -2) for kind in ("road", "street", "path")] for z in (9, 12, 15)
    }
    assert lengths == {9: [500, 0, 0], 12: [500, 1800, 0], 15: [500, 1800, 400]}
    assert drawn(scenery, "building", 12).is_empty
    assert drawn(scenery, "building", 15).area == pytest.approx(400, rel=0.05)
    assert names(scenery, 13) == [("road", "Ring Road")]
    assert names(scenery, 14) == [("road", "Ring Road"), ("street", "High Street")]


def test_a_street_mapped_in_short_ways_has_one_name(tmp_path):
    sketch = Sketch()
    for west in range(0, 400, 10):
        sketch.street(50, west, west + 10, name="Long <b>Lane</b>")
    assert names(extract(sketch, tmp_path), 14) == [("street", "Long <b>Lane</b>")]


def test_scraps_of_a_map_are_passed_over(tmp_path):
    sketch = town()
    sketch.way([(0, 0), (0, 10), (0, 0)], {"building": "yes"})
    sketch.way([(5, 5), (5, 5)], {"natural": "coastline"})
    sketch.way([(990, 0), (990, 20), (1100, 0), (990, 0)], {"natural": "water", "name": "Cut"})
    sketch.way([(2000, 0), (2000, 20), (2100, 0), (2000, 0)], {"leisure": "park"})
    sketch.area(sketch.way([(0, 100), (0, 200)]), {"leisure": "park"})
    sketch.area(999, {"natural": "water"})
    scenery = extract(sketch, tmp_path)
    assert drawn(scenery, "street").length == pytest.approx(1800, abs=10)
    assert drawn(scenery, "water").area < 500


_CORNERS = st.lists(
    st.tuples(*[st.sampled_from([-1100, -1000, -900, -300, 0, 300, 900, 1100])] * 2), min_size=1, max_size=7
)
_TAGS = st.sampled_from(["natural=coastline", "natural=water", "leisure=park", "building=yes", "highway=primary"])


@settings(max_examples=30)
@given(st.lists(st.tuples(_CORNERS, st.booleans(), _TAGS, st.booleans()), max_size=5))
def test_however_tangled_a_map_is_it_is_drawn_and_stays_in_its_frame(tmp_path_factory, ways):
    sketch = town()
    for corners, closed, tag, in_relation in ways:
        tags = dict([tag.split("=")], name="A name")
        way = sketch.way(corners + corners[:1] * closed, {} if in_relation else tags)
        if in_relation:
            sketch.area(way, tags, holes=range(2, way))
    scenery = extract(sketch, tmp_path_factory.mktemp("tangle"))
    everything = shapely.union_all([drawn(scenery, kind, 11) for kind in ("water", "park", "road", "street")])
    assert shapely.box(-1020, -1020, 1020, 1020).contains(everything)


def test_a_large_shape_is_stored_in_pieces_that_leave_no_gap():
    turn = np.linspace(0, 2 * np.pi, 20_000)
    radius = 900 + 50 * np.sin(300 * turn)
    lake = shapely.Polygon(projected(*point(radius * np.sin(turn), radius * np.cos(turn))))
    scenery = Basemap.of([Layer("water", 0, np.array([lake]))])
    water = drawn(scenery, "water", 15)
    assert water.area == pytest.approx(math.pi * (900**2 + 50**2 / 2), rel=0.005)
    assert water.contains(shapely.Point(0, 0).buffer(840))
    assert scenery.bundle["points"].max() < 3000


def test_a_crowded_tile_leaves_out_the_smallest_shapes(monkeypatch):
    monkeypatch.setattr(basemap_module, "MOST_POINTS", 50)
    corners = [projected(*point(np.array([100, 110 + n]), np.array([60 * n, 60 * n + 30]))) for n in range(1, 21)]
    scenery = Basemap.of([Layer("park", 0, np.array([shapely.box(*corner.ravel()) for corner in corners]))])
    kept = drawn(scenery, "park", 14)
    assert len(kept.geoms) == 10
    assert kept.bounds[0] == pytest.approx(60 * 11, abs=2)


@settings(max_examples=25, deadline=None, derandomize=True)
@given(st.integers(0, 2**32), st.integers(0, 12), st.sampled_from([1, 50, 20_000]))
def test_a_tile_of_dots_is_bounded_and_keeps_its_most_prominent(seed, zoom, count):
    rng = np.random.default_rng(seed)
    lat, lon = rng.normal(45, 1, count), rng.normal(9, 1, count)
    cells = (projected(lat, lon) * 2**zoom).astype(int)
    cell = cells[rng.integers(count)]
    inside = np.flatnonzero((cells == cell).all(axis=1))
    shown, steps, named = Dots(lat, lon).tile(Tile(zoom, *cell.tolist()))
    assert shown[named[0]] == inside[0]
    assert set(shown) <= set(inside)
    assert len(shown) <= MOST_DOTS
    assert len(named) <= MOST_NAMED
    assert ((steps >= 0) & (steps <= EXTENT)).all()
