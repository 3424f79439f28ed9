"""The page in other languages than English."""

import re

import polars as pl
import pytest
from pages.traveller.awkward import assert_usable
from playwright.sync_api import expect
from support.servers import serving

import nextstop
from nextstop.messages.languages import page_words

_WORDS_ON_THE_PAGE = """() => [
  document.body.innerText,
  ...[...document.querySelectorAll("[aria-label], [title], [placeholder], [alt]")].flatMap(
    (element) => ["aria-label", "title", "placeholder", "alt"].map((name) => element.getAttribute(name))),
  document.title,
].join(" ")"""
_THE_SAME_IN_GERMAN = {"OpenStreetMap", "GPX", "km", "Europe", "Helsinki", "English", "Deutsch", "Français", "Español"}
_GERMAN_DATES = {"Mo", "Di", "Mi", "Fr", "So", "Montag", "Dienstag", "Juni", "Jän"}


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    """Nothing that the guide itself says is in Latin letters, but for its categories."""
    categories = ["Museum", "Park", "Restaurant", "Cafe", "Church"] * 5
    places = pl.DataFrame({"category": categories}).with_row_index("row")
    places = places.with_columns(
        place_id=pl.format("p{}", "row"),
        name=pl.format("Место {}", "row"),
        lat=60.17 + pl.col("row") / 3000,
        lon=24.94,
        opening_hours=pl.when(pl.col("row") % 2 == 0).then(pl.lit("Mo-Fr 09:00-20:00; PH off")),
        wheelchair=pl.lit("yes"),
        website=pl.lit("example.org"),
        **{"name:de": pl.format("Τόπος {}", "row")},
    )
    guide = nextstop.Guide.create(tmp_path_factory.mktemp("languages") / "город", places.drop("row"))
    with serving(guide.path, "--exploration", 0) as running:
        yield running


def disguised(text):
    return (
        re.sub(r"(\{\w+\})|[^\W\d]", lambda found: found[1] or "ж", text)
        if isinstance(text, str)
        else list(map(disguised, text))
    )


def test_no_english_is_left_on_the_german_page(traveller):
    """German is replaced by a pseudo-language without Latin letters, so any that are left were never translated."""
    me = traveller("phone", "город", locale="de-AT", service_workers="block")
    page, words = me.page, page_words("de")
    words["words"] = {english: disguised(german) for english, german in words["words"].items()}
    page.route("**/languages/de.json", lambda route: route.fulfill(json=words))

    def without_latin_letters(route):  # the server's sentences
        body = route.request.post_data or ""
        assert '"lang":"de"' in body or "lang=de" in route.request.url
        route.continue_(
            url=route.request.url.replace("lang=de", "lang=ja"), post_data=body.replace('"de"', '"ja"') or None
        )

    page.route(re.compile(r"/(recommend|plan|edit)(\?|$)"), without_latin_letters)
    seen = set()

    def look(selector, then_close=False):
        expect(page.locator(selector).first).to_be_visible()
        seen.update(re.findall(r"[A-Za-zÀ-ÿ]{2,}", page.evaluate(_WORDS_ON_THE_PAGE)))
        if then_close:
            page.keyboard.press("Escape")
            expect(me.dialog).to_have_count(0)

    def open_each_dialog(scope):
        for opener in page.locator(f"{scope} [aria-haspopup=dialog]:visible").all():
            opener.click()
            look("dialog", then_close=True)

    me.arrive()
    look(".cards .summary")
    open_each_dialog(".explore")
    page.locator(".cards .summary").first.click()
    look(".about .labels")
    page.locator(".details .primary").click()
    look("dialog")
    page.locator("dialog .primary").click()
    look(".toast")
    page.locator("a[href='#history']").first.click()
    look(".entries")
    open_each_dialog(".view:not([hidden])")
    page.locator("a[href='#plan']").first.click()
    look(".plan-form")
    page.locator(".plan-form .primary").click()
    look(".stop")
    page.locator(".stop .summary").last.click()
    look(".stop .details")
    open_each_dialog(".view:not([hidden])")
    assert seen - _THE_SAME_IN_GERMAN - _GERMAN_DATES == set()


def test_the_browser_or_the_traveller_chooses_the_language(traveller):
    me = traveller("phone", "город", locale="de-DE")
    page = me.arrive().page
    card = page.get_by_role("list", name="Vorschläge").get_by_role("listitem").first
    expect(card.locator("b")).to_contain_text("Τόπος")
    expect(card.locator(".local-name")).to_contain_text("Место")
    expect(page.locator("html")).to_have_attribute("lang", "de")
    assert_usable(page)
    page.get_by_label("Sprache").select_option("ja")
    expect(page.get_by_role("list", name="おすすめ").locator("b").first).to_contain_text("Место")
    page.reload()
    expect(page.get_by_role("link", name="履歴")).to_be_visible()
