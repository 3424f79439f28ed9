"""Give TRACE and each of its baselines the same four trials, on validation rows.

python benchmarks/trace_tuning.py CITIES [CITY ...]

A model's default is the trial with the highest geometric mean of MRR@10 over the cities. The last lines give
each city's best trials as arguments for `nextstop evaluate --task trace`.
"""

import sys
from pathlib import Path
from statistics import geometric_mean
from tempfile import TemporaryDirectory

import nextstop

MODELS = ("trace", "fm", "lr", "ncf", "rnn", "dqn")
TRIALS = ("rate=0.01,decay=0.1", "rate=0.01,decay=1", "rate=0.003,decay=0.3", "rate=0.003,decay=3")
CITIES = ("minas-gerais", "boston", "budapest", "nyc")


def trials_on(city: Path) -> dict[str, float]:
    names = [f"{model},{trial}" for model in MODELS for trial in TRIALS]
    with TemporaryDirectory() as folder:
        guide = nextstop.Guide.create(Path(folder) / "guide", city / "places.csv", city / "visits.parquet")
        evaluation = guide.evaluate("trace", names, split="validation", max_cases=3000)
    return {name: evaluation.value(name, "mrr@10") for name in names}


def main(folder: Path, cities: list[str]) -> None:
    results = [trials_on(folder / city) for city in cities]
    print("trial", *cities, "mean", sep="\t")
    for name in results[0]:
        figures = [result[name] for result in results]
        print(name, *(f"{figure:.4f}" for figure in (*figures, geometric_mean(figures))), sep="\t")
    for city, result in zip(cities, results, strict=True):
        best = (max((f"{model},{trial}" for trial in TRIALS), key=result.get) for model in MODELS)
        print(f"{city}:", *(f"--model {name}" for name in best))


if __name__ == "__main__":
    main(Path(sys.argv[1]), sys.argv[2:] or list(CITIES))
