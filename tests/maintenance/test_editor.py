"""Editing places through the library and the command line."""

import json
import shutil
from datetime import datetime
from io import BytesIO

import polars as pl
import pytest
from PIL import Image
from support.format_1 import ARCHIVE

import nextstop
from nextstop import RequestError
from nextstop.cli.app import main
from nextstop.storage.log.places import stored_photo

PLACES = pl.DataFrame(
    [
        ("museum-1", "Art Museum", "Museum", 60.170, 24.940, "Tu-Su 10:00-17:00", None, "gold"),
        ("museum-2", "The Art Museum", "Museum", 60.1701, 24.940, None, "Paintings", None),
        ("castle", "Old Castle", "Castle", 60.172, 24.945, None, None, None),
        ("cafe", "Corner Café", "Café", 60.171, 24.941, "08:00-18:00", None, None),
    ],
    ["place_id", "name", "category", "lat", "lon", "opening_hours", "description", "partner"],
    orient="row",
)
VISITS = pl.DataFrame({"user": ["ann", "bo"], "place": ["museum-2", "museum-1"], "time": ["2026-03-03", "2026-03-04"]})


@pytest.fixture
def guide(tmp_path):
    return nextstop.Guide.create(tmp_path / "guide", PLACES, VISITS)


@pytest.fixture(scope="module")
def unchanged(tmp_path_factory):
    return nextstop.Guide.create(tmp_path_factory.mktemp("editor") / "guide", PLACES)


def offered(guide, at=None, user=None):
    return {each.place_id for each in guide.recommend(user, at=at and datetime.fromisoformat(at))}


def test_each_field_tells_its_origin_and_the_edits_have_a_history(guide):
    guide.editor.change("Art Museum", opening_hours="Wed-Sun 11am-6pm", partner=None, names={"de": "Kunstmuseum"})
    guide.add(PLACES)
    details = guide.editor.details("museum-1")
    hours = {"value": "We-Su 11:00-18:00", "origin": "edit", "beneath": "Tu-Su 10:00-17:00"}
    assert (details["fields"]["opening_hours"], details["fields"]["name"]["origin"]) == (hours, "table")
    assert details["extra"]["partner"] == {"value": None, "origin": "edit", "beneath": "gold"}
    assert guide.place("museum-1").names == {"de": "Kunstmuseum"}

    guide.revert_place("museum-1", "partner")
    assert (guide.place("museum-1").extra, guide.place("museum-1").opening_hours) == (
        {"partner": "gold"},
        hours["value"],
    )
    guide.revert_place("museum-1")
    assert (guide.place("museum-1").opening_hours, guide.place("museum-1").names) == (hours["beneath"], {})
    history = guide.editor.history("museum-1")
    assert [each["changes"].get("revert") for each in history] == [[], ["partner"], None]
    assert history[0]["time"] >= history[2]["time"]


@pytest.mark.parametrize(
    ("act", "message"),
    [
        (lambda guide: guide.update_place("casle", closed=True), "Did you mean 'castle'"),
        (lambda guide: guide.update_place("casle", name="New Castle"), "Did you mean 'castle'"),
        (lambda guide: guide.update_place("castle", opening_hour="24/7"), "Did you mean 'opening_hours'"),
        (lambda guide: guide.update_place("castle", hours="24/7"), "Did you mean 'opening_hours'"),
        (lambda guide: guide.update_place("castle", patner="x"), "Did you mean 'partner'"),
        (lambda guide: guide.update_place("castle", website="javascript:alert(1)"), "begins with https"),
        (lambda guide: guide.update_place("castle", name=" "), "needs a name"),
        (lambda guide: guide.revert_place("castle", "descripton"), "Did you mean 'description'"),
        (lambda guide: guide.editor.hide("Old Castel"), "Did you mean 'castle' \\(Old Castle\\)"),
        (lambda guide: guide.editor.merge("castle", "Old Castle"), "one place already"),
        (lambda guide: guide.editor.close("castle", "2027-03-01", "2027-01-01"), "before it begins"),
        (lambda guide: guide.editor.close("castle", "02-30", "03-15"), "cannot be '02-30'"),
        (lambda guide: guide.editor.set_photo("castle", b"<svg/>", "Ann"), "no whole JPEG"),
        (lambda guide: guide.editor.set_photo("castle", b"", ""), "needs its credit"),
        (lambda guide: guide.editor.change("castle", lat=24.945, lon=60.172), "swapped"),
        (lambda guide: guide.editor.change("castle", deleted=True), "`delete`"),
        (lambda guide: guide.editor.change("castle", place_id="fort"), "id cannot change"),
    ],
)
def test_a_slip_is_refused_and_changes_nothing(unchanged, act, message):
    with pytest.raises(RequestError, match=message):
        act(unchanged)
    assert unchanged.editor.history() == []


