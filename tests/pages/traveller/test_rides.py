import polars as pl
import pytest
from playwright.sync_api import expect
from support.feed_files import on_a_line
from support.map_files import point
from support.servers import serving
from support.travelling import Traveller

import nextstop


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Museums at both ends of a bus line whose name is markup."""
    folder, feed = tmp_path_factory.mktemp("rides"), on_a_line()
    for hour in range(8, 19):
        feed.trip("<b>7", [("A", f"{hour}:10"), ("B", f"{hour}:25")])
        feed.trip("<b>7", [("B", f"{hour}:35"), ("A", f"{hour}:50")])
    rows = [
        (f"Museum {north} {east}", *point(north, east)) for north, east in ((100, 0), (200, 0), (300, 0), (100, 10_000))
    ]
    places = pl.DataFrame(rows, ["name", "lat", "lon"], orient="row").with_columns(
        place_id="name", category=pl.lit("Museum")
    )
    guide = nextstop.Guide.create(folder / "line", places, transit=feed.save(folder / "bus.zip"), timezone="UTC")
    with serving(guide.path, "--workers", 1) as running:
        yield running


def test_cards_and_plans_show_rides_and_a_late_traveller_gets_the_next_one_home(open_page, server):
    me = Traveller(open_page("phone", now="2030-03-05T11:00Z"), server, "line").arrive()
    expect(me.cards.filter(has_text="Museum 100 10000")).to_contain_text("27 min by public transport")
    expect(me.cards.filter(has_text="Museum 100 0")).not_to_contain_text("by public transport")
    me.cards.filter(has_text="Museum 100 10000").get_by_role("button").first.click()
    me.press("Add to plan")
    me.go_to("Plan")
    me.page.get_by_label("First day").fill("2030-03-06")
    me.page.get_by_text("Transit", exact=True).click()
    me.press("Make my plan")
    ride = me.page.locator(".ride").first
    expect(ride).to_contain_text("Bus <b>7 towards B Street")
    expect(ride.locator(".call").first).to_contain_text(":10 A Street")
    expect(ride.locator(".line")).to_have_css("background-color", "rgb(196, 54, 44)")
    expect(me.page.locator(".map-route-ride")).to_have_count(2)
    expect(me.page.locator(".map-route-straight").first).to_be_attached()

    me.page.clock.set_fixed_time("2030-03-06T18:10Z")
    me.page.reload()
    me.press("Go on")
    for box in me.page.get_by_role("checkbox").all():
        box.check()
    me.page.get_by_label("Where are you?").select_option(label="Museum 100 10000")
    me.press("Plan the rest of today")
    expect(me.page.locator(".ride").last).to_contain_text("18:35 B Street")
    expect(me.page.get_by_role("button", name="Go on")).to_be_visible()
