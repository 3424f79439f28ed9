"""A second open tab cannot bring back what was removed or erased in the first."""

import pytest
from playwright.sync_api import expect
from support.travelling import Traveller


@pytest.fixture
def tabs(traveller, server):
    """Both show a history of one visit with a line."""
    first = traveller().arrive()
    expect(first.cards.first).to_be_visible()
    visit = {"event_id": "1", "place_id": "p1", "kind": "visit", "rating": 4, "text": "Private."}
    first.page.evaluate(
        "(body) => fetch('/v1/guides/town/feedback', { method: 'POST', body: JSON.stringify(body) })", visit
    )
    second = Traveller(first.page.context.new_page(), server, "town").arrive()
    for tab in (first, second):
        tab.go_to("History")
        expect(tab.page.get_by_text("Private.")).to_be_visible()
    return first, second


def test_an_open_dialog_does_not_restore_a_removed_visit(tabs):
    first, second = tabs
    second.page.get_by_role("button", name="Rate ").click()
    first.page.get_by_role("button", name="Remove ").click()
    first.press("Remove")
    expect(second.page.get_by_text("No visits yet")).to_be_attached()

    second.press("Save")

    expect(second.toast).to_contain_text("is no longer in your history")
    assert second.stored()["visits"] == []


def test_an_erasure_empties_the_other_tab_too(tabs):
    first, second = tabs
    second.page.get_by_role("button", name="Rate ").click()

    first.press("Erase everything")
    with second.page.expect_event("load"):
        first.press("Erase")

    expect(second.page.get_by_text("No visits yet")).to_be_visible()
    expect(second.dialog).to_have_count(0)
