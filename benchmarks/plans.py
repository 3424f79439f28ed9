"""How long a plan takes once the guide is open, whether it repeats, and whether a time limit is kept.

    python benchmarks/plans.py CITY MAP [--train]

CITY is a folder with places.csv and visits.parquet. MAP is an .osm.pbf file, along whose streets generated places
with opening hours are scattered.
"""

import argparse
import tempfile
from pathlib import Path
from statistics import median
from time import perf_counter

import numpy as np
import polars as pl

import nextstop
from nextstop.importing.osm.streets import read_streets
from nextstop.synthetic.city import generate_places

HOURS = [None, "Tu-Su 10:00-18:00; PH off", "09:00-13:00,15:00-19:00", "Mo-Sa 11:00-23:00", "sunrise-sunset"]
FIRST_DAY = "2027-04-03"


def scattered(path, map_file, count):
    streets, rng = read_streets(map_file), np.random.default_rng(0)
    nodes = rng.choice(np.flatnonzero(streets.land == 0), count)
    places = generate_places(count).with_columns(
        lat=streets.lat[nodes],
        lon=streets.lon[nodes],
        importance=rng.random(count) ** 4,
        opening_hours=pl.Series([HOURS[number] for number in rng.integers(len(HOURS), size=count)]),
    )
    guide = nextstop.Guide.create(path, map_file)
    guide.add(places)
    return guide, (places["lat"].median(), places["lon"].median())


def timed(guide, start, days, **options):
    began = perf_counter()
    plan = guide.plan(start, FIRST_DAY, days, **options)
    return perf_counter() - began, plan


def report(name, guide, start, bookmarks):
    first, plan = timed(guide, start, 3)
    print(f"{name}: {guide.info()['places']:,} places; the guide's first plan takes {first:.2f} s")
    for days, options in ((1, {}), (3, {}), (3, {"mode": "drive", "until": "22:00"}), (14, {})):
        runs = [timed(guide, start, days, **options) for _ in range(3)]
        stops, same = sum(len(day.stops) for day in runs[0][1].days), all(run[1] == runs[0][1] for run in runs)
        print(f"  {days:2} days {options or ''}: {median(run[0] for run in runs):.2f} s, {stops} stops, same: {same}")
    seconds, plan = timed(guide, start, 14, bookmarks=bookmarks, only=True)
    print(f"  14 days of 1,000 bookmarks: {seconds:.2f} s, {sum(len(day.stops) for day in plan.days)} stops")
    for days, limit in ((3, 0.1), (3, 0.25), (3, 1), (14, 0.25), (14, 1)):
        longest = max(timed(guide, start, days, time_limit=limit)[0] for _ in range(3))
        print(f"  {days:2} days within {limit} s: at most {longest:.3f} s ({longest / limit - 1:+.0%})")


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("city", type=Path)
    parser.add_argument("map", type=Path)
    parser.add_argument("--train", action="store_true", help="train the city's guide first")
    arguments = parser.parse_args()
    with tempfile.TemporaryDirectory() as name:
        folder, places = (
            Path(name),
            pl.read_csv(arguments.city / "places.csv", schema_overrides={"place_id": pl.String}),
        )
        guide = nextstop.Guide.create(folder / "city", places, arguments.city / "visits.parquet")
        if arguments.train:
            guide.train()
        report(arguments.city.name, guide, (places["lat"].median(), places["lon"].median()), places["place_id"][:1000])
        for count in (5_000, 50_000):
            guide, start = scattered(folder / str(count), arguments.map, count)
            report("generated, with streets", guide, start, [f"p{number}" for number in range(1000)])


if __name__ == "__main__":
    main()
