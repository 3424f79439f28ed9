"""An erased visitor is gone from every byte of the folder, and does not come back."""

import os
import shutil
import time
from datetime import datetime, timedelta

import polars as pl
import pytest
from PIL import Image
from support.tables import ids, street, walks
from support.traces import traces

import nextstop
from nextstop.importing.account import RejectedRowsWarning
from nextstop.maintenance.uploads import KEPT_SECONDS, Uploads
from nextstop.storage.log.places import stored_photo
from nextstop.training import plan

USER, SECRET = "zelda-7f3a", "quixotic"


def settle_in(guide):
    """Leave the visitor's id and words wherever a guide can hold them."""
    rows = {"user_id": USER, "place_id": ["p1", "p2", "p3", "nowhere"], "time": datetime(2025, 5, 5, 12)}
    rows = pl.DataFrame(rows | {"text": f"A {SECRET} place.", "visit_id": [f"{USER}-{n}" for n in range(4)]})
    other = rows[3].with_columns(user_id=pl.lit("bob"), text=pl.lit("Fine."), visit_id=pl.lit("bob-1"))
    with pytest.warns(RejectedRowsWarning):
        guide.add(visits=pl.concat([rows, other]))
    guide.record(USER, "p4", text=f"So {SECRET}!")
    guide.refresh()
    guide.record(USER, "p5", text=f"Most {SECRET}.")
    guide.record(USER, "p6", "dismiss")
    guide.save_plan(USER, {"note": SECRET})
    guide.live.offer(USER)
    guide.log.flush()
    (guide.path / "parts/unfinished/0").mkdir(parents=True)
    (guide.path / "parts/unfinished/0/cut-short.safetensors").write_text(SECRET)
    return rows


def test_a_visitor_is_gone_at_once_from_the_folder_the_log_and_other_processes(guide, database, opened):
    before, stranger = guide.recommend("u1", at=None), guide.recommend(at=None)
    settle_in(guide)
    other = opened(guide.path, database)
    other.live.offer(USER)  # noted there, and perhaps not yet written
    found = {name.split("-")[0].split("/")[-1] for name in traces(guide, USER, SECRET)}
    assert found >= {"tables", "text", "import", "cut", "events", "lists", "plans", "dismissals"}

    assert guide.forget(USER) == {"stored_visits": 4, "events": 3}

    other.log.flush()
    assert traces(guide, USER, SECRET) == set()
    assert other.history(USER) == {"visits": [], "events": []}
    assert other.recommend(USER, at=None) == stranger
    assert other.recommend("u1", at=None) == before
    assert "bob-1" in next((guide.path / "rejected").iterdir()).read_text()


def test_old_rows_stay_out_of_imports_and_new_activity_is_welcome(guide):
    rows = settle_in(guide)
    guide.forget(USER)

    with pytest.warns(RejectedRowsWarning):
        account = guide.add(visits=rows)

    assert (account.files[0].kept, account.files[0].skipped) == (0, 3)
    assert traces(guide, USER, SECRET) == set()
    assert guide.record(USER, "p7", event_id=f"{USER}-0")
    guide.add(visits=rows[1].with_columns(time=datetime.now() + timedelta(days=2)))
    assert [visit["place_id"] for visit in guide.history(USER)["visits"]] == ["p7", "p2"]
    assert guide.forget(USER) == {"stored_visits": 2, "events": 1}
    assert guide.add(visits=rows[1].with_columns(time=datetime.now() + timedelta(days=1))).files[0].kept == 0


def test_an_exported_visit_that_was_dated_ahead_stays_out_too(tmp_path):
    guide = nextstop.Guide.create(tmp_path / "g", street(), walks("ab"))
    guide.record("ann", "a", time=datetime.now() + timedelta(days=2))
    visits = guide.export(tmp_path / "out")[1]
    guide.forget("ann")

    assert guide.add(visits=visits).files[0].kept == 0


def test_others_keep_their_own_histories_when_several_are_erased(tmp_path, database):
    guide = nextstop.Guide.create(tmp_path / "g", street(), walks("ab", "cd", "ef"), database=database)
    guide.forget("u0")
    guide.forget("u1")
    guide.add(visits=walks("", "", "a", "b", start=datetime(2025, 1, 1)))

    assert [[visit["place_id"] for visit in guide.history(user)["visits"]] for user in ("u2", "u3")] == [
        list("efa"),
        ["b"],
    ]
    assert guide.info()["users"] == 2


def test_another_replica_honours_an_erasure_at_once_and_scrubs_its_folder_at_its_next_refresh(
    replicas, postgres, opened
):
    here, there = replicas
    settle_in(here)
    shutil.rmtree(there.path)
    there = opened(shutil.copytree(here.path, there.path), postgres)
    assert there.knows(USER)

    here.forget(USER)

    assert not there.knows(USER)
    assert there.history(USER) == {"visits": [], "events": []}
    assert there.record(USER, "p9", event_id=f"{USER}-0")
    assert there.refresh(urgent=True)
    assert [visit["place_id"] for visit in there.history(USER)["visits"]] == ["p9"]
    assert traces(there, SECRET, f"{USER}-1") == set()


