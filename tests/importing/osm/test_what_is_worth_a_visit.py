import pytest
from support.map_files import Sketch, point

import nextstop
from nextstop.importing.osm.places import LeftOut, read_osm

FAMOUS = {"wikipedia": "en:Famous", "wikidata": "Q200000"}
MONDAY, TUESDAY = "2027-06-07", "2027-06-08"


def by_name(town, folder, left_out=None):
    return read_osm(town.save(folder), left_out=left_out).rows_by_key("name", named=True, unique=True)


def stops(guide, day=TUESDAY, **options):
    return {stop.name: stop for stop in guide.plan(point(0, 0), day, **options).days[0].stops}


@pytest.mark.parametrize(
    ("tags", "reason"),
    [
        ({"historic": "building", "demolished:building": "yes"} | FAMOUS, "demolished or not built"),
        ({"tourism": "museum", "building": "proposed"}, "demolished or not built"),
        ({"amenity": "restaurant", "disused": "yes", "historic": "building"}, "closed for good"),
        ({"amenity": "restaurant", "disused:amenity": "restaurant"}, "closed for good"),
        ({"amenity": "cafe", "end_date": "2019"}, "closed for good"),
        ({"amenity": "restaurant", "access": "employees"}, "private"),
        ({"historic": "memorial", "removed:tourism": "artwork"} | FAMOUS, "demolished or not built"),
        ({"natural": "beach", "access": "customers"}, "private"),
        ({"leisure": "garden", "access": "private"} | FAMOUS, "private"),
        ({"tourism": "attraction", "place": "quarter"}, "a whole town or district"),
        ({"amenity": "cafe", "disused:amenity": "bank"}, None),
        ({"historic": "ruins", "destroyed:building": "castle", "end_date": "1689"}, None),
    ],
)
def test_what_is_no_longer_or_never_a_stop_is_left_out(tmp_path, tags, reason):
    town, left_out = Sketch(), LeftOut()
    town.node(0, 0, {"tourism": "hotel", "name": "Hotel"})
    town.node(0, 500, tags | {"name": "It"})
    assert ("It" in by_name(town, tmp_path, left_out), list(left_out)) == (not reason, [reason] if reason else [])


def test_the_account_names_the_notable_objects_that_were_left_out(tmp_path):
    town = Sketch()
    town.node(0, 0, {"tourism": "hotel", "name": "Hotel"})
    town.node(0, 100, {"historic": "building", "razed": "yes", "name": "Tide Mill"} | FAMOUS)
    town.node(0, 200, {"amenity": "bar", "disused": "yes", "name": "Last Orders"})
    account = str(nextstop.Guide.create(tmp_path / "guide", town.save(tmp_path)).last_import)
    assert "Tide Mill" in account
    assert "Last Orders" not in account


def test_a_notable_place_that_is_private_or_shut_is_seen_briefly_from_outside(tmp_path):
    town = Sketch()
    town.node(0, 200, {"historic": "castle", "access": "private", "name": "Seat"} | FAMOUS)
    works = {"tourism": "museum", "building": "yes", "opening_hours": 'closed "renovation"'}
    town.node(200, 0, works | {"name": "Great Museum", "wikipedia": "en:Great", "wikidata": "Q300000"})
    town.node(-200, 0, works | {"name": "Small Museum"})
    guide = nextstop.Guide.create(tmp_path / "guide", town.save(tmp_path))
    planned = stops(guide)
    assert {name: stop.why[-1]["code"] for name, stop in planned.items()} == {
        "Seat": "outside_only",
        "Great Museum": "closed_outside_only",
    }
    assert all((stop.leave - stop.arrive).seconds <= 15 * 60 and stop.open is None for stop in planned.values())
    [skipped] = guide.plan(point(0, 0), TUESDAY, must=["Small Museum"]).skipped
    assert skipped.why["code"] == "temporarily_closed"


def test_a_place_is_planned_between_its_first_and_its_last_day(tmp_path):
    town = Sketch()
    town.node(0, 200, {"tourism": "museum", "name": "New", "building": "construction", "opening_date": "2097-06"})
    town.node(0, -200, {"tourism": "museum", "name": "Old", "end_date": "2097-05"})
    guide = nextstop.Guide.create(tmp_path / "guide", town.save(tmp_path))
    assert (list(stops(guide, "2097-05-31")), list(stops(guide, "2097-06-01"))) == (["Old"], ["New"])


