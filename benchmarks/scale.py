"""The figures of docs/scale.md: import, training and requests from a city to ten countries, and what workers share."""

import argparse
import atexit
import json
import os
import shutil
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

import numpy as np
import polars as pl
import psutil
from loky import ProcessPoolExecutor
from scale_country import write_country

import nextstop
from nextstop.ranking.list_request import ListRequest
from nextstop.ranking.listing import Listing
from nextstop.signals.crowd import Crowd

REQUESTS, PASSES = 300, 3
FURTHER_GUIDES = 10
HOARDER, HOARD = "hoarder", 10_000


def command(*arguments: object) -> dict[str, float]:
    """Of a whole `nextstop` process, start-up included."""
    started = time.perf_counter()
    child = subprocess.Popen([sys.executable, "-m", "nextstop", *map(str, arguments)], stdout=subprocess.DEVNULL)
    _, status, usage = os.wait4(child.pid, 0)
    if status:
        sys.exit(f"nextstop {arguments[0]} failed")
    seconds, cpu = time.perf_counter() - started, usage.ru_utime + usage.ru_stime
    return {"s": round(seconds, 1), "cpu_s": round(cpu, 1), "gb": round(usage.ru_maxrss / 2**20, 2)}


def millis(ask: Callable[[str], object], users: list[str]) -> float:
    """The median over visitors of each one's quickest time, which other work on the machine disturbs least."""
    seconds = np.full(len(users), np.inf)
    for index, user in [*enumerate(users)] * PASSES:
        started = time.perf_counter()
        ask(user)
        seconds[index] = min(seconds[index], time.perf_counter() - started)
    return round(1000 * float(np.median(seconds)), 3)


def some_visitors(guide: nextstop.Guide, count: int = REQUESTS) -> list[str]:
    users = guide.loaded_version().snapshot.users
    return [users[user] for user in np.random.default_rng(0).integers(len(users), size=count).tolist()]


def requests(guide: nextstop.Guide, users: list[str]) -> dict[str, float]:
    ends = [place.place_id for place in guide.recommend(k=2, at=None)]
    figures = {
        "recommend_ms": millis(guide.recommend, users),
        "revisits_ms": millis(lambda user: guide.recommend(user, revisits=True), users),
        "route_ms": millis(lambda user: guide.route(*ends, 5, user=user), users[:20]),
    }
    if guide.info()["ratings"]:
        figures["stars_ms"] = millis(lambda user: guide.stars(ends, user), users)
    if guide.loaded_version().snapshot.places.located.any():
        figures["within_km_ms"] = millis(lambda user: guide.recommend(user, visited=ends[0], within_km=3), users)
        figures["plan_ms"] = millis(lambda user: guide.plan(ends[0], "2027-04-03", user=user), users[:3])
    return figures


def build(city: Path, guide: Path, visits: Path | None = None) -> dict[str, object]:
    files = "--places", city / "places.csv", "--visits", visits or city / "visits.parquet"
    return {"import": command("import", guide, *files), "train": command("train", guide)}


def size(city: Path, work: Path) -> dict[str, object]:
    figures = build(city, work / city.name)
    guide = nextstop.Guide.open(work / city.name)
    figures["folder_mb"] = sum(file.stat().st_size for file in guide.path.rglob("*")) >> 20
    return figures | requests(guide, some_visitors(guide))


def hoarder(city: Path, work: Path) -> dict[str, object]:
    """The city with one more visitor, who also made an even sample of its visits."""
    visits, folder = pl.read_parquet(city / "visits.parquet"), work / f"{city.name}-{HOARDER}"
    hoard = visits.gather_every(len(visits) // HOARD).head(HOARD).with_columns(user_id=pl.lit(HOARDER))
    pl.concat([visits, hoard]).write_parquet(work / "hoard.parquet")
    figures = build(city, folder, work / "hoard.parquet")
    guide = nextstop.Guide.open(folder)
    return figures | {"theirs": requests(guide, [HOARDER] * 20), "others": requests(guide, some_visitors(guide))}


def lists(city: Path, work: Path) -> dict[str, object]:
    guide = nextstop.Guide.open(work / city.name)
    figures = command("export", guide.path, "--lists", work / "lists.parquet", "--overwrite")
    return figures | {"visitors": guide.info()["users"]}


def log(city: Path, work: Path) -> dict[str, object]:
    """What a list of ten adds to the SQLite log, indexes included."""
    guide = nextstop.Guide.open(shutil.copytree(work / city.name, work / f"{city.name}-logged"))
    users = some_visitors(guide, 5000)
    for user in users:
        guide.live.offer(user)
    guide.close()
    stored = sum(file.stat().st_size for file in guide.path.rglob("*.sqlite"))
    shutil.rmtree(guide.path)
    return {"bytes_a_list": stored // len(users)}


def pool(city: Path, work: Path) -> dict[str, object]:
    """The share of a list of ten that stays the same if the shortlist weighs every place."""
    guide = nextstop.Guide.open(work / city.name)
    loaded = guide.loaded_version()
    pooled = loaded.recommender
    whole = replace(pooled, crowd=Crowd.from_bundle(pooled.crowd.arrays._asdict()))
    lists = [
        [
            {place.place_id for place in Listing(each, loaded.context(user), ListRequest()).suggestions()}
            for each in (pooled, whole)
        ]
        for user in some_visitors(guide)
    ]
    return {"same": round(float(np.mean([len(ours & theirs) / 10 for ours, theirs in lists])), 4)}


def memory(city: Path, work: Path, workers: int = 4) -> dict[str, object]:
    """Of each of some processes that have answered many requests, in MB. PSS counts a shared page once in all."""
    pools = [ProcessPoolExecutor(1) for _ in range(workers)]
    for pool in pools:
        pool.submit(_answer, work / city.name).result()
    usage = [pool.submit(_memory).result() for pool in pools]
    figures = {kind: round(np.mean([each[kind] for each in usage]) / 2**20) for kind in ("rss", "pss", "uss")}
    for _ in range(FURTHER_GUIDES):
        pools[0].submit(_answer, work / city.name, 50).result()
    more = pools[0].submit(_memory).result()
    further = {kind: (more[kind] - usage[0][kind]) / FURTHER_GUIDES for kind in ("uss", "files")}
    return figures | {"further_guide_mb": round(further["uss"] / 2**20, 1), "further_guide_files": further["files"]}


def _answer(path: Path, requests: int = 5000) -> None:
    guide = nextstop.Guide.open(path)
    atexit.register(guide.close)  # until then it stays mapped
    for user in some_visitors(guide, requests):
        guide.recommend(user)


def _memory() -> dict[str, int]:
    return psutil.Process().memory_full_info()._asdict() | {"files": psutil.Process().num_fds()}


MEASURES = {measure.__name__: measure for measure in (size, hoarder, lists, log, pool, memory)}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("measure", choices=MEASURES, help="all but hoarder use the guides that size leaves")
    parser.add_argument("cities", type=Path, help="the folder of cities")
    parser.add_argument("work", type=Path, help="a folder for the guides")
    parser.add_argument("names", nargs="+", help="of cities, or x1, x10 and so on for generated countries")
    args = parser.parse_args()
    args.work.mkdir(parents=True, exist_ok=True)
    for name in args.names:
        city = args.cities / name
        if not city.exists() and name.startswith("x") and not (city := args.work / "generated" / name).exists():
            city.mkdir(parents=True)
            write_country(city, float(name[1:]))
        print(name, json.dumps(MEASURES[args.measure](city, args.work)), flush=True)


if __name__ == "__main__":
    main()
