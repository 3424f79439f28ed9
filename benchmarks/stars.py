"""Raters on a city's held-out ratings, as Markdown tables.

python benchmarks/stars.py FOLDER/seattle [MODEL...] [--encoder NAME] [--language CODE] [--min-reviews N]
"""

import argparse
import tempfile
import time
from pathlib import Path

import nextstop
from nextstop.experiments.offline.results import Evaluation
from nextstop.experiments.offline.stars_task import LIST_LENGTHS

MODELS = [
    *("default", "means", "bst", "bst,text=false", "bst,window=4"),
    *("mf", "svd", "svdpp", "nmf", "deepconn", "bipartite"),
]


def print_errors(evaluation: Evaluation, training: dict[str, float]) -> None:
    print("| model | RMSE | MAE | default less it, RMSE | NDCG@5 | training, s |\n|---|---|---|---|---|---|")
    leads = evaluation.differences.filter(metric="rmse", condition="ratings", group="all")
    intervals = {model: f"[{low:+.3f}, {high:+.3f}]" for model, low, high in leads["model", "low", "high"].rows()}
    for model in evaluation.models:
        rmse, mae = (evaluation.value(model, metric) for metric in ("rmse", "mae"))
        ndcg = evaluation.value(model, "ndcg", "top 5")
        print(
            f"| `{model}` | {rmse:.3f} | {mae:.3f} | {intervals.get(model, '')} | {ndcg:.3f} | {training[model]:.1f} |"
        )


def print_lists(evaluation: Evaluation, model: str) -> None:
    print(f"\n{model}, with a random order's figure in brackets:\n| N | visitors | precision | recall | NDCG |")
    visitors = dict(evaluation.metrics.filter(group="all")["condition", "cases"].rows())
    for n in (n for n in LIST_LENGTHS if f"top {n}" in visitors):
        cells = (
            "{:.3f} ({:.3f})".format(*(evaluation.value(model, kind + metric, f"top {n}") for kind in ("", "random_")))
            for metric in ("precision", "recall", "ndcg")
        )
        print(f"| {n} | {visitors[f'top {n}']:,} | {' | '.join(cells)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("city", type=Path)
    parser.add_argument("models", nargs="*", default=MODELS)
    parser.add_argument("--encoder")
    parser.add_argument("--language")
    parser.add_argument("--min-reviews", type=int, default=0)
    arguments = parser.parse_args()
    training, started = dict.fromkeys(arguments.models, 0.0), {}

    def clock(stage: str, done: float) -> None:
        """Processor time from a model's turn to the end of its fit."""
        if stage.startswith("Evaluating ") and done == 0:
            started.clear()
            started[stage.removeprefix("Evaluating ")] = time.process_time()
        elif stage == "Fitting stars" and done == 1:
            training.update((model, time.process_time() - start) for model, start in started.items())

    with tempfile.TemporaryDirectory() as folder:
        city, path = arguments.city, Path(folder) / "whole"
        guide = nextstop.Guide.create(path, city / "places.csv", city / "visits.parquet")
        if arguments.language or arguments.min_reviews:
            path = Path(folder) / "prepared"
            print(guide.prepare(path, language=arguments.language, min_reviews=arguments.min_reviews))
        evaluation = nextstop.Guide.open(path).evaluate(
            "stars", arguments.models, encoder=arguments.encoder, progress=clock
        )
    print("\n".join(evaluation.summary()))
    print_errors(evaluation, training)
    for model in {"default", "bst"} & set(evaluation.models):
        print_lists(evaluation, model)


if __name__ == "__main__":
    main()
