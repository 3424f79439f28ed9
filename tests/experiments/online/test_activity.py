from datetime import datetime

import numpy as np
import pytest

import nextstop

HOUR = 3600
KINDS = ("visits", "views", "clicks", "saves", "bookings", "dismissals")


def test_activity_is_counted_in_the_period_in_which_it_happened(guide, traffic):
    early = traffic.shown("ann", millis=0.42, ago=5 * HOUR)
    traffic.did("ann", early, 1, rating=2, ago=5 * HOUR)
    traffic.did("ann", early, 1, "visit", rating=5, ago=2 * HOUR)
    traffic.did("ann", early, 2, ago=2 * HOUR)
    traffic.did("bo", early, 3, rating=5, ago=2 * HOUR)
    traffic.did("bo", traffic.shown("bo", millis=1234.5, ago=2 * HOUR), 1, "dismiss", ago=2 * HOUR)
    traffic.shown(None, millis=17.2, ago=2 * HOUR)
    traffic.did("cy", traffic.shown("cy", ago=30 * HOUR), 1, ago=30 * HOUR)

    found = guide.live.activity()
    assert (found["step_seconds"], len(found["periods"])) == (1800, 48)
    assert found["total"] == pytest.approx(
        {"lists": 3, "visits": 3, "views": 0, "clicks": 3, "saves": 0, "bookings": 0, "dismissals": 1}
        | {"median_ms": 17, "p99_ms": 1200, "reward": 8 / 3}
    )
    first, second = (period for period in found["periods"] if period["lists"])
    assert 0 <= traffic.began - 5 * HOUR - datetime.fromisoformat(first["time"]).timestamp() <= 1800
    assert (first["clicks"], first["median_ms"], first["reward"]) == (1, 0.42, 5 + 3)
    assert (second["clicks"], second["lists"], second["reward"]) == (2, 2, 0)
    assert found["periods"][0]["reward"] is found["periods"][0]["median_ms"] is None
    assert guide.live.activity(hours=48)["total"]["lists"] == 4


@pytest.mark.parametrize(
    ("steps", "counts", "reward"),
    [
        ("click dismiss", {"dismissals": 1}, 0),
        ("click dismiss ~click", {"clicks": 1}, 3),  # Undo
        ("dismiss ~click", {}, 0),
        ("click dismiss visit:4", {"clicks": 1, "visits": 1}, 4),
        ("visit:2 dismiss", {"visits": 1, "dismissals": 1}, 2),
        ("visit:5 ~retract", {}, 0),
        ("click visit:5 ~retract", {"clicks": 1}, 3),
        ("visit:5 ~click:1", {"visits": 1}, 1),
        ("visit:5 ~click:1 ~retract visit", {"visits": 1}, 3),
        ("visit:2 ~visit:5 ~retract", {"visits": 1}, 2),
        ("click ~visit:5", {"clicks": 1, "visits": 1}, 5),
        ("view", {"views": 1}, 0),
        ("view dismiss ~view", {"views": 2, "dismissals": 1}, 0),
        ("save", {"saves": 1}, 3),
        ("save booking", {"saves": 1, "bookings": 1}, 3),
    ],
)
def test_activity_and_experiments_agree_on_what_came_of_a_suggestion(guide, traffic, steps, counts, reward):
    """A step with ~ names no list."""
    shown = traffic.shown("ann", guide.live.start_experiment(["popular", "nearest"])["id"], 0)
    for step in steps.split():
        kind, _, rating = step.lstrip("~").partition(":")
        traffic.did("ann", None if "~" in step else shown, 2, kind, float(rating) if rating else None)
    total, arm = guide.live.activity()["total"], guide.live.experiment_report()["arms"][0]
    assert {name: total[name] for name in KINDS if total[name]} == counts
    assert total["reward"] == arm["metrics"]["ave_rating"]["value"] == reward
    assert arm["choices"] == arm["metrics"]["click_rate"]["value"] == (reward > 0)


def test_correcting_an_imported_visit_is_neither_a_visit_nor_a_click(guide):
    guide.record("u1", guide.history("u1")["visits"][0]["place_id"], "click", rating=1)
    assert not any(guide.live.activity()["total"][name] for name in KINDS)


def test_rewriting_a_line_adds_no_click(guide):
    for kind, text in (("visit", "Good"), ("click", "Better"), ("click", "Best"), ("click", "")):
        guide.record("ann", "p1", kind, text=text)
    assert {name: count for name in KINDS if (count := guide.live.activity()["total"][name])} == {"visits": 1}


def test_latencies_are_right_to_two_digits(guide, traffic):
    taken = np.random.default_rng(0).lognormal(1, 1.5, 1000)
    for at, millis in enumerate(taken.tolist()):
        traffic.shown("ann", millis=millis, ago=at)
    total = guide.live.activity(hours=1)["total"]
    assert [total["median_ms"], total["p99_ms"]] == [float(f"{ms:.2g}") for ms in np.sort(taken)[[499, 989]]]


@pytest.mark.parametrize("hours", [0, 90 * 24 + 1, float("nan"), "24"])
def test_a_span_out_of_range_is_refused(trained, hours):
    with pytest.raises(nextstop.NextstopError, match="`hours` must be a number from 1 to 2,160"):
        trained.live.activity(hours)
