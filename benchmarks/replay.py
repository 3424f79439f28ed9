"""A city's held-out visits as feedback: ask, then record. Every contender is given the visitor's own history."""

import argparse
import random
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

import nextstop
from nextstop.core.context import Context
from nextstop.evaluation.intervals import estimate, resampled_means
from nextstop.ranking.recommender import Recommender, best_first

K = 10
REVISITS = {"discover": False, "next": True}
CONTENDERS = ("frozen", "crowd refreshed", "crowd and actor")
LEADS = {"live over frozen": (2, 0), "from the crowd": (1, 0), "from the actor": (2, 1)}


def ndcg(recommender: Recommender, context: Context, place: int) -> float:
    places, scoring = recommender.score_shortlist(context, recommender.eligible(context), K)
    return float((places[best_first(scoring.scores, K)] == place) @ (1 / np.log2(np.arange(K) + 2)))


def replay(guide: nextstop.Guide, rows: pl.DataFrame, lists: str | None) -> pl.DataFrame:
    """Each case's NDCG for each contender. `lists` is the task of a list that is logged before each visit."""
    frozen, cases = guide.loaded_version().recommender, []
    for row in rows.iter_rows(named=True):
        loaded, user = guide.loaded_version(), row["user_id"]
        place = frozen.lookup.place(row["place_id"])
        for task, revisits in REVISITS.items():
            context = loaded.context(user, at=row["time"], revisits=revisits)
            if len(context.history) and (revisits or place not in context.history["place"]):
                contenders = frozen, loaded.recommender, guide.live.recommender(loaded)
                cases.append((task, user, *(ndcg(each, context, place) for each in contenders)))
        list_id = guide.live.offer(user, at=row["time"], revisits=REVISITS[lists]).list_id if lists else None
        guide.record(user, row["place_id"], rating=row.get("rating"), time=row["time"], list_id=list_id)
    return pl.DataFrame(cases, ["task", "user", *CONTENDERS], orient="row")


def report(cases: pl.DataFrame) -> None:
    for (task,), rows in cases.sort("task").group_by("task", maintain_order=True):
        means = resampled_means(rows.select(CONTENDERS).to_numpy(), rows["user"].rank("dense").to_numpy() - 1)
        figures = ", ".join(f"{name} {mean:.4f}" for name, mean in zip(CONTENDERS, means[0], strict=True))
        print(f"{task}, {len(rows):,} cases, NDCG@{K}: {figures}")
        for name, (ahead, behind) in LEADS.items():
            print("  {}: {:+.4f} [{:+.4f}, {:+.4f}]".format(name, *estimate(means[:, ahead] - means[:, behind])))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("city", type=Path, help="a folder with places.csv and visits.parquet")
    parser.add_argument("--split", choices=["validation", "test"], default="test")
    parser.add_argument("--model", default="default")
    parser.add_argument("--lists", choices=REVISITS, help="log a list of this task before each visit")
    args = parser.parse_args()
    random.seed(0)  # exploration draws from it
    visits = pl.read_parquet(args.city / "visits.parquet")
    earlier = ["train", "validation"] if args.split == "test" else ["train"]
    with tempfile.TemporaryDirectory() as folder:
        past = visits.filter(pl.col("split").is_in(earlier))
        guide = nextstop.Guide.create(Path(folder, "guide"), args.city / "places.csv", past)
        guide.train()
        if args.model != "default":
            guide.train(args.model, activate=True)
        cases = replay(guide, visits.filter(split=args.split), args.lists)
        verdicts = [update["verdict"] for update in guide.live.updates()]
        guide.close()
    report(cases)
    print(f"{verdicts.count('accepted')} of {len(verdicts)} updates went live")


if __name__ == "__main__":
    main()
