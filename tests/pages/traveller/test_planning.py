import re

import gpxpy
import icalendar
from pages.traveller.awkward import NOON, SHUT, assert_usable
from playwright.sync_api import expect
from support.travelling import names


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
