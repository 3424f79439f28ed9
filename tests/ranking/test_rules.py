import shutil
from collections import Counter

import polars as pl
import pytest
from support.tables import ids

import nextstop
from nextstop import RequestError

HERE = {"near": (60, 25), "at": None}


def test_a_rule_leaves_places_out_of_lists_plans_and_batch_lists_between_its_dates(copy):
    def places(day):
        plan = copy.plan(copy.places(limit=1)[0].place_id, day)
        listed = copy.recommend("u1", at=day, k=100) + copy.live.offer("u1", at=day).suggestions
        batch = copy.recommend_all(at=day, k=3)["category"]
        return [{each.category for each in listed}, {stop.category for stop in plan.days[0].stops}, set(batch)]

    copy.rules.set("works", "leave_out", "category=Museum", first_day="2027-04-01", last_day="2027-04-07")
    assert not any("Museum" in found for found in places("2027-04-07"))
    assert all("Museum" in found for found in places("2027-04-08"))


def test_a_plan_does_not_pass_a_promotion_off_as_merit(tmp_path):
    names = ["Great Museum", "Small Museum"]
    places = pl.DataFrame({"place_id": ["great", "small"], "name": names, "category": "Museum", "lat": [60.0, 60.001]})
    guide = nextstop.Guide.create(tmp_path / "guide", places.with_columns(lon=25, importance=pl.Series([0.28, 0.22])))
    guide.rules.set("friends", "promote", "place_id=small")
    stops = {stop.place_id: stop for stop in guide.plan((60.01, 25), "2027-04-07").days[0].stops}
    codes = {why["code"] for why in stops["small"].why}
    assert codes & {"promoted", "among_the_best"} == {"promoted"}


def test_a_promoted_place_comes_second_and_says_so(own_quay):
    before = ids(own_quay.recommend(**HERE, k=20))
    own_quay.rules.set("friends", "promote", "place_id=own")
    after = own_quay.recommend(**HERE, k=20)
    assert ids(after) == [before[0], "own", *(each for each in before[1:] if each != "own")]
    assert [each.place_id for each in after if "promoted" in each.reasons] == ["own"]
    assert [each.score for each in after] == sorted((each.score for each in after), reverse=True)


@pytest.mark.parametrize(
    "asking", [{"near": (60.1, 25)}, {"at": "2027-04-05T12:00"}, {"like": "pizza"}, {"exclude": "history"}]
)
def test_nothing_is_promoted_that_is_far_closed_or_not_wished_for(own_quay, asking):
    own_quay.rules.set("friends", "promote", "place_id=history")
    assert not any("promoted" in each.reasons for each in own_quay.recommend(**HERE | asking, k=20))


def test_promotion_moves_three_places_at_most(copy):
    before = ids(copy.recommend(at=None, k=60))
    copy.rules.set("many", "promote", "place_id=" + "|".join(before[30:]))
    after = ids(copy.recommend(at=None))
    assert [at for at, each in enumerate(after) if each in before[30:]] == [1, 4, 7]


def test_a_demoted_place_falls_but_stays(copy):
    first = copy.recommend(at=None)[0].place_id
    copy.rules.set("tired", "demote", f"place_id={first}")
    assert 10 < ids(copy.recommend(at=None, k=100)).index(first) < 60


def test_a_preview_changes_nothing_and_shows_what_the_rule_then_does(own_quay):
    rule = {"name": "gold", "action": "promote", "where": "partner=gold"}
    before = own_quay.recommend(**HERE)
    shown = own_quay.rules.preview(rule, **HERE)
    assert shown["without"] == before == own_quay.recommend(**HERE) != shown["with"]
    assert own_quay.rules.set(**rule)["places"] == 1
    assert shown["with"] == own_quay.recommend(**HERE)
    assert own_quay.rules.preview("gold", **HERE) == shown
    own_quay.rules.remove("gold")
    assert (own_quay.rules.all(), own_quay.recommend(**HERE)) == ([], before)


