"""Finding places by what people type."""

import pytest
from support.tables import guide_of, ids, street

import nextstop

NAMES = {
    "a": "Café Ekberg",
    "b": "Ateneum",
    "c": "St. John's Church",
    "d": "清水寺",
    "e": "Łazienki Park",
    "f": "Park Hotel",
    "g": "Kinkaku-ji",
    "h": "Ekberg's home",
    "i": "Old Ateneum shop",
    "j": "लाल किला",
}


@pytest.fixture(scope="module")
def guide(tmp_path_factory):
    categories = ["Café", "Art Museum", "Church", "Temple", "Garden", "Hotel", "Temple", "Home (private)", "Shop", None]
    others = ["Golden Pavilion; 金閣寺" if place == "g" else None for place in NAMES]
    places = street(NAMES, name=list(NAMES.values()), category=categories, other_names=others)
    return guide_of(tmp_path_factory.mktemp("search"), places)


@pytest.mark.parametrize(
    ("typed", "found"),
    [
        ("CAFE ekberg", "a"),
        ("ekb", "a"),
        ("ateneum", "bi"),
        ("ateneum museum", "b"),
        ("chruch st johns", "c"),
        ("水寺", "d"),
        ("lazienki", "e"),
        ("kinkakuji", "g"),
        ("golden pavillion", "g"),
        ("the golden pavilion", "g"),
        ("किला", "j"),
        ("home", ""),
        ("zzz", ""),
        ("?!", ""),
    ],
)
def test_a_search_forgives_and_shows_no_home(guide, typed, found):
    assert "".join(ids(guide.places(typed))) == found


def test_without_words_the_nearest_come_first(guide):
    found = guide.places(near=(60.071, 25.0), limit=3)
    assert ids(found) == ["i", "g", "j"]
    assert found[0].distance_km == pytest.approx(0.9 * 1.112, abs=0.002)
    assert ids(guide.places(category="temple", near=(60, 25))) == ["d", "g"]


def test_a_position_decides_between_equal_matches(guide):
    assert [ids(guide.places("park", near=(lat, 25)))[0] for lat in (60.04, 60.05)] == ["e", "f"]


@pytest.mark.parametrize("arguments", [{"limit": 0}, {"query": 7}, {"query": "a" * 501}, {"near": (91, 0)}])
def test_a_bad_search_is_refused(guide, arguments):
    with pytest.raises(nextstop.RequestError):
        guide.places(**arguments)
