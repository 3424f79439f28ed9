import polars as pl
import pytest

import nextstop


def first(guide, like, **request):
    return guide.recommend(like=like, **request)[0]


@pytest.mark.parametrize(
    ("like", "place"),
    [
        ("peaceful gardens", "rose"),
        ("MUSEUMS", "art"),
        ("cafe sao joao", "cafe"),
        ("Cafe\u0301", "cafe"),
        ("金閣", "kyoto"),
    ],
)
def test_words_find_places_in_a_guide_without_visits_or_training(places_only, offline, like, place):
    suggestion = first(places_only, like)
    assert (suggestion.place_id, suggestion.reasons[0]) == (place, f'matches "{like}"')
    assert offline == []


def test_reviews_describe_a_place_that_its_name_does_not(village):
    assert first(village, "oysters").place_id == "bar"
    assert 'matches "oysters"' in first(village, "oysters").reasons


@pytest.mark.parametrize("trained_first", [False, True])
@pytest.mark.parametrize(("writers", "shows"), [("aaaa", False), ("aabc", False), ("abcd", True)])
def test_what_under_four_visitors_wrote_tells_nothing_of_where_they_were(
    places_only, tiny_encoder, trained_first, writers, shows
):
    visits = pl.DataFrame({"user_id": list(writers), "time": [f"2026-06-0{day}" for day in "1234"]})
    others = visits.with_columns(user_id=pl.Series(list("wxyz")), place_id=pl.lit("art"), text=pl.lit("Loud"))
    secret = visits.with_columns(place_id=pl.lit("bare"), text=pl.lit("Espresso with Zélie, Zelie, all the Zelies"))
    places_only.add(visits=pl.concat([others, secret]))
    if trained_first:
        places_only.train("blend", encoder=tiny_encoder)
    for like in ("zelie", "espresso"):
        (suggestion,) = places_only.recommend(like=like, only="bare")
        assert (f'matches "{like}"' in suggestion.reasons) == shows


def test_a_private_home_fits_no_strangers_wish(village):
    assert "home" not in [each.place_id for each in village.recommend("ann", like="my garden", revisits=True, k=20)]


def test_training_adds_meaning_to_words(places_only):
    assert first(places_only, "tranquilissimo").why[0]["code"] == "no_match"
    places_only.train()
    assert first(places_only, "restful").place_id == "rose"


def test_a_wish_orders_the_eligible_places_and_adds_none(village):
    village.train()
    suggestions = village.recommend("ann", like="quiet garden", exclude=["rose"], at=None, k=20)
    assert {each.place_id for each in suggestions} == {"beer", "cafe", "kyoto", "bare"}
    assert not any("matches" in why for each in suggestions for why in each.reasons)


def test_the_ranker_chooses_among_places_that_fit_alike(tmp_path):
    places = pl.DataFrame(
        {"place_id": list("abc"), "category": ["Park", "Park", "Cafe"], "lat": [60.0, 60.1, 60.0], "lon": 25.0}
    )
    guide = nextstop.Guide.create(tmp_path / "parks", places)
    assert [each.place_id for each in guide.recommend(like="park", near=(60.0, 25.0))] == ["a", "b", "c"]
    assert [each.place_id for each in guide.recommend(like="park", near=(60.1, 25.0))] == ["b", "a", "c"]


@pytest.mark.parametrize("like", ["", "  ", "?!", "😀", "\ud83d"])
def test_a_wish_without_words_changes_no_order(trained, like):
    plain, wishing = (trained.recommend("u1", at=None, like=each, k=3) for each in (None, like))
    assert [each.place_id for each in wishing] == [each.place_id for each in plain]
    assert not any("matches" in reason for each in wishing for reason in each.reasons)


@pytest.mark.parametrize(("like", "message"), [(["park"], "a few words"), ("park " * 1000, "limit is 1,000")])
def test_a_bad_wish_is_refused(village, like, message):
    with pytest.raises(nextstop.RequestError, match=message):
        village.recommend(like=like)


def test_the_command_line_takes_a_wish(village, cli):
    assert cli("next", village.path, "--like", "[red]museum", "--json").json[0]["place_id"] == "art"
