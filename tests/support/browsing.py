"""Chromium, and checks of a page that is open in it."""

import shutil
from contextlib import contextmanager

from playwright.sync_api import sync_playwright

# The headless shell is the same engine, and opens a page for much less.
CHROMIUM = next(filter(None, map(shutil.which, ["chromium-headless-shell", "chromium", "chromium-browser"])), None)
SIZES = {
    "phone": {"viewport": {"width": 390, "height": 844}, "has_touch": True, "is_mobile": True},
    "desktop": {"viewport": {"width": 1360, "height": 860}},
}
_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
]

# Messages expire, requests are retried and the page gives up on them after some seconds. A test must not race these.
HOLD_LONG_WAITS = """{
  const [held, set, clear] = [new Map(), setTimeout, clearTimeout];
  window.setTimeout = (then, ms, ...rest) => {
    if (!(ms >= 1000)) return set(then, ms, ...rest);
    const id = set(() => {});
    held.set(id, then);
    return id;
  };
  window.clearTimeout = (id) => held.delete(id) || clear(id);
  window.endLongWaits = () => [...held].forEach(([id, then]) => held.delete(id) && then());
  AbortSignal.timeout = () => new AbortController().signal;
}"""

# WCAG's ratio for each visible text, against the backgrounds of its ancestors laid over one another.
_FAINT_TEXT = """() => {
  const paint = new OffscreenCanvas(1, 1).getContext("2d", { willReadFrequently: true });
  const luminance = (layers) => {
    for (const layer of ["#fff", ...layers]) { paint.fillStyle = layer; paint.fillRect(0, 0, 1, 1); }
    const [r, g, b] = [...paint.getImageData(0, 0, 1, 1).data].map((value) => value / 255)
      .map((value) => (value <= 0.04045 ? value / 12.92 : ((value + 0.055) / 1.055) ** 2.4));
    return 0.2126 * r + 0.7152 * g + 0.0722 * b;
  };
  const faint = [];
  for (const element of document.body.querySelectorAll("*")) {
    const text = [...element.childNodes].filter((node) => node.nodeType === 3).map((node) => node.data).join("").trim();
    const words = text || element.value || element.placeholder;
    if (!words || !element.checkVisibility() || element.closest(":disabled, .visually-hidden, option")) continue;
    if (element.matches("[type=radio], [type=checkbox]")) continue;
    const layers = [];
    for (let above = element; above; above = above.parentElement)
      layers.unshift(getComputedStyle(above).backgroundColor);
    const style = getComputedStyle(element, text || element.value ? null : "::placeholder");
    const ink = element.ownerSVGElement ? style.fill : style.color;
    const [back, front] = [luminance(layers), luminance([...layers, ink])];
    const ratio = (Math.max(back, front) + 0.05) / (Math.min(back, front) + 0.05);
    if (ratio < 4.5) faint.push(`${ratio.toFixed(2)}: ${words}`);
  }
  return faint;
}"""


@contextmanager
def chromium():
    with sync_playwright() as playwright, playwright.chromium.launch(executable_path=CHROMIUM, args=_QUIET) as browser:
        yield browser


def let_time_pass(page):
    """End the waits that `HOLD_LONG_WAITS` holds."""
    page.evaluate("endLongWaits()")


def faint_text(page):
    """The visible texts with a contrast below 4.5 to 1."""
    return page.evaluate(_FAINT_TEXT)


def unnamed_controls(page):
    """The roles of the controls for which a screen reader is given no name."""
    roles = {"button", "link", "textbox", "searchbox", "combobox", "radio", "checkbox", "tab", "dialog", "spinbutton"}
    nodes = page.context.new_cdp_session(page).send("Accessibility.getFullAXTree")["nodes"]
    controls = [node for node in nodes if not node["ignored"] and node["role"]["value"] in roles]
    return [node["role"]["value"] for node in controls if not node["name"]["value"].strip()]


def overflows(page):
    """Whether the page scrolls sideways."""
    return page.evaluate("document.documentElement.scrollWidth > document.documentElement.clientWidth")
