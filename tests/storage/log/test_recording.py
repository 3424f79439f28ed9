"""Feedback counts at once for its visitor, and once only."""

import shutil
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import date, datetime, timedelta

import polars as pl
import pytest
import sqlalchemy as sa
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from support.servers import eventually
from support.tables import NOON, ids, street, walks

import nextstop
from nextstop import RequestError, Visit
from nextstop.core.feedback import Event, ShownList
from nextstop.storage.log import batching, schema

LATER = datetime(2026, 6, 1, 12)


def shown(list_id, user="ann", age_days=0):
    when = time.time() - 86400 * age_days
    return ShownList(list_id, user, when, 1, None, None, None, {}, 0.3, ["p1", "p2"], [1.0, 0.9], [0.5, None])


def listed(guide):
    return [list_id for (list_id,) in guide.log.query("SELECT list_id FROM {log}lists ORDER BY id")]


def test_a_recorded_visit_counts_as_if_it_had_come_with_the_request(guide, database, opened, regular):
    place = guide.recommend(regular, at=None)[0].place_id
    visit = Visit(place, LATER, 1, "Noisy and dull.")
    before, others = guide.recommend(regular, at=LATER), ["p1", "p2", "p3"]
    expected = guide.recommend(regular, visited=[visit], at=LATER), guide.stars(others, regular, visited=[visit])
    elsewhere = opened(guide.path, database)
    assert elsewhere.recommend(regular, at=LATER) == before

    assert guide.record(regular, place, rating=1, text="Noisy and dull.", time=LATER)

    assert (elsewhere.recommend(regular, at=LATER), elsewhere.stars(others, regular)) == expected
    assert expected[0] != before


def test_every_reader_sees_a_newcomer_s_events(guide):
    first = ids(guide.recommend(at=None, k=2))
    plan = {"start": first[0], "first_day": date(2026, 6, 2)}
    assert not guide.knows("ann")
    guide.record("ann", first[0], time=LATER)
    guide.record("ann", first[1], rating=5, time=LATER)
    visited = [Visit(first[0], LATER), Visit(first[1], LATER, 5)]

    assert guide.knows("ann")
    assert guide.route("p1", "p2", user="ann") == guide.route("p1", "p2", visited=visited)
    assert first[1] not in [stop.place_id for stop in guide.plan(**plan, user="ann").days[0].stops]
    everyone = guide.recommend_all(k=3)
    assert everyone.filter(user_id="ann")["place_id"].to_list() == ids(guide.recommend("ann", at=None, k=3))


def test_a_dismissed_place_stays_out_of_lists_and_plans_until_it_is_clicked(guide):
    def planned():
        return [stop.place_id for stop in guide.plan("p1", date(2026, 6, 2), user="ann").days[0].stops]

    top, stop = guide.recommend("ann", at=None)[0].place_id, planned()[1]
    guide.record("ann", top, "dismiss")
    guide.record("ann", stop, "dismiss")
    guide.record("bob", "p1")
    guide.refresh()

    assert top not in ids(guide.recommend("ann", at=None, k=250))
    assert stop not in planned()
    assert guide.recommend(at=None)[0].place_id == top
    guide.record("ann", top, "click")
    assert guide.recommend("ann", at=None)[0].place_id == top
    assert not guide.knows("ann")


def test_an_opinion_amends_the_latest_visit_or_is_one(tmp_path, database):
    guide = nextstop.Guide.create(tmp_path / "g", street(), walks("aba"), database=database)
    guide.record("u0", "a", "click", rating=2)
    guide.record("u0", "a", "click", text="Too loud.")
    guide.record("u0", "c", "click", rating=4, time=NOON + timedelta(days=1))
    guide.record("u0", "d", "click")
    guide.record("u0", "e", time=NOON.date() - timedelta(days=1))

    history = guide.history("u0")

    assert [(v["place_id"], v["time"], v["rating"], v["text"]) for v in history["visits"]] == [
        ("e", "2024-05-05", None, None),
        ("a", "2024-05-06T12:00:00+03:00", None, None),
        ("b", "2024-05-06T13:00:00+03:00", None, None),
        ("a", "2024-05-06T14:00:00+03:00", 2, "Too loud."),
        ("c", "2024-05-07T12:00:00+03:00", 4, None),
    ]
    assert [event["place_id"] for event in history["events"]] == list("aacde")
    assert (history["visits"][1]["name"], history["visits"][1]["lat"]) == ("Place A", 60)
    assert guide.refresh()
    assert guide.history("u0") == history


