"""A tourist office's first day on the operator's page: from a map file to a guide with its name and its rules."""

import re
from io import BytesIO

from PIL import Image
from playwright.sync_api import expect
from support.browsing import faint_text, overflows, unnamed_controls
from support.map_files import Sketch
from support.servers import KEY, eventually, serving

PARTNER = '<img src=x onerror="alert(1)"> Café'


def assert_finished(page):
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert faint_text(page) == []
    assert unnamed_controls(page) == []
    assert not overflows(page)
    assert page.locator("img[src=x]").count() == 0


def town_map(folder):
    town = Sketch()
    town.street(0, -400, 400, name="High Street")
    for number in range(12):
        town.node(10, 40 * number - 200, {"tourism": "museum", "name": f"Museum {number}", "opening_hours": "24/7"})
    town.node(10, 390, {"amenity": "cafe", "name": PARTNER, "opening_hours": "24/7", "website": "cafe.test"})
    return town.save(folder)


def test_from_an_empty_folder_to_a_published_guide(open_page, size, tmp_path):
    (folder := tmp_path / "valley").mkdir()
    page = open_page(size, failures="422")
    with serving(folder, "--base-path", "/guide") as server:
        page.goto(f"{server.url}/operator")
        page.get_by_label("Operator's key").fill(KEY)
        page.keyboard.press("Enter")
        expect(page.get_by_role("heading", name="Make your guide")).to_be_visible()
        page.get_by_label("Choose files: Map or places").set_input_files(town_map(tmp_path))
        page.get_by_role("button", name="Import and train").click()
        expect(page.get_by_role("heading", name="Your guide is published")).to_be_visible()
        expect(page.get_by_label("The import's account")).to_contain_text("The guide has 13 places")
        assert_finished(page)

        page.get_by_role("link", name="Rules").click()
        page.get_by_label("Name", exact=True).fill(PARTNER)
        page.get_by_label("What it does").select_option("Leave out")
        page.get_by_label("Value").fill("Museum")
        page.get_by_role("button", name="Preview").click()
        expect(page.get_by_role("list", name="Without the rule").get_by_role("listitem")).to_have_count(8)
        expect(page.get_by_role("list", name="With the rule").get_by_role("listitem")).to_contain_text([PARTNER])
        assert_finished(page)
        page.get_by_role("button", name="Save rule").click()
        expect(page.get_by_text("Leave out 12 places where category is Museum")).to_be_visible()
        page.get_by_label("Name", exact=True).fill(PARTNER)
        page.get_by_label("Value").fill("Museum")
        page.keyboard.press("Enter")
        expect(page.get_by_text("Another rule has that name")).to_be_visible()
        page.get_by_label("Why is this place in the list").fill("Musem 3")
        page.get_by_role("button", name="Explain").click()
        expect(page.get_by_text("Did you mean 'Museum 3'")).to_be_visible()
        page.get_by_label("Why is this place in the list").fill("Museum 3")
        page.get_by_role("button", name="Explain").click()
        expect(page.locator(".causes")).to_contain_text(PARTNER)

        page.get_by_role("link", name="Appearance").click()
        page.get_by_label("Title").fill(PARTNER)
        page.get_by_label("Colour").fill("#ffee00")
        page.get_by_label("A line of welcome").fill("Welcome to the <b>valley</b>")
        page.get_by_label("Contact").fill("hello@valley.test")
        Image.new("RGB", (900, 300), "teal").save(logo := BytesIO(), "JPEG")
        page.get_by_label("Logo").set_input_files(
            {"name": "a.jpg", "mimeType": "image/jpeg", "buffer": logo.getvalue()}
        )
        expect(page.get_by_alt_text("Your logo")).to_be_visible()
        page.get_by_role("button", name="Save", exact=True).click()
        expect(page.get_by_text("Travellers see it")).to_be_visible()
        assert_finished(page)

        for operation, body in {
            "change": {"fields": {"opening_date": "2020-03-01", "end_date": "2099-05-02"}},
            "close": {"first_day": "2021-11-01", "last_day": "2021-12-15"},
        }.items():
            server.operator.post(f"editor/{operation}", json={"place": PARTNER} | body).raise_for_status()
        eventually(lambda: "Dec 15 off" in server.operator.get("places", params={"q": "Café"}).text)

        page.get_by_role("link", name="Traveller's page").click()
        expect(page.get_by_role("heading", level=1)).to_have_text(PARTNER)
        expect(page.get_by_text("Welcome to the <b>valley</b>")).to_be_visible()
        expect(page.get_by_role("link", name="Contact")).to_have_attribute("href", "mailto:hello@valley.test")
        cards = page.get_by_role("list", name="Suggestions").get_by_role("listitem")
        expect(cards).to_have_count(1)
        cards.get_by_role("button").first.click()
        expect(page.get_by_role("link", name="Website")).to_have_attribute("href", "https://cafe.test")
        expect(cards).to_contain_text(re.compile(r"1 Mar 2020\W+2 May 2099.*1 Nov 2021\W15 Dec 2021 closed"))
        assert_finished(page)
        page.get_by_role("link", name="Link to this place").click()
        expect(page.get_by_role("dialog").get_by_role("heading")).to_have_text(PARTNER)
