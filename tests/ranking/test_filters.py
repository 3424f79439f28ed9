import polars as pl
import pytest
from support.tables import guide_of, ids, street, walks

from nextstop import RequestError
from nextstop.core.caller import STRANGER

SIGHTS = {"art", "history", "park", "church", "zoo"}


def listed(guide, **request):
    return set(ids(guide.recommend(at=None, k=100, **request)))


@pytest.mark.parametrize(
    "asking", [{"everyday": True}, {"revisits": True}, {"categories": "Hotel"}, {"kinds": "lodging"}, {"only": "hotel"}]
)
def test_everyday_places_are_listed_only_when_asked_for(quay, asking):
    assert not listed(quay) & {"hotel", "chemist"}
    assert not listed(quay, revisits=True, everyday=False) & {"hotel", "chemist"}
    assert "hotel" in listed(quay, **asking)


@pytest.mark.parametrize(
    ("asking", "expected"),
    [
        ({"needs": "wheelchair"}, {"art", "park", "fish", "green"}),
        ({"needs": ["vegan"]}, SIGHTS | {"green", "bean1", "bean2"}),
        ({"needs": ["vegan", "wheelchair"]}, {"art", "park", "green"}),
        (
            {
                "exclude_categories": [
                    "restaurant",
                    "cafe",
                    "Coffee Shop",
                    "Pizzeria",
                    "Thai Restaurant",
                    "Seafood Restaurant",
                ]
            },
            SIGHTS,
        ),
        ({"categories": "worship"}, {"church"}),
        ({"where": "price<=2"}, {"pizza", "green", "thai"}),
        ({"where": ["price>1", "wheelchair"]}, {"fish", "green"}),
        ({"where": "partner=GOLD|silver"}, {"fish", "pizza"}),
        ({"where": ["kind=restaurant", "partner!=gold"]}, {"pizza", "green", "thai"}),
        ({"where": "wheelchair=no"}, {"history"}),
        ({"where": "diet=vegan"}, {"green", "bean1", "bean2"}),
    ],
)
def test_filters(quay, asking, expected):
    assert listed(quay, **asking) == expected


@pytest.mark.parametrize(
    ("asking", "message"),
    [
        ({"needs": "vgan"}, "vegan"),
        ({"kinds": "musem"}, "The kinds"),
        ({"where": "prise=1"}, "Did you mean 'price'"),
        ({"where": "price<cheap"}, "needs a number"),
        ({"where": "price==1"}, "A condition is"),
        ({"variety": -1}, "variety"),
        ({"offset": 1.5}, "offset"),
        ({"everyday": "yes"}, "everyday"),
    ],
)
def test_a_bad_filter_is_refused(quay, asking, message):
    with pytest.raises(RequestError, match=message):
        quay.recommend(**asking)


def test_a_stranger_cannot_filter_by_a_private_column(own_quay):
    stranger = own_quay.seen_by(STRANGER)
    with pytest.raises(RequestError, match="no field 'partner'") as refusal:
        stranger.recommend(where="partner=gold")
    assert str(refusal.value).count("partner") == 1
    own_quay.moderation.set_columns(public="partner")
    assert listed(stranger, where="partner=gold") == {"fish"}


@pytest.mark.parametrize("like", [None, "a quiet park"])
def test_pages_add_up_to_the_longer_list(trained, like):
    pages = [ids(trained.recommend("u1", at=None, like=like, k=7, offset=offset)) for offset in range(0, 28, 7)]
    assert [place for page in pages for place in page] == ids(trained.recommend("u1", at=None, like=like, k=28))
    assert trained.recommend("u1", offset=5000) == []


def test_a_list_has_one_branch_of_a_chain_before_any_second(quay):
    by_the_chain = {"near": (60.01, 25), "at": None, "k": 4}
    assert {"bean1", "bean2", "bean3"} <= set(ids(quay.recommend(**by_the_chain, kinds="café", variety=0)[:3]))
    assert [each[:4] for each in ids(quay.recommend(**by_the_chain))].count("bean") == 1
    assert [each[:4] for each in ids(quay.recommend(**by_the_chain, like="coffee"))] == ["bean", "own", "bean", "bean"]


def test_names_that_are_only_categories_make_no_chain(tmp_path):
    names = ["Bar"] * 3 + ["Park"] * 3
    guide = guide_of(tmp_path, street(name=names, category=names))
    assert ids(guide.recommend(near=(60, 25), at=None, k=2)) == ids(
        guide.recommend(near=(60, 25), at=None, k=2, variety=0)
    )


def test_variety_mixes_kinds_and_0_is_the_rankers_order(tmp_path):
    places = pl.DataFrame(
        {"place_id": [f"p{n}" for n in range(40)], "category": ["Museum"] * 12 + ["Park", "Zoo"] * 14}
    )
    guide = guide_of(tmp_path, places.with_columns(lat=60 + pl.int_range(pl.len()) / 5000, lon=25.0))
    guide.train("nearest", activate=True)
    plain, usual, most = (guide.recommend(near=(60, 25), at=None, variety=each) for each in (0, None, 10))
    assert ids(plain) == [f"p{n}" for n in range(10)]
    museums = [sum(each.kind == "museum" for each in found) for found in (plain, usual, most)]
    assert museums[0] > museums[1] > museums[2]
    assert ids(usual)[:2] == ["p0", "p1"]


def test_similar_places_are_of_the_kind_and_never_the_same_chain(quay, cli):
    assert ids(quay.similar("Town Museum", k=1)) == ["art"]
    assert quay.similar("history")[0].reasons == ["like Town Museum"]
    assert ids(quay.similar("bean1"))[0] == "own"
    assert not {"bean2", "bean3"} & set(ids(quay.similar("bean1")))
    assert [each["place_id"] for each in cli("similar", quay.path, "own", "--json").json] == ids(quay.similar("own"))


@pytest.mark.parametrize(("visitors", "expected"), [(3, []), (4, ["e"])])
def test_shared_visitors_make_places_similar_only_when_they_are_several(tmp_path, visitors, expected):
    guide = guide_of(tmp_path, street(category=["Park", "Bar", "Bar", "Bar", "Zoo", "Bar"]), walks(*["ae"] * visitors))
    assert ids(guide.similar("a")) == expected
