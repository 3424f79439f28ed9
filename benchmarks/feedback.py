"""What the event log costs: reading a visitor's news, noting lists, recording, folding and erasing.

python benchmarks/feedback.py GUIDE [--database URL]     (GUIDE is trained and has no log; a copy is used)
"""

import argparse
import random
import secrets
import shutil
import tempfile
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from pathlib import Path

import nextstop
from nextstop.core.feedback import Event, ShownList

EVENTS, LISTS = 20_000, 20_000


def seconds(work: Callable[[], object], times: int = 1) -> float:
    began = time.perf_counter()
    for _ in range(times):
        work()
    return (time.perf_counter() - began) / times


def measure(guide: nextstop.Guide) -> dict[str, str]:
    guide.live.automatic, log, snapshot, now = False, guide.log, guide.loaded_version().snapshot, time.time()
    places = random.choices(list(snapshot.places.ids), k=1000)
    users = random.choices(list(snapshot.users), k=1000)

    def visits(by: list[str], text: str | None = None) -> list[Event]:
        return [
            Event(user, secrets.token_hex(16), random.choice(places), "visit", 4, text, now, True, now, None)
            for user in by
        ]

    def record(_: object = None) -> None:
        guide.record(secrets.token_hex(8), random.choice(places), "click")

    def contexts(visitors: list[str], logged: bool = True) -> str:
        loaded = guide.loaded_version() if logged else replace(guide.loaded_version(), log=None)
        return f"{1e6 * seconds(lambda: loaded.context(random.choice(visitors)), 2000):.0f} µs"

    record()
    figures = {"a history, with no log": contexts(users, logged=False)}
    log.append_all(visits([secrets.token_hex(8) for _ in range(EVENTS // 5)] * 5))
    figures["a history, with no news"] = contexts(users)
    log.append_all(visits(users[:100] * 3))
    figures["a history, with 3 unfolded visits"] = contexts(users[:100])
    log.append_all(visits(["keen"] * 10_000))
    keen = [seconds(lambda: guide.knows("keen")) for _ in range(21) if guide.record("keen", places[0])]
    figures["a history, with 10,000 unfolded visits, the first time"] = f"{1e3 * keen[0]:.0f} ms"
    figures["and after each further visit"] = f"{1e3 * sum(keen[1:]) / 20:.1f} ms"

    request = {"at": (now, 0, 2), "near": (40.75, -73.99), "revisits": False, "history": 12}
    kms = [random.random() for _ in range(10)]
    lists = iter(
        [
            ShownList(secrets.token_hex(12), user, now, 1, None, None, None, request, 0.3, places[:10], [1.0] * 10, kms)
            for user in random.choices(users, k=LISTS)
        ]
    )
    noted = seconds(lambda: log.note_list(next(lists)), LISTS)
    figures["noting a list"] = f"{1e6 * noted:.1f} µs"
    figures["writing it, in the background"] = f"{1e6 * seconds(log.flush) / LISTS:.0f} µs"
    figures["`record`, one caller"] = f"{1 / seconds(record, 500):,.0f} a second"
    with ThreadPoolExecutor(16) as pool:
        figures["`record`, 16 callers"] = f"{4000 / seconds(lambda: list(pool.map(record, range(4000)))):,.0f} a second"
    guide.refresh()  # loads Polars and the kernels
    figures["`refresh`, nothing new"] = f"{1e3 * seconds(guide.refresh, 100):.1f} ms"
    for what, text in (("visits", None), ("reviews", "Quiet, with a fine view.")):
        log.append_all(visits(users, text))
        figures[f"`refresh`, 1,000 {what}"] = f"{seconds(guide.refresh):.2f} s"
    guide.record("passer-by", places[0])
    figures["`forget`, events only"] = f"{seconds(lambda: guide.forget('passer-by')):.2f} s"
    figures["`forget`, stored visits and reviews"] = f"{seconds(lambda: guide.forget(users[0])):.2f} s"
    if files := list(guide.path.glob("log/events*")):
        figures["the log's size by then"] = f"{sum(file.stat().st_size for file in files) / 1e6:.0f} MB"
    return figures


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("guide", type=Path)
    parser.add_argument("--database", help="a scratch PostgreSQL database, in which the guide has never logged")
    arguments = parser.parse_args()
    random.seed(0)
    with tempfile.TemporaryDirectory() as folder:
        guide = nextstop.Guide.open(shutil.copytree(arguments.guide, Path(folder) / "guide"), arguments.database)
        for what, figure in measure(guide).items():
            print(f"| {what} | {figure} |")
        guide.close()


if __name__ == "__main__":
    main()