@pytest.mark.parametrize("next_step", ["fit_job", "refresh_text"])
def test_a_training_that_is_cut_short_brings_no_erased_review_back(tmp_path, monkeypatch, next_step):
    visits = walks("abc", "bcd", "cde").with_columns(text=pl.when(user_id="u0").then(pl.lit(SECRET)))
    guide = nextstop.Guide.create(tmp_path / "g", street(), visits)

    def interrupt(*_):
        raise KeyboardInterrupt

    def forget(stage, done):
        if stage == "Encoding text" and guide.knows("u0"):
            guide.forget("u0")

    monkeypatch.setattr(plan, next_step, interrupt)
    with pytest.raises(KeyboardInterrupt):
        guide.train("popular", encoder=os.environ["NEXTSTOP_ENCODER"], progress=forget)
    assert not guide.knows("u0")
    assert traces(guide, SECRET) == set()


def test_a_plan_that_was_being_made_during_an_erasure_is_not_kept(guide):
    asked = time.time()
    guide.forget(USER)
    for user in (USER, "someone else"):
        guide.save_plan(user, {"start": "home"}, asked=asked)
    assert (guide.saved_plan(USER), guide.saved_plan("someone else")) == (None, {"start": "home"})
    guide.save_plan(USER, {"start": "hotel"}, asked=time.time())
    assert guide.saved_plan(USER) == {"start": "hotel"}


def test_a_home_goes_with_its_only_visitor_and_no_import_brings_it_back(tmp_path, database):
    hidden = {
        "name": ["Zelda's place", "Our flat", "Their flat", "Vault"],
        "category": ["Home (private)"] * 3 + ["Museum"],
        "lat": [60.123456, 60.2, 60.3, 60.4],
        "listed": [None, None, None, False],
    }
    places = pl.concat([street(), street(["zelda-home", "x", "y", "z"], **hidden)], how="diagonal")
    visits = walks(["a", "zelda-home", "x", "y", "z"], "bx")
    guide = nextstop.Guide.create(tmp_path / "g", places, visits, database=database)
    guide.train(encoder=os.environ["NEXTSTOP_ENCODER"])
    guide.update_place("zelda-home", description=f"The {SECRET} one.")
    guide.record("anon-guest", "y")  # which waits in the log for a group

    guide.forget("u0")

    for _ in range(2):
        assert traces(guide, "zelda", "Zelda", "60.123456", SECRET) == set()
        assert not (guide.loaded_version().snapshot.places.lat == 60.123456).any()
        exported = pl.read_csv(guide.export(tmp_path / "out", overwrite=True)[0])
        assert (exported["place_id"].to_list(), guide.info()["places"]) == (list("abcdefxyz"), 9)
        assert ids(guide.recommend("u1", at=None))
        assert "1 row skipped, of homes erased since" in str(guide.add(places, visits))
    guide.train()


def test_a_home_goes_with_its_photo_though_the_visit_to_it_was_never_folded(tmp_path, database):
    guide = nextstop.Guide.create(tmp_path / "g", street(), walks("ab"), database=database)
    photos = {}
    for place, colour in (("zelda-home", "red"), ("zelda-home", "blue"), ("a", "blue"), ("flat", "green")):
        if place != "a":
            guide.update_place(place, name=place, category="Home (private)", listed=False)
        Image.new("RGB", (8, 8), colour).save(tmp_path / "photo.png")
        guide.editor.set_photo(place, tmp_path / "photo.png", "The office")
        photos[colour] = guide.place(place).image.rpartition("/")[2]
    for user, place in (("leaver", "zelda-home"), ("leaver", "flat"), ("anon-guest", "flat")):
        guide.record(user, place)

    guide.forget("leaver")

    assert traces(guide, "zelda") == set()
    assert [colour for colour, name in photos.items() if stored_photo(guide.log, name)] == ["blue", "green"]
    guide.forget("anon-guest")
    assert guide.info()["places"] == len(street())


def test_an_erasure_clears_old_uploads_and_an_account_that_may_quote_the_visitor(guide):
    settle_in(guide)
    Uploads(guide.path).note({"state": "done", "files": [], "account": f"line 2: '{USER}' is no date"})
    with Uploads(guide.path).receiving("visits", "log.csv") as file:
        file.write(USER.encode())
    for path in guide.path.rglob("log.csv"):
        os.utime(path, (0, time.time() - KEPT_SECONDS - 1))
    assert traces(guide, USER)
    guide.forget(USER)
    assert traces(guide, USER) == set()
