import time

import numpy as np
import pytest
from scipy.stats import chisquare

import nextstop
from nextstop.core.errors import UnavailableError
from nextstop.serving import arms
from nextstop.serving.arms import arm_of
from nextstop.storage.writer import writing

USERS = [f"visitor-{number}" for number in range(24)]


def lists_of(guide):
    offers = (guide.live.offer(user, at=None, visited=[first_place(guide)]) for user in USERS)
    return [tuple(place.place_id for place in offer.suggestions) for offer in offers]


def first_place(guide):
    return guide.loaded_version().snapshot.places.ids[0]


def sizes(guide):
    return [arm["visitors"] for arm in guide.live.experiment_report()["arms"]]


def test_the_split_is_even_and_independent_between_experiments():
    cells = [3 * arm_of(str(user), "one salt", 3) + arm_of(str(user), "another", 3) for user in range(30_000)]
    assert chisquare(np.bincount(cells, minlength=9)).pvalue > 0.01


def test_each_visitor_keeps_one_arms_lists_on_every_replica(guide, database):
    (usual,) = set(lists_of(guide))
    guide.live.start_experiment(["live", "nearest"])
    other = nextstop.Guide.open(guide.path, database)
    other.live.automatic, other.live.exploration = False, 0
    during = lists_of(guide)
    assert during == lists_of(guide) == lists_of(other)
    other.close()
    assert len(set(during)) == 2
    assert sizes(guide) == [during.count(usual), len(USERS) - during.count(usual)]
    live, nearest = (arm["metrics"]["distance_km"]["value"] for arm in guide.live.experiment_report()["arms"])
    assert nearest < live

    guide.live.stop_experiment()
    assert set(lists_of(guide)) == {usual}
    guide.live.start_experiment(["live", "nearest"])
    assert lists_of(guide) != during


def test_the_live_arm_keeps_its_ranker_when_another_is_activated(guide):
    guide.train("nearest")
    guide.live.start_experiment(["live", "live"])
    usual = lists_of(guide)
    guide.activate("nearest")
    assert lists_of(guide) == usual
    assert [arm["model"] for arm in guide.live.experiment_report()["arms"]] == [1, 1]
    guide.live.stop_experiment()
    assert lists_of(guide) != usual


def test_another_process_follows_within_a_second_and_through_an_outage(guide, monkeypatch):
    asked, query, now = [], guide.log.query, [time.monotonic()]
    monkeypatch.setattr(arms, "monotonic", lambda: now[0])
    follower, loaded = arms.Arms(guide.log), guide.loaded_version()
    assert follower.assign("ann", loaded) is None
    guide.live.start_experiment(["popular", "nearest"])
    now[0] += arms.LOOK_SECONDS
    monkeypatch.setattr(guide.log, "query", lambda *given: asked.append(given) or query(*given))
    assigned = [follower.assign(user, loaded) for user in USERS]
    assert ({each.arm for each in assigned}, len(asked)) == ({0, 1}, 1)
    assert follower.assign(None, loaded) is None

    def down(*_):
        raise UnavailableError("down")

    monkeypatch.setattr(guide.log, "query", down)
    now[0] += arms.LOOK_SECONDS
    assert [follower.assign(user, loaded) for user in USERS] == assigned


def test_a_model_is_loaded_once_however_the_guide_changes(guide, monkeypatch):
    loaded, load = [], arms.load_model
    monkeypatch.setattr(arms, "load_model", lambda *given: loaded.append(given) or load(*given))
    guide.live.start_experiment(["default", "popular"])
    lists_of(guide)
    guide.record("ann", first_place(guide))
    assert guide.refresh()
    lists_of(guide)
    assert len(loaded) == 1
    assert sum(arm["lists"] for arm in guide.live.experiment_report()["arms"]) == 2 * len(USERS)


@pytest.mark.parametrize("fault", ["deleted", "replaced", "unloadable"])
def test_without_an_arms_model_everyone_gets_the_active_one_and_nothing_is_counted(guide, monkeypatch, caplog, fault):
    (usual,) = set(lists_of(guide))
    (model,) = guide.train("nearest")
    if fault == "unloadable":
        monkeypatch.setattr(arms, "load_model", lambda *_: __import__("a_package_that_this_replica_lacks"))
    guide.live.start_experiment(["popular", model["id"]])
    if fault != "unloadable":
        with writing(guide.path) as draft:
            draft.manifest.models.pop()
        if fault == "replaced":
            assert guide.train("markov")[0]["id"] == model["id"]
        assert [arm["available"] for arm in guide.live.experiment_report()["arms"]] == [True, False]
    assert set(lists_of(guide)) == {usual}
    guide.update_place(first_place(guide), description="A new version of the guide")
    lists_of(guide)
    assert sizes(guide) == [0, 0]
    assert caplog.text.count("Every visitor gets the active model") == 1


@pytest.mark.parametrize(
    ("models", "message"),
    [
        ("default", "needs 2 to 4 models"),
        (["popular"] * 5, "needs 2 to 4 models"),
        (["live", "trace"], r"no trained ranker or rule 'trace'.*live, 1 \(default\), blend"),
        (["live", 2], "no trained ranker or rule '2'"),  # a rater
    ],
)
def test_a_wrong_choice_of_arms_is_refused(copy, models, message):
    with pytest.raises(nextstop.NextstopError, match=message):
        copy.live.start_experiment(models)
    assert copy.live.experiment_report() is None


def test_one_experiment_runs_at_a_time(guide):
    guide.live.start_experiment(["live", "live"])
    with pytest.raises(nextstop.NextstopError, match="Experiment 1 is still running"):
        guide.live.start_experiment(["live", "popular"])
    assert guide.live.stop_experiment()["id"] == 1
    with pytest.raises(nextstop.NextstopError, match="No experiment is running"):
        guide.live.stop_experiment()
