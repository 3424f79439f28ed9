import shutil
import time

import numpy as np
import pytest
from support.fashions import BYSTANDERS, NOON, Fashion, event, ids, lists, rank

import nextstop
from nextstop.core.visits import Visit
from nextstop.models.base import Features
from nextstop.models.rankers.actor import RETURN, Actor
from nextstop.online import reactions
from nextstop.online.actor_critic import LiveActorCritic
from nextstop.online.examples import Reaction, examples_of
from nextstop.online.learner import events_between_rounds
from nextstop.online.reactions import read_feedback
from nextstop.online.trainer import Belief, OnlineTrainer
from nextstop.ranking.list_request import ListRequest
from nextstop.ranking.listing import Listing

QUICK_TRACE = "trace,epochs=1,text=false,reward_epochs=0,cases=1000"


def feedback(guide):
    guide.log.flush()
    return read_feedback(guide.log, guide.loaded_version(), 0, 0, guide.log.newest())


def test_a_place_that_visitors_take_to_rises_for_others(guide, fashion, underdog):
    before = rank(guide, underdog)
    fashion.go(120, underdog)
    assert rank(guide, underdog) == before
    update = guide.live.learn()
    assert (update["verdict"], update["live"], update["weak"]) == ("accepted", True, 0)
    assert 1 >= update["after"] > update["before"]
    assert rank(guide, underdog) < before / 3
    assert guide.live.learn()["verdict"] == "skipped"


def test_the_reward_is_the_rating(guide, fashion):
    liked, disliked = ids(guide.recommend(at=NOON, k=41))[-2:]
    pairs = zip(fashion.users(100), fashion.users(100), strict=True)
    guide.log.append_all([each for a, b in pairs for each in (event(a, liked), event(b, disliked, rating=1.0))])
    assert guide.live.learn()["live"]
    gained = np.zeros(2)
    for user in BYSTANDERS:
        loaded = guide.loaded_version()
        context, places = loaded.context(user, at=NOON), np.array(loaded.recommender.lookup.places([liked, disliked]))
        live, frozen = guide.live.recommender(loaded), loaded.recommender
        gained += live.score_places(context, places).scores - frozen.score_places(context, places).scores
    assert (gained[0] - gained[1]) / len(BYSTANDERS) > 0.7


def test_expected_stars_stand_in_weakly(guide, underdog):
    guide.record("u1", underdog, "click", time=NOON)
    guide.record("u2", underdog, rating=2, time=NOON)
    examples = examples_of(*feedback(guide))
    unrated, rated = (np.flatnonzero(examples.visitors == visitor)[0] for visitor in (0, 1))
    assert examples.rewards[[unrated, rated]] == pytest.approx([guide.stars([underdog], "u1", at=NOON)[0], 2])
    assert examples.weights[[unrated, rated]].tolist() == [0.5, 1]


def test_dismissals_lower_a_place_for_others(guide, fashion):
    favourite = guide.recommend(at=NOON)[0].place_id
    before = rank(guide, favourite)
    for user in fashion.users(120):
        guide.log.append(event(user, favourite, "dismiss", None))
    assert guide.live.learn()["live"]
    assert rank(guide, favourite) > before + 3


def test_feedback_is_joined_with_its_own_visitors_list_alone(guide):
    offer = guide.live.offer("u1", at=NOON, near=(60.17, 24.94))
    shown, history = ids(offer.suggestions), len(guide.history("u1")["visits"])
    guide.record("u1", guide.recommend("u1", exclude=shown)[0].place_id, list_id=offer.list_id)
    guide.record("u1", shown[3], "click", list_id=offer.list_id)
    guide.record("u1", shown[3], "click", rating=4)
    guide.record("u2", shown[3], "click", list_id=offer.list_id)
    unlisted, own, strangers = feedback(guide).reactions
    assert unlisted.shown is None
    assert strangers.shown is None
    assert [guide.loaded_version().snapshot.places.ids[place] for place in own.shown] == shown
    assert (own.rating, len(own.context.history), own.context.near) == (4, history, (60.17, 24.94))


