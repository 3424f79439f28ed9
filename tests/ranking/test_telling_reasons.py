"""A reason is given where it is strong, and to few places of one list."""

from collections import Counter

import pytest
from support.tables import guide_of, street, walks


def codes(suggestion):
    return [why["code"] for why in suggestion.why]


def test_popular_is_said_of_the_most_popular_in_a_list(tmp_path):
    letters = "abcdefghijklmnopqrstuvwxyz"
    visits = walks(*(letter for rank, letter in enumerate(letters[:10]) for _ in range(30 - rank)))
    found = guide_of(tmp_path, street(letters).select("place_id"), visits).recommend()
    called_popular = {each.place_id for each in found if "popular" in codes(each)}
    assert called_popular > set("abc")
    assert len(called_popular) == 4


def test_the_most_visited_of_a_category_is_called_so(tmp_path):
    places = street("abcdefghijkl", category=["Museum"] * 6 + ["Park"] * 6).drop("lat", "lon")
    found = guide_of(tmp_path, places, walks(*"a" * 30, *"g" * 20, *"bcdefhijkl")).recommend(k=2)
    assert [each.reasons for each in found] == [[f"the most visited of its category ({c})"] for c in ("Museum", "Park")]


@pytest.mark.parametrize(("elsewhere", "is_said"), [(10, True), (150, False)])
def test_often_follows_is_not_said_of_a_rare_move(tmp_path, elsewhere, is_said):
    guide = guide_of(tmp_path, street(), walks(*["ac"] * 5, *["ab"] * elsewhere), "markov")
    assert ("follows" in codes(guide.recommend(visited=["a"], only=["c"])[0])) == is_said


def test_no_reason_from_the_crowd_is_on_most_of_a_list(trained):
    for user in ("u1", "u7", "u20", None):
        found = trained.recommend(user)
        given = Counter(code for each in found for code in codes(each))
        assert max(given[code] for code in ("popular", "together", "follows", "well_rated", "own_area")) <= 4
        assert sum(bool(each.why) for each in found) >= 6
