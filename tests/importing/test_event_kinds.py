import polars as pl
import pytest
from support.tables import street

import nextstop
from nextstop.importing.account import RejectedRowsWarning

LOG = """user_id,place_id,time,kind
u1,a,2026-05-01 10:00,view
u1,b,2026-05-01 10:01,dismiss
u1,c,2026-05-01 10:05,booking
u1,c,2026-05-02 11:00,visit
"""


@pytest.fixture
def log(tmp_path):
    def written(text):
        (tmp_path / "events.csv").write_text(text)
        return tmp_path / "events.csv"

    return written


@pytest.fixture
def guide(tmp_path):
    return nextstop.Guide.create(tmp_path / "guide", street())


def kinds(guide, user="u1"):
    return [event["kind"] for event in guide.history(user)["events"]]


def offered(guide, user="u1"):
    return {place.place_id for place in guide.recommend(user, at=None, revisits=True)}


def test_only_a_visit_becomes_a_visit_and_importing_again_adds_nothing(tmp_path, database, log):
    guide = nextstop.Guide.create(tmp_path / "new", street(), log(LOG), database=database)
    assert "4 read, 1 kept, 3 logged as other feedback" in str(guide.last_import)
    again = guide.add(visits=log(LOG)).files[0]
    assert (again.kept, again.logged, again.skipped) == (0, 0, 4)
    assert [visit["place_id"] for visit in guide.history("u1")["visits"]] == ["c"]
    assert kinds(guide) == ["view", "dismiss", "booking"]
    assert offered(guide) == set("acdef")
    assert not guide.live.activity()["total"]["views"]  # they did not happen today

    guide.forget("u1")
    guide.add(visits=log(LOG))
    assert guide.history("u1") == {"visits": [], "events": []}
    guide.close()


def test_kinds_are_read_as_people_write_them_and_an_unknown_one_is_rejected(guide, log):
    words = ["Page View", " BOOKMARK", "purchase", "check-in", "", "Not interested", "teleport"]
    rows = "".join(f"u1,a,2026-05-01 10:0{at},{word}\n" for at, word in enumerate(words))
    with pytest.warns(RejectedRowsWarning, match="teleport.* is no kind of event"):
        account = guide.add(visits=log(f"user_id,place_id,time,Event Type\n{rows}"))
    assert (account.visits, kinds(guide)) == (2, ["view", "save", "booking", "dismiss"])


def test_a_later_visit_lifts_a_dismissal_and_a_later_view_does_not(guide):
    said = {"kind": ["visit", "dismiss", "dismiss", "view"], "time": [f"2026-05-0{day}" for day in (2, 1, 1, 2)]}
    guide.add(visits=pl.DataFrame({"user_id": "u1", "place_id": list("aabb"), **said}))
    assert offered(guide) == set("acdef")


def test_a_column_of_other_kinds_is_ignored_with_a_warning(guide, log):
    account = guide.add(visits=log("user_id,place_id,time,kind\nu1,a,2026-05-01,family\nu2,b,2026-05-01,solo\n"))
    assert (account.visits, account.files[0].ignored) == (2, ["kind"])
    assert any("every row counts as a visit" in warning for warning in account.warnings)


def test_a_dry_run_logs_nothing(guide, log):
    assert guide.add(visits=log(LOG), dry_run=True).files[0].logged == 3
    assert not guide.log.exists()


def test_the_shared_case(shared, tmp_path):
    cases = shared / "data" / "cases"
    guide = nextstop.Guide.create(tmp_path / "guide", cases / "closing.csv", cases / "events.csv")
    assert (guide.info()["visits"], kinds(guide)) == (1, ["view", "dismiss", "booking"])
