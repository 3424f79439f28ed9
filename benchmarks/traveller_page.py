"""Time the traveller's page in Chromium, at a phone's size and without a GPU, from an action to the new list.

python benchmarks/traveller_page.py GUIDE...           guides of your own
python benchmarks/traveller_page.py --places 50000     a generated city
"""

import argparse
import sys
import tempfile
from pathlib import Path
from statistics import median

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))
from support.browsing import SIZES, chromium
from support.servers import serving
from support.travelling import Traveller

import nextstop
from nextstop.synthetic.city import generate_places

RUNS = 5
# The page announces each list once it has drawn it.
_WATCH = """
addEventListener("click", (event) => (window.began = event.timeStamp), true);
window.began = 0;
window.took = [];
new MutationObserver((changes) => {
  if (changes.some(({ target }) => target.id === "announcer"))
    requestAnimationFrame(() => took.push(performance.now() - began));
}).observe(document, { childList: true, subtree: true });
"""
_KILOBYTES = """performance.getEntriesByType("resource").filter(({ name }) => name.includes("/static/"))
  .reduce((sum, entry) => sum + entry.encodedBodySize, 0) / 1000"""


def one_visit(me: Traveller) -> dict[str, float]:
    def millis(action, *arguments) -> float:
        me.list_after(action, *arguments)
        return me.page.wait_for_function("() => took.pop()").json_value()

    me.page.add_init_script(_WATCH)
    figures = {"first list, ms": millis(me.arrive), "none of these, ms": millis(me.press, "None of these")}
    with me.answer_to("/feedback"):
        me.cards.first.get_by_role("button").click()
    me.press("Been here")
    return figures | {"a visit, ms": millis(me.press, "Mark as visited"), "files, kB": me.page.evaluate(_KILOBYTES)}


def measure(guide: Path) -> None:
    with serving(guide, "--workers", 1) as server, chromium() as browser:
        runs = []
        for _ in range(RUNS):
            with browser.new_context(**SIZES["phone"], reduced_motion="reduce") as empty_cache:
                runs.append(one_visit(Traveller(empty_cache.new_page(), server, server.name)))
    print(f"{guide.name}: " + "; ".join(f"{name} {median(run[name] for run in runs):.0f}" for name in runs[0]))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("guides", nargs="*", type=Path)
    parser.add_argument("--places", type=int)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.places:
            arguments.guides.append(
                nextstop.Guide.create(Path(folder) / "city", generate_places(arguments.places)).path
            )
        for guide in arguments.guides:
            measure(guide)


if __name__ == "__main__":
    main()
