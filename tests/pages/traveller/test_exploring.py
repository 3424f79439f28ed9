import json
import re

from pages.traveller.awkward import AWKWARD, HUGE, NOON, REVIEW, SHUT, assert_usable
from playwright.sync_api import expect
from support.browsing import let_time_pass
from support.travelling import ids


def open_ground(page):
    """A point at the map's top edge that no name covers. Where names stand depends on the machine's fonts."""
    page.wait_for_selector(".map[aria-busy=false]")
    for x in range(290, 200, -5):
        page.mouse.move(x, 2)
        if not page.locator(".map-pointing").count():
            return x, 2
    raise AssertionError("names cover the whole edge")


def test_exploring_rating_dismissing_and_coming_back(traveller, size):
    me = traveller(size)
    page = me.page
    me.list_after(me.arrive)
    expect(page.get_by_role("contentinfo")).to_have_text(f"Simulated {AWKWARD[0]}")
    me.ask_for_time(NOON)
    asked, shown = me.list_after(me.press, "Museums")
    first, second, *_ = shown["suggestions"]
    assert (asked["at"], sorted(asked["kinds"])) == (NOON, ["gallery", "museum"])
    expect(me.pins).to_have_text(list("12345678"))
    for fact in (f"{first['walk_minutes']} min", f"{first['stars']:.1f} stars expected"):
        expect(me.cards.first).to_contain_text(fact)
    expect(me.cards.filter(has=page.get_by_text("Museum", exact=True)).first).to_contain_text("Open until 18:00")
    expect(me.cards.locator(".why").first).to_be_visible()

    me.button(f"2. {second['name']}").click()
    expect(me.cards.nth(1)).to_contain_text(REVIEW)
    assert_usable(page)
    _, after = me.list_after(me.press, "Not for me")
    assert second["place_id"] not in ids(after["suggestions"])
    assert_usable(page)
    _, undone = me.list_after(me.press, "Undo")
    assert second["place_id"] in ids(undone["suggestions"])

    liked = undone["suggestions"][0]
    me.cards.first.get_by_role("button").click()
    me.press("Been here")
    page.get_by_label("5 of 5").check()
    me.dialog.get_by_role("textbox").fill(REVIEW)
    assert_usable(page)
    asked, after = me.list_after(me.press, "Mark as visited")
    assert asked["near"] == [liked["lat"], liked["lon"]]
    assert liked["place_id"] not in ids(after["suggestions"])
    me.press("Close message")
    _, others = me.list_after(me.press, "None of these")
    assert not set(ids(others["suggestions"])) & set(ids(after["suggestions"]))
    assert [(event["kind"], event["place_id"], event["list_id"]) for event in me.stored()["events"]] == [
        ("click", second["place_id"], shown["list_id"]),
        ("dismiss", second["place_id"], shown["list_id"]),
        ("click", second["place_id"], None),
        ("click", liked["place_id"], undone["list_id"]),
        ("visit", liked["place_id"], undone["list_id"]),
    ]

    assert me.list_after(page.reload)[0]["near"] == asked["near"]
    me.go_to("History")
    expect(page.get_by_role("list", name="Visits")).to_contain_text(REVIEW)
    me.press(f"Rate {liked['name']}")
    page.get_by_label("2 of 5").check()
    me.press("Save")
    expect(page.get_by_role("img", name="2 of 5 stars")).to_be_visible()
    assert_usable(page)
    me.button(liked["name"]).click()  # its dot on the map
    expect(me.dialog).to_contain_text(REVIEW)
    me.press("Close")
    (visit,) = json.loads(me.download("Export"))["visits"]
    assert (visit["name"], visit["rating"], visit["text"]) == (liked["name"], 2, REVIEW)

    me.press("Erase everything")
    me.press("Erase")
    expect(me.toast).to_contain_text("erased")
    expect(page.get_by_text("No visits yet")).to_be_visible()
    assert me.stored() == {"visits": [], "events": [], "request": None, "plan": None}
    assert str(liked["lat"]) not in page.evaluate("JSON.stringify(localStorage)")


def test_saying_where_one_is(traveller):
    me = traveller("phone", geolocation={"latitude": 35.68, "longitude": 139.77})
    page = me.page
    centre = me.list_after(me.arrive)[0]["near"]
    me.press("Use my position")
    expect(me.toast).to_contain_text(re.compile("not allowed to see your position.*Tap the map or search"))
    page.context.grant_permissions(["geolocation"])
    me.press("Use my position")
    expect(me.toast).to_contain_text(re.compile(r"You are 7,8\d\d km from Town\. Tap the map or search"))
    expect(me.button("From the centre")).to_be_visible()
    page.context.set_geolocation({"latitude": 60.171, "longitude": 24.942})
    assert me.list_after(me.press, "Use my position")[0]["near"] == [60.171, 24.942]
    assert "60.171" not in page.evaluate("JSON.stringify(localStorage)")

    tapped = me.list_after(page.touchscreen.tap, *open_ground(page))[0]["near"]
    assert tapped[0] > 60.171
    assert me.list_after(me.press, "Undo")[0]["near"] == [60.171, 24.942]
    me.press("From your position")
    assert_usable(page)
    asked, _ = me.list_after(me.pick, "winter pav")
    assert asked["near"] == [60.17, 24.94] != centre
    assert asked["exclude"] == ["a/b ü?"]  # where one stands is not where to go next
    expect(me.button(f"From {SHUT}")).to_be_focused()
    me.cards.first.get_by_role("button").click()
    me.press("Been here")
    assert me.list_after(me.press, "Mark as visited")[0]["near"] != asked["near"]
    assert me.list_after(me.press, "Undo")[0] == asked
    assert me.stored()["visits"] == []
    me.press("Enlarge the list")
    me.press("Enlarge the map")
    assert page.get_by_role("region", name="Map").bounding_box()["height"] > 600


