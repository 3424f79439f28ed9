"""What a traveller does on the real page, and what the operator's figures then say."""

from playwright.sync_api import expect
from support.servers import eventually

KINDS = ("visits", "clicks", "dismissals")


def test_the_operators_figures_follow_a_traveller_who_changes_their_mind(traveller, server):
    operator = server.operator
    operator.put("experiment", json={"models": ["live", "live"]}).raise_for_status()
    ann = traveller()
    ann.list_after(ann.arrive)

    def expect_figures(counts, choices, stars):
        def found():
            total = operator.get("activity", params={"hours": 1}).json()["total"]
            arm = max(operator.get("experiment").json()["arms"], key=lambda arm: arm["lists"])
            earned = (
                (total["reward"] or 0) * total["lists"],
                (arm["metrics"]["ave_rating"]["value"] or 0) * arm["lists"],
            )
            return [total[kind] for kind in KINDS], arm["choices"], [round(each, 6) for each in earned]

        eventually(lambda: found() == (counts, choices, [stars, stars]))

    def visit():
        ann.cards.first.get_by_role("button").first.click()
        ann.press("Been here")
        ann.dialog.get_by_role("radio", name="5 of 5").check()
        ann.dialog.get_by_role("textbox").fill("Wonderful")
        ann.list_after(ann.press, "Mark as visited")

    ann.cards.first.get_by_role("button").first.click()
    expect_figures([0, 1, 0], 1, 3)
    ann.list_after(ann.press, "Not for me")
    expect_figures([0, 0, 1], 0, 0)

    visit()
    expect_figures([1, 1, 1], 1, 5)
    ann.list_after(ann.press, "Undo")
    expect_figures([0, 1, 1], 1, 3)  # the card was still opened

    visit()
    ann.go_to("History")
    ann.page.get_by_role("list", name="Visits").get_by_role("button", name="Rate").click()
    ann.dialog.get_by_role("radio", name="1 of 5").check()
    ann.dialog.get_by_role("textbox").fill("")
    ann.press("Save")
    expect(ann.page.get_by_role("img", name="1 of 5 stars")).to_be_visible()
    expect_figures([1, 2, 1], 2, 3 + 1)
    assert [(visit["rating"], visit["text"]) for visit in ann.stored()["visits"]] == [(1, None)]
    assert operator.get("texts").json() == []
