"""The log reaches everyone through the tables and the crowd, and no one visitor can sway those."""

import shutil
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

import numpy as np
import polars as pl
import pytest
from support.tables import NOON, ids, street, walks

import nextstop
from nextstop import RequestError
from nextstop.core.feedback import Event
from nextstop.core.moments import DAY
from nextstop.core.visits import RECORD, Visits

AT = datetime(2026, 3, 2, 11)


def visit(user, number, place, when, rating=None, text=None, received=AT):
    instant, received = (each.replace(tzinfo=UTC).timestamp() for each in (when, received))
    return Event(user, f"e{number}", place, "visit", rating, text, instant, True, received, None)


def answers(guide):
    """What other visitors are told."""
    users, places = [None, "u1", "u2", "u3", "u4"], [f"p{number}" for number in range(0, 250, 5)]
    return (
        [guide.recommend(user, at=AT, revisits=again) for user in users for again in (False, True)],
        [guide.stars(places, user) for user in users],
        [guide.recommend(user, like="wonderful zebra", at=AT) for user in users],
        guide.route("p1", "p2"),
    )


def test_a_refresh_lets_others_profit_from_visits_and_reviews(guide):
    place = guide.recommend(at=None, k=250)[-1].place_id
    for number in range(60):
        guide.record(f"new{number}", place, rating=5, text="A wonderful zebra.", time=AT)
    stars = guide.stars([place])
    assert place not in ids(guide.recommend(at=None, k=30))
    assert guide.info()["visits"] == guide.loaded_version().snapshot.manifest.summary["visits"] + 60

    assert guide.refresh()

    assert place in ids(guide.recommend(at=None, k=30))
    assert guide.stars([place]) > stars
    assert guide.recommend(like="zebra", at=None)[0].place_id == place
    guide.record("ann", place, "click")
    loaded = guide.loaded_version()
    assert not guide.refresh()
    assert guide.loaded_version() is loaded


def test_folds_among_writers_miss_nothing_and_count_nothing_twice(tmp_path, database, opened):
    folder = nextstop.Guide.create(tmp_path / "g", street(), walks("ab"))
    guides = [opened(folder.path, database) for _ in range(4)]

    def write(number):
        for event in range(40):
            guides[number].record(f"u{event % 3}", "abcdef"[event % 6], event_id=f"{number} {event}")

    with ThreadPoolExecutor(4) as pool:
        writers = [pool.submit(write, number) for number in range(4)]
        while not all(writer.done() for writer in writers):
            guides[0].refresh()
    guides[0].refresh()

    assert [writer.result() for writer in writers] == [None] * 4
    assert len(guides[0].loaded_version().snapshot.histories) == 2 + 160


@pytest.mark.parametrize("form", ["csv", "parquet"])
def test_an_export_holds_the_log_and_counts_nothing_twice_when_imported(tmp_path, database, form):
    guide = nextstop.Guide.create(tmp_path / "g", street(), walks("ab", "bc"), database=database)
    guide.record("ann", "c", rating=4, text="=Fine", event_id="1")
    guide.record("bob", "d", event_id="1")
    guide.record("bob", "e", time=NOON.date(), event_id="2")
    guide.record("u0", "b", "click", rating=2)

    files = guide.export(tmp_path / "out", form)
    again = guide.add(*files)
    fresh = nextstop.Guide.create(tmp_path / "fresh", *files)

    assert (again.visits, again.files[1].skipped, again.warnings) == (7, 7, [])
    assert {key: fresh.info()[key] for key in ("visits", "users", "ratings")} == {"visits": 7, "users": 4, "ratings": 2}
    assert fresh.history("ann")["visits"][0]["text"] == "=Fine"


def test_an_event_stands_against_its_own_visitor_s_imported_row_and_no_other(tmp_path, database):
    guide = nextstop.Guide.create(tmp_path / "g", street(), database=database)
    guide.record("u0", "a", event_id="v1")
    guide.record("eve", "a", event_id="v2")

    account = guide.add(visits=walks("ab").with_columns(visit_id=pl.Series(["v1", "v2"])))

    assert (account.files[0].kept, account.files[0].skipped) == (1, 1)
    assert sorted(visit["place_id"] for visit in guide.history("u0")["visits"]) == ["a", "b"]


def test_training_and_evaluation_include_the_log(tmp_path, database):
    guide = nextstop.Guide.create(tmp_path / "g", street(), database=database)
    for row in walks(*["abc", "bcd"] * 5).iter_rows(named=True):
        guide.record(row["user_id"], row["place_id"], time=row["time"])
    assert "24 train rows" in guide.evaluate("discover", ["popular"]).description
    guide.record("ann", "a")
    assert guide.train("popular")[0]["visits"] == 31