def test_a_huge_name_leaves_the_buttons_in_reach(traveller):
    me = traveller("phone")
    me.list_after(me.arrive)
    me.go_to("History")
    me.press("Add a visit")
    me.pick("endless")
    expect(me.dialog.get_by_role("heading")).to_have_text(f"How was {HUGE[:99]}…?")
    expect(me.button("Mark as visited")).to_be_in_viewport()


def test_the_keyboard_alone_will_do_and_keeps_its_place(traveller):
    me = traveller()
    page, key = me.page, me.page.keyboard.press
    me.list_after(me.arrive)
    me.tab_to(page.get_by_role("searchbox"))
    _, shown = me.list_after(lambda: (page.keyboard.insert_text("park"), key("Enter")))
    assert shown["suggestions"][0]["category"] == "Park"
    expect(page.locator("#announcer")).to_have_text(f"8 places, starting with {shown['suggestions'][0]['name']}.")
    me.tab_to(me.cards.nth(1).get_by_role("button"))
    key("Enter")
    me.tab_to(me.button("Not for me"))
    me.list_after(key, "Enter")
    expect(page.locator(".cards :focus b")).to_have_text(shown["suggestions"][2]["name"])
    for name in ("Enter", "Tab", "Enter", "Tab", "Space", "ArrowRight", "ArrowRight"):
        key(name)
    me.tab_to(me.button("Mark as visited"))
    me.list_after(key, "Enter")
    expect(page.locator(".explore :focus")).to_have_count(1)
    assert [visit["rating"] for visit in me.stored()["visits"]] == [3]

    me.tab_to(page.get_by_role("link", name="History"))
    key("Enter")
    expect(page.get_by_role("heading", name="Your history")).to_be_focused()
    me.tab_to(me.button("Bring back"))
    key("Enter")
    expect(me.button("Bring back")).to_have_count(0)
    expect(page.get_by_role("heading", name="Your history")).to_be_focused()
    me.tab_to(page.get_by_role("button", name="Remove"))
    for name in ("Enter", "Tab", "Enter"):
        key(name)
    expect(page.get_by_text("No visits yet")).to_be_visible()
    expect(page.get_by_role("heading", name="Your history")).to_be_focused()


def test_at_night_another_time_is_offered(traveller):
    me = traveller("phone", now="2031-06-03T23:30Z")
    page = me.page
    me.list_after(me.arrive)
    expect(page.get_by_text("It is 02:30 in Town, and most places are closed.")).to_be_visible()
    assert me.list_after(me.press, "Show 10:00")[0]["at"] == "2031-06-04T10:00"
    expect(me.button("Today, 10:00")).to_be_visible()

    me.press("More")
    me.list_after(me.dialog.get_by_role("button", name="Museum").click)
    me.ask_for_time("2031-06-04T16:45")
    expect(me.cards.first).to_contain_text(" 18:00")
    assert me.ask_for_time("2031-06-04T17:45")[1]["suggestions"] == []
    assert me.list_after(me.press, "Show any time")[0]["at"] is None
    me.list_after(page.get_by_role("searchbox").fill, "zzqx")
    expect(page.get_by_text("Nothing fits “zzqx” well.")).to_be_visible()


def test_a_guide_without_coordinates_among_several(traveller, server):
    me = traveller("phone", "no-map")
    page = me.page
    page.goto(server.url)
    expect(page.get_by_role("link")).to_have_text(["Town", "No Map"])
    me.list_after(page.get_by_role("link", name="No Map").click)
    expect(page.get_by_role("navigation").get_by_role("link")).to_have_text(["Explore", "History"])
    expect(page.get_by_role("contentinfo")).to_contain_text("no coordinates")
    me.press("Add a visit")
    me.pick("p3")
    expect(me.dialog.get_by_role("heading")).to_have_text("How was 金閣寺の庭 p3?")
    assert "p3" not in ids(me.list_after(me.press, "Mark as visited")[1]["suggestions"])
    assert_usable(page)
    let_time_pass(page)
    expect(me.toast).to_have_count(0)
    assert len(me.list_after(me.press, "None of these")[1]["suggestions"]) == 1
    me.list_after(me.press, "None of these")
    assert len(me.list_after(me.press, "Start over")[1]["suggestions"]) == 8
