import pytest

import nextstop
from nextstop.storage.log import event_log


@pytest.fixture
def number(guide):
    return guide.live.start_experiment(["popular", "nearest"])["id"]


def values(arm, which="metrics"):
    return [estimate["value"] for estimate in arm[which].values()]


def test_the_report_is_the_one_worked_out_by_hand(guide, traffic, number):
    first = traffic.shown("ann", number, 0, km=[1, 2, 3, 4, 5])
    traffic.did("ann", first, 2, rating=5)
    traffic.did("ann", first, 4, "visit")
    traffic.shown("ann", number, 0, km=[None, 7, None, 11, None])
    traffic.did("bo", traffic.shown("bo", number, 0), 1, "visit", rating=1)
    traffic.did("cy", traffic.shown("cy", number, 1, km=[1, 1, 1, 1, 6]), 5, rating=4)
    traffic.did("di", traffic.shown("di"), 1)

    a, b = guide.live.experiment_report()["arms"]
    assert [(arm["visitors"], arm["lists"], arm["choices"]) for arm in (a, b)] == [(2, 3, 3), (1, 1, 1)]
    assert values(a) == pytest.approx([(1 / 2 + 1) / 2, (4 / 2 + 1) / 2, (1 / 4 + 1) / 2, (3 + 9) / 2])
    assert values(b) == pytest.approx([1, 4, 1 / 5, 2])
    assert values(b, "difference") == pytest.approx([1 / 4, 5 / 2, 1 / 5 - 5 / 8, -4])
    assert a["difference"] is None

    a, b = guide.live.experiment_report(k=2)["arms"]
    assert values(a) == pytest.approx([3 / 4, (5 / 2 + 1) / 2, 5 / 8, (1.5 + 7) / 2])
    assert values(b) == [0, 0, 0, 1]


def test_only_a_visitors_own_choice_from_the_list_counts(guide, traffic, number):
    shown = traffic.shown("ann", number, 0)
    traffic.did("bo", shown, 1, rating=5)
    traffic.did("ann", shown, 6, rating=5)
    traffic.did("ann", shown, 2, "dismiss")
    traffic.did("ann", "no such list", 1)
    traffic.did("ann", None, 1)
    arm = guide.live.experiment_report()["arms"][0]
    assert (arm["lists"], arm["choices"], values(arm)) == (1, 0, [0, 0, 0, None])


def test_a_place_is_chosen_once_with_its_latest_rating(guide, traffic, number):
    shown = traffic.shown("ann", number, 0)
    for rating in (None, 5, 2, None):
        traffic.did("ann", shown, 3, rating=rating)
    arm = guide.live.experiment_report()["arms"][0]
    assert (arm["choices"], values(arm)[:3]) == (1, pytest.approx([1, 2, 1 / 3]))


def test_one_visitors_flood_does_not_decide_it(guide, traffic, number):
    for visitor in range(80):
        shown = traffic.shown(f"v{visitor}", number, visitor % 2)
        if visitor % 8 < 2:
            traffic.did(f"v{visitor}", shown, 2, rating=4)
    for _ in range(150):
        traffic.did("flood", traffic.shown("flood", number, 1), 1, rating=5)
    b = guide.live.experiment_report()["arms"][1]
    assert (b["lists"], b["metrics"]["click_rate"]["value"]) == (190, pytest.approx(11 / 41))
    assert all(b["difference"][metric]["low"] < 0 for metric in ("click_rate", "ave_rating", "mrr"))


def test_an_earlier_experiment_keeps_its_results_but_not_a_forgotten_visitor(guide, traffic, number):
    for user in ("ann", "bo"):
        traffic.did(user, traffic.shown(user, number, 1), 1)
    guide.live.stop_experiment()
    guide.live.start_experiment(["live", 1, "habit"])
    guide.forget("bo")
    assert [arm["lists"] for arm in guide.live.experiment_report()["arms"]] == [0, 0, 0]
    earlier = guide.live.experiment_report(experiment=number)
    assert earlier["started"] <= earlier["stopped"]
    assert [arm["choices"] for arm in earlier["arms"]] == [0, 1]
    with pytest.raises(nextstop.NextstopError, match="no experiment 9"):
        guide.live.experiment_report(experiment=9)


