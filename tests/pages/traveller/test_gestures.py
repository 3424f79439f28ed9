"""Double taps, the Back button and reloading."""

from pages.traveller.awkward import NOON
from playwright.sync_api import expect
from support.servers import eventually


def test_a_double_tap_does_one_thing(traveller):
    me = traveller("phone")
    page = me.page
    me.list_after(me.arrive)
    scale = page.locator(".leaflet-control-scale-line").first
    before = scale.evaluate("(line) => line.outerHTML")
    page.locator(".canvas").dblclick(position={"x": 30, "y": 120})
    eventually(lambda: scale.evaluate("(line) => line.outerHTML") != before)
    page.evaluate("new Promise((waited) => setTimeout(waited, 500))")
    expect(me.button("From the centre")).to_be_visible()

    me.cards.first.get_by_role("button").first.click()
    me.press("Been here")
    box = me.button("Mark as visited").bounding_box()
    page.mouse.dblclick(box["x"] + box["width"] / 2, box["y"] + box["height"] - 4)
    expect(me.toast).to_contain_text("is in your history")
    expect(page.get_by_role("link", name="Explore")).to_have_attribute("aria-current", "page")


def test_back_closes_a_dialog_and_a_reload_keeps_the_question(traveller):
    me = traveller("phone")
    page = me.page
    me.list_after(me.arrive)
    me.press("Choose")
    me.dialog.get_by_label("Parks").check()
    assert "park" in me.list_after(me.answer, "Save")[0]["interests"]
    me.ask_for_time(NOON)
    asked, _ = me.list_after(me.press, "Museums")
    assert me.list_after(page.reload)[0] == asked
    expect(me.button("Museums")).to_have_attribute("aria-pressed", "true")

    me.go_to("History")
    me.press("Add a visit")
    page.go_back()
    expect(me.dialog).to_have_count(0)
    expect(page.get_by_role("heading", name="Your history")).to_be_visible()

    me.press("Add a visit")
    me.pick("p7")
    me.dialog.get_by_label("When").fill("2020-05-17")
    me.press("Mark as visited")
    assert [visit["time"] for visit in eventually(lambda: me.stored()["visits"])] == ["2020-05-17"]
