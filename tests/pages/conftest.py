import re
from urllib.parse import urlsplit

import pytest
from playwright.sync_api import expect
from support.browsing import CHROMIUM, HOLD_LONG_WAITS, SIZES, chromium

_PATIENCE_MS = 120_000  # for hangs: on a busy machine a first plan may have to compile
_REPORT_VIOLATIONS = """addEventListener("securitypolicyviolation",
  (event) => console.error(`CSP: ${event.violatedDirective} ${event.blockedURI}`))"""
_ASK_BY_THE_PAGE_S_CLOCK = """{
  const send = fetch;
  const dated = (body) => body?.replace('"at":"now"', `"at":${JSON.stringify(new Date())}`);
  window.fetch = (url, options = {}) => send(url, { ...options, body: dated(options.body) });
}"""

expect.set_options(timeout=_PATIENCE_MS)


@pytest.fixture(scope="module")
def browser():
    """Closed after each file of tests, since Playwright keeps an event loop running in the main thread."""
    if CHROMIUM is None:
        pytest.skip("there is no chromium on the PATH")
    with chromium() as opened:
        yield opened


@pytest.fixture
def open_page(browser):
    """`open_page(size, **options of a browser context)` gives a new visitor's page.

    The test fails on a console error, an uncaught exception, a violation of the content security policy or a request to
    another host. Chromium logs each failed request as an error: name those that are meant, as `failures="429|ERR_"`.
    Waits of a second or more end only by `let_time_pass`. With `now`, the clock stands still, and lists are for then.
    """
    contexts, faults = [], []

    def open_(size="desktop", failures=None, now=None, **options):
        def on_console(message):
            meant = failures and re.match(f"Failed to load resource.*({failures})", message.text)
            if message.type == "error" and not meant:
                faults.append(f"{message.text} ({message.location['url']})")

        def on_request(request):
            if request.url.startswith("http") and urlsplit(request.url).hostname != "127.0.0.1":
                faults.append(f"a request to {request.url}")

        context = browser.new_context(**SIZES[size] | {"reduced_motion": "reduce", "locale": "en-GB"} | options)
        contexts.append(context)
        context.set_default_timeout(_PATIENCE_MS)
        if now:
            context.clock.set_fixed_time(now)
        context.add_init_script(f"{_REPORT_VIOLATIONS}; {HOLD_LONG_WAITS} {_ASK_BY_THE_PAGE_S_CLOCK if now else ''}")
        context.on("console", on_console)
        context.on("request", on_request)
        context.on("weberror", lambda uncaught: faults.append(uncaught.error.stack))
        return context.new_page()

    yield open_
    for context in contexts:
        context.close()
    assert not faults


@pytest.fixture(params=SIZES)
def size(request):
    return request.param
