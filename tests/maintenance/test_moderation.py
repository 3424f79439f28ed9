import time
from datetime import UTC, datetime

import pytest
from maintenance.test_groups import rate, session
from support.fashions import event, lists
from support.servers import eventually

import nextstop
from nextstop.core.errors import RequestError

CLAIM = "cockroaches everywhere"


def public_texts(guide):
    """What the search, the models and the reasons are made from."""
    return list(guide.loaded_version().recommender.text.texts).count(CLAIM)


def write(guide, users, text=CLAIM):
    guide.record_all({"user": user, "place_id": "p0", "rating": 1, "text": text} for user in users)


def moment():
    time.sleep(0.002)
    return datetime.now(UTC)


def test_anonymous_text_counts_only_while_it_is_approved(guide, tmp_path):
    moderation = guide.moderation
    write(guide, map(session, range(10)))
    guide.refresh()
    waiting = [text["id"] for text in moderation.texts()]
    assert (len(waiting), public_texts(guide)) == (10, 0)
    assert guide.history(session(0))["visits"][0]["text"] == CLAIM

    moderation.approve(waiting[:5])
    moderation.reject(waiting[5])
    assert public_texts(guide)
    assert [len(moderation.texts(state)) for state in ("waiting", "approved", "rejected")] == [4, 5, 1]
    moderation.reject(waiting[1:5])
    guide.record(session(9), "p0", "click", text="Buy cheap watches")  # the newest, which is the one approved
    rate(guide, map(session, range(20, 30)), places=["p9"])
    guide.refresh()
    assert not {CLAIM, "Buy cheap watches"} & set(guide.loaded_version().recommender.text.texts)
    assert moderation.texts()[0]["text"] == "Buy cheap watches"
    with pytest.raises(RequestError, match="There is no text"):
        moderation.approve(waiting[0])

    again = nextstop.Guide.create(tmp_path / "again", *guide.export(tmp_path / "export"))
    assert len(again.moderation.texts()) == 10
    guide.forget(session(8))
    assert len(moderation.texts("rejected")) == 4


def test_an_emptied_line_is_gone_before_and_after_a_fold(guide):
    for is_folded in (False, True):
        user = f"folded-{is_folded}"
        write(guide, [user])
        assert not is_folded or (guide.refresh() and public_texts(guide))
        guide.record(user, "p0", "click", text="")
        guide.record(user, "p1", "click", text="")  # no visit
        for _ in range(2):
            assert [(visit["rating"], visit["text"]) for visit in guide.history(user)["visits"]] == [(1, None)]
            guide.refresh()
        assert not public_texts(guide)


def test_a_burst_is_discarded_in_one_step_and_can_be_restored(guide):
    rate(guide, map(session, range(10)), rating=4, places=["p1"])
    guide.refresh()
    before, since = guide.stars(["p0", "p1"]), moment()
    write(guide, map(session, range(100, 140)))
    guide.record("ann", "p5", "view")
    guide.refresh()
    attacked = guide.stars(["p0", "p1"])
    assert attacked[0] < before[0] - 0.5

    found = guide.moderation.discard(since, dry_run=True)
    assert (found["id"], found["events"], found["voices"], guide.stars(["p0", "p1"])) == (None, 40, 40, attacked)
    assert guide.moderation.discard(since, place="p1")["events"] == 0
    burst = guide.moderation.discard(since)
    assert guide.stars(["p0", "p1"]) == pytest.approx(before)
    assert (guide.moderation.discarded(), guide.moderation.texts()) == ([burst], [])
    assert [guide.live.activity()["total"][kind] for kind in ("visits", "views")] == [10, 1]
    assert len(guide.history(session(100))["visits"]) == 1

    guide.moderation.restore(burst["id"])
    assert (guide.stars(["p0", "p1"]), guide.moderation.discarded()) == (pytest.approx(attacked), [])
    with pytest.raises(RequestError, match="No burst 1 is discarded"):
        guide.moderation.restore(1)


def test_discarding_withdraws_what_the_learner_took_from_the_burst(guide):
    before, since = lists(guide), moment()
    guide.log.append_all([event(f"u{number}", before[0][60]) for number in range(120)])
    assert guide.live.learn()["live"]
    assert guide.moderation.discard(since, named=True)["visitors"] == 120
    eventually(lambda: lists(guide) == before, 10)  # each process looks once a second
    assert [update["verdict"] for update in guide.live.updates()] == ["discarded"]
    assert guide.live.learn()["verdict"] == "skipped"


def test_another_replica_follows_the_operator(replicas):
    here, there = replicas
    here.update_place("p0", motto="Open to all")
    write(here, map(session, range(10)))
    here.moderation.approve(here.moderation.texts()[0]["id"])
    here.moderation.set_columns(public="motto")
    there.live.upkeep()
    assert (public_texts(there), there.moderation.columns()["public"]) == (1, ["motto"])


def test_the_command_line_gives_the_librarys_answers(guide, database, cli):
    def run(command, *arguments):
        return cli(command, guide.path, *arguments, *(["--database", database] if database else []))

    guide.update_place("p0", commission_pct=12, motto="Open to all")
    assert run("columns", "--public", "motto").out == "Public: motto\nPrivate: commission_pct\n"
    assert run("columns", "--private", "motto", "--json").json == {"public": [], "private": ["commission_pct", "motto"]}
    assert "No place has the column" in run("columns", "--public", "moto").err

    write(guide, [session(1), session(2)], "Lovely\x1b[2J\nview")
    first, second = run("texts", "--json").json
    assert [first, second] == guide.moderation.texts()
    printed = run("texts", "--approve", first["id"]).out
    assert (second["id"] in printed, first["id"] in printed, "\x1b" in printed) == (True, False, False)

    assert "Found 2 events of 2 visitors" in run("discard", "--since", "2020-01-01", "--dry-run").out
    assert "--restore 1" in run("discard", "--since", "2020-01-01", "--place", "p0").out
    assert run("discard", "--json").json == guide.moderation.discarded()
    assert "No feedback is discarded" in run("discard", "--restore", 1).out
    assert run("discard", "--since", "2999-01-01").status == run("discard", "--place", "p0").status == 2