def test_what_lies_inside_a_place_goes_with_it(tmp_path):
    town = Sketch()
    town.node(900, 0, {"tourism": "zoo", "name": "Zoo", "opening_hours": "Tu-Su 10:00-17:00"})
    town.node(950, 90, {"tourism": "attraction", "attraction": "animal", "name": "Otter"})
    town.square(0, 300, 40, {"building": "cathedral", "amenity": "place_of_worship", "name": "Minster"} | FAMOUS)
    town.node(10, 310, {"amenity": "place_of_worship", "name": "Lady Chapel"})
    town.node(-10, 290, {"tourism": "museum", "name": "Treasury", "wikidata": "Q1200000"})
    plinth = town.square(0, -300, 3)
    town.area(town.square(0, -300, 60), {"place": "square", "name": "Parade"}, holes=[plinth])
    town.node(0, -300, {"tourism": "artwork", "name": "Rider"})
    places = by_name(town, tmp_path)
    names = {place["place_id"]: name for name, place in places.items()}
    wholes = {name: names[place["part_of"]] for name, place in places.items() if place["part_of"]}
    assert wholes == {"Otter": "Zoo", "Lady Chapel": "Minster", "Rider": "Parade"}
    guide = nextstop.Guide.create(tmp_path / "guide", town.save(tmp_path))
    assert set(stops(guide, MONDAY)) == {"Minster", "Treasury", "Parade"}


def test_summits_and_what_no_street_reaches_are_for_those_who_ask(tmp_path):
    town = Sketch()
    town.street(0, 0, 1000)
    town.node(5, 105, {"tourism": "museum", "name": "Museum"})
    town.node(5, 505, {"tourism": "hotel", "name": "Hotel"})
    town.node(20, 905, {"tourism": "viewpoint", "name": "Lay-by"})
    town.node(400, 0, {"natural": "peak", "name": "Horn"} | FAMOUS)
    town.node(1200, 0, {"tourism": "viewpoint", "name": "Ledge"})
    assert {name for name, place in by_name(town, tmp_path).items() if place["hiking"]} == {"Horn", "Ledge"}
    guide = nextstop.Guide.create(tmp_path / "guide", town.save(tmp_path))
    assert set(stops(guide)) == {"Museum", "Lay-by"}
    assert set(stops(guide, categories=["Viewpoint"])) == {"Lay-by"}


def test_neither_size_nor_a_grand_name_is_fame(tmp_path):
    town = Sketch()
    town.square(0, 0, 150, {"tourism": "museum", "building": "yes", "name": "Hall"})
    town.node(0, 1000, {"tourism": "museum", "name": "Room"})
    town.node(0, 2000, {"amenity": "place_of_worship", "name": "Cathedral of Praise"})
    town.node(0, 3000, {"amenity": "place_of_worship", "name": "Chapel"})
    town.node(0, 4000, {"amenity": "place_of_worship", "name": "Known"} | FAMOUS)
    importance = {name: place["importance"] for name, place in by_name(town, tmp_path).items()}
    assert importance["Known"] > importance["Hall"] == importance["Room"]
    assert importance["Cathedral of Praise"] == importance["Chapel"]


def test_attributes_are_typed_and_what_is_not_tagged_is_not_known(tmp_path):
    town = Sketch()
    tags = {
        "amenity": "restaurant", "name": "Juuri", "name:sv": "Roten", "wheelchair": "yes", "diet:vegan": "only",
        "diet:halal": "no", "cuisine": "regional;fine_dining", "outdoor_seating": "terrace", "highchair": "2",
        "contact:website": "juuri.example", "phone": "+358 1", "addr:street": "Rantatie", "addr:housenumber": "3",
        "wikimedia_commons": "File:A b.jpg",
    }  # fmt: skip
    town.node(0, 0, tags)
    town.node(0, 100, {"tourism": "museum", "name": "Bare", "website": "javascript:alert(1)"})
    town.node(0, 200, {"tourism": "museum", "name": "Steps", "wheelchair": "limited", "fee": "no"})
    guide = nextstop.Guide.create(tmp_path / "guide", town.save(tmp_path))
    expected = {
        "kind": "restaurant", "names": {"sv": "Roten"}, "wheelchair": True, "diet": ["vegan", "vegetarian"],
        "cuisine": ["regional", "fine dining"], "outdoor_seating": True, "kids": True, "phone": "+358 1",
        "website": "https://juuri.example", "address": "Rantatie 3", "price": None,
        "image": "https://commons.wikimedia.org/wiki/Special:FilePath/A_b.jpg",
    }  # fmt: skip
    for shown in (guide.place("Juuri"), *guide.recommend(only=["Juuri"], at=None)):
        assert {name: getattr(shown, name) for name in expected} == expected
    bare, steps = guide.place("Bare"), guide.place("Steps")
    assert (bare.wheelchair, bare.free, bare.website, steps.wheelchair, steps.free) == (None, None, None, False, True)