def test_a_season_an_event_and_hiding(guide):
    guide.editor.close("museum-1", "11-01", "03-15")
    guide.editor.close("castle", "2027-07-01", "2027-07-31")
    dates = {"opening_date": "2027-07-05", "end_date": "2027-07-07"}
    fair = guide.editor.add("Herring Fair", category="Market", lat=60.17, lon=24.95, **dates)["place_id"]
    assert {"museum-1", "castle", fair} & offered(guide, "2028-01-11 12:00") == {"castle"}
    assert {"museum-1", "castle", fair} & offered(guide, "2027-07-06 12:00") == {"museum-1", fair}
    assert "castle" not in offered(guide, "2028-01-11 03:00")  # its hours are still those that a castle has
    assert guide.editor.details("museum-1")["fields"]["opening_hours"]["value"] == "Tu-Su 10:00-17:00"
    week = guide.editor.check_hours("Daily 10-17", "2028-03-14", "museum-1")["week"]
    assert [len(day["spans"]) for day in week[:3]] == [0, 0, 1]
    assert (guide.place(fair).opening_date, guide.place(fair).end_date) == ("2027-07-05", "2027-07-07")
    with pytest.raises(RequestError, match="before `opening_date`"):
        guide.editor.change(fair, end_date="2026-07-07")
    guide.editor.hide("cafe")
    assert "cafe" not in offered(guide)
    assert guide.editor.search("corner")[0]["state"] == "hidden"


def test_a_deleted_place_stays_deleted_until_that_is_reverted(guide):
    guide.editor.delete("castle")
    guide.add(PLACES)
    assert (guide.places("castle Old"), "castle" in offered(guide)) == ([], False)
    assert guide.editor.revert("castle", "deleted")["state"] == "shown"
    assert "castle" in offered(guide)


def test_merging_moves_visits_and_dismissals_and_can_be_undone(guide):
    guide.record("cy", "museum-2", "dismiss")
    guide.record("di", "museum-2")
    [task] = (each for each in guide.editor.todo() if each["task"] == "duplicate")
    assert {task["place"]["place_id"], task["other"]["place_id"]} == {"museum-1", "museum-2"}

    guide.editor.merge("museum-2", "museum-1")
    guide.add(PLACES, VISITS)
    kept = guide.place("museum-2")
    assert (kept.place_id, kept.name, kept.description) == ("museum-1", "Art Museum", "Paintings")
    assert [each["place_id"] for each in guide.history("ann")["visits"]] == ["museum-1"]
    assert all(offered(guide, user=user) == {"castle", "cafe"} for user in ("ann", "cy", "di"))
    assert not [each for each in guide.editor.todo() if each["task"] == "duplicate"]

    guide.editor.revert("museum-2", "merged_into")
    assert [each["place_id"] for each in guide.history("ann")["visits"]] == ["museum-2"]
    assert guide.place("museum-1").description is None


def test_a_photo_is_stored_upright_smaller_and_without_metadata(guide, tmp_path):
    exif = Image.Exif()
    exif[0x0112], exif[0x013B] = 6, "Ann Private"  # turned a quarter; the artist
    Image.new("RGB", (3200, 1600), "red").save(tmp_path / "photo.jpg", exif=exif, comment="at home")
    guide.editor.set_photo("castle", tmp_path / "photo.jpg", "Ann, CC BY 4.0")
    castle = guide.place("castle")
    data = stored_photo(guide.log, castle.image.removeprefix("photos/"))
    assert (Image.open(BytesIO(data)).size, castle.image_credit) == ((800, 1600), "Ann, CC BY 4.0")
    assert not any(mark in data for mark in (b"Exif", b"Ann Private", b"at home"))


def test_a_photo_is_kept_until_the_last_place_that_has_it_gives_it_up(guide):
    Image.new("RGB", (40, 30), "teal").save(photo := BytesIO(), "PNG")
    for place in ("castle", "museum-2"):
        guide.editor.set_photo(place, photo.getvalue(), "Ann")
    name = guide.place("castle").image.removeprefix("photos/")
    guide.editor.merge("museum-2", "museum-1")
    guide.editor.change("castle", image=None)
    assert (guide.place("castle").image_credit, bool(stored_photo(guide.log, name))) == (None, True)
    guide.editor.revert("museum-2")
    assert stored_photo(guide.log, name) is None


