"""Public transport: accuracy, checked plans and speed. Times are in processor seconds.

python benchmarks/transit.py reference MAP CSV FEED...    gaps to a table of door-to-door times
python benchmarks/transit.py plans MAP FEED [--count N]   N plans against the feed, and their time beside walking
python benchmarks/transit.py peer MAP FEED                beside cafein (pip install cafein)
python benchmarks/transit.py capital [--stops 10000]      a generated feed, with 500 stop times a stop
"""

import csv
import sys
import tempfile
import time
import zipfile
from collections import Counter
from collections.abc import Callable
from datetime import date, datetime, timedelta
from pathlib import Path
from resource import RUSAGE_SELF, getrusage
from subprocess import run
from typing import Any

import numpy as np
import polars as pl
from cyclopts import App

import nextstop

sys.path.append(str(Path(__file__).parents[1] / "tests"))
from support.feed_files import WEEKDAYS, on_a_line
from support.ride_checker import RideChecker

app = App(help=__doc__)
scratch = tempfile.TemporaryDirectory()
FOLDER = Path(scratch.name)


def least_seconds(job: Callable[[], Any], times: int = 3) -> float:
    spent = []
    for _ in range(times):
        began = time.process_time()
        job()
        spent.append(time.process_time() - began)
    return min(spent)


def a_tuesday(guide: nextstop.Guide) -> date:
    """Near the middle of the feed's dates."""
    first, last = (date.fromisoformat(guide.info()["transit"][0][end]) for end in ("first_day", "last_day"))
    middle = first + (last - first) // 2
    return middle - timedelta((middle.weekday() - 1) % 7)


@app.command
def reference(map_file: Path, table: Path, *feeds: Path) -> None:
    guide, gaps = nextstop.Guide.create(FOLDER / "guide", map_file, transit=feeds), []
    for row in csv.DictReader(table.read_text().splitlines()):
        ends = [(float(row[f"{end}_lat"]), float(row[f"{end}_lon"])) for end in ("from", "to")]
        journey = guide.journey(*ends, at=row["depart"], mode="transit")
        gaps.append((journey.minutes - float(row["minutes"]), ends, journey))
    sizes = np.abs([gap for gap, *_ in gaps])
    print(f"{len(gaps)} journeys: median gap {np.median(sizes):.2f} min, {np.mean(sizes <= 4):.1%} within 4")
    for gap, ends, journey in sorted(gaps, key=lambda each: -abs(each[0]))[:10]:
        legs = ", ".join(f"{leg.line or leg.mode} {leg.depart:%H:%M}-{leg.arrive:%H:%M}" for leg in journey.legs)
        print(f"{gap:+.1f} {ends} at {journey.at:%H:%M}: {legs}")


@app.command
def plans(map_file: Path, feed: Path, *, count: int = 1000) -> None:
    guide, checker = nextstop.Guide.create(FOLDER / "guide", map_file, transit=feed), RideChecker(feed)
    tuesday, places, rng = a_tuesday(guide), guide.loaded_version().snapshot.places, np.random.default_rng(0)
    centre = float(np.nanmedian(places.lat)), float(np.nanmedian(places.lon))
    for mode in ("walk", "transit"):
        print(f"Three days, {mode}: {least_seconds(lambda: guide.plan(centre, tuesday, 3, mode=mode), 4):.2f} s")  # noqa: B023
    seen = Counter[str]()
    for seed in range(count):
        start, booked = rng.choice(np.flatnonzero(places.located), 2)
        day, hour = tuesday + timedelta(int(rng.integers(-7, 7))), int(rng.integers(6, 15))
        options = {"from_": f"{hour}:{rng.integers(60):02}", "until": f"{min(24, hour + rng.integers(4, 13))}:00"}
        if seed % 3 == 0:
            options["bookings"] = [(places.ids[booked], f"{day}T{hour + 2:02}:30", 30)]
        needs = ["wheelchair"] * (seed % 10 == 1)
        plan = guide.plan(places.ids[start], day, mode="transit", seed=seed, needs=needs, time_limit=0.05, **options)
        faults = list(checker.plan_faults(plan.to_dict()))
        legs = [
            leg for day in plan.days for legs in (*(stop.legs for stop in day.stops), day.legs_back) for leg in legs
        ]
        seen.update(plans=1, stops=len(plan.days[0].stops), rides=sum(leg.is_ride for leg in legs), faults=len(faults))
        if faults:
            print(seed, *faults, sep="\n  ")
    print(dict(seen))