@pytest.mark.parametrize("named", [True, False])
def test_a_choice_is_set_against_places_on_its_own_side_of_the_list(guide, named):
    offers = {user: guide.live.offer(user, at=NOON) for user in ("chooser", "wanderer")}
    shown = ids(offers["wanderer"].suggestions)
    picks = {"chooser": offers["chooser"].suggestions[4], "wanderer": guide.recommend(at=NOON, exclude=shown)[0]}
    for user, pick in picks.items():
        guide.record(user, pick.place_id, time=NOON, list_id=offers[user].list_id if named else None)
    guide.record("wanderer", guide.recommend("wanderer", at=NOON, exclude=shown)[0].place_id, time=NOON)
    examples, names = examples_of(*feedback(guide)), guide.loaded_version().snapshot.places.ids
    chooser, wanderer, without_a_list = ({names[at] for at in row} for row in examples.places[examples.tasks != RETURN])
    assert chooser == set(ids(offers["chooser"].suggestions))
    assert len(wanderer) > 10
    assert not wanderer & set(shown)
    assert without_a_list & set(shown)


def test_of_two_lists_the_older_one_s_example_leaves_out_the_places_of_the_newer(guide):
    longer, shorter = (ids(guide.live.offer("ann", at=NOON, k=k).suggestions) for k in (8, 3))
    guide.record("ann", longer[5], time=NOON)
    examples, names = examples_of(*feedback(guide)), guide.loaded_version().snapshot.places.ids
    assert {names[place] for place in examples.places[0]} == set(longer) - set(shorter)
    assert np.expm1(examples.depths[0, :5]) == pytest.approx([5, 3, 4, 6, 7])


@pytest.mark.parametrize("position", [0, 120])
def test_the_negatives_in_a_long_list_stand_for_all_of_it(guide, position):
    """Or its far end could only ever win, and the learner would turn lists upside down."""
    offer = guide.live.offer("ann", at=NOON, k=150)
    shown, names = ids(offer.suggestions), guide.loaded_version().snapshot.places.ids
    guide.record("ann", shown[position], "click", list_id=offer.list_id)
    examples = examples_of(*feedback(guide))
    positions = [shown.index(names[place]) for place in examples.places[0]]
    assert np.expm1(examples.depths[0]) == pytest.approx(positions, abs=1e-3)
    assert (positions[0], max(positions[1:]) > 140) == (position, True)
    assert np.exp(examples.offsets[0]).sum() == pytest.approx(150)


@pytest.mark.parametrize(
    ("asked", "named", "examples"),
    [
        ({"like": "museum"}, True, 0),
        ({"like": "museum"}, False, 0),
        ({"visited": ["p1"]}, True, 0),
        ({"categories": ["Museum"]}, True, 1),
    ],
)
def test_a_list_that_followed_more_than_the_log_holds_is_no_example(guide, asked, named, examples):
    """Whoever looks for one place by its name passes over the ranker's favourites, and that says nothing of them."""
    offer = guide.live.offer("ann", at=NOON, **asked)
    guide.record("ann", offer.suggestions[0].place_id, "click", list_id=offer.list_id if named else None)
    assert len(feedback(guide).reactions) == examples


@pytest.mark.parametrize(("apart", "late", "examples"), [(20, 0, 0), (1800, 0, 3), (20, 86_400, 3)])
def test_past_visits_typed_in_one_after_another_are_no_examples(guide, apart, late, examples):
    visits = [event("ann", f"p{step}", serial=step * apart) for step in range(3)]
    guide.log.append_all([visit._replace(received=visit.instant + late) for visit in visits])
    assert len(feedback(guide).reactions) == examples


def test_no_example_sees_its_own_visit(guide, fashion, underdog):
    """Neither in the history, nor in a crowd that has counted it already."""
    fashion.go(30, underdog)
    guide.record("newcomer", "p1", time=NOON.date())
    guide.record("newcomer", "p2", time=NOON.date())
    guide.record("newcomer", "p1", "click", rating=3)
    before = feedback(guide)
    assert [len(each.context.history) for each in before.reactions[-2:]] == [0, 1]
    unfolded = examples_of(*before)
    assert guide.refresh()
    folded = examples_of(*feedback(guide))
    np.testing.assert_allclose(folded.actions, unfolded.actions, atol=1e-5)
    np.testing.assert_allclose(folded.states, unfolded.states, atol=1e-5)