def test_a_changed_place_holds_at_once_and_keeps_its_other_fields(guide):
    first, second = guide.recommend(at=None, k=2)

    guide.update_place(first.place_id, closed=True)
    guide.update_place(second.place_id, name="Zebra House", opening_hours="Mon-Fri 9am-5pm", price=12)
    guide.update_place("kiosk", name="Kiosk", lat=60.17, lon=24.94)

    assert first.place_id not in ids(guide.recommend(at=None, k=300))
    changed = guide.recommend(like="zebra house", at=None)[0]
    assert (changed.place_id, changed.lat, changed.extra) == (second.place_id, second.lat, second.extra | {"price": 12})
    assert guide.place("Zebra House").opening_hours == "Mo-Fr 09:00-17:00"
    assert guide.record("ann", "Kiosk")


@pytest.mark.parametrize(
    ("fields", "message"),
    [
        ({"lat": 60.0}, "together"),
        ({"lat": 60, "lon": 400}, "beyond 180"),
        ({"closed": "perhaps"}, "neither true nor false"),
        ({"opening_hours": "when we feel like it"}, "Cannot read `opening_hours`"),
        ({"name": ["a"]}, "must be text"),
        ({"extra": 3}, "names with their values"),
    ],
)
def test_a_bad_change_of_a_place_is_refused(trained, fields, message):
    with pytest.raises(RequestError, match=message):
        trained.update_place("p1", **fields)
    assert not (trained.path / "log").exists()


def test_a_flood_moves_nobody_else_s_answers_even_after_training(trained, tmp_path, opened):
    guide, rng = opened(shutil.copytree(trained.path, tmp_path / "town")), np.random.default_rng(0)
    before = answers(guide)
    dates = [datetime(1850, 1, 1) + timedelta(days=int(days)) for days in rng.integers(0, 64_500, 3000)]
    places = ["p5" if number % 2 else f"p{number % 250}" for number in range(3000)]
    guide.log.append_all(
        [
            visit("eve", number, place, when, 5 if place == "p5" else 1, f"A wonderful zebra, number {number}.")
            for number, (place, when) in enumerate(zip(places, dates, strict=True))
        ]
    )

    guide.refresh()
    assert answers(guide) == before
    guide.train()
    assert answers(guide) == before
    assert len(guide.loaded_version().context("eve").history) == 3000


def test_a_slow_flood_counts_like_one_keen_visitor(copy):
    copy.log.append_all(
        [
            visit(
                "eve",
                number,
                f"p{number % 100}" if number % 2 else "p0",
                AT,
                received=AT - timedelta(days=number // 50),
            )
            for number in range(3000)
        ]
    )
    copy.refresh()

    snapshot = copy.loaded_version().snapshot
    counted = snapshot.visits.history(snapshot.users.find("eve"))
    assert (len(counted), np.bincount(counted["place"]).max()) == (200, 5)


def test_a_replayed_past_counts_and_a_flood_on_the_same_day_does_not(copy):
    sent = {f"keen{number}": 150 - 10 * number for number in range(10)} | {"eve": 701}
    copy.log.append_all([visit(user, n, f"p{n % 250}", AT) for user, count in sent.items() for n in range(count)])
    copy.refresh()

    snapshot = copy.loaded_version().snapshot
    assert {user: len(snapshot.visits.history(snapshot.users.find(user))) for user in sent} == sent | {"eve": 0}


@pytest.mark.parametrize("when", [datetime(1850, 1, 1), datetime(2027, 1, 1)])
def test_one_visitor_s_odd_date_ages_nobody_s_counts(town, tmp_path, when):
    old = town[1].with_columns(pl.col("time").dt.offset_by("-14y"))
    guide = nextstop.Guide.create(tmp_path / "g", town[0], old)
    before = guide.loaded_version().recommender.crowd.facts.copy()
    guide.record("eve", "p7", time=when)

    guide.refresh()

    after, others = (
        guide.loaded_version().recommender.crowd.facts,
        np.arange(250) != guide.loaded_version().snapshot.places.ids.find("p7"),
    )
    for name in ("fame_this_year", "fame_lately", "age_days", "idle_days"):
        assert after[name][others] == pytest.approx(before[name][others], rel=0.05)  # one more recent visit


def test_days_beyond_the_imported_ones_pass_as_far_as_people_came():
    # 400 imported visits over 10 days are 40 a day, so a day passes in full with 1 + 4 visitors.
    days = [*np.linspace(0, 9, 400), -900, 500, 600, 600, 600, *[700] * 6]
    records = np.zeros(len(days), RECORD)
    records["instant"], records["user"] = np.array(days) * DAY, np.arange(len(days))

    ages = Visits(records, np.arange(len(days) + 1), np.array([0, 9 * DAY])).days_ago

    assert ages[[0, 399, 400, 401, 402, 405]].tolist() == [10.5, 1.5, 10.5, 1.5, 1, 0]
