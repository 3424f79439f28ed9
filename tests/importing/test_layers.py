"""Sources and edits are kept apart, and merged field by field."""

import polars as pl
import pytest

import nextstop
from nextstop.cli.app import main

MUSEUM = {"tourism": "museum", "name": "Town Museum", "opening_hours": "Tu-Su 10:00-17:00"}
GRILL = {"amenity": "restaurant", "name": "Old Grill"}
GARDEN = {"leisure": "garden", "name": "Rose Garden"}
HOTEL = {"tourism": "hotel", "name": "Grand Hotel"}
BEFORE = {1: (60.0, HOTEL), 2: (60.001, GRILL), 3: (60.002, MUSEUM), 4: (60.003, GARDEN)}


@pytest.fixture
def osm(tmp_path):
    """A map of nodes along a meridian, each `id: (lat, tags)`."""

    def write(nodes, lon=25.0):
        def node(number, lat, tags):
            inner = "".join(f'<tag k="{key}" v="{value}"/>' for key, value in tags.items())
            return f'<node id="{number}" lat="{lat}" lon="{lon + number % 2 / 2000}">{inner}</node>'

        path = tmp_path / f"map-{len(list(tmp_path.iterdir()))}.osm"
        path.write_text(f'<osm version="0.6">{"".join(node(n, *each) for n, each in sorted(nodes.items()))}</osm>')
        return path

    return write


def changes(account):
    return {(each.change, each.place_id) for each in account.changes}


def closed(result):
    return {place_id for place_id, place in result.places.items() if place["closed"]}


def test_a_newer_map_retires_what_has_closed_or_gone_and_lists_it(imported, osm):
    first = imported(osm(BEFORE))
    after = {1: BEFORE[1], 2: (60.001, GRILL | {"disused": "yes"}), 3: (60.002, MUSEUM | {"opening_hours": "24/7"})}
    second = imported(osm(after | {5: (60.0035, {"amenity": "cafe", "name": "New Café"})}), into=first)
    assert closed(second) == {"n2", "n4"}
    assert changes(second.account) == {("retired", "n2"), ("retired", "n4"), ("changed", "n3"), ("added", "n5")}
    assert "'Town Museum' (n3): opening_hours" in str(second.account)
    third = imported(osm(BEFORE), into=second)
    assert {("reopened", "n2"), ("reopened", "n4")} < changes(third.account)
    assert not changes(imported(osm(BEFORE), into=first).account)


def street(numbers):
    return {n: (60 + n / 1000, {"amenity": "cafe" if n % 2 else "bar", "name": f"House {n}"}) for n in numbers}


def test_a_map_of_a_part_or_of_elsewhere_retires_nothing_outside_itself(imported, osm):
    whole = imported(osm(street(range(1, 61))))
    assert closed(imported(osm(street(n for n in range(1, 31) if n != 12)), into=whole)) == {"n12"}
    assert not closed(imported(osm({900: (60.02, MUSEUM)}, lon=25.2), into=whole))
    assert not closed(imported(osm(street(range(1, 61))), into=whole, around=(60.03, 25.0, 1.0)))


def test_an_extract_that_follows_a_border_retires_nothing_along_it(imported, tmp_path):
    def grid(name, cells):
        tags = '<tag k="amenity" v="cafe"/><tag k="name" v="House {0}"/>'
        node = '<node id="{0}" lat="{1}" lon="{2}">' + tags + "</node>"
        nodes = (node.format(100 * x + y + 1, 60 + y / 2000, 25 + x / 1000) for x, y in cells)
        (tmp_path / name).write_text(f'<osm version="0.6">{"".join(nodes)}</osm>')
        return tmp_path / name

    town = [(x, y) for x in range(14) for y in range(14)]
    this_side = [(x, y) for x, y in town if (x < 8 or y < 8) and (x, y) != (2, 3)]
    assert closed(imported(grid("part.osm", this_side), into=imported(grid("town.osm", town)))) == {"n204"}


def test_a_map_of_one_kind_of_place_is_not_taken_for_mass_closure(imported, osm):
    whole, cafes = imported(osm(street(range(1, 61)))), osm(street(range(1, 61, 2)))
    careful = imported(cafes, into=whole)
    assert not closed(careful)
    assert "too many to have closed" in str(careful.account)
    assert len(closed(imported(cafes, into=whole, force=True))) == 30


def test_a_redrawn_place_keeps_its_visits_edits_and_dismissals(osm, tmp_path):
    visits = pl.DataFrame({"user": ["ann"], "place": ["n3"], "time": ["2025-05-01"]})
    guide = nextstop.Guide.create(tmp_path / "guide", osm(BEFORE), visits)
    guide.update_place(
        "n3", name="Stadtmuseum", lat=60.006, lon=25.0, description="Ours", opening_hours="Mon-Fri 9am-5pm"
    )
    guide.record("bo", "n3", "dismiss")
    redrawn = osm({number: each for number, each in BEFORE.items() if number != 3} | {9: (60.0021, MUSEUM)})

    assert changes(guide.add(redrawn, dry_run=True)) >= {("redrawn", "n3")}
    with pytest.raises(nextstop.RequestError):
        guide.place("n9")
    guide.add(redrawn, visits.with_columns(place=pl.lit("n9"), user=pl.lit("cy")))

    [museum] = guide.places("museum")
    assert (museum.description, museum.opening_hours, museum.closed) == ("Ours", "Mo-Fr 09:00-17:00", False)
    assert guide.place("n9") == museum
    assert [guide.history(user)["visits"][0]["place_id"] for user in ("ann", "cy")] == [museum.place_id] * 2
    assert museum.place_id not in [each.place_id for each in guide.recommend("bo", at=None)]
    guide.revert_place("n9", "opening_hours")
    assert (guide.place("n9").opening_hours, guide.place("n9").description) == (MUSEUM["opening_hours"], "Ours")