_EVENT = st.tuples(
    st.sampled_from("abc"),
    st.sampled_from(["visit", "click"]),
    st.sampled_from([None, 1, 5]),
    st.sampled_from([None, "quiet", "loud"]),
    st.integers(-2, 3),  # hours from the first imported visit
    st.sampled_from([False, False, True]),  # whether a fold follows
)


@pytest.fixture(scope="module")
def lane(tmp_path_factory):
    guide = nextstop.Guide.create(
        tmp_path_factory.mktemp("lane") / "g", street(), walks("ab").with_columns(text=pl.lit("old"))
    )
    guide.train()
    return guide.path


@settings(max_examples=12, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(_EVENT, min_size=2, max_size=5))
def test_a_history_does_not_depend_on_when_the_log_is_folded(lane, tmp_path_factory, opened, events):
    folded, unfolded = (opened(shutil.copytree(lane, tmp_path_factory.mktemp("lane") / "g")) for _ in range(2))
    for number, (place, kind, rating, text, hours, folds) in enumerate(events):
        for guide in (folded, unfolded):
            when = NOON + timedelta(hours=hours)
            guide.record("u0", place, kind, rating=rating, text=text, time=when, event_id=number)
        if folds:
            folded.refresh()
    folded.refresh()

    assert folded.history("u0")["visits"] == unfolded.history("u0")["visits"]
    one, other = (guide.loaded_version().context("u0") for guide in (folded, unfolded))
    for field in ("place", "instant", "offset", "rating", "precision"):
        assert one.history[field] == pytest.approx(other.history[field], nan_ok=True, rel=0)
    assert one.written == pytest.approx(other.written)


def test_a_long_unfolded_history_is_read_once_and_goes_with_its_visitor(guide, database, opened, regular, monkeypatch):
    now = time.time()
    for user in (regular, "ann"):
        guide.log.append_all(
            [Event(user, f"e{n}", f"p{n}", "visit", 3, "Fine.", n, True, now, None) for n in range(60)]
        )
        guide.record(user, "p1", text="Quiet.")
        assert guide.knows(user)
    read, news = [], guide.log.news
    monkeypatch.setattr(guide.log, "news", lambda *a, **k: read.append(news(*a, **k)) or read[-1])

    for feedback in ({"kind": "click", "rating": 5}, {"time": "2025-01-01", "text": "Loud."}, {"kind": "dismiss"}):
        guide.record(regular, "p1", **feedback)
        kept, afresh = (each.loaded_version().context(regular) for each in (guide, opened(guide.path, database)))
        assert (kept.history.tobytes(), kept.dismissed) == (afresh.history.tobytes(), afresh.dismissed)
        assert (kept.written == afresh.written).all()

    assert [len(each.visits) for each in read] == [1, 1, 0]
    opened(guide.path, database).forget("ann")
    guide.record("ann", "p2")
    assert len(guide.loaded_version().context("ann").history) == 1


def test_an_id_counts_once_for_its_visitor_and_says_nothing_of_another_s(tmp_path, database):
    visits = walks("ab").with_columns(visit_id=pl.Series(["v1", "v2"]))
    guide = nextstop.Guide.create(tmp_path / "g", street(), visits, database=database)

    assert not guide.record("u0", "c", event_id="v1")
    assert guide.record("eve", "c", event_id="v1")
    assert guide.record("eve", "d", event_id="e1")
    assert guide.record("u0", "d", event_id="e1")
    assert not guide.record("u0", "e", "dismiss", event_id="e1")
    assert [visit["place_id"] for visit in guide.history("u0")["visits"]] == list("abd")
    assert "e" in ids(guide.recommend("u0"))


def test_callers_at_once_each_learn_whether_their_event_was_new(guide):
    with ThreadPoolExecutor(8) as pool:
        new = list(pool.map(lambda n: guide.record("ann", "p1", "click", event_id=n // 2), range(200)))

    assert [new[n] + new[n + 1] for n in range(0, 200, 2)] == [1] * 100
    assert len(guide.history("ann")["events"]) == 100


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"user": ""}, "`user` must be an id"),
        ({"user": None}, "`user` must be an id"),
        ({"user": "a\0b"}, "`user` must be an id"),
        ({"user": "\ud800"}, "`user` must be an id"),
        ({"event_id": "x" * 201}, "1 to 200 characters"),
        ({"place_id": "nowhere"}, "no place 'nowhere'"),
        ({"kind": "like"}, "visit, view, click"),
        ({"rating": 6}, "from 1 to 5"),
        ({"text": "x" * 10_001}, "limit is 10,000"),
        ({"kind": "dismiss", "rating": 1}, "takes no rating"),
        ({"time": "2150-01-01"}, "more than a year from now"),
        ({"time": "yesterday"}, "Write it as"),
    ],
)
def test_bad_feedback_is_refused_and_leaves_no_log(trained, arguments, message):
    with pytest.raises(RequestError, match=message):
        trained.record(**{"user": "ann", "place_id": "p1"} | arguments)
    assert not (trained.path / "log").exists()


