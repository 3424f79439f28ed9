"""Take traveller.png: the demo's plan on a desktop, beside its suggestions on a phone.

nextstop demo --no-serve --keep helsinki
python docs/images/take_traveller.py helsinki
"""

import sys
from base64 import b64encode
from io import BytesIO
from pathlib import Path

from PIL import Image

sys.path.insert(0, str(Path(__file__).parents[2] / "tests"))
from support.browsing import SIZES, chromium
from support.servers import serving
from support.travelling import Traveller

DENSITY = 1.5
DAY = "2027-06-05"
FRAME = """
<body style="margin: 0; display: flex; gap: 28px; align-items: center; justify-content: center; height: 100vh;
             background: #f1e9df">
  <img src="data:image/png;base64,{}" width="1160" style="border-radius: 16px; box-shadow: 0 0 0 1px #d8cdbf">
  <img src="data:image/png;base64,{}" width="376" style="border: 8px solid #1c1b19; border-radius: 40px">
</body>"""


def at_the_hotel(browser, server, size, width, height):
    options = {"viewport": {"width": width, "height": height}, "locale": "en-GB", "reduced_motion": "reduce"}
    page = browser.new_context(**SIZES[size] | options, device_scale_factor=DENSITY).new_page()
    page.clock.set_fixed_time(f"{DAY}T08:00+03:00")
    me = Traveller(page, server, server.name)
    me.list_after(me.arrive)
    me.press("From the centre")
    me.list_after(me.pick, "Hotel Kämp")
    return me


def picture(page):
    page.mouse.move(0, 0)
    page.evaluate("document.activeElement.blur()")
    page.wait_for_selector(".map[aria-busy=false]")
    page.wait_for_timeout(500)
    return b64encode(page.screenshot()).decode()


def plan(me):
    me.go_to("Plan")
    me.press("More days")
    me.page.get_by_label("Set out").fill("10:00")
    me.plan_after(me.press, "Make my plan")
    me.page.wait_for_selector(".map-route")
    return picture(me.page)


def suggestions(me):
    me.ask_for_time(f"{DAY}T11:00")
    return picture(me.page)


def main(guide):
    with serving(guide, "--exploration", 0) as server, chromium() as browser:
        desktop = plan(at_the_hotel(browser, server, "desktop", 1160, 816))
        phone = suggestions(at_the_hotel(browser, server, "phone", 376, 800))
        frame = browser.new_page(viewport={"width": 1644, "height": 880}, device_scale_factor=DENSITY)
        frame.set_content(FRAME.format(desktop, phone))
        whole = Image.open(BytesIO(frame.screenshot())).convert("RGB")
    small = whole.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=2, dither=Image.Dither.NONE)
    small.save(Path(__file__).with_name("traveller.png"), optimize=True)


if __name__ == "__main__":
    main(sys.argv[1])