def test_the_to_do_list_empties_as_it_is_worked_through(guide):
    guide.add(PLACES.with_columns(pl.col("opening_hours").replace("08:00-18:00", "09:00-16:00")))

    def tasks():
        return {
            (each["task"], each["place"]["place_id"]) for each in guide.editor.todo() if each["task"] != "duplicate"
        }

    assert tasks() == {("hours", "castle"), ("hours", "museum-2"), ("import", "cafe")}
    weights = [each["weight"] for each in guide.editor.todo()]
    assert weights == sorted(weights, reverse=True)
    guide.editor.mark_checked("cafe")
    guide.editor.change("castle", opening_hours="Daily 10-17")
    assert tasks() == {("hours", "museum-2")}


def test_hours_are_checked_and_given_as_a_week(unchanged):
    checked = unchanged.editor.check_hours("Fri 6pm-2am", "2027-01-08")
    spans = [[(span["from"], span["to"]) for span in day["spans"]] for day in checked["week"]]
    assert (checked["opening_hours"], spans[:3]) == ("Fr 18:00-02:00", [[("18:00", "24:00")], [("00:00", "02:00")], []])
    assert "Cannot read" in unchanged.editor.check_hours("now and then")["problem"]


def test_the_command_does_the_same(guide, capsys):
    def place(*arguments, status=0):
        assert main(["place", str(guide.path), *arguments]) == status
        return "".join(capsys.readouterr())

    assert "without opening hours" in place()
    shown = place("Old Castle", "--set", "opening_hours=Di-So 10-18 Uhr", "--set", "wheelchair=yes")
    assert all(word in shown for word in ("Tu-Su 10:00-18:00", "edit", "closed"))
    assert guide.place("castle").wheelchair is True
    assert json.loads(place("castle", "--close", "12-01", "02-28", "--json"))["closures"] == [["12-01", "02-28"]]
    assert json.loads(place("castle", "--history", "--json")) == guide.editor.history("castle")
    assert "Did you mean 'wheelchair'" in place("castle", "--set", "weelchair=no", status=2)
    assert "one of" in place("castle", "--hide", "--delete", status=2)
    place("castle", "--revert", "all")
    assert guide.place("castle").opening_hours is None
    place("Kiosk", "--add", "--set", "lat=60.17", "--set", "lon=24.94")
    assert "Kiosk" in place("--search", "kios")


def test_photos_and_merges_reach_every_replica(replicas):
    here, there = replicas
    Image.new("RGBA", (40, 30), "teal").save(photo := BytesIO(), "PNG")
    here.editor.set_photo("p1", photo.getvalue(), "Ann")
    here.editor.merge("p2", "p1")
    there.live.upkeep()
    merged = there.place("p2")
    assert (merged.place_id, merged.image_credit) == ("p1", "Ann")
    assert stored_photo(there.log, merged.image.removeprefix("photos/")).startswith(b"\xff\xd8")


def test_a_change_of_a_place_in_format_1_becomes_an_edit(tmp_path):
    shutil.unpack_archive(ARCHIVE, tmp_path)
    guide = nextstop.Guide.open(tmp_path / "town")
    guide.add(pl.DataFrame({"place_id": ["p9"], "closed": [False]}))
    assert guide.place("p9").closed
    assert [(each["time"], each["changes"]) for each in guide.editor.history()] == [(None, {"closed": True})]
    guide.revert_place("p9", "closed")
    assert not guide.place("p9").closed


def test_the_places_of_format_1_are_sorted_into_their_sources(tmp_path):
    shutil.unpack_archive(ARCHIVE.with_name("format-1-in-use.zip"), tmp_path)
    guide = nextstop.Guide.open(tmp_path / "town")
    [museum] = guide.places("Sea Museum", limit=1)
    assert guide.editor.details(museum.place_id)["fields"]["name"]["origin"] == "map"
    assert (guide.place("p9").opening_hours, guide.place("p9").price) == ("Mo-Su 10:00-12:00", 3)
    guide.revert_place("p9", "price")
    assert (guide.place("p9").price, "price" in guide.place("p9").extra) == (None, False)
