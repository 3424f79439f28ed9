import re

import pytest
from support.map_files import METRES_PER_DEGREE, Sketch, point

from nextstop.core.errors import InputError
from nextstop.importing.osm.places import LeftOut, read_osm
from nextstop.importing.osm.streets import read_streets


@pytest.mark.parametrize("nodes_last", [False, True])
def test_places_come_from_nodes_ways_and_relations_in_any_order(tmp_path, nodes_last):
    town = Sketch()
    town.node(0, 0, {"amenity": "cafe", "name": "Kuppi", "opening_hours": "Mo-Fr 08:00-16:00"})
    town.square(500, 0, 20, {"tourism": "hotel", "name": "Grand", "name:ja": "グランド", "alt_name": "Old Inn;Inn"})
    town.area(town.square(0, 900, 50), {"amenity": "place_of_worship", "religion": "muslim", "name:en": "Blue"})
    town.node(5, 5, {"office": "company", "name": "Acme", "wikipedia": "en:Acme"})
    places = read_osm(town.save(tmp_path, nodes_last)).rows_by_key("place_id", named=True, unique=True)
    assert {id_: (place["name"], place["category"]) for id_, place in places.items()} == {
        "n1": ("Kuppi", "Café"),
        "w1": ("Grand", "Hotel"),
        "r1": ("Blue", "Mosque"),
    }
    assert places["n1"]["opening_hours"] == "Mo-Fr 08:00-16:00"
    assert places["w1"]["other_names"] == "グランド; Old Inn; Inn"
    assert (places["r1"]["lat"], places["r1"]["lon"]) == pytest.approx(point(0, 900), abs=1e-6)


def test_what_is_left_out_is_counted(tmp_path):
    town, left_out = Sketch(), LeftOut()
    town.node(0, 0, {"leisure": "park", "name": "Open", "access": "no", "foot": "yes"})
    town.node(0, 10, {"leisure": "park"})
    town.node(0, 20, {"leisure": "garden", "name": "Mine", "access": "private"})
    town.node(0, 30, {"amenity": "bar", "name": "Gone", "disused": "yes"})
    assert read_osm(town.save(tmp_path), left_out=left_out)["name"].to_list() == ["Open"]
    assert dict(left_out) == {"unnamed": 1, "private": 1, "closed for good": 1}


def test_ways_may_hold_their_own_positions_and_those_with_none_are_counted(tmp_path):
    town, left_out = Sketch(), LeftOut()
    town.node(0, 0, {"amenity": "cafe", "name": "Kuppi"})
    town.street(100, 0, 100)
    town.square(500, 0, 20, {"tourism": "hotel", "name": "Grand"})
    path = town.save(tmp_path)
    whole, text = read_osm(path), path.read_text()
    bare = re.sub(r"<node [^>]*></node>", "", text)
    path.write_text(bare)
    assert read_osm(path, left_out=left_out)["name"].to_list() == ["Kuppi"]
    assert dict(left_out) == {"whose outline is not in the file": 1}

    positions = dict(re.findall(r'<node id="(\d+)" ([^>]*)>', text))
    path.write_text(re.sub(r'<nd ref="(\d+)"', lambda nd: f"{nd[0]} {positions[nd[1]]}", bare))  # as `out geom` gives
    assert read_osm(path).equals(whole)
    assert len(read_streets(path).lat) == 11


def test_an_area_across_the_date_line_stands_on_it(tmp_path):
    town, line = Sketch(), 150 * METRES_PER_DEGREE
    town.way([(0, line - 100), (0, 300 - 1.4 * line), (50, line - 100)], {"leisure": "park", "name": "Meridian"})
    assert read_osm(town.save(tmp_path))["lon"].to_list() == pytest.approx([-180 + 100 / METRES_PER_DEGREE], abs=1e-6)


def test_one_place_mapped_twice_is_merged_but_namesakes_are_not(tmp_path):
    town = Sketch()
    town.node(0, 0, {"tourism": "attraction", "name": "Musee d'Art", "opening_hours": "10:00-17:00"})
    town.square(20, 0, 30, {"tourism": "museum", "name": "Musée d’art"})
    town.node(10, 10, {"amenity": "cafe", "name": "Musée d’art"})
    town.node(10, 90, {"amenity": "cafe", "name": "Musée d’art"})
    places = read_osm(town.save(tmp_path))
    assert places.select("category", "opening_hours").rows() == [("Museum", "10:00-17:00"), *[("Café", None)] * 2]


def test_links_translations_and_size_make_a_sight_matter_but_not_a_chain(tmp_path):
    town, park = Sketch(), {"leisure": "park"}
    translations = {f"name:{language}": language for language in ("en", "fr", "de", "ja", "ru")}
    town.square(0, 0, 10, park | {"name": "plain"})
    town.square(0, 2000, 200, park | {"name": "large"})
    town.node(0, 4000, park | {"name": "linked", "wikipedia": "en:Linked"})
    town.node(0, 6000, park | {"name": "translated"} | translations)
    town.node(0, 8000, {"amenity": "fast_food", "name": "chain", "brand": "B", "wikipedia": "en:B"} | translations)
    importance = dict(read_osm(town.save(tmp_path)).select("name", "importance").rows())
    assert 0 < importance["chain"] < importance["plain"] < 0.1
    assert all(2 * importance["plain"] < importance[name] < 1 for name in ("large", "linked", "translated"))


def test_a_circle_cuts_a_city_from_a_larger_map(tmp_path):
    town = Sketch()
    for east in (0, 1900, 2100, 90_000):
        town.node(0, east, {"tourism": "museum", "name": f"node {east}"})
        town.area(town.square(0, east, 5), {"leisure": "park", "name": f"area {east}"})
    path = town.save(tmp_path)
    assert set(read_osm(path, (*point(0, 0), 2))["name"]) == {"node 0", "node 1900", "area 0", "area 1900"}
    with pytest.raises(InputError, match="latitude comes first"):
        read_osm(path, (*point(0, 0)[::-1], 2))
    with pytest.raises(InputError, match="radius in km above 0"):
        read_osm(path, (0, 30, -1))


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.osm.pbf", b"<html>Not found</html>"),
        ("a.osm", b'<osm version="0.6"><node id='),
        ("a.pbf", b""),
        ("b.osm", None),
    ],
)
def test_an_unreadable_map_is_named(tmp_path, name, content):
    if content is not None:
        (tmp_path / name).write_bytes(content)
    with pytest.raises(InputError, match=name):
        read_osm(tmp_path / name)


def test_monacos_best_known_sights_come_first(shared):
    top = read_osm(shared / "data/formats/osm/monaco.osm.pbf")["name"].head(8)
    known = {"Palais Princier de Monaco", "Casino de Monte Carlo", "Musée Océanographique", "Jardin Exotique"}
    assert known | {"Cathédrale Notre-Dame-Immaculée"} <= set(top)