@app.command
def peer(map_file: Path, feed: Path) -> None:
    import cafein
    import geopandas

    from nextstop.geo.transit.preparing import prepare_transit
    from nextstop.importing.gtfs.feeds import read_feed
    from nextstop.importing.osm.streets import read_streets

    guide, walking = nextstop.Guide.create(FOLDER / "guide", map_file, transit=feed), {"walking_speed_kmph": 4.5}
    destination = guide.loaded_version().destination
    chosen = np.random.default_rng(0).choice(np.flatnonzero(destination.places.located), 100, replace=False)
    lat, lon = destination.places.lat[chosen].astype(float), destination.places.lon[chosen].astype(float)
    at = datetime.fromisoformat(f"{a_tuesday(guide)}T10:00").replace(tzinfo=destination.zone)
    points = geopandas.GeoDataFrame({"id": range(100)}, geometry=geopandas.points_from_xy(lon, lat), crs=4326)

    def theirs() -> Any:
        return cafein.TransportNetwork.from_gtfs([str(feed)], osm_pbf=str(map_file), max_walking_time=20, **walking)

    def ours() -> None:
        prepare_transit([read_feed(feed, lat, lon, None, [])], read_streets(map_file))

    network, limits = theirs(), {"max_rides": 4, "max_walking_time": 20} | walking
    jobs = {
        "Build": (ours, theirs),
        "100 by 100": (
            lambda: destination.travel("transit").times_at((lat, lon), (lat, lon), [at]),
            lambda: cafein.TravelTimeMatrix(network, points, points, f"{at:%Y-%m-%d %H:%M}", **limits),
        ),
    }
    for name, pair in jobs.items():
        own, other = map(least_seconds, pair)
        print(f"{name}: nextstop {own:.3f} s, cafein {other:.3f} s, {other / own:.1f} times")


def write_capital(path: Path, stops: int) -> None:
    """A grid of stops 300 m apart. Each line wanders through 25, and each of its 200 trips has times of its own."""
    rng, side, lines = np.random.default_rng(0), int(stops**0.5), stops // 10
    row, column = np.divmod(np.arange(side * side), side)
    steps = np.array([(0, 1), (1, 0), (0, -1), (-1, 0)])[
        (rng.integers(4, size=(lines, 1)) + rng.integers(2, size=(lines, 25))) % 4
    ]
    wandering = (rng.integers(side, size=(lines, 1, 2)) + steps.cumsum(axis=1)) % (2 * side - 2)
    called = np.minimum(wandering, 2 * side - 2 - wandering) @ (side, 1)
    trip = np.arange(200 * lines)
    seconds = pl.lit(
        pl.Series((18_000 + 330 * (trip % 200)[:, None] + rng.integers(50, 70, (len(trip), 25)).cumsum(axis=1)).ravel())
    )
    clock = pl.format(
        "{}:{}:{}", *(part.cast(pl.String).str.zfill(2) for part in (seconds // 3600, seconds // 60 % 60, seconds % 60))
    )
    calls = {
        "trip_id": trip.repeat(25),
        "stop_id": called[trip // 200].ravel(),
        "stop_sequence": np.tile(np.arange(25), len(trip)),
    }
    tables = {
        "agency": pl.DataFrame(on_a_line().rows["agency"]),
        "calendar": pl.DataFrame(
            {"service_id": 1, **dict.fromkeys(WEEKDAYS, 1), "start_date": 20300101, "end_date": 20301231}
        ),
        "stops": pl.DataFrame(
            {"stop_id": row * side + column, "stop_lat": 1 + 0.0027 * row, "stop_lon": 1 + 0.0027 * column}
        ),
        "routes": pl.DataFrame({"route_id": range(lines), "route_type": 3}),
        "trips": pl.DataFrame({"trip_id": trip, "route_id": trip // 200, "service_id": 1}),
        "stop_times": pl.DataFrame(calls).with_columns(arrival_time=clock, departure_time=clock),
    }
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, table in tables.items():
            archive.writestr(f"{name}.txt", table.write_csv())


@app.command
def capital(*, stops: int = 10_000) -> None:
    for size in (stops // 10, stops):
        run([sys.executable, __file__, "write", str(FOLDER / f"{size}.zip"), str(size)], check=True)
        run([sys.executable, __file__, "measure", str(FOLDER / f"{size}.zip")], check=True)


@app.command(show=False)
def measure(feed: Path) -> None:
    """In a process of its own, for its peak memory."""
    write_capital(FOLDER / "village.zip", 25)
    nextstop.Guide.create(FOLDER / "village", transit=FOLDER / "village.zip").journey(
        (1, 1), (1.01, 1.01), mode="transit"
    )
    seconds = least_seconds(lambda: nextstop.Guide.create(FOLDER / "guide", transit=feed), 1)
    guide, peak = nextstop.Guide.open(FOLDER / "guide"), getrusage(RUSAGE_SELF).ru_maxrss / 1e3
    stored = sum(file.stat().st_size for file in guide.path.rglob("transit-*/*")) / 1e6
    journey = least_seconds(lambda: guide.journey((1, 1), (1.08, 1.07), at="2030-03-05T10:00", mode="transit"))
    print(f"{feed.stem} stops: {seconds:.2f} s, peak {peak:.0f} MB, {stored:.0f} MB stored, journey {journey:.4f} s")


app.command(write_capital, name="write", show=False)

if __name__ == "__main__":
    app()
