"""The default ranker beside the simple rules on real cities, under the published protocol. Prints Markdown."""

import argparse
import tempfile
from pathlib import Path

import nextstop

STUDIES = [
    "nyc:next",
    "phoenix:next",
    *(f"{c}:discover" for c in ("nyc", "budapest", "minas-gerais", "boston", "seattle")),
]
METRICS = {"next": ["acc@1", "acc@5", "acc@10", "mrr@100"], "discover": ["ndcg@10", "acc@10"]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cities", type=Path, help="a folder with CITY/places.csv and CITY/visits.parquet")
    parser.add_argument("studies", nargs="*", default=STUDIES, metavar="CITY:TASK")
    parser.add_argument("--split", default="test", choices=["validation", "test"])
    parser.add_argument("--seeds", type=int, default=3)
    args = parser.parse_args()
    for city, task in (study.split(":") for study in args.studies):
        with tempfile.TemporaryDirectory() as folder:
            files = args.cities / city / "places.csv", args.cities / city / "visits.parquet"
            guide = nextstop.Guide.create(Path(folder, city), *files)
            options = {"split": args.split, "published": True, "max_cases": 4000}
            rules = ["popular", "nearest", "markov", *(["habit"] if task == "next" else [])]
            results = (
                guide.evaluate(task, ["default"], range(args.seeds), **options),
                guide.evaluate(task, rules, **options),
            )
        print(
            f"\n{city} {task}, {results[0].case_count:,} cases\n\n| model | condition | {' | '.join(METRICS[task])} |"
        )
        print("|---" * (2 + len(METRICS[task])) + "|")
        for result in results:
            overall = result.metrics.filter(group="all")
            for (model, condition), rows in overall.group_by("model", "condition", maintain_order=True):
                figures = (rows.filter(metric=metric).row(0, named=True) for metric in METRICS[task])
                cells = ("{value:.4f} [{low:.3f}, {high:.3f}]".format_map(figure) for figure in figures)
                print(f"| {model} | {condition} | {' | '.join(cells)} |", flush=True)


if __name__ == "__main__":
    main()
