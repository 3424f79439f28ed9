"""A two-day trip in Helsinki, followed on a phone: late, with changes of mind, and partly with no signal."""

import re
from importlib.resources import files

import pytest
from pages.traveller.awkward import assert_usable
from playwright.sync_api import expect
from support.browsing import let_time_pass
from support.servers import eventually, serving
from support.travelling import Traveller, ids

import nextstop

FIRST, SECOND = "2031-06-03", "2031-06-04"


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    folder = tmp_path_factory.mktemp("following") / "helsinki"
    nextstop.Guide.create(folder, str(files("nextstop") / "data/helsinki.osm.pbf"))
    with serving(folder, "--workers", 1, "--exploration", 0) as running:
        yield running


def at(page, day, time):
    page.clock.set_fixed_time(f"{day}T{time}+03:00")
    page.clock.run_for(15_000)


def times(day):
    return {stop["place_id"]: stop["arrive"] for stop in day["stops"]}


def test_a_two_day_trip_is_followed_late_and_partly_offline(traveller):
    me = traveller("phone", "helsinki", now=f"{FIRST}T10:50+03:00", failures="ERR_")
    page = me.page
    me.list_after(me.arrive)
    me.go_to("Plan")
    page.locator(".plan-form .picker").click()
    me.pick("Hotel Kämp")
    page.get_by_label("Set out").fill("11:00")
    me.press("More days")
    page.get_by_text("Relaxed").click()
    today, tomorrow = me.plan_after(me.press, "Make my plan")[1]["days"]
    expect(page.locator(".day.shown").get_by_text("10 min to rest")).to_have_count(len(today["stops"]))
    assert_usable(page)

    # By 15:20 there has only been lunch.
    at(page, FIRST, "15:20")
    expect(page.get_by_text("Running late?")).to_be_visible()
    (lunch,) = (stop for stop in today["stops"] if stop["meal"])
    me.press("Go on")
    expect(me.dialog.get_by_role("checkbox", checked=True)).to_have_count(0)
    me.dialog.get_by_role("checkbox", name=lunch["name"]).check()
    assert_usable(page)
    late, untouched = me.edit_after(me.answer, "Plan the rest of today")["plan"]["days"]
    behind, *ahead = late["stops"]
    assert (behind["place_id"], behind["done"], ahead[0]["legs"][0]["from"]) == (lunch["place_id"], True, lunch["name"])
    assert all(stop["arrive"] >= f"{FIRST}T15:20" and not stop["done"] for stop in ahead)
    assert times(untouched) == times(tomorrow)
    expect(page.get_by_role("group", name="What could not be done")).to_contain_text("too little of the day is left")
    assert_usable(page)
    assert times(me.edit_after(me.press, "Undo")["plan"]["days"][0]) == times(today)
    assert me.edit_after(me.press, "Redo")["plan"]["days"][0] == late

    # A second tab keeps up.
    other = Traveller(page.context.new_page(), None, None)
    other.page.goto(page.url)
    other.expect_day(late)
    me.open_stop(ahead[0])
    me.press("Length")
    me.answer("15 min less")
    late = me.edit_after(me.answer, "Save")["plan"]["days"][0]
    me.open_stop(ahead[-1])
    me.press("Move")
    me.dialog.get_by_label("Day").select_option(SECOND)
    assert_usable(page)
    late, tomorrow = me.edit_after(me.dialog.get_by_role("button", name="Move", exact=True).click)["plan"]["days"]
    assert ahead[-1]["place_id"] in ids(tomorrow["stops"])
    other.expect_day(late)
    other.page.close()

    # The next morning there is no signal.
    let_time_pass(page)
    expect(page.get_by_text("It opens without a signal")).to_be_visible()
    page.context.set_offline(True)
    at(page, SECOND, "11:30")
    tiles = []
    page.on("response", lambda answer: "/map/scenery/" in answer.url and tiles.append(answer.ok))
    page.goto(page.url.partition("#")[0])
    me.expect_day(tomorrow)
    assert page.evaluate("fetch('/healthz').then(() => 'answered', () => 'failed')") == "failed"
    expect(page.get_by_text("No signal.")).to_be_visible()
    expect(page.locator(".map-route").first).to_be_visible()
    me.open_stop(tomorrow["stops"][0])
    expect(me.stops.first.get_by_role("link", name="Link to this place")).to_be_visible()
    me.button("Done").first.click()
    expect(page.locator(".canvas[aria-busy=true]")).to_have_count(0)
    assert set(tiles) == {True}
    assert_usable(page)
    page.reload()
    expect(me.button("Done").first).to_have_attribute("aria-pressed", "true")

    expect(page.get_by_text("No signal.")).to_be_visible()
    expect(page.get_by_text("1 change not sent yet")).to_be_visible()
    with me.answer_to("/plan/edit"):
        page.context.set_offline(False)
        let_time_pass(page)
    visited = sorted([lunch["place_id"], tomorrow["stops"][0]["place_id"]])
    eventually(lambda: sorted(ids(me.stored()["visits"])) == visited)
    expect(page.get_by_text("No signal.")).to_have_count(0)

    # Changing the day's end, or planning again, leaves the past alone.
    at(page, SECOND, "15:00")
    past = [stop for stop in me.stored()["plan"]["days"][1]["stops"] if stop["arrive"] < f"{SECOND}T15:00"]
    assert past[0]["done"]
    me.press("Change the hours")
    me.dialog.get_by_label("Back by").fill("21:00")
    longer = me.edit_after(me.answer, "Save", day=1)["plan"]["days"]
    assert "dinner" in [stop["meal"] for stop in longer[1]["stops"]]
    me.press("Plan again")
    again = me.edit_after(page.locator(".plan-form .primary").click, day=1)["plan"]["days"]
    for days in (longer, again):
        assert (days[0], ids(days[1]["stops"][: len(past)])) == (late, ids(past))
    assert not set(ids(again[1]["stops"])) & set(ids(late["stops"]))
    assert_usable(page)

    me.go_to("History")
    me.press("Erase everything")
    with page.expect_event("load"):
        me.press("Erase")
    kept = "async () => JSON.stringify([localStorage, await caches.keys()])"
    assert not re.search(f"nextstop-plan|{lunch['place_id']}", page.evaluate(kept))


def test_the_page_can_be_installed(server):
    visitor = server.client()
    page = visitor.get(f"{server.url}/").text
    manifest = visitor.get(server.url + re.search(r'rel="manifest" href="([^"]+)"', page)[1]).json()
    assert (manifest["display"], manifest["start_url"]) == ("standalone", "/?guide=helsinki")
    assert {visitor.get(server.url + icon["src"]).headers["content-type"] for icon in manifest["icons"]} == {
        "image/png"
    }