def test_an_update_that_is_worse_on_the_latest_feedback_stays_out(guide, fashion, underdog):
    before = lists(guide)
    fashion.go(150, underdog)
    guide.log.append_all([event(user, guide.recommend(user, at=NOON)[0].place_id) for user in fashion.users(70)])
    update = guide.live.learn()
    assert (update["verdict"], update["live"]) == ("rejected", False)
    assert lists(guide) == before


def test_a_flood_alone_teaches_nothing_and_among_others_little(guide, fashion, underdog, trained, tmp_path):
    other = ids(guide.recommend(at=NOON, k=30))[-1]
    flood = [event("u479", other, serial=serial) for serial in range(3000)]
    calm = nextstop.Guide.open(shutil.copytree(trained.path, tmp_path / "calm"))
    Fashion(calm).go(200, underdog)
    guide.log.append_all(flood[:1000])
    assert guide.live.learn()["verdict"] == "skipped"
    fashion.go(200, underdog)
    guide.log.append_all(flood[1000:])
    assert calm.live.learn()["live"]
    assert guide.live.learn()["live"]
    assert rank(guide, other) == pytest.approx(rank(calm, other), rel=0.2)
    assert rank(guide, underdog) == pytest.approx(rank(calm, underdog), abs=2)


def test_a_round_reads_a_bounded_part_of_the_log(guide, fashion, underdog, monkeypatch):
    monkeypatch.setattr(reactions, "MOST_REACTIONS", 100)
    fashion.go(300, underdog)
    assert guide.live.learn()["visitors"] <= 100


def test_numpy_and_pytorch_agree_on_traces_actor_and_it_starts_at_zero(guide, fashion, underdog):
    guide.train(QUICK_TRACE, activate=True)
    fashion.go(60, underdog)
    examples = examples_of(*feedback(guide))
    trainer = OnlineTrainer({}, examples, 250)

    def residuals(weights):
        features = map(Features, examples.states, examples.actions)
        return np.array(list(map(Actor(weights).residual, features, examples.chances, examples.places, examples.tasks)))

    assert not residuals(trainer.actor()).any()
    trainer.learn(examples)
    state, actor = trainer.state(), trainer.actor()
    assert state["heads.critic.gain.out"].any()
    expected = LiveActorCritic(state, examples, state["scales.actions"], 0.5).shifts(examples)
    assert expected.std() > 0
    without_head = {name: array for name, array in actor.items() if name != "out"}
    found = residuals(actor) - residuals(without_head) + state["heads.actor.bias"]
    np.testing.assert_allclose(found, expected, atol=1e-4)


def test_feedback_that_follows_the_ranker_changes_no_list(guide, fashion):
    before, rng = lists(guide), np.random.default_rng(0)
    for user in fashion.users(300):
        offered = guide.recommend(user, at=NOON, k=200)
        chosen = np.argmax([place.score for place in offered] + rng.gumbel(size=len(offered)))
        guide.log.append(event(user, offered[chosen].place_id, rating=4.0))
    update = guide.live.learn()
    assert update["lessons"] > 250
    assert lists(guide) == before


def test_a_card_that_was_opened_and_then_dismissed_or_undone_earns_nothing(guide):
    offer = guide.live.offer("ann", at=NOON)
    rejected, undone, corrected, viewed, booked = ids(offer.suggestions)[:5]
    for place, kind, rating in [
        (rejected, "click", None),
        (rejected, "dismiss", None),
        (undone, "visit", 5),
        (corrected, "visit", 5),
        (viewed, "view", None),
        (booked, "booking", None),
    ]:
        guide.record("ann", place, kind, rating=rating, list_id=offer.list_id)
    guide.record("ann", undone, "retract")
    guide.record("ann", corrected, "click", rating=1)
    examples, names = examples_of(*feedback(guide)), guide.loaded_version().snapshot.places.ids
    assert [names[place] for place in examples.places[:, 0]] == [rejected, corrected, booked]
    assert examples.rewards[:2].tolist() == [0, 1]
    assert examples.rewards[2] > 1


