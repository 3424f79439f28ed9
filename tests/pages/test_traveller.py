import json
import re
import shutil
from itertools import cycle, islice

import gpxpy
import icalendar
import polars as pl
import pytest
from browsing import faint_text, let_time_pass, overflows, unnamed_controls
from playwright.sync_api import expect
from serving import eventually, serving
from travelling import Traveller, ids, names

import nextstop
from nextstop.storage.writer import writing

AWKWARD = ['<img src=x onerror="alert(1)">', 'L\'"Été" &amp; </b>', "🍜 Ramen 🎌", "金閣寺の庭", "مقهى النخيل"]
REVIEW = " ".join(AWKWARD)
SHUT = "Winter Pavilion"
HUGE = "Endless" + "W" * 900
NOON = "2031-06-04T12:00"
AWAY = {"timezone_id": "America/Los_Angeles", "now": "2031-06-02T10:30+03:00"}  # the town keeps Helsinki's time


@pytest.fixture(scope="module")
def server(trained, town, tmp_path_factory):
    """`town`, in which every name is awkward, and `no-map`, which has no coordinates."""
    folder = tmp_path_factory.mktemp("traveller")
    guide = nextstop.Guide.open(shutil.copytree(trained.path, folder / "town"))
    places = town[0].with_columns(
        name=pl.Series(islice(cycle(AWKWARD), len(town[0]))) + " " + pl.col("place_id"),
        description=pl.lit(REVIEW),
        opening_hours=pl.when(category="Museum").then(pl.lit("10:00-18:00")),
        website=pl.lit("javascript:alert(1)"),
    )
    shut = {"place_id": "a/b ü?", "name": SHUT, "lat": 60.17, "lon": 24.94, "opening_hours": "Jan 10:00-18:00"}
    huge = {"place_id": "huge", "name": HUGE, "closed": True}
    guide.add(pl.concat([places, pl.DataFrame([shut]), pl.DataFrame([huge])], how="diagonal"))
    with writing(guide.path) as draft:
        draft.manifest.notice = f"Simulated {AWKWARD[0]}"
    bare = nextstop.Guide.create(folder / "no-map", places.select("place_id", "name").head(10), timezone="Asia/Tokyo")
    with serving(guide.path, bare.path, "--workers", 1, "--exploration", 0) as running:
        yield running


@pytest.fixture
def traveller(open_page, server):
    def new(size="desktop", guide="town", **options):
        return Traveller(open_page(size, **AWAY | options), server, guide)

    return new


def assert_usable(page):
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert faint_text(page) == []
    assert unnamed_controls(page) == []
    assert not overflows(page)
    assert page.locator("img:not([src^='/static/']), a[href^=javascript]").count() == 0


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
    assert (asked["at"], sorted(asked["categories"])) == (NOON, ["Gallery", "Museum"])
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


def test_planning_changing_and_taking_a_plan_along(traveller, size):
    me = traveller(size)
    page = me.page
    wanted = me.list_after(me.arrive)[1]["suggestions"][0]
    me.cards.first.get_by_role("button").click()
    me.press("Add to plan")
    me.press("Make it")
    page.get_by_label("First day").fill(NOON[:10])
    page.get_by_label("Back by").fill("14:00")
    me.press("More days")
    me.press("Add a place")
    me.pick(SHUT)
    expect(me.button(f"Remove {SHUT}")).to_be_visible()
    assert_usable(page)
    asked, plan = me.plan_after(me.press, "Make my plan")
    assert (asked["days"], asked["must"]) == (2, [wanted["place_id"], "a/b ü?"])
    stops = plan["days"][0]["stops"]
    expect(me.stops.locator("time")).to_have_text([stop["arrive"][11:16] for stop in stops])
    expect(me.pins).to_have_count(len(stops))
    expect(page.locator(".map-route")).to_have_count(1)
    expect(page.get_by_role("list", name="Left out")).to_contain_text(f"{SHUT}Closed on 2031-06-04 and 2031-06-05")

    def open_a_free_stop():
        stop = next(stop for stop in plan["days"][0]["stops"] if stop["place_id"] not in asked["must"])
        me.stops.nth(plan["days"][0]["stops"].index(stop)).get_by_role("button").first.click()
        return stop["place_id"]

    def planned():
        return {stop["place_id"] for day in plan["days"] for stop in day["stops"]}

    def sights(plan):
        return [[stop["place_id"] for stop in day["stops"] if not stop["meal"]] for day in plan["days"]]

    removed, before = open_a_free_stop(), plan
    assert_usable(page)
    asked, plan = me.plan_after(me.press, "Remove")
    assert sights(plan) == [[stop for stop in day if stop != removed] for day in sights(before)]
    expect(page.get_by_role("list", name="Left out")).to_contain_text(f" {removed}You removed it")
    asked, plan = me.plan_after(me.press, "Undo")
    assert plan == before
    asked, plan = me.plan_after(me.press, "Pin")
    assert removed in asked["must"]
    swapped = open_a_free_stop()
    me.press("Swap")
    asked, plan = me.plan_after(me.dialog.get_by_role("listitem").first.click)
    asked, plan = me.plan_after(me.press, "Plan again")
    assert {removed, asked["must"][-1]} <= planned()
    assert swapped not in planned()
    assert "keep" not in asked

    page.reload()
    page.get_by_role("button", name=re.compile("Thu,? 5 Jun")).click()
    expect(me.stops.locator("b")).to_have_text(names(plan["days"][1]["stops"]))
    everything = names(stop for day in plan["days"] for stop in day["stops"])
    assert [point.name.removeprefix("Lunch: ") for point in gpxpy.parse(me.download("GPX")).waypoints] == everything
    calendar = icalendar.Calendar.from_ical(me.download("Calendar"))
    assert all(any(name in event["summary"] for event in calendar.events) for name in everything)
    page.evaluate("() => { window.print = () => console.info('printing') }")
    with page.expect_console_message(lambda message: message.text == "printing"):
        me.press("Print")
    page.emulate_media(media="print")
    expect(page.locator(".stop b:visible")).to_have_text(everything)
    expect(page.locator(".map-route")).to_have_count(2)
    expect(me.button("Print")).to_be_hidden()
    page.emulate_media(media="screen")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(page.locator(".map-route")).to_have_count(1)
    me.press("Delete this plan")
    me.press("Delete")
    expect(me.button("Make my plan")).to_be_visible()
    assert me.stored()["plan"] is None


