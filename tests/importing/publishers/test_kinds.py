import json

import polars as pl
import pytest

from nextstop.places.arrays import place_arrays


@pytest.fixture
def described(imported):
    def attributes(source):
        places = place_arrays(imported(source).tables.places)
        return [places.attributes(at) | {"closed": bool(places.closed[at])} for at in range(len(places))]

    return attributes


def yelp(*businesses):
    common = {"name": "B", "review_count": 5, "hours": None, "attributes": None, "is_open": 1}
    return "\n".join(json.dumps(common | {"business_id": f"b{n}"} | each) for n, each in enumerate(businesses))


def overture(*places):
    common = {"names": {"primary": "P"}, "sources": [{"dataset": "d"}], "confidence": 0.9}
    features = [
        {
            "type": "Feature",
            "id": f"o{n}",
            "geometry": {"type": "Point", "coordinates": [10, 50]},
            "properties": common | each,
        }
        for n, each in enumerate(places)
    ]
    return json.dumps({"type": "FeatureCollection", "features": features})


def test_all_of_a_yelp_businesss_categories_tell_its_kind(described):
    kinds = {
        "Basque, Restaurants": "restaurant",
        "Pubs, Nightlife, Bars, Pizza, Restaurants": "restaurant",
        "Cafes, Restaurants, Breakfast & Brunch, Coffee & Tea, Food": "café",
        "Restaurants, Delis, Sandwiches": "fast food",
        "Food, Coffee & Tea, Gas Stations, Automotive": "errand",
        "Food, Public Markets, Coffee & Tea, Restaurants, Shopping": "market",
        "Museums, Pizza, Restaurants, Arts & Entertainment": "restaurant",
        "Museums, Cafes, Restaurants, Arts & Entertainment": "museum",
        "Roofing, Home Services": "errand",
        "Dog Parks, Parks, Active Life": "errand",
        "Music Venues, Nightlife, Performing Arts, Arts & Entertainment": "venue",
    }
    found = described(yelp(*({"categories": categories} for categories in kinds)))
    assert dict(zip(kinds, (place["kind"] for place in found), strict=True)) == kinds


@pytest.mark.parametrize(
    "attributes",
    [
        {
            "WheelchairAccessible": "True",
            "RestaurantsPriceRange2": "2",
            "GoodForKids": "False",
            "OutdoorSeating": "None",
        },
        {"Wheelchair Accessible": True, "Price Range": 2, "Good for Kids": False},
    ],
)
def test_yelps_attributes_are_read_in_both_years_spelling(described, attributes):
    [place] = described(yelp({"categories": "Thai, Vegan, Restaurants", "attributes": attributes}))
    wanted = ("wheelchair", "price", "kids", "outdoor_seating", "cuisine", "diet")
    assert [place.get(name) for name in wanted] == [True, 2, False, None, ["thai"], ["vegan", "vegetarian"]]


def test_overtures_hierarchy_decides_and_an_unknown_category_is_no_sight(described):
    def path(*names):
        return {"taxonomy": {"primary": names[-1], "hierarchy": names}}

    found = described(
        overture(
            path("services_and_business", "home_service", "garden_design"),
            path("cultural_and_historic", "place_of_worship", "new_faith_hall"),
            path("food_and_drink", "casual_eatery", "bakery"),
            {"basic_category": "museum"},
            {"categories": {"primary": "tower_crane_hire"}},
            {"categories": {"primary": "landmark_and_historical_building"}},
            {"categories": {"primary": "landmark_and_historical_building"}, "names": {"primary": "Oak Apartments"}},
            {"categories": {"primary": "art_museum"}, "operating_status": "temporarily_closed"},
        )
    )
    kinds = ["errand", "worship", "café", "museum", "errand", "sight", "errand", "museum"]
    assert [place["kind"] for place in found] == kinds
    assert (found[-1]["temporarily_closed"], found[-1]["closed"], "outside_only" in found[-1]) == (True, False, False)


@pytest.mark.parametrize("as_text", [False, True])
def test_foursquares_paths_decide(described, as_text):
    labels = [
        ["Landmarks and Outdoors > Park > Dog Park", "Landmarks and Outdoors > Park"],
        ["Dining and Drinking > Cafe, Coffee, and Tea House > Tea Room"],
        ["Business and Professional Services > Tower Maintenance"],
    ]
    table = pl.DataFrame(
        {
            "fsq_place_id": ["a", "b", "c"],
            "name": "N",
            "fsq_category_labels": list(map(json.dumps, labels)) if as_text else labels,
            "date_closed": [None, None, "2021-03-01"],
        }
    )
    found = [(place["kind"], place["closed"]) for place in described(table)]
    assert found == [("leisure", False), ("café", False), ("office", True)]


@pytest.mark.parametrize(
    ("hours", "read"),
    [
        ({"Monday": "0:0-0:0", "Tuesday": "9:0-17:0"}, "Tu 09:00-17:00; Mo unknown"),
        ({"Monday": "0:0-0:0"}, None),
        ({"Friday": "0:0-0:0", "Sunday": "0:0-0:0"}, "Fr 00:00-24:00; Su 00:00-24:00"),
    ],
)
def test_a_lone_day_from_midnight_to_midnight_is_not_known(imported, hours, read):
    assert imported(yelp({"categories": "Bars", "hours": hours})).places["b0"]["opening_hours"] == read
