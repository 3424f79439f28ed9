"""The main journeys in Firefox, which Playwright cannot drive as Debian builds it."""

import shutil
import socket

import pytest
from marionette_driver import By, Wait
from marionette_driver.errors import MarionetteException
from marionette_driver.marionette import Marionette

FIREFOX = shutil.which("firefox-esr") or shutil.which("firefox")
# Every request but those to this machine goes to a proxy that is not there.
_OFF_THE_NETWORK = {"network.proxy.type": 1, "network.proxy.socks": "127.0.0.1", "network.proxy.socks_port": 1}


@pytest.fixture
def firefox(tmp_path):
    if FIREFOX is None:
        pytest.skip("there is no firefox on the PATH")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    log, options = str(tmp_path / "gecko.log"), {"headless": True, "startup_timeout": 300}
    driver = Marionette(
        bin=FIREFOX, port=port, prefs=_OFF_THE_NETWORK, gecko_log=log, workspace=str(tmp_path), **options
    )
    driver.start_session()
    yield driver
    driver.cleanup()


def test_exploring_planning_changing_and_erasing(firefox, server):
    def until(condition):
        return Wait(firefox, 120, ignored_exceptions=MarionetteException).until(lambda _: condition())

    def press(words, within=""):
        until(
            lambda: (
                firefox.find_element(
                    By.XPATH, f"{within}//*[self::button or self::a][normalize-space()='{words}']"
                ).click()
                or True
            )
        )

    def texts(selector):
        return firefox.execute_script(
            "return [...document.querySelectorAll(arguments[0])].map((each) => each.textContent)", [selector]
        )

    def open_first(selector):
        until(lambda: firefox.find_element(By.CSS_SELECTOR, f"{selector} .summary").click() or True)

    firefox.navigate(f"{server.url}/?guide=town")
    press("Now")
    until(lambda: firefox.find_element(By.XPATH, "//dialog//button[contains(., 'Any time')]").click() or True)
    until(lambda: "Any time" in texts(".picker") and not texts("dialog, .results[aria-busy]"))
    first = until(lambda: texts(".cards b"))[0]
    open_first(".cards")
    press("Been here")
    press("Mark as visited")
    until(lambda: texts(".cards b") and first not in texts(".cards b"))

    press("Plan", "//nav")
    day = until(lambda: firefox.find_element(By.CSS_SELECTOR, ".plan-form input[type=date]"))
    firefox.execute_script(
        "arguments[0].value = '2099-06-02'; arguments[0].dispatchEvent(new Event('input', {bubbles: true}))", [day]
    )
    press("Make my plan")
    stops = until(lambda: texts(".day.shown .stop b"))
    assert len(until(lambda: texts(".map-pin:not(.map-pin-small)"))) > 2
    open_first(".day.shown")
    press("Remove")
    until(lambda: texts(".day.shown .stop b") == stops[1:])
    press("Undo")
    until(lambda: texts(".day.shown .stop b") == stops)

    press("History", "//nav")
    assert until(lambda: texts("[aria-label=Visits] b")) == [first]
    press("Erase everything")
    press("Erase", "//dialog")
    until(lambda: "No visits yet" in (texts("h3") or []))  # None while the page reloads
