"""Put generated requests to the planner, and let the independent checker of the test suite look for faults.

python benchmarks/plan_faults.py [--requests 1000] [--first 0]
"""

import argparse
import sys
import tempfile
from collections import Counter
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "tests"))

from planning.plan_checker import SETTINGS, Town
from planning.plan_towns import checked_plan, guide_of


def coverage(request, plan):
    """What the hard cases came to, so that a run without any shows."""
    stops = [(day["date"], stop) for day in plan["days"] for stop in day["stops"]]
    return {
        "requests": 1,
        "planned again": "previous" in request,
        "days": len(plan["days"]),
        "stops": len(stops),
        "stops with known hours": sum(stop["open"] is True for _, stop in stops),
        "stops past midnight": sum(stop["leave"][:10] > day for day, stop in stops),
        "days across a clock change": sum(day["depart"][-6:] != day["back"][-6:] for day in plan["days"]),
        "places that no street reaches": sum("no street" in each["reason"] for each in plan["skipped"]),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("--requests", type=int, default=1000)
    parser.add_argument("--first", type=int, default=0, help="the first request's seed")
    arguments = parser.parse_args()
    totals = Counter()
    with tempfile.TemporaryDirectory() as folder:
        towns = [(town, guide_of(town, Path(folder))) for town in map(Town, SETTINGS)]
        for seed in range(arguments.first, arguments.first + arguments.requests):
            town, guide = towns[seed % len(towns)]
            request, plan, faults = checked_plan(town, guide, seed)
            totals.update(coverage(request, plan) | {"faults": len(faults)})
            for fault in faults:
                print(f"{town.name}, request {seed}: {fault}")
    for name, total in totals.items():
        print(f"{total:7,} {name}")
    return 1 if totals["faults"] else 0


if __name__ == "__main__":
    sys.exit(main())
