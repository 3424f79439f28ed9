"""What the live update, exploration and the logged list add to a request, and what a round costs."""

import argparse
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import polars as pl

import nextstop
from nextstop.online.learner import events_between_rounds
from nextstop.ranking.list_request import ListRequest
from nextstop.ranking.listing import Listing

REQUESTS = 1000


def seconds(call: Callable[..., object], *arguments: object) -> float:
    started = time.perf_counter()
    call(*arguments)
    return time.perf_counter() - started


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("city", type=Path, help="a folder with places.csv and visits.parquet")
    args = parser.parse_args()
    visits = pl.read_parquet(args.city / "visits.parquet")
    past, later = visits.filter(split="train"), visits.filter(pl.col("split") != "train")
    users, batch = past["user_id"].unique(maintain_order=True).head(REQUESTS), events_between_rounds(len(past), 0)
    with tempfile.TemporaryDirectory() as folder:
        guide = nextstop.Guide.create(Path(folder, "guide"), args.city / "places.csv", past)
        guide.train()
        guide.live.automatic = False
        for done, rows in enumerate(later.iter_slices(batch)):
            for row in rows.iter_rows(named=True):
                guide.record(row["user_id"], row["place_id"], rating=row.get("rating"), time=row["time"])
            learning, refreshing = seconds(guide.live.learn), seconds(guide.refresh)
            if done and guide.live.recommender(guide.loaded_version()).actor:
                break
        print(f"{batch:,} events: learning {learning:.2f} s, refreshing {refreshing:.2f} s")
        print(f"an upkeep with nothing due: {1000 * min(seconds(guide.live.upkeep) for _ in range(2)):.2f} ms")

        def frozen(user: str) -> object:
            loaded = guide.loaded_version()
            return Listing(loaded.recommender, loaded.context(user, at="now"), ListRequest()).suggestions()

        calls = {"without the update": frozen, "recommend": guide.recommend, "offer": guide.live.offer}
        times = [[seconds(call, user) for user in users] for _ in range(3) for call in calls.values()]
        for at, name in enumerate(calls):
            print(f"{name}: {1000 * min(map(statistics.median, times[at :: len(calls)])):.3f} ms")
        guide.close()


if __name__ == "__main__":
    main()