def test_an_import_says_where_an_edit_overrules_it(osm, tmp_path, capsys):
    guide = nextstop.Guide.create(tmp_path / "guide", osm(BEFORE))
    guide.update_place("n3", name="City Museum")
    newer = osm(BEFORE | {3: (60.002, MUSEUM | {"name": "Museum of the Town"})})
    assert main(["import", str(guide.path), "--places", str(newer)]) == 0
    assert "but an edit stands: 1 place\n  'City Museum' (n3): name" in capsys.readouterr().out
    assert guide.place("n3").name == "City Museum"


def test_a_table_lies_on_the_map_and_outlasts_it(imported, osm):
    corrected = imported("id,hours,category\nn3,Mo 10:00-12:00,\nn2,,Café\n", into=imported(osm(BEFORE)))
    again = imported(osm(BEFORE), into=corrected)
    assert [again.places["n3"][name] for name in ("name", "opening_hours")] == ["Town Museum", "Mo 10:00-12:00"]
    assert (again.places["n2"]["category"], again.places["n2"]["kind"]) == ("Café", None)
    withdrawn = imported("id,hours\nn3,\n", into=again)
    assert withdrawn.places["n3"]["opening_hours"] == MUSEUM["opening_hours"]


LIST = """name,category,lat,lon,description,hours
The Town Museum (TM),see,60.0023,25.0004,Maps and clocks,ask at the door
Rose Garden Café,eat,60.0031,25.0,Cakes,
Old Grill,eat,60.004,25.0,Steaks,M-F 11AM-10PM
Lighthouse,see,60.01,25.0,Tall,
"""


@pytest.mark.parametrize("map_first", [True, False])
def test_a_table_without_ids_is_matched_by_name_and_position(imported, osm, map_first):
    steps = [{"places": osm(BEFORE)}, {"places": LIST, "source": "editors"}][:: 1 if map_first else -1]
    result = imported(**steps[1], into=imported(**steps[0]))
    described = {place["description"]: place for place in result.places.values()}
    museum = described["Maps and clocks"]
    assert [museum[name] for name in ("name", "category", "lat")] == ["Town Museum", "Museum", 60.002]
    assert (museum["opening_hours"], museum["featured"]) == (MUSEUM["opening_hours"], True)
    assert described["Cakes"]["name"] == "Rose Garden Café"  # not the garden
    assert [each.name for each in result.account.changes if each.change == "doubtful"] == ["Old Grill"]
    assert len(result.places) == 7
    assert imported(LIST, into=result, source="editors").places == result.places
    respelled = imported(
        LIST.replace("Lighthouse", "The Lighthouse").replace("Tall", "Red"), into=result, source="editors"
    )
    assert (len(respelled.places), respelled.places[described["Tall"]["place_id"]]["description"]) == (7, "Red")


def test_a_doubtful_match_is_not_offered_beside_the_place_that_it_may_be(osm, tmp_path):
    guide = nextstop.Guide.create(tmp_path / "guide", osm(BEFORE))
    listing = pl.DataFrame({"name": ["Town Museum"], "lat": [60.005], "lon": [25.0]})
    [doubt] = guide.add(listing).changes

    def museums():
        return [each.place_id for each in guide.recommend(at=None) if each.name == "Town Museum"]

    assert (doubt.change, doubt.other_id, museums()) == ("doubtful", "n3", ["n3"])
    assert guide.editor.todo()[0]["task"] == "match"
    guide.editor.keep_apart(doubt.place_id, "n3")
    assert len(museums()) == 2


def test_a_tables_own_ids_stay_the_ids(imported, osm):
    ours = "id,name,lat,lon\nm-1,Town Museum,60.002,25.0005\n"
    result = imported(ours, "user,place,time\nu,m-1,2025-01-02\nu,n3,2025-01-03\n", into=imported(osm(BEFORE)))
    assert (list(result.places), result["place_id"]) == (list(imported(osm(BEFORE), into=result).places), ["m-1"] * 2)
    assert (len(result.places), result.places["m-1"]["category"]) == (4, "Museum")


def test_two_registers_may_both_count_from_one(imported):
    museums = imported("id,name,lat,lon\n1,Ateneum,60.170,24.944\n", source="museums")
    both = imported("id,name,lat,lon\n1,Hotel Kämp,60.19,24.96\n", into=museums, source="hotels")
    assert {key: each["name"] for key, each in both.places.items()} == {"1": "Ateneum", "hotels:1": "Hotel Kämp"}


def test_a_guide_made_from_an_export_still_follows_its_map(osm, tmp_path):
    places, _ = nextstop.Guide.create(tmp_path / "old", osm(BEFORE)).export(tmp_path / "tables")
    guide = nextstop.Guide.create(tmp_path / "new", places)
    guide.add(osm(BEFORE | {3: (60.002, MUSEUM | {"opening_hours": "24/7"})}))
    assert guide.place("n3").opening_hours == "24/7"


def test_a_sight_that_one_source_has_twice_is_planned_once(tmp_path):
    names = ["St. Olaf's Museum", "The Saint Olafs Museum"]
    twice = pl.DataFrame({"id": ["a", "b"], "name": names, "category": "Museum", "lat": [60.17, 60.1702], "lon": 24.94})
    [day] = nextstop.Guide.create(tmp_path / "guide", twice).plan((60.171, 24.94), "2027-06-08").days
    assert len([stop for stop in day.stops if stop.name in names]) == 1
