import io
import re

import polars as pl
import pytest
from pages.bare_map import look_at, open_map
from PIL import Image, ImageColor
from playwright.sync_api import expect
from support.browsing import faint_text, let_time_pass, unnamed_controls
from support.harbour import ODD_NAMES, harbour_guide
from support.map_files import point
from support.servers import eventually, serving

import nextstop
from nextstop.synthetic.city import CENTRE, generate_places


@pytest.fixture(scope="module")
def harbour(tmp_path_factory):
    return harbour_guide(tmp_path_factory.mktemp("map")).path


@pytest.fixture(scope="module")
def server(harbour):
    plain = nextstop.Guide.create(harbour.parent / "plain", generate_places(3000))
    shores = {"place_id": ["west", "east"], "name": ["Waiyevo", "Vuna"], "lat": -16.8, "lon": [179.997, -179.997]}
    island = nextstop.Guide.create(harbour.parent / "island", pl.DataFrame(shores))
    with serving(harbour, plain.path, island.path, "--workers", 1) as started:
        yield started


def on_screen(page, at):
    return page.evaluate("(at) => Object.values(leaflet.latLngToContainerPoint(at))", at)


def shows(page, at, name):
    """Whether the screen has one of the map's colours at a position."""
    wanted = page.evaluate("(name) => getComputedStyle(element).getPropertyValue(`--map-${name}`)", name)
    screen = Image.open(io.BytesIO(page.screenshot(scale="css"))).convert("RGB")
    return screen.getpixel(on_screen(page, at)) == ImageColor.getrgb(wanted)


def pin(number, north, east, title="A place"):
    return dict(zip(["lat", "lon"], point(north, east), strict=True), id=f"p{number}", label=str(number), title=title)


def test_sea_land_park_and_street_are_where_they_belong_in_light_and_dark(open_page, server):
    page = open_page("phone", device_scale_factor=2)
    open_map(page, server)
    look_at(page, point(200, 0), 16)
    for scheme in ("light", "dark"):
        page.emulate_media(color_scheme=scheme)
        page.evaluate("new Promise(requestAnimationFrame)")
        where = {"water": (-150, 0), "land": (300, -250), "park": (300, 0), "road": (150, 400)}
        assert [name for name, at in where.items() if not shows(page, point(*at), name)] == []
        assert faint_text(page) == []
    assert page.evaluate("[...document.querySelectorAll('canvas')].map((it) => it.width / it.clientWidth)") == [2, 2]
    expect(page.get_by_text("© OpenStreetMap contributors")).to_be_visible()
    expect(page.locator(".leaflet-control-scale")).to_have_text("200 m")


def test_names_are_painted_whole_as_text_and_private_places_are_not(open_page, server):
    page = open_page()
    open_map(page, server)
    lines = dict.fromkeys(look_at(page, point(350, 0), 17))  # the map may have been painted twice
    written = " ".join(lines)  # where a name wraps depends on the machine's fonts
    names = {"Quay <b>Street</b>", "شارع الميناء", "East Road", "Sea Museum", *ODD_NAMES}
    assert [name for name in names if name not in written] == []
    assert sorted(written.split()) == sorted(" ".join(names).split())


def test_a_tap_gives_a_position_unless_it_is_on_a_place_s_name(open_page, server):
    page = open_page()
    open_map(page, server)
    look_at(page, point(350, 0), 17)
    page.mouse.click(*on_screen(page, point(300, -300)))
    eventually(lambda: page.evaluate("taps"))
    page.mouse.click(*on_screen(page, point(650, 100)))
    eventually(lambda: page.evaluate("chosen"))
    assert page.evaluate("taps") == [pytest.approx(point(300, -300), abs=2e-5)]
    assert page.evaluate("chosen") == ["金閣寺"]


def test_pins_on_one_spot_stand_apart_and_work_by_keyboard(open_page, server):
    page = open_page("phone")
    open_map(page, server)
    page.evaluate(
        "(pins) => { window.written = []; map.setPins(pins); }",
        [pin(1, 300, 0, "A <b>pin</b>"), pin(2, 300, 0), pin(3, 301, 0)],
    )
    for number in (2, 3):
        page.get_by_role("button", name=f"{number}. A place").click()  # fails if another covers it
    page.locator("#element").focus()
    page.keyboard.press("Tab")
    expect(page.get_by_role("button", name="1. A <b>pin</b>")).to_be_focused()
    assert {"A <b>pin</b>", "A place"} <= set(page.evaluate("written"))
    page.keyboard.press("Enter")
    assert page.evaluate("[chosen, taps]") == [["p2", "p3", "p1"], []]
    assert unnamed_controls(page) == []