def test_a_plan_for_today_starts_now_and_can_go_on_from_later(traveller):
    me = traveller(now="2031-06-04T11:20+03:00")
    page = me.page
    me.list_after(me.arrive)
    me.go_to("Plan")
    (day,) = me.plan_after(me.press, "Make my plan")[1]["days"]
    assert day["depart"] == "2031-06-04T11:20:00+03:00"
    expect(me.button("Go on")).to_have_count(0)
    page.clock.set_fixed_time("2031-06-04T15:00+03:00")
    page.reload()
    (later,) = me.plan_after(me.press, "Go on")[1]["days"]
    behind = [stop for stop in day["stops"] if stop["arrive"] < "2031-06-04T15:00"]
    expect(me.stops.filter(has_text="Done").locator("b")).to_have_text(names(behind))
    assert len(later["stops"]) > len(behind) > 0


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


def test_a_late_answer_never_replaces_a_newer_one(traveller):
    me = traveller()
    page, held = me.page, []
    page.route("**/recommend", lambda route: held.append(route), times=1)
    with page.expect_request("**/recommend"):
        me.arrive()
    expect(page.get_by_text("Looking for places…")).to_be_visible()
    _, newer = me.list_after(me.press, "Drinks")
    with page.expect_request_finished(lambda request: request == held[0].request) as finished:
        held[0].continue_()
    assert ids(finished.value.response().json()["suggestions"]) != ids(newer["suggestions"])
    me.stored()  # a round trip, by which time the page has had the late answer
    assert me.cards.locator("b").all_text_contents() == names(newer["suggestions"])


def test_feedback_outlasts_an_outage_and_counts_once(traveller):
    me = traveller("phone", failures="ERR_FAILED")
    page, tried = me.page, []

    def lose_the_answer(route):
        tried.append(route.request.post_data_json["event_id"])
        route.fetch()
        route.abort()

    me.list_after(me.arrive)
    with me.answer_to("/feedback"):
        me.cards.first.get_by_role("button").click()
    page.route("**/feedback", lose_the_answer)
    page.route("**/recommend", lambda route: route.abort())
    me.press("Been here")
    me.press("Mark as visited")
    expect(page.get_by_text("1 change not sent yet")).to_be_visible()
    expect(page.get_by_role("alert")).to_contain_text("Check your connection, then try again.")
    assert_usable(page)
    page.unroute("**/recommend")
    me.list_after(me.press, "Try again")
    page.unroute_all(behavior="wait")
    me.list_after(page.reload)
    assert len(tried) > 1
    assert {event["event_id"] for event in me.stored()["events"] if event["kind"] == "visit"} == set(tried)
    assert len(me.stored()["visits"]) == 1
    eventually(lambda: tried[0] not in page.evaluate("JSON.stringify(localStorage)"))


def test_a_server_that_is_down_or_busy_says_what_to_do(traveller):
    me = traveller(failures="502|429|422|401")
    page = me.page
    page.route("**/v1/guides", lambda route: route.fulfill(status=502, body="<h1>Bad gateway</h1>"), times=1)
    me.arrive()
    expect(page.get_by_role("alert")).to_contain_text("Try again in a moment.")
    me.list_after(me.press, "Try again")

    page.route("**/recommend", lambda route: route.fulfill(status=429, headers={"Retry-After": "2"}), times=1)
    me.press("Parks")
    expect(page.get_by_role("alert")).to_contain_text("Wait 2 seconds")
    me.list_after(let_time_pass, page)  # it asks again by itself
    expect(me.cards.locator(".category")).to_have_text(["Park"] * 8)

    with me.answer_to("/feedback"):
        me.cards.first.get_by_role("button").click()
    page.route("**/feedback", lambda route: route.fulfill(status=422, json={"error": AWKWARD[0]}), times=1)
    me.list_after(me.press, "Not for me")
    expect(me.toast).to_contain_text(f"That was not saved. {AWKWARD[0]}")

    page.route("**/session", lambda route: route.fulfill(json={"user": "one whose cookie is refused"}))
    page.context.clear_cookies()
    me.go_to("History")
    expect(page.get_by_role("alert")).to_contain_text("Allow cookies for this site")
    page.unroute("**/session")
    me.press("Try again")
    expect(page.get_by_text("No visits yet")).to_be_visible()
    expect(me.toast).to_contain_text("your history starts afresh")


def test_at_night_another_time_is_offered(traveller):
    me = traveller("phone", now="2031-06-03T23:30Z")
    page = me.page
    me.list_after(me.arrive)
    expect(page.get_by_text("It is 02:30 in Town, and most places are closed.")).to_be_visible()
    assert me.list_after(me.press, "Show 10:00")[0]["at"] == "2031-06-04T10:00"
    expect(me.button("Today, 10:00")).to_be_visible()

    me.press("More")
    me.list_after(me.dialog.get_by_role("button", name="Museum").click)
    me.ask_for_time("2031-06-04T17:45")
    expect(me.cards.first).to_contain_text("Closes at 18:00")
    assert me.ask_for_time("2031-06-04T19:00")[1]["suggestions"] == []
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