def test_odd_text_is_kept_and_odd_ids_are_new_visitors(guide):
    user = "Zoë'); DROP TABLE events; -- %s ? {log}"
    guide.record(user, "p1", text="100% 🙂 a\0b \ud800")

    assert guide.history(user)["visits"][0]["text"] == "100% 🙂 a b ?"
    assert guide.recommend("a\0\ud800", at=None) == guide.recommend(at=None)
    offer = guide.live.offer("a\0\ud800")
    guide.log.flush()
    assert listed(guide) == [offer.list_id]


def test_one_plan_is_kept_for_each_visitor(guide):
    assert guide.saved_plan("ann") is None
    guide.save_plan("ann", {"days": [1]})
    guide.save_plan("ann", {"days": ["Töölö"]})
    assert (guide.saved_plan("ann"), guide.saved_plan("bob")) == ({"days": ["Töölö"]}, None)
    with pytest.raises(RequestError, match="kept as JSON"):
        guide.save_plan("ann", {"day": LATER})
    guide.save_plan("ann", None)
    assert guide.saved_plan("ann") is None


def test_lists_are_written_by_themselves_and_the_old_ones_go(guide, monkeypatch):
    monkeypatch.setattr(guide.log.database, "most_lists", 3)
    with guide.log.turns()[-1]:  # so that they are written together
        for each in (shown("surplus"), shown("a"), shown("old", age_days=91), shown("b", user=None)):
            guide.log.note_list(each)

    assert eventually(lambda: listed(guide)) == ["a", "b"]
    with guide.log.reading() as connection:
        row = connection.execute(sa.select(schema.lists).filter_by(list_id="a")).one()
    assert (row.places, row.probabilities, row.model, row.length, row.mean_km) == (["p1", "p2"], [1, 0.9], 1, 2, 0.5)


def test_lists_wait_out_an_outage_within_a_bound(monkeypatch):
    monkeypatch.setattr(batching, "MOST_WAITING", 3)
    written, down = [], True

    def write(batch):
        if down:
            raise nextstop.UnavailableError
        written.extend(batch)

    buffer = batching.WriteBehind(write, "lists")
    for number in range(5):
        buffer.add(number)
    assert not buffer.try_flush()
    down = False
    buffer.flush()

    assert (written, buffer.dropped) == ([2, 3, 4], 2)


def test_a_lease_has_one_holder_until_it_lapses(guide, database, opened):
    other = opened(guide.path, database).log
    with guide.log.lease("learn", 60) as first, other.lease("learn", 60) as second:
        assert (first, second) == (True, False)
    with other.lease("learn", -1) as lapsed, guide.log.lease("learn", 60) as next_one:
        assert (lapsed, next_one) == (True, True)


def test_the_migrations_make_the_tables_that_the_code_expects(guide):
    with guide.log.reading() as connection:
        if connection.dialect.name == "postgresql":
            connection.exec_driver_sql(f"SET LOCAL search_path = nextstop_{guide.log.identity}")
        assert compare_metadata(MigrationContext.configure(connection), schema.metadata) == []


def test_the_commands(guide, database, cli):
    given = ["--database", database] if database else []
    record = ["record", guide.path, "-ann", "p1", "--rating", 4, "--text", "[red]\x1b[2J", "--event-id", "e1", *given]

    assert cli(*record, "--json").json == {"recorded": True}
    assert "recorded before" in cli(*record).out
    assert cli("history", guide.path, "-ann", "--json", *given).json == guide.history("-ann")
    table = cli("history", guide.path, "-ann", *given).out
    assert "[red] [2J" in table
    assert "1 visit" in table
    assert "p1" not in [place["place_id"] for place in cli("next", guide.path, "--user=-ann", "--json", *given).json]
    assert "1 events" in cli("info", guide.path, *given).out
    assert cli("forget", guide.path, "-ann", "--json", *given).json == {"stored_visits": 0, "events": 1}
    assert guide.history("-ann") == {"visits": [], "events": []}
