import re

import gpxpy
import icalendar
from pages.traveller.awkward import NOON, SHUT, assert_usable
from playwright.sync_api import expect
from support.travelling import ids, names


def sights(day):
    return [stop for stop in day["stops"] if not stop["meal"]]


def test_planning_changing_and_taking_a_plan_along(traveller, size):
    me = traveller(size)
    page = me.page
    wanted = me.list_after(me.arrive)[1]["suggestions"][0]
    me.cards.first.get_by_role("button").click()
    me.press("Add to plan")
    me.press("Make it")
    page.get_by_label("First day").fill("2031-05-01")
    assert "has passed" in page.get_by_label("First day").evaluate("(input) => input.validationMessage")
    page.get_by_label("First day").fill(NOON[:10])
    page.get_by_label("Back by").fill("15:00")
    me.press("More days")
    me.press("Add a place")
    me.pick(SHUT)
    expect(me.button(f"Remove {SHUT}")).to_be_visible()
    me.go_to("History")
    me.go_to("Plan")
    assert_usable(page)
    asked, plan = me.plan_after(me.press, "Make my plan")
    assert (asked["days"], asked["must"]) == (2, [wanted["place_id"], "a/b ü?"])
    expect(me.pins).to_have_count(len(plan["days"][0]["stops"]))
    problems = page.get_by_role("group", name="What could not be done")
    expect(problems).to_contain_text(f"{SHUT} is not in the plan: closed on 2031-06-04 and 2031-06-05")

    first, second, *_ = (stop for stop in sights(plan["days"][0]) if stop["place_id"] != wanted["place_id"])
    me.open_stop(first)
    assert_usable(page)
    days = me.edit_after(me.press, "Remove")["plan"]["days"]
    assert (ids(days[0]["stops"]), days[1]) == (ids(s for s in plan["days"][0]["stops"] if s != first), plan["days"][1])
    expect(page.get_by_role("list", name="Left out")).to_contain_text(f" {first['place_id']}You removed it")
    assert ids(me.edit_after(me.press, "Undo")["plan"]["days"][0]["stops"]) == ids(plan["days"][0]["stops"])
    me.edit_after(me.press, "Pin")
    me.open_stop(second)
    me.press("Swap")
    me.edit_after(me.answer, "The best that fits")
    me.press("Plan again")
    plan = me.edit_after(page.locator(".plan-form .primary").click)["plan"]
    planned = {stop["place_id"]: stop["arrive"] for day in plan["days"] for stop in day["stops"]}
    assert planned[first["place_id"]] == first["arrive"]
    assert second["place_id"] not in planned

    page.reload()
    page.get_by_role("button", name=re.compile("Thu,? 5 Jun")).click()
    me.expect_day(plan["days"][1])
    everything = names(stop for day in plan["days"] for stop in day["stops"])
    assert [point.name.removeprefix("Lunch: ") for point in gpxpy.parse(me.download("GPX")).waypoints] == everything
    calendar = icalendar.Calendar.from_ical(me.download("Calendar"))
    assert all(any(name in event["summary"] for event in calendar.events) for name in everything)
    page.evaluate("() => { window.print = () => console.info('printing') }")
    with page.expect_console_message(lambda message: message.text == "printing"):
        me.press("Print")
    page.emulate_media(media="print")
    expect(page.locator(".stop b:visible")).to_have_text(everything)
    expect(me.pins).to_have_count(len(everything))
    expect(me.button("Print")).to_be_hidden()
    page.emulate_media(media="screen")
    page.evaluate("dispatchEvent(new Event('afterprint'))")
    expect(me.pins).to_have_count(len(plan["days"][1]["stops"]))
    me.press("Delete this plan")
    me.press("Delete")
    expect(me.button("Make my plan")).to_be_visible()
    assert me.stored()["plan"] is None


def test_a_plan_is_shared_and_carried_to_another_device(traveller):
    me, companion, laptop = traveller("phone", failures="409"), traveller(failures="404"), traveller(failures="422")
    me.list_after(me.arrive)
    me.go_to("Plan")
    (day,) = me.plan_after(me.press, "Make my plan")[1]["days"]
    assert "2031-06-02T10:30" < day["depart"] < "2031-06-02T11:30"
    me.edit_after(me.button("Done").first.click)
    me.press("Share")
    me.answer("Make a link")
    link = me.dialog.get_by_label("Link").input_value()
    assert_usable(me.page)

    companion.page.goto(link)
    companion.expect_day(day)
    expect(companion.page.locator(".plan .done, .plan .tick, .plan .why")).to_have_count(0)
    assert_usable(companion.page)
    companion.press("Make it my own")
    companion.open_stop(day["stops"][-1])
    companion.edit_after(companion.press, "Remove")
    assert (ids(me.stored()["plan"]["days"][0]["stops"]), companion.stored()["visits"]) == (ids(day["stops"]), [])
    me.answer("Withdraw the link")
    expect(me.dialog).to_contain_text("no longer works")
    companion.page.goto(link)
    expect(companion.page.get_by_text("no longer shared")).to_be_visible()
    me.answer("Close")

    laptop.list_after(laptop.arrive)
    for device in (me, laptop):
        device.go_to("History")
        device.press("Use another device")
    me.answer("Show a code")
    code = me.dialog.locator(".code").text_content()
    assert_usable(me.page)
    laptop.dialog.get_by_role("textbox").fill(code.lower().replace("-", " "))
    with laptop.page.expect_event("load"):
        laptop.answer("Use the code")
    assert ids(laptop.stored()["visits"]) == ids(day["stops"][:1])
    me.answer("Close")
    for device in (me, laptop):
        with device.page.expect_response(re.compile("/plan")):
            device.go_to("Plan")
        device.open_stop(day["stops"][-1])
    latest = laptop.edit_after(laptop.press, "Remove")["plan"]
    me.press("Pin")
    expect(me.toast).to_contain_text("changed elsewhere")
    me.expect_day(latest["days"][0])
