"""Time and memory of an experiment's report and of the activity, on a log full of simulated lists.

Usage: python benchmarks/online_reports.py SCRATCH [--lists N] [--database URL]
The guide in SCRATCH is kept for later runs.
"""

import argparse
import resource
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context
from pathlib import Path

import numpy as np

import nextstop
from nextstop.core.feedback import Event, ShownList
from nextstop.core.moments import DAY
from nextstop.storage.log.schema import experiments
from nextstop.storage.log.statements import add_events, add_lists
from nextstop.synthetic.city import generate_places

LISTS_A_VISITOR, CHOSEN_SHARE, DAYS, BATCH = 10, 0.25, 28, 10_000


def fill(path: Path, database: str | None, count: int) -> None:
    """An interrupted fill goes on where it left off."""
    if not path.exists():
        nextstop.Guide.create(path, generate_places(250, seed=0))
        nextstop.Guide.open(path, database).live.start_experiment(["popular", "nearest"])
    log, span = nextstop.Guide.open(path, database).log, DAYS * DAY
    began = time.time() - span
    with log.writing() as connection:
        connection.execute(experiments.update().where(experiments.c.started > began).values(started=began))
    for first in range(log.query("SELECT count(*) FROM {log}lists")[0][0], count, BATCH):
        shown, events, rng = [], [], np.random.default_rng(first)
        places, km = rng.integers(250, size=(BATCH, 10)).astype(str).tolist(), rng.gamma(2, 0.5, (BATCH, 10)).round(3)
        for at, number in enumerate(range(first, first + BATCH)):
            visitor = (number + int(rng.integers(BATCH))) // LISTS_A_VISITOR
            user, when = f"{visitor * 2654435761 % 2**32:032x}", began + span * number / count
            arm = None, None, 1, visitor % 2
            figures = rng.lognormal(0, 0.5), places[at], [1.0] * 10, km[at].tolist()
            shown.append(ShownList(rng.bytes(12).hex(), user, when, *arm, {}, *figures))
            if rng.random() < CHOSEN_SHARE:
                choice = places[at][rng.integers(10)], "click", float(rng.integers(1, 6)), None
                events.append(Event(user, str(number), *choice, when, True, when, shown[-1].list_id))
        with log.writing() as connection:
            add_lists(connection, log.identity, shown)
            add_events(connection, events)


def measure(path: Path, database: str | None, method: str, argument: int) -> str:
    live = nextstop.Guide.open(path, database).live
    live.activity(1)  # imports
    began = time.perf_counter()
    getattr(live, method)(argument)
    seconds, peak = time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024
    return f"{method}({argument}): {seconds:.2f} s, at most {peak:.0f} MB in the process"


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("scratch", type=Path)
    parser.add_argument("--lists", type=int, default=500_000)
    parser.add_argument("--database")
    given = parser.parse_args()
    with ProcessPoolExecutor(1, get_context("spawn"), max_tasks_per_child=1) as fresh:
        fresh.submit(fill, given.scratch, given.database, given.lists).result()
        for call in [("activity", 1), ("activity", 24), ("activity", 720), ("experiment_report", 10)]:
            print(fresh.submit(measure, given.scratch, given.database, *call).result(), flush=True)
