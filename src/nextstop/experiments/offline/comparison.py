"""Comparing models on a task: each is fitted afresh for each seed, and the guide is only read."""

import pkgutil
import time
from collections.abc import Iterator, Sequence
from contextlib import closing
from copy import deepcopy
from dataclasses import replace
from itertools import product
from pathlib import Path
from statistics import fmean

import numpy as np
import polars as pl

from nextstop.core.arguments import several
from nextstop.core.errors import RequestError
from nextstop.core.progress import Progress
from nextstop.core.wording import counted
from nextstop.evaluation.intervals import estimate, resampled_means
from nextstop.experiments.offline.results import Evaluation
from nextstop.experiments.offline.study import Protocol, Study
from nextstop.experiments.offline.task import Task
from nextstop.models.base import Model, Run
from nextstop.models.registry import ModelChoice, make_model
from nextstop.parallel.executors import Cluster, TaskExecutor
from nextstop.parallel.tasks import map_tasks, open_executor
from nextstop.storage.snapshot import read_latest
from nextstop.training.fitting import runs_for

TASKS = {
    "next": "ranking_tasks:Next",
    "discover": "ranking_tasks:Discover",
    "stars": "stars_task:Stars",
    "trip": "trip_task:TripTask",
    "trace": "trace_task:TraceExperiment",
}
_FIGURES = pl.Schema(
    {"condition": pl.String(), "group": pl.String(), "cases": pl.Int64(), "model": pl.String(), "metric": pl.String()}
    | dict.fromkeys(("value", "low", "high"), pl.Float64())
)


def compare(
    guide: Path,
    task_name: str,
    choices: Sequence[ModelChoice] | None,
    seeds: Sequence[int],
    protocol: Protocol,
    progress: Progress,
    cluster: Cluster = None,
) -> Evaluation:
    if task_name not in TASKS:
        raise RequestError(f"There is no task {task_name!r}. Choose {', '.join(TASKS)}.")
    kind: type[Task] = pkgutil.resolve_name(f"nextstop.experiments.offline.{TASKS[task_name]}")
    protocol = kind.adapt(protocol)
    if (protocol.curve or protocol.sizes) and kind.job != "ranker":
        raise RequestError(f"A learning curve is for rankers: use the task next, discover or trace, not {task_name}.")
    models = _labelled(several(choices) or kind.usual_models, kind.job)
    runs = runs_for(seeds, protocol.device)
    with_text = any(model.reads_text for model in models.values())
    # Rules come first, since it is by the job just done that `map_tasks` judges whether the rest are worth workers.
    trials = sorted(product(models, runs), key=lambda trial: type(models[trial[0]]).fit is not Model.fit)

    def measured_cases(task: Task, executor: TaskExecutor | None) -> tuple[pl.DataFrame, dict[str, float]]:
        frames, seconds = dict.fromkeys(product(models, runs), pl.DataFrame()), dict.fromkeys(models, 0.0)
        on = "" if task.study.size is None else f" on {counted(task.study.size, 'visit')}"
        jobs = ((task, (models[label], run)) for label, run in trials)
        with closing(map_tasks(executor, _measure, jobs, len(trials), progress, protocol.device == "cpu")) as results:
            for label, run in trials:
                progress(f"Evaluating {label}{on}", runs.index(run) / len(runs))
                measured, took = next(results)
                progress(f"Evaluating {label}{on}", (runs.index(run) + 1) / len(runs))
                seed = pl.lit(run.seed, pl.Int64).alias("seed")
                frames[label, run] = measured.select(pl.lit(label).alias("model"), seed, "*")
                seconds[label] += took / len(runs)
        return pl.concat(frames.values()), seconds

    with open_executor(cluster) as executor:
        task = kind(read_latest(guide, lambda snapshot: Study.of(snapshot, protocol, with_text, progress, executor)))
        cases, seconds = measured_cases(task, executor)
        metrics, differences = _summarise(task, cases, list(models))
        by_size = {
            study.size: _summarise(task, measured_cases(kind(study), executor)[0], list(models))[0]
            for study in task.study.smaller()
        }
    curve = None
    if protocol.curve or protocol.sizes:
        by_size[int(task.study.train.sum())] = metrics
        curve = pl.concat(rows.filter(group="all").with_columns(visits=size) for size, rows in by_size.items())
    description = f"{guide.name}, seed {', '.join(str(run.seed) for run in runs)}. {task.description}"
    return Evaluation(task_name, description, task.left_out, task.headline, metrics, differences, cases, seconds, curve)


def _measure(task: Task, trial: tuple[Model, Run], progress: Progress) -> tuple[pl.DataFrame, float]:
    (model, run), started = trial, time.perf_counter()
    return task.measure(deepcopy(model), replace(run, progress=progress)), time.perf_counter() - started


def _labelled(choices: Sequence[ModelChoice], job: str) -> dict[str, Model]:
    models: dict[str, Model] = {}
    for choice in choices:
        name, model = make_model(choice, job)
        label = type(model).__name__ if ":" in name else name
        models[f"{label} ({len(models) + 1})" if label in models else label] = model
    return models


def _summarise(task: Task, cases: pl.DataFrame, models: list[str]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Each case counts once, with its mean over the seeds."""
    figures, differences = [], []
    for condition, group, rows in _groups(task, cases):
        by_case = rows.group_by("model", "case", "user_id").agg(pl.col(task.metrics).mean()).sort("case")
        tables = [by_case.filter(model=model) for model in models]
        values = np.hstack([table.select(pl.col(task.metrics).cast(pl.Float64)).to_numpy() for table in tables])
        visitors = tables[0]["user_id"].rank("dense").to_numpy() - 1
        means = resampled_means(values, visitors).reshape(-1, len(models), len(task.metrics))
        means = np.sqrt(means, out=means, where=np.isin(task.metrics, task.roots))
        for index, model in enumerate(models):
            key = condition, group, len(values), model
            for column, metric in enumerate(task.metrics):
                figures.append((*key, metric, *estimate(means[:, index, column])))
                if index:
                    differences.append((*key, metric, *estimate(means[:, 0, column] - means[:, index, column])))
            totals = [task.totals(run) for run in rows.filter(model=model).partition_by("seed")]
            figures += [(*key, name, fmean(each[name] for each in totals), None, None) for name in totals[0]]
    return pl.DataFrame(figures, _FIGURES, orient="row"), pl.DataFrame(differences, _FIGURES, orient="row")


def _groups(task: Task, cases: pl.DataFrame) -> Iterator[tuple[str, str, pl.DataFrame]]:
    """A group that is empty, or that is everything, would say nothing new."""
    for (condition,), rows in cases.group_by("condition", maintain_order=True):
        yield condition, "all", rows
        for group, member in task.groups.items():
            if 0 < len(members := rows.filter(member)) < len(rows):
                yield condition, group, members
