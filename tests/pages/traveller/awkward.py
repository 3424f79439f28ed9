"""The awkward text in the tests' town, and the check that a page stays usable with it."""

from support.browsing import faint_text, overflows, unnamed_controls

AWKWARD = ['<img src=x onerror="alert(1)">', 'L\'"Été" &amp; </b>', "🍜 Ramen 🎌", "金閣寺の庭", "مقهى النخيل"]
REVIEW = " ".join(AWKWARD)
SHUT = "Winter Pavilion"
HUGE = "Endless" + "W" * 900
NOON = "2031-06-04T12:00"


def assert_usable(page):
    for scheme in ("dark", "light"):
        page.emulate_media(color_scheme=scheme)
        assert faint_text(page) == []
    assert unnamed_controls(page) == []
    assert not overflows(page)
    assert page.locator("img:not([src^='/static/']), a[href^=javascript]").count() == 0