@pytest.mark.parametrize(("truth", "prior_strength"), [([1.5, -1, 0], 15), ([0, 0, 0], 300)])
def test_linear_weights_are_found_over_rounds_and_shrunk_where_the_ranker_is_right(truth, prior_strength):
    rng, belief = np.random.default_rng(0), Belief(np.zeros((3, 3)), np.zeros(3))
    for _ in range(4):
        features, scores = rng.normal(size=(500, 10, 3)), rng.normal(size=(500, 10))
        order = np.arange(500)[:, None], np.argsort(-scores - features @ truth - rng.gumbel(size=(500, 10)))
        belief = belief.after(features[order], scores[order], np.ones(500))
    assert belief.prior_strength == prior_strength
    assert belief.linear_weights == pytest.approx(truth, abs=0.1)


def test_rounds_start_close_after_a_training_and_never_too_close_for_a_large_guide():
    def waits(trained):
        stored = trained
        for _ in range(6):
            yield (wait := events_between_rounds(stored, trained))
            stored += wait

    assert list(waits(5000)) == [200] * 6
    assert list(waits(100_000)) == [200, 200, 400, 800, 1016, 1026]
    assert next(waits(10_000_000)) == 10_000


def test_trace_learns_and_a_rule_does_not(guide, fashion, underdog):
    guide.train("popular", activate=True)
    fashion.go(120, underdog)
    assert "rule" in guide.live.learn()["reason"]
    guide.train(QUICK_TRACE, activate=True)
    unknown = guide.recommend(at=NOON, k=90)[-1].place_id
    before = rank(guide, unknown)
    fashion.go(120, unknown)
    assert guide.live.learn()["live"]
    assert rank(guide, unknown) < before / 3


@pytest.mark.parametrize("model", [None, QUICK_TRACE])
def test_being_chosen_does_not_change_how_a_place_is_described(guide, model):
    if model:
        guide.train(model, activate=True)
    loaded = guide.loaded_version()
    frozen, context = loaded.recommender, loaded.context(visited=["p1", "p2", "p3"], at=NOON)
    shown = np.array(frozen.lookup.places(ids(Listing(frozen, context, ListRequest(k=5)).suggestions())))
    examples = examples_of(frozen, [Reaction(0, context, place, shown=shown) for place in shown])
    for place, as_chosen in zip(shown, examples.actions[:, 0], strict=True):
        assert (examples.actions[examples.places == place] == as_chosen).all()


def test_a_place_newer_than_the_update_is_served_and_learned(guide, fashion, underdog):
    fashion.go(120, underdog)
    guide.live.learn()
    guide.update_place("new", name="New", lat=60.17, lon=24.94)
    assert ids(guide.recommend(visited=[Visit("p1")], only=["new"])) == ["new"]
    fashion.go(120, underdog)
    assert guide.live.learn()["id"] == 2


def test_record_learns_and_refreshes_by_count_and_repeatably(guide, trained, underdog, tmp_path):
    twins = [nextstop.Guide.open(shutil.copytree(trained.path, tmp_path / name)) for name in "ab"]
    stored = len(guide.loaded_version().snapshot.visits)
    for each in (*twins, guide):
        Fashion(each).go(198, underdog)
        each.record("u300", underdog, time=NOON)
        assert not each.live.updates()
        each.record("u301", underdog, time=NOON)
    assert [update["verdict"] for update in twins[0].live.updates()] == ["accepted"]
    assert len(twins[0].loaded_version().snapshot.visits) == stored + 200
    assert twins[0].recommend("u490", at=NOON) == twins[1].recommend("u490", at=NOON)
    assert not guide.live.updates()
    guide.live.upkeep()
    assert lists(guide) == lists(twins[0])


def test_a_quiet_service_refreshes_by_time(guide, fashion, underdog, monkeypatch):
    stored = len(guide.loaded_version().snapshot.visits)
    fashion.go(10, underdog)
    guide.live.upkeep()
    assert len(guide.loaded_version().snapshot.visits) == stored
    later = time.time() + 601
    monkeypatch.setattr(time, "time", lambda: later)
    guide.live.upkeep()
    assert len(guide.loaded_version().snapshot.visits) == stored + 10
