"""Acc@10 for a tenth of a city's places, with their training visits and without, with text and without."""

import argparse
import tempfile
from itertools import product
from pathlib import Path

import polars as pl

import nextstop


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("city", type=Path, help="a folder with places.csv and visits.parquet")
    parser.add_argument("tasks", nargs="+", choices=["next", "discover"])
    args = parser.parse_args()
    visits = pl.read_parquet(args.city / "visits.parquet")
    tenth = visits.filter(split="train")["place_id"].unique().sort().sample(fraction=0.1, seed=0)
    chosen, training = pl.col("place_id").is_in(tenth.implode()), pl.col("split") == "train"
    # A visit that is a return with the training rows is a discovery without them, so only shared cases are compared.
    key = ["user_id", "place_id", pl.int_range(pl.len()).over("user_id", "place_id").alias("nth")]
    with tempfile.TemporaryDirectory() as folder:
        guides = [
            nextstop.Guide.create(Path(folder, name), args.city / "places.csv", rows)
            for name, rows in (("known", visits), ("new", visits.filter(~(chosen & training))))
        ]
        for task, encoder in product(args.tasks, ("auto", "none")):
            known, new = (
                guide.evaluate(task, ["default"], encoder=encoder)
                .cases.filter(chosen, condition="untimed")
                .select(*key, "acc@10")
                for guide in guides
            )
            both = known.join(new, on=["user_id", "place_id", "nth"], suffix=" new")
            figures = f"{both['acc@10'].mean():.3f} with visits, {both['acc@10 new'].mean():.3f} without"
            print(f"{task}, encoder {encoder}, {len(both)} cases: {figures}", flush=True)


if __name__ == "__main__":
    main()
