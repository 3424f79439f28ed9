"""Time the map in Chromium, without a GPU: what a view fetches, how long it takes to paint, and frames in a drag.

python benchmarks/map_page.py GUIDE...           guides of your own
python benchmarks/map_page.py --places 50000     a generated city without streets
"""

import argparse
import sys
import tempfile
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from pages.bare_map import open_map
from support.browsing import SIZES, chromium
from support.servers import serving

import nextstop
from nextstop.synthetic.city import generate_places

ZOOMS = (10, 12, 14, 15, 17)
_LOOK = """async ([centre, zoom]) => {
  const painted = () => new Promise((done) => new MutationObserver((_, observer) => {
    if (element.ariaBusy === "true") return;
    for (const canvas of element.querySelectorAll("canvas")) createImageBitmap(canvas, 0, 0, 1, 1);  // rasterises it
    observer.disconnect();
    requestAnimationFrame(() => done(performance.now()));
  }).observe(element, { attributeFilter: ["aria-busy"] }));
  const timed = async (move) => {
    const [end, start] = [painted(), performance.now()];
    move();
    return (await end) - start;
  };
  performance.clearResourceTimings();
  const first = await timed(() => leaflet.setView(centre, zoom, { animate: false }));
  const bytes = performance.getEntriesByType("resource").reduce((sum, entry) => sum + entry.encodedBodySize, 0);
  return [bytes / 1000, first, await timed(() => leaflet.panBy([1, 0], { animate: false }))];
}"""
_COUNT_FRAMES = """() => {
  const frames = (window.frames_ = []);
  const tick = (now) => window.frames_ === frames && (frames.push(now), requestAnimationFrame(tick));
  requestAnimationFrame(tick);
}"""


def frames_in_a_drag(page) -> np.ndarray:
    page.mouse.move(30, 400)
    page.mouse.down()
    page.evaluate(_COUNT_FRAMES)
    page.mouse.move(380, 300, steps=90)
    frames = np.diff(page.evaluate("frames_"))
    page.mouse.up()
    page.wait_for_selector("[aria-busy=false]")
    return frames


def measure(guide: Path) -> None:
    with serving(guide, "--rate-factor", 0) as server, chromium() as browser:
        summary = server.client().get(f"{server.url}/v1/guides/{server.name}").json()
        for size, density in (("phone", 2), ("desktop", 1)):
            page = browser.new_context(**SIZES[size], device_scale_factor=density, reduced_motion="reduce").new_page()
            open_map(page, server)
            looks, frames = [], []
            for zoom in ZOOMS:
                looks.append(page.evaluate(_LOOK, [summary["centre"], zoom]))
                frames.extend(frames_in_a_drag(page))
            kilobytes, first, again = np.max(looks, axis=0)
            print(
                f"{guide.name}, {summary['places']:,} places, {size}, the worst of {len(ZOOMS)} zooms: "
                f"{kilobytes:.0f} kB and {first:.0f} ms for a new view, {again:.0f} ms to paint it again; frames in a "
                f"drag: median {np.median(frames):.0f} ms, 99th percentile {np.percentile(frames, 99):.0f} ms"
            )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("guides", type=Path, nargs="*")
    parser.add_argument("--places", type=int)
    args = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if args.places:
            args.guides.append(nextstop.Guide.create(Path(folder) / "generated", generate_places(args.places)).path)
        for guide in args.guides:
            measure(guide)


if __name__ == "__main__":
    main()