def test_an_experiment_keeps_its_totals_when_its_lists_expire(guide, traffic, number, monkeypatch):
    monkeypatch.setattr(event_log, "EXPIRY_SECONDS", 0)
    for turn in range(12):
        user, arm = f"v{turn % 4}", turn % 2
        traffic.did(user, traffic.shown(user, number, arm, km=[turn] * 5), 1 + turn % 6, rating=1 + turn % 5)
    before = guide.live.experiment_report()
    assert not guide.live.activity()["expired_before"]
    for most in (7, 2, 1):
        monkeypatch.setattr(type(guide.log.database), "most_lists", most)
        traffic.shown("someone else")
        after = guide.live.experiment_report()
        for old, new in zip(before["arms"], after["arms"], strict=True):
            assert (new["lists"], new["choices"]) == (old["lists"], old["choices"])
            assert values(new) == pytest.approx(values(old))
    assert (after["expired_before"], guide.live.activity()["total"]["lists"]) == (None, 1)
    assert guide.live.activity()["expired_before"]
    assert guide.live.experiment_report(k=3)["expired_before"]
    guide.forget("v0")
    assert [arm["lists"] for arm in guide.live.experiment_report()["arms"]] == [3, 6]


def test_the_sessions_of_one_address_do_not_decide_it(guide, traffic, number):
    for visitor in range(80):
        traffic.shown(f"v{visitor}", number, visitor % 2)
    for session in range(100):
        user = f"anon-abcdef{session:026x}"
        traffic.did(user, traffic.shown(user, number, 1), 1, rating=5)
    b = guide.live.experiment_report()["arms"][1]
    assert (b["visitors"], b["voices"], b["metrics"]["click_rate"]["value"]) == (140, 41, pytest.approx(1 / 41))
    assert b["difference"]["click_rate"]["low"] < 0


def test_a_stop_that_names_an_earlier_experiment_stops_nothing(guide, number):
    guide.live.stop_experiment(number)
    later = guide.live.start_experiment(["live", "popular"])
    with pytest.raises(nextstop.NextstopError, match="Experiment 1 has stopped already"):
        guide.live.stop_experiment(number)
    assert [(each["id"], each["stopped"] is None) for each in guide.live.experiments()] == [(2, True), (1, False)]
    assert guide.live.experiments()[0] == later


def test_asking_makes_no_log(copy):
    assert copy.live.experiment_report() is None
    assert copy.live.activity()["total"]["lists"] == 0
    with pytest.raises(nextstop.NextstopError, match="No experiment is running"):
        copy.live.stop_experiment()
    assert not copy.log.exists()


def test_the_command_line_gives_the_librarys_answers(guide, traffic, database, cli):
    command = ["experiment", guide.path, *(["--database", database] if database else [])]
    assert "no experiment" in cli(*command).out
    started = cli(*command, "--start", "live", "default", "--json").json
    assert started["arms"] == [{"name": "live", "model": 1}, {"name": "default", "model": 1}]
    for visitor in range(60):
        traffic.did(f"v{visitor}", traffic.shown(f"v{visitor}", started["id"], visitor % 2), 1 + visitor % 2)
    assert guide.live.experiment_report(k=5) == cli(*command, "-k", 5, "--json").json
    assert "-0.500 [-0." in cli(*command).out
    assert cli(*command, "--stop", "--id", 2).status == 2
    assert "ran from" in cli(*command, "--stop", "--id", 1).out
    assert cli(*command, "--list", "--json").json == guide.live.experiments()
    assert "live, default" in cli(*command, "--list").out