def test_a_private_castle_stays_private_when_an_attraction_marks_it_too(tmp_path):
    town = Sketch()
    town.node(0, 0, {"tourism": "attraction", "historic": "castle", "name": "Seat", "heritage": "1"} | FAMOUS)
    town.square(5, 5, 20, {"historic": "castle", "building": "yes", "access": "private", "name": "Seat"} | FAMOUS)
    assert [place["outside_only"] for place in by_name(town, tmp_path).values()] == [True]


def test_a_terrace_on_a_summit_is_no_street(tmp_path):
    town = Sketch()
    town.street(0, 0, 500)
    for east in (105, 205, 305):
        town.node(5, east, {"tourism": "hotel", "name": f"Hotel {east}"})
    town.street(3000, 0, 50, highway="footway")
    town.node(3005, 5, {"amenity": "restaurant", "name": "Top"})
    town.node(3100, 5, {"natural": "peak", "ele": "3100", "name": "Horn"} | FAMOUS)
    town.street(-3000, 0, 50, highway="footway")
    town.node(-3005, 5, {"amenity": "restaurant", "name": "Shore"})
    assert {name for name, place in by_name(town, tmp_path).items() if place["hiking"]} == {"Top", "Horn"}


ALL_WEEK = "Tu,Th,Fr 10:00-18:00; We 10:00-20:00; Sa,Su 11:00-17:00"
SHIP = {"historic": "ship", "tourism": "attraction"} | FAMOUS


@pytest.mark.parametrize(
    ("lesser", "greater"),
    [
        (SHIP, {"leisure": "park"} | FAMOUS),
        ({"leisure": "park"} | FAMOUS, SHIP | {"fee": "yes"}),
        (
            {"tourism": "museum", "wikipedia": "de:Werkmuseum", "wikidata": "Q9000000"},
            {"tourism": "museum", "opening_hours": ALL_WEEK},
        ),
        ({"amenity": "restaurant", "opening_hours": "Mo-Fr 11:00-15:00"}, {"amenity": "restaurant"}),
        ({"amenity": "cafe", "level": "2"}, {"amenity": "cafe", "level": "0"}),
        ({"tourism": "museum", "opening_hours": '"by appointment"'}, {"tourism": "museum", "museum": "local"}),
    ],
)
def test_tags_tell_which_of_two_places_matters_more(tmp_path, lesser, greater):
    town = Sketch()
    town.node(0, 0, lesser | {"name": "Lesser"})
    town.node(0, 500, greater | {"name": "Greater"})
    places = by_name(town, tmp_path)
    assert places["Lesser"]["importance"] < places["Greater"]["importance"]


@pytest.mark.parametrize(
    ("tags", "column", "value"),
    [
        ({"historic": "castle", "amenity": "school"} | FAMOUS, "outside_only", True),
        ({"historic": "castle", "office": "government", "fee": "yes"} | FAMOUS, "outside_only", False),
        ({"historic": "building", "building": "yes"} | FAMOUS, "outside_only", True),
        ({"historic": "building", "building": "yes", "opening_hours": ALL_WEEK} | FAMOUS, "outside_only", False),
        ({"amenity": "place_of_worship", "religion": "jewish"}, "outside_only", True),
        ({"historic": "church", "tourism": "attraction"}, "kind", "worship"),
        ({"tourism": "museum", "start_date": "2097-06-01"}, "opening_date", "2097-06-01"),
        ({"tourism": "museum", "start_date": "1897"}, "opening_date", None),
        ({"tourism": "viewpoint", "ele": "3100"}, "hiking", True),
        ({"tourism": "viewpoint", "ele": "310"}, "hiking", False),
    ],
)
def test_tags_tell_how_a_place_is_offered(tmp_path, tags, column, value):
    town = Sketch()
    town.node(0, 0, tags | {"name": "It"})
    assert by_name(town, tmp_path)["It"][column] == value


@pytest.mark.parametrize("link", ["de:Liste der Baudenkmäler in Altdorf", "en:Oldtown#Churches", "es:Anexo:Iglesias"])
def test_a_link_to_a_list_is_no_fame_and_joins_no_neighbours(tmp_path, link):
    town = Sketch()
    for north, name in ((0, "St Anne"), (50, "St Bride")):
        town.node(north, 0, {"amenity": "place_of_worship", "name": name, "wikipedia": link})
    town.node(900, 0, {"amenity": "place_of_worship", "name": "St Clare"})
    town.node(-900, 0, {"amenity": "library", "name": "Branch", "wikipedia": link})
    importance = {name: place["importance"] for name, place in by_name(town, tmp_path).items()}
    assert importance == dict.fromkeys(["St Anne", "St Bride", "St Clare"], importance["St Clare"])