def test_a_pin_s_name_is_never_cut_by_the_screen_s_edge_nor_wider_than_a_phone(open_page, server):
    page = open_page("phone")
    open_map(page, server)
    look_at(page, point(-400, 0), 17)
    hemmed_in = [pin(1, -400, 200, "Between-a-pin-and-the-edge"), pin(2, -400, 150, "")]
    page.evaluate("(pins) => { window.written = []; map.setPins(pins); }", [*hemmed_in, pin(3, -600, 0, "W" * 400)])
    (name,) = {text for text in page.evaluate("written") if text.startswith(("Between", "WW"))}
    assert re.fullmatch("W{5,30}…", name)


def test_the_picture_keeps_its_shape_when_the_whole_world_is_in_view(open_page, server):
    page = open_page()
    open_map(page, server)
    look_at(page, point(0, 0), 2)
    heights = page.evaluate("[...document.querySelectorAll('canvas')].map((it) => it.clientHeight - it.height)")
    assert heights == pytest.approx([0, 0], abs=1)


def test_the_date_line_does_not_part_a_town(open_page, server):
    page, stops = open_page(), [[-16.8, 179.997], [-16.8, -179.997]]
    open_map(page, server, "island")
    page.evaluate("(points) => { window.written = []; map.fit(points); return map.setRoutes([{ points }]); }", stops)
    page.wait_for_selector("[aria-busy=false]")
    assert page.evaluate("leaflet.getZoom()") == 17
    assert {"Waiyevo", "Vuna"} <= set(page.evaluate("written"))
    width = page.evaluate("document.querySelector('.map-route').getBBox().width")
    assert width == pytest.approx(0.006 / 360 * 256 * 2**17, abs=2)


@pytest.mark.parametrize("pause_ms", [0, 60])
def test_the_last_of_two_quick_fits_holds(open_page, server, pause_ms):
    page, far = open_page(reduced_motion="no-preference"), [point(-3000, -3000), point(3000, 3000)]
    open_map(page, server)
    page.evaluate(
        "([near, far, pause]) => { map.fit([near]); setTimeout(() => map.fit(far), pause); }",
        [point(300, 0), far, pause_ms],
    )
    page.wait_for_function("(far) => leaflet.getBounds().contains(far)", arg=far)


def test_a_route_follows_the_streets(open_page, server):
    page = open_page()
    open_map(page, server)
    look_at(page, point(300, 0), 16)
    page.evaluate("(points) => map.setRoutes([{ points }])", [point(100, 0), point(500, 0)])
    width = page.evaluate("document.querySelector('.map-route').getBBox().width")
    assert width == pytest.approx(400 / (40_030_000 / 256 / 2**16), abs=2)  # round by the road, 400 m to the east


def test_a_card_s_walk_follows_the_streets(open_page, server):
    page = open_page(
        geolocation=dict(zip(["latitude", "longitude"], point(500, 30), strict=True)),
        permissions=["geolocation"],
        now="2031-06-04T10:00Z",
    )
    page.goto(f"{server.url}/?guide=harbour")
    page.get_by_role("button", name="Use my position").click()
    expect(page.locator(".place", has_text="Sea Museum")).to_contain_text("16 min")  # 7 by the straight line


def test_without_streets_there_are_dots_and_a_readable_number_of_names(open_page, server):
    page = open_page()
    open_map(page, server, "plain")
    assert 20 < len(look_at(page, CENTRE, 12)) < 250
    expect(page.get_by_text("OpenStreetMap")).to_have_count(0)
    page.evaluate("(points) => map.setRoutes([{ points }])", [CENTRE, [60.2, 25.0]])
    expect(page.locator(".map-route-straight")).to_have_count(1)


def test_tiles_that_failed_are_fetched_again_by_themselves(open_page, server):
    page = open_page(failures="ERR_")
    page.route("**/map/scenery/**", lambda route: route.abort())
    open_map(page, server)
    assert "East Road" not in look_at(page, point(350, 0), 17)
    page.unroute("**/map/scenery/**")
    let_time_pass(page)
    page.wait_for_function("() => written.includes('East Road')")


def test_a_tile_server_takes_the_place_of_the_scenery_and_its_credit_is_text(open_page, harbour):
    page, asked = open_page(), []
    page.route(
        "**/pictures/**",
        lambda route: route.fulfill(body="<svg xmlns='http://www.w3.org/2000/svg'/>", content_type="image/svg+xml"),
    )
    page.on("request", lambda request: asked.append(request.url))
    with serving(
        harbour, "--tiles", "http://127.0.0.1:8099/pictures/{z}/{x}/{y}", "--tiles-credit", "<i>Ours</i>"
    ) as server:
        open_map(page, server, painted=False)
        expect(page.locator(".leaflet-tile-loaded").first).to_be_visible()
        expect(page.get_by_text("<i>Ours</i>")).to_be_visible()
    assert not [url for url in asked if "map/scenery/" in url]
