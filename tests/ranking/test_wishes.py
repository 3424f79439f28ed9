from datetime import datetime

import polars as pl
import pytest
from support.tables import guide_of, ids

from nextstop.storage.log.schema import unmet_wishes

MEALS = {"fish", "pizza", "green", "thai"}


def matches(guide, like, **request):
    found = guide.recommend(like=like, **{"at": None, "k": 20} | request)
    return {each.place_id for each in found if each.reasons[0] == f'matches "{like}"'}


@pytest.mark.parametrize(
    ("like", "expected"),
    [
        ("lunch", MEALS),
        ("oysters", {"fish"}),
        ("somewhere for kids", {"zoo"}),
        ("modern art", {"art"}),
        ("a rainy day", {"art", "history"}),
        ("on a budget", {"pizza"}),
        ("a fancy dinner", {"fish"}),
        ("hungry at 2 am", {"thai"}),
        ("vegan lunch", {"green"}),
        ("dinner, not seafood", MEALS - {"fish"}),
        ("dinner without pizza, fish or thai food", {"green"}),
        ("not seafood", MEALS - {"fish"}),
        ("no meat", {"green", "bean1", "bean2"}),
        ("coffee, no chains", {"own"}),
        ("museums or parks", {"art", "history", "park"}),
        ("lunch near the church", MEALS),
        ("I have never been to a zoo", {"zoo"}),
        ("musuem", {"art", "history"}),
        ("piza", {"pizza"}),
        ("Sproutt", {"green"}),
        ("Kunstmuseum", {"art"}),
        ("eine Dorfkirche", {"church"}),
        ("un dîner sans poisson", MEALS - {"fish"}),
        ("passear no parque", {"park"}),
        ("ピザ以外のランチ", MEALS - {"pizza"}),
        ("a pharmacy", {"chemist"}),
        ("Park Hotel", {"park", "hotel"}),
        ("a plumber for my tap", set()),
    ],
)
def test_everyday_wishes_are_answered_without_an_encoder(quay, like, expected):
    assert matches(quay, like) == expected


def test_matches_come_first_with_their_evidence_and_the_rest_is_marked_off(quay):
    first, *rest = quay.recommend(like="vegan lunch", at=None)
    assert first.reasons[:2] == ['matches "vegan lunch"', "vegan options"]
    assert {each.why[0]["code"] for each in rest} <= {"may_suit", "no_match"}


def test_a_wish_brings_no_errand_that_it_does_not_ask_for(quay):
    assert "hotel" not in ids(quay.recommend(like="a park", at=None, k=20))


def test_a_list_says_when_the_place_that_fits_is_closed(quay):
    monday = quay.recommend(like="modern art", at=datetime(2027, 4, 5, 12))
    assert "art" not in ids(monday)
    assert 'Tower Gallery fits "modern art", but is closed' in monday[0].reasons
    tuesday = quay.recommend(like="modern art", at=datetime(2027, 4, 6, 12))
    assert not any(why["code"] == "match_closed" for each in tuesday for why in each.why)


def test_a_better_name_does_not_outweigh_a_long_way(tmp_path):
    places = pl.DataFrame({"place_id": ["near", "far"], "name": ["Aino's", "Coffee Corner"], "lat": [60.0, 60.05]})
    guide = guide_of(tmp_path, places.with_columns(category=pl.lit("Café"), lon=25.0))
    assert ids(guide.recommend(like="coffee and cake", near=(60, 25), at=None)) == ["near", "far"]


def test_reviews_are_quoted_and_a_denial_is_no_evidence(tmp_path):
    places = pl.DataFrame({"place_id": ["a", "b"], "category": "Restaurant"})
    said = {"a": "Lovely terrace", "b": "Sadly no terrace"}
    visits = pl.DataFrame(
        {"user_id": f"u{n}", "place_id": p, "text": said[p], "time": "2026-05-01"} for p in "ab" for n in range(4)
    )
    with_it, without = guide_of(tmp_path, places, visits).recommend(like="dinner on a terrace", at=None)
    assert (with_it.place_id, with_it.reasons[1]) == ("a", 'people mention "terrace"')
    assert without.why[0]["code"] != "matches"


def test_an_edit_reaches_wishes_in_a_trained_guide(own_quay):
    own_quay.train("blend")
    own_quay.update_place("green", cuisine="sushi")
    assert matches(own_quay, "sushi") == {"green"}


def test_a_wish_that_finds_nothing_is_kept_only_once_several_have_made_it(own_quay):
    def stored():
        listed = own_quay.live.unmet_wishes()
        with own_quay.log.reading() as connection:
            return listed, str(connection.execute(unmet_wishes.select()).all())

    for _ in range(5):
        own_quay.live.offer("ann", like="I want sushi")
    for session in range(20):  # of one address
        own_quay.live.offer(f"anon-abcdef{session:026x}", like="sushi")
    assert stored()[0] == []
    assert "sushi" not in stored()[1]
    for number in range(30):
        own_quay.live.offer(f"visitor{number}", like="Sushi!")
        own_quay.live.offer(f"visitor{number}", like="pizza")
    listed, rows = stored()
    assert [(each["wish"], each["times"]) for each in listed] == [("sushi", 55)]
    assert not any(word in rows for word in ("ann", "visitor", "pizza"))
    own_quay.update_place("green", cuisine="sushi")
    assert own_quay.live.unmet_wishes() == []
