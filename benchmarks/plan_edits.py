"""Random operations on saved plans, checked by the test suite's independent checker; and how long an edit takes.

python benchmarks/plan_edits.py faults [--operations 10000] [--seed 0]
python benchmarks/plan_edits.py speed [MAP]
"""

import argparse
import sys
import tempfile
from collections import Counter, defaultdict
from datetime import date, timedelta
from importlib.resources import files
from pathlib import Path
from statistics import mean, median
from time import perf_counter, process_time

import nextstop
from nextstop.planning.solver import search

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from planning.edit_machine import run_edits
from planning.plan_checker import SETTINGS, Town
from planning.plan_towns import guide_of


def faults(folder, operations, seed):
    search.STEPS_PER_DAY = 4  # what is checked holds however short the search is
    towns, counts = [(town, guide_of(town, folder)) for town in map(Town, SETTINGS)], Counter()
    while counts.total() < operations:
        counts += run_edits(towns, 20, seed := seed + 1)
        print(f"{counts.total():,} so far", file=sys.stderr)
    print("operation  applied  refused")
    for name in sorted({name for name, _ in counts}):
        print(f"{name:9} {counts[name, True]:8,} {counts[name, False]:8,}")
    print(f"{counts.total():,} operations, and no fault")


def timed(work, *arguments, **options):
    wall, processor = perf_counter(), process_time()
    result = work(*arguments, **options)
    return result, (1000 * (perf_counter() - wall), 1000 * (process_time() - processor))


def edits_of(guide, plan, first_day):
    """Each is made to the same plan, and undone."""
    planned = [stop.place_id for day in plan.days for stop in day.stops]
    spare = [each.place_id for each in guide.recommend(at=None, kinds=["monument"], exclude=planned)]
    for number, day in enumerate(plan.days[:3], 1):
        if len(sights := [stop for stop in day.stops if not stop.meal]) < 3:
            continue
        first, second, last = sights[0].place_id, sights[1].place_id, sights[-1].place_id
        yield from ({"operation": name, "stop": second} for name in ("remove", "swap", "pin", "done", "missed"))
        yield from ({"operation": "swap", "stop": stop.place_id} for stop in day.stops if stop.meal)
        yield from ({"operation": "add", "place": place} for place in spare[number - 1 : number])
        yield {"operation": "move", "stop": last, "day": number % len(plan.days) + 1}
        yield {"operation": "reorder", "order": [second, first]}
        yield {"operation": "stay", "stop": second, "minutes": 100}
        yield {"operation": "hours", "day": number, "until": "16:00"}
        yield {"operation": "go_on", "done": [first], "now": f"{first_day + timedelta(number - 1)}T14:20"}


def speed(folder, map_file):
    guide = nextstop.Guide.create(folder / "guide", map_file)
    start, first_day = guide.loaded_version().directory.overview()["centre"], date.today() + timedelta(days=150)
    for days in (3, 3, 14):  # the first run loads everything
        plan = guide.plan(start, first_day, days, user="ann", save=True)
        afresh = [timed(guide.plan, start, first_day, days, user="ann")[1] for _ in range(3)]
        times = defaultdict(list)
        for edit in edits_of(guide, plan, first_day):
            edited, took = timed(guide.plans.edit, "ann", **edit)
            times[edit["operation"]].append(took)
            if edited.changes or (edited.applied and edited.problems):
                times["undo"].append(timed(guide.plans.edit, "ann", "undo")[1])
        whole = [median(column) for column in zip(*afresh, strict=True)]
        print(f"\n{days} days afresh: {whole[0]:.0f} ms, {whole[1]:.0f} ms of processor time")
        rows = {name: [median(column) for column in zip(*each, strict=True)] for name, each in times.items()}
        rows["mean"] = [mean(column) for column in zip(*rows.values(), strict=True)]
        for name, (wall, processor) in rows.items():
            print(f"  {name:8} {wall:6.1f} ms {wall / whole[0]:6.1%}   {processor:6.1f} ms {processor / whole[1]:6.1%}")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["faults", "speed"])
    parser.add_argument("map", nargs="?", default=str(files("nextstop") / "data/helsinki.osm.pbf"))
    parser.add_argument("--operations", type=int, default=10_000)
    parser.add_argument("--seed", type=int, default=0)
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        if arguments.what == "faults":
            faults(Path(folder), arguments.operations, arguments.seed)
        else:
            speed(Path(folder), arguments.map)


if __name__ == "__main__":
    main()