@pytest.mark.parametrize(
    ("place", "asking", "cause"),
    [
        ("fish", {}, 'left out by the rule "no fish"'),
        ("art", {"at": "2027-04-05T12:00"}, "closed on arrival, or too soon after"),
        ("art", {"visited": "art"}, "this visitor has been there"),
        ("zoo", {"needs": "wheelchair"}, "ruled out by the request's needs"),
        ("hotel", {}, "offered only when asked for"),
        ("own", {"k": 2}, "allowed, but ranked at"),
    ],
)
def test_the_operator_is_told_why_a_place_is_not_in_a_list(own_quay, place, asking, cause):
    own_quay.rules.set("no fish", "leave_out", "cuisine=seafood")
    told = own_quay.rules.explain(place, **HERE | asking)
    assert not told["in_list"]
    assert told["reasons"][0].startswith(cause)


def test_an_explained_rank_is_the_places_position_in_a_longer_list(quay):
    for rank, place in enumerate(ids(quay.recommend(**HERE, k=20)), 1):
        told = quay.rules.explain(place, **HERE, k=3)
        assert (told["rank"], told["in_list"]) == (rank, rank <= 3)


@pytest.mark.parametrize(
    ("rule", "message"),
    [
        ({"where": "category=Musem"}, "Did you mean 'Museum'"),
        ({"where": "partnr"}, "Did you mean 'partner'"),
        ({"where": "place_id=Town Museum"}, "history"),
        ({"where": []}, "at least one condition"),
        ({"action": "boost"}, "leave_out, promote, demote"),
        ({"name": " "}, "needs a `name`"),
        ({"first_day": "2027-05-01", "last_day": "2027-04-01"}, "before"),
        ({"last_day": "soon"}, "Write it as"),
    ],
)
def test_a_bad_rule_is_refused(quay, rule, message):
    with pytest.raises(RequestError, match=message):
        quay.rules.set(**{"name": "rule", "action": "demote", "where": "kind=zoo"} | rule)
    assert quay.rules.all() == []


def test_another_replica_follows_a_rule_and_an_import_keeps_it(own_quay, postgres, tmp_path):
    here, there = (
        nextstop.Guide.open(path, postgres) for path in (own_quay.path, shutil.copytree(own_quay.path, tmp_path / "b"))
    )
    here.rules.set("no zoo", "leave_out", "kind=zoo")
    there.live.upkeep()
    there.add(places=pl.DataFrame([{"place_id": "ark", "name": "Big Ark", "category": "Zoo"}]))
    assert not {"zoo", "ark"} & set(ids(there.recommend(**HERE, k=20)))


def test_a_new_place_gets_a_bounded_share_of_offers_with_its_true_probability(copy):
    centre = copy.places(limit=1)[0]
    copy.update_place("new", name="New Kitchen", category="Restaurant", lat=centre.lat + 0.01, lon=centre.lon)
    asking = {"near": (centre.lat, centre.lon), "at": None, "k": 4}
    assert "new" not in ids(copy.recommend(**asking | {"k": 24}))
    copy.live.exploration, seen, claimed = 0.6, Counter(), set()
    for _ in range(400):
        offer = copy.live.offer(**asking)
        seen[tuple(each == "new" for each in ids(offer.suggestions))] += 1
        if offer.suggestions[-1].place_id == "new":
            claimed.add((offer.probabilities[-1], *offer.suggestions[-1].reasons))
    ((probability, reason),) = claimed
    assert (len(seen), reason) == (2, "new in this guide")
    assert seen[False, False, False, True] / 400 == pytest.approx(probability, abs=0.06)


def test_the_command_line_gives_the_librarys_answers(own_quay, cli):
    path, here = own_quay.path, ["--near", "60,25", "--at", "any"]
    assert "gold" in cli("rules", "set", path, "gold", "promote", "--where", "partner=gold").out
    assert cli("rules", "list", path, "--json").json == own_quay.rules.all()
    assert cli("rules", "explain", path, "fish", *here, "--json").json == own_quay.rules.explain("fish", **HERE)
    shown = cli("rules", "preview", path, "leave_out", "--draft", "kind=museum", *here, "--json").json
    assert ["museum" in {each["kind"] for each in shown[name]} for name in ("with", "without")] == [False, True]
    assert cli("rules", "remove", path, "gold").status == 0
    assert "no rule 'gold'" in cli("rules", "remove", path, "gold").err
