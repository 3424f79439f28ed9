import polars as pl
import pytest

import nextstop
from nextstop import RequestError
from nextstop.core.kinds import KINDS
from nextstop.places.arrays import place_arrays
from nextstop.places.kinds import kind_of
from nextstop.storage.tables import PLACES

BY_CATEGORY = {
    "Art Museum": "museum", "Musée": "museum", "博物館": "museum", "Stadtkirche": "worship", "Храм": "worship",
    "Concert Hall": "venue", "Arts Centre": "venue", "Farmers Market": "market", "Coffee & Tea": "café",
    "Beer Garden": "bar", "Garden Center": "errand", "Gas Station": "errand",
    "Train Station": "transport", "Bed & Breakfast": "lodging", "Law Firm": "office", "Bookstore": "shop",
    "Landmark and Historical Building": "sight", "Hiking Trail": "nature", "Zzz": None,
    "Park & Ride": "transport", "Museum Shop": "shop", "Castle Hotel": "lodging", "Hôtel de Ville": "sight",
    "Salon de thé": "café", "Tankstelle": "errand", "Gasolinera": "errand", "Supermarché": "errand",
    "Parcheggio": "transport", "Zahnarzt": "errand", "Abbazia": "worship", "Sitio arqueológico": "sight",
}  # fmt: skip


def arrays(**columns):
    table = pl.DataFrame(columns).with_row_index("place_id").cast({"place_id": pl.String})
    return place_arrays(pl.concat([PLACES.to_frame(), table], how="diagonal_relaxed").cast(PLACES))


def kinds(places):
    return [KINDS[number].name or None for number in places.kind]


def test_a_table_and_a_single_text_are_read_alike():
    assert kinds(arrays(category=list(BY_CATEGORY))) == list(BY_CATEGORY.values())
    assert [kind and kind.name for kind in map(kind_of, BY_CATEGORY)] == list(BY_CATEGORY.values())


def test_a_stated_kind_comes_first_then_the_category_then_the_name():
    rows = [
        ("park", "Museum", "A", "park"),
        (None, "Museum", "Park Hotel", "museum"),
        (None, "Attraction", "Igreja do Carmo", "worship"),
        (None, "see", "Old Gate", "sight"),
        (None, None, "City Park", "park"),
        (None, None, "Palace Hotel", "lodging"),
        (None, None, "Hill Framing & Gallery", "shop"),
        (None, "Surveyor", "Park & Sons", None),
    ]
    stated, category, name, expected = map(list, zip(*rows, strict=True))
    assert kinds(arrays(kind=stated, category=category, name=name)) == expected


def test_needs_are_met_only_where_that_is_known_and_a_diet_binds_only_food():
    places = arrays(
        category=["Museum", "Restaurant", "Vegan Restaurant", "Vegetarian / Vegan Restaurant", "Park"],
        wheelchair=[True, True, None, False, None],
    )
    assert places.meeting(["wheelchair"]).tolist() == [True, True, False, False, False]
    assert places.meeting(["vegan"]).tolist() == [True, False, True, False, True]
    assert places.meeting(["vegetarian", "indoor"]).tolist() == [True, False, True, True, False]
    with pytest.raises(RequestError, match="wheelchair, vegan"):
        places.meeting(["wifi"])


def test_a_tables_attributes_are_read_as_people_write_them_and_stay_in_extra(tmp_path):
    file = tmp_path / "places.csv"
    file.write_text("id,name,Wheelchair accessible,Price,Diet\na,A,Yes,€€,Vegan; gluten-free\nb,B,ask us,12,\n")
    guide = nextstop.Guide.create(tmp_path / "guide", file)
    a, b = guide.place("a"), guide.place("b")
    assert (a.wheelchair, a.price, a.diet) == (True, 2, ["vegan", "vegetarian", "gluten_free"])
    assert (b.wheelchair, b.price, b.extra) == (None, None, {"Wheelchair accessible": "ask us", "Price": "12"})
    assert "'ask us'" in str(guide.last_import)
    guide.update_place("b", kind="Museum")
    assert guide.place("b").kind == "museum"
    with pytest.raises(RequestError, match="one of sight, museum"):
        guide.update_place("b", kind="palazzo")


def test_a_publishers_review_totals_count_only_while_there_are_no_visits():
    extra = ['{"review_count": 900, "stars": 4.5}', '{"review_count": 9, "stars": 4.5}']
    table = pl.concat([PLACES.to_frame(), pl.DataFrame({"place_id": ["a", "b"], "extra": extra})], how="diagonal")
    many, few = place_arrays(table).importance
    assert many > few > 0
    assert not place_arrays(table, has_visits=True).importance.any()


def test_adding_visits_gives_the_places_that_a_fresh_import_does(tmp_path):
    places = pl.DataFrame({"place_id": ["a", "b"], "category": "Museum", "review_count": [900, 3]})
    visits = pl.DataFrame({"user_id": ["u", "v"], "place_id": ["a", "b"], "time": "2026-05-01 10:00"})
    guide = nextstop.Guide.create(tmp_path / "guide", places)
    for row in range(2):
        guide.add(visits=visits[row])
    fresh = nextstop.Guide.create(tmp_path / "fresh", places, visits)
    assert guide.recommend(at=None) == fresh.recommend(at=None)
