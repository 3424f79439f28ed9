"""The editor of places on the operator's page."""

import re
from io import BytesIO

import pytest
from PIL import Image
from playwright.sync_api import expect
from support.browsing import SIZES, faint_text, overflows, unnamed_controls
from support.servers import KEY, serving

import nextstop

AWKWARD = '<img src=x onerror="alert(1)"> 東京 مرحبا'
PLACES = f"""place_id,name,category,lat,lon,opening_hours,partner
art/1,Art Museum,Museum,60.170,24.940,,gold
art/2,The Art Museum,Museum,60.1701,24.9401,Tu-Su 10:00-17:00,
odd,"{AWKWARD.replace('"', '""')}",Castle,60.174,24.950,,
cafe,Corner Café,Café,60.166,24.930,08:00-18:00,
"""


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """A guide for each size of screen."""
    folder = tmp_path_factory.mktemp("editor")
    (folder / "places.csv").write_text(PLACES, encoding="utf-8")
    paths = [nextstop.Guide.create(folder / size, folder / "places.csv").path for size in SIZES]
    with serving(*paths, "--workers", 1) as started:
        yield started


@pytest.fixture
def page(open_page, server, size):
    page = open_page(size, failures="422")
    page.goto(f"{server.url}/operator?guide={size}#places")
    page.get_by_label("Operator's key").fill(KEY)
    page.keyboard.press("Enter")
    expect(page.get_by_role("region", name="To do")).to_be_visible()
    return page


def press(page, name):
    page.get_by_role("button", name=name, exact=True).click()


def is_finished(page):
    return (faint_text(page), unnamed_controls(page), overflows(page)) == ([], [], False)


def test_correcting_a_place_from_the_to_do_list(page, server, size):
    def as_travellers_see_it():
        return server.client(guide=size).get("places/odd").json()

    assert is_finished(page)
    page.get_by_role("region", name="To do").get_by_role("link", name=AWKWARD).click()
    expect(page.get_by_role("heading", name=AWKWARD)).to_be_focused()
    hours = page.get_by_label("Opening hours", exact=True)
    hours.fill("now and then")
    expect(page.get_by_text("Cannot read these hours")).to_be_visible()
    press(page, "Save")
    expect(page.get_by_role("alert").filter(has_text="Cannot read")).to_be_visible()
    hours.fill("Tue-Sun 10am-5pm")
    week = page.get_by_role("list", name="The week").get_by_role("listitem")
    expect(week.filter(has_text="Mon")).to_contain_text("Closed")
    expect(week.filter(has_text="Tue")).to_contain_text("10:00–17:00")
    page.get_by_label("Wheelchair access").select_option("Yes")
    page.get_by_label("Description").fill(AWKWARD)

    picture = BytesIO()
    Image.effect_noise((2400, 1800), 80).save(picture, "PNG", compress_level=1)  # too large for a request as it is
    page.get_by_label("Choose a photo").set_input_files(
        {"name": "a.png", "mimeType": "image/png", "buffer": picture.getvalue()}
    )
    page.get_by_label("Credit", exact=True).fill("Ann <b>CC0</b>")
    press(page, "Upload")
    expect(page.get_by_role("img", name="The place's photo")).to_be_visible()
    expect(page.get_by_text("3 unsaved changes")).to_be_visible()
    assert is_finished(page)
    press(page, "Save")

    expect(page.get_by_role("region", name="History")).to_contain_text(f"Description: {AWKWARD}")
    seen = as_travellers_see_it()
    assert (seen["opening_hours"], seen["wheelchair"], seen["image_credit"]) == (
        "Tu-Su 10:00-17:00",
        True,
        "Ann <b>CC0</b>",
    )
    assert server.client(guide=size).get(seen["image"]).headers["content-type"] == "image/jpeg"
    press(page, "Revert Opening hours")
    expect(hours).to_have_value("")
    assert (as_travellers_see_it()["opening_hours"], as_travellers_see_it()["description"]) == (None, AWKWARD)


def test_merging_closing_deleting_and_undoing(page, server, size):
    traveller = server.client(guide=size)
    page.get_by_role("listitem").filter(has_text="Duplicate").get_by_role("button", name="Merge").click()
    expect(page.get_by_role("region", name="Latest edits")).to_contain_text("Merged into")
    assert len(traveller.get("places", params={"q": "art museum"}).json()) == 1
    page.get_by_label("Search places").fill("art mus")
    page.get_by_role("list", name="Places found").get_by_role("link", name=re.compile("Merged")).click()
    press(page, "Separate again")
    page.get_by_text("Close for a season").click()
    page.get_by_label("Closed from").fill("2027-11-01")
    page.get_by_label("Closed until").fill("2028-03-15")
    page.get_by_label("Every year").check()
    press(page, "Close it")
    expect(page.get_by_role("region", name="When")).to_contain_text("Closed from 1 Nov to 15 Mar, every year")
    assert len(traveller.get("places", params={"q": "art museum"}).json()) == 2

    press(page, "Delete")
    page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(page.get_by_role("button", name="Restore")).to_be_visible()
    assert len(traveller.get("places", params={"q": "art museum"}).json()) == 1
    assert is_finished(page)


def test_adding_an_event_at_a_point_on_the_map(page, server, size):
    page.get_by_role("link", name="Add an event").click()
    page.get_by_label("Name").fill("Herring Fair")
    press(page, "Add the event")
    expect(page.get_by_role("alert").filter(has_text="its first and last day and a position")).to_be_visible()
    page.get_by_label("First day").fill("2027-10-03")
    page.get_by_label("Last day").fill("2027-10-09")
    press(page, "Pick on the map")
    page.get_by_role("group", name="Map").click(position={"x": 60, "y": 150})
    expect(page.get_by_label("Latitude")).to_have_value(re.compile(r"^60\.1"))
    press(page, "Add the event")
    expect(page.get_by_role("heading", name="Herring Fair")).to_be_visible()

    def offered(day):
        asked = server.client(guide=size).post("recommend", json={"at": f"{day}T12:00"}).json()
        return "Herring Fair" in [each["name"] for each in asked["suggestions"]]

    page.get_by_role("link", name="All places").click()
    page.get_by_label("Search places").fill("corner")
    page.get_by_role("group", name="Map").get_by_role("button", name="1. Corner Café").click()
    expect(page.get_by_role("heading", name="Corner Café")).to_be_visible()
    assert [offered(day) for day in ("2027-10-02", "2027-10-03", "2027-10-10")] == [False, True, False]
