from pages.traveller.awkward import AWKWARD, assert_usable
from playwright.sync_api import expect
from support.browsing import let_time_pass
from support.servers import eventually
from support.travelling import ids, names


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
