"""Time imports, each in a process of its own, from the first byte read to the guide on disk.

python benchmarks/import_speed.py cities FOLDER nyc italy    each city's places.csv and visits.parquet, and as CSV
python benchmarks/import_speed.py yelp FOLDER --gigabytes 5  a generated Yelp-shaped file, beside plain scans of it
"""

import argparse
import json
import multiprocessing
import random
import re
import string
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import polars as pl

BUSINESSES, VISITORS = 150_000, 2_000_000
CITY_SHARE_OF_BUSINESSES, CITY_SHARE_OF_REVIEWS = 0.10, 0.14  # about Philadelphia's in the 2022 data set


def write_yelp(businesses: Path, reviews: Path, size: float) -> None:
    """Reviews of about 570 characters, each different; one in twenty has a letter outside ASCII."""
    rng = random.Random(0)

    def new_id() -> str:
        return "".join(rng.choices(string.ascii_letters + string.digits + "-_", k=22))

    ids, in_city = [new_id() for _ in range(BUSINESSES)], int(CITY_SHARE_OF_BUSINESSES * BUSINESSES)
    with businesses.open("w") as file:
        for number, business in enumerate(ids):
            city = "Philadelphia" if number < in_city else "Elsewhere"
            where = {"city": city, "latitude": rng.gauss(39.95, 0.03), "longitude": rng.gauss(-75.16, 0.03)}
            hours = dict.fromkeys(["Monday", "Friday", "Sunday"], f"{rng.randrange(6, 12)}:0-{rng.randrange(15, 23)}:0")
            details = {"stars": 4.0, "review_count": 9, "is_open": 1, "categories": "Food, Delis", "hours": hours}
            print(json.dumps({"business_id": business, "name": new_id(), **where, **details}), file=file)
    words = ["".join(rng.choices(string.ascii_lowercase, k=rng.randrange(2, 8))) for _ in range(20_000)] + [r"\n\n"]
    prose = " ".join(rng.choices(words, [1 / rank for rank in range(1, len(words))] + [0.1], k=8_000_000))
    stem, number, written = new_id()[:14], 0, 0
    with reviews.open("w", encoding="utf-8") as file:
        while written < size:
            number, start = number + 1, rng.randrange(len(prose) - 2000)
            text = prose[start : start + rng.randrange(90, 1050)].strip("\\") + ("" if number % 20 else " café")
            business = (
                rng.randrange(in_city) if rng.random() < CITY_SHARE_OF_REVIEWS else rng.randrange(in_city, len(ids))
            )
            when = time.strftime("%Y-%m-%d %H:%M:%S", time.gmtime(rng.randrange(1_100_000_000, 1_640_000_000)))
            written += file.write(
                f'{{"review_id":"{number:08x}{stem}","user_id":"{int(VISITORS * rng.random() ** 8):08x}{stem}",'
                f'"business_id":"{ids[business]}","stars":{number % 5 + 1}.0,"useful":0,"funny":0,"cool":0,'
                f'"text":"{text}","date":"{when}"}}\n'
            )


def importing(places: Path, visits: Path, city: str | None = None) -> Callable[[], object]:
    import nextstop

    with tempfile.TemporaryDirectory() as folder:  # loads the libraries and the compiled kernels
        one = {"user_id": ["u"], "place_id": ["p"], "time": ["2024-03-14"], "lat": [40.0], "lon": [-75.0]}
        nextstop.Guide.create(folder, visits=pl.DataFrame(one))

    def run() -> object:
        reading = []

        def progress(stage: str, done: float) -> None:
            if stage == "Reading visits":
                reading.append(time.perf_counter())

        with tempfile.TemporaryDirectory() as folder:
            kept = nextstop.Guide.create(folder, places, visits, city=city, progress=progress).info()["visits"]
        return f"{kept:,} visits, read and checked in {reading[-1] - reading[0]:.2f} s"

    return run


def polars_scan(reviews: Path) -> Callable[[], object]:
    """Counting each column's values parses every field, and does next to nothing with it."""
    return lambda: f"{pl.scan_ndjson(reviews).select(pl.all().count()).collect(engine='streaming').width} columns"


def duckdb_scan(reviews: Path) -> Callable[[], object]:
    import duckdb

    duckdb.execute("set enable_progress_bar = false")
    query = "select count(columns(*)) from read_ndjson(?)"
    return lambda: f"{len(duckdb.execute(query, [str(reviews)]).fetchone())} columns"


def duckdb_filter(businesses: Path, reviews: Path) -> Callable[[], object]:
    """The core of an import with none of its checks: the city's reviews, by time, in a Parquet file."""
    import duckdb

    duckdb.execute("set enable_progress_bar = false")
    query = """
        copy (
            from read_ndjson($reviews)
            where business_id in (select business_id from read_ndjson($businesses) where city = 'Philadelphia')
            order by date
        ) to $target (compression lz4)
    """

    def run() -> object:
        with tempfile.TemporaryDirectory() as folder:
            paths = {"reviews": str(reviews), "businesses": str(businesses), "target": f"{folder}/visits.parquet"}
            return f"{duckdb.execute(query, paths).fetchone()[0]:,} visits"

    return run


def _timed(prepare: Callable[..., Callable[[], object]], *arguments: object) -> str:
    run = prepare(*arguments)
    start = time.perf_counter()
    result = run()
    seconds = time.perf_counter() - start
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())
    return f"{seconds:6.2f} s  {int(peak[1]) * 1024 / 1e9:5.2f} GB at the peak  {result}"


def report(name: str, prepare: Callable[..., Callable[[], object]], *arguments: object) -> None:
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        print(f"{name:28}", pool.submit(_timed, prepare, *arguments).result(), flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("what", choices=["cities", "yelp"])
    parser.add_argument("folder", type=Path, help="of cities; or where the generated files are kept between runs")
    parser.add_argument("cities", nargs="*")
    parser.add_argument("--gigabytes", type=float, default=5)
    parser.add_argument("--repeats", type=int, default=3)
    args = parser.parse_args()
    if args.what == "cities":
        for city in args.cities:
            places, visits = args.folder / city / "places.csv", args.folder / city / "visits.parquet"
            with tempfile.TemporaryDirectory() as folder:
                pl.read_parquet(visits).write_csv(as_csv := Path(folder) / "visits.csv")
                for _ in range(args.repeats):
                    report(f"{city}, Parquet", importing, places, visits)
                    report(f"{city}, CSV", importing, places, as_csv)
        return
    businesses, reviews = args.folder / "business.json", args.folder / f"review-{args.gigabytes:g}GB.json"
    if not reviews.exists():
        args.folder.mkdir(parents=True, exist_ok=True)
        write_yelp(businesses, reviews, args.gigabytes * 1e9)
    for _ in range(args.repeats):
        report("Polars, scan", polars_scan, reviews)
        report("DuckDB, scan", duckdb_scan, reviews)
        report("DuckDB, city to Parquet", duckdb_filter, businesses, reviews)
        report("nextstop import --city", importing, businesses, reviews, "Philadelphia")


if __name__ == "__main__":
    main()
