import pytest
from sqlalchemy import select
from support.fashions import NOON, event, ids, lists

import nextstop
from nextstop.online import trainer, updates
from nextstop.storage.log import schema
from nextstop.storage.log import updates as stored_updates


@pytest.fixture(params=["sqlite", "postgres"])
def database(request):
    return request.getfixturevalue("postgres") if request.param == "postgres" else None


def test_updates_reach_other_workers_and_roll_back_one_by_one(guide, fashion, underdog, database, monkeypatch):
    monkeypatch.setattr(updates, "LOOK_SECONDS", 0)
    worker = nextstop.Guide.open(guide.path, database)
    served = [lists(worker)]
    for _ in range(2):
        for user in fashion.users(70):
            offer = guide.live.offer(user, at=NOON)
            guide.log.append_all([event(user, ids(offer.suggestions)[5], "click", None, offer.list_id)])
        fashion.go(120, underdog)
        assert guide.live.learn()["live"]
        served.append(lists(guide))
        assert lists(worker) == served[-1] != served[-2]
    assert guide.live.roll_back()["live"] == 1
    assert lists(worker) == served[1]
    assert guide.live.roll_back()["live"] is None
    assert lists(worker) == served[0]
    assert [update["verdict"] for update in worker.live.updates()] == ["rollback"] * 2 + ["rolled back"] * 2
    with pytest.raises(nextstop.NextstopError, match="No update is live"):
        guide.live.roll_back()
    worker.close()


def test_a_rollback_is_not_undone_by_the_next_round(guide, fashion, underdog):
    fashion.go(100, underdog)
    guide.live.learn()
    fashion.go(100, underdog)
    guide.live.roll_back()
    assert guide.live.learn()["verdict"] == "skipped"
    fashion.go(210, underdog)
    guide.live.upkeep()
    assert guide.live.updates()[0]["verdict"] == "rollback"
    assert guide.live.learn()["visitors"] > 100


def test_a_rollback_during_a_round_wins_and_only_one_learner_runs(guide, fashion, underdog, monkeypatch):
    fashion.go(100, underdog)
    with guide.log.lease("learner", 60):
        assert "Another" in guide.live.learn()["reason"]
    guide.live.learn()
    fashion.go(100, underdog)
    study = trainer.study
    monkeypatch.setattr(trainer, "study", lambda *given: (guide.live.roll_back(), study(*given))[1])
    assert guide.live.learn()["verdict"] == "skipped"
    assert not any(update["live"] for update in guide.live.updates())


def test_a_new_model_starts_afresh_and_an_update_names_no_visitor(guide, fashion, underdog):
    fashion.go(100, underdog)
    guide.record("someone-private", underdog, time=NOON)
    guide.live.learn()
    with guide.log.reading() as connection:
        assert "someone-private" not in repr([tuple(row) for row in connection.execute(select(schema.updates))])
    guide.refresh()
    guide.train("blend", activate=True)
    assert guide.live.recommender(guide.loaded_version()).actor is None
    assert [(update["model"], update["live"]) for update in guide.live.updates()] == [(1, False)]
    assert guide.live.learn()["verdict"] == "skipped"


def test_a_round_whose_update_has_just_gone_with_its_model_says_so(guide, fashion, underdog, monkeypatch):
    def add(*given):
        added = honest(*given)
        stored_updates.drop_updates(guide.log, [given[1]])
        return added

    honest = updates.Updates.add
    monkeypatch.setattr(updates.Updates, "add", add)
    fashion.go(100, underdog)
    outcome = guide.live.learn()
    assert (outcome["verdict"], "deleted" in outcome["reason"]) == ("skipped", True)


def test_a_round_that_fails_costs_no_event_and_the_next_reads_them_all(guide, fashion, underdog, monkeypatch, caplog):
    stored = len(guide.loaded_version().snapshot.visits)
    fashion.go(199, underdog)
    guide.live.automatic = True
    with monkeypatch.context() as patch:
        patch.setattr(trainer, "study", lambda *given: 1 / 0)
        assert guide.record("u300", underdog, time=NOON)
    assert "has to wait" in caplog.text
    assert len(guide.loaded_version().snapshot.visits) == stored + 200
    assert guide.live.learn()["visitors"] > 150


def test_an_update_takes_little_room_for_places_without_feedback(guide, fashion, underdog, monkeypatch):
    study = trainer.study
    monkeypatch.setattr(trainer, "study", lambda *given: study(*given[:3], 100_000))
    fashion.go(120, underdog)
    assert guide.live.learn()["live"]
    with guide.log.reading() as connection:
        assert len(connection.scalar(select(schema.updates.c.weights))) < 500_000


def test_old_weights_are_let_go(guide, fashion, underdog, monkeypatch):
    monkeypatch.setattr(stored_updates, "KEPT_WEIGHTS", 1)
    monkeypatch.setattr(stored_updates, "KEPT_ROWS", 2)
    for _ in range(3):
        fashion.go(100, underdog)
        assert guide.live.learn()["live"]
    with guide.log.reading() as connection:
        rows = connection.execute(
            select(schema.updates.c.id, schema.updates.c.weights.is_not(None)).order_by("id")
        ).all()
    assert rows == [(2, False), (3, True)]
