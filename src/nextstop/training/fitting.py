"""Fitting models: what one task of a training is, and doing it."""

from collections.abc import Iterable, Sequence
from copy import deepcopy
from dataclasses import replace
from typing import Any, NamedTuple
from zoneinfo import ZoneInfo

import numpy as np

from nextstop.core.arguments import several
from nextstop.core.arrays import Bundle
from nextstop.core.context import Dataset
from nextstop.core.errors import NextstopError, RequestError
from nextstop.core.progress import Progress
from nextstop.models.base import Model, Run
from nextstop.models.rankers.default.columns import check_names, column_names
from nextstop.models.rankers.default.ranker import DefaultRanker
from nextstop.models.registry import BUILT_IN, ModelChoice, make_model
from nextstop.ranking.stars import NO_RATINGS
from nextstop.storage.manifest import Manifest
from nextstop.storage.snapshot import Snapshot
from nextstop.training.check import fit_and_check


class TrainingJob(NamedTuple):
    """What one task fits: a named model, or the default of every job."""

    models: list[tuple[str, Model]]
    run: Run


class Fitted(NamedTuple):
    name: str
    job: str
    reads_text: bool
    seed: int
    arrays: Bundle
    validation: dict[str, Any]


def fit(model: Model, data: Dataset, zone: ZoneInfo, run: Run) -> dict[str, Any]:
    """Fit as `train` and `evaluate` both do. Returns validation figures, where the model has any."""
    if isinstance(model, DefaultRanker):
        return fit_and_check(model, data, zone, run)
    model.fit(data, run)
    return {}


def runs_for(seeds: int | Sequence[int], device: str) -> list[Run]:
    return list(dict.fromkeys(Run(seed, device) for seed in several(seeds) or [0]))


def jobs_for(manifest: Manifest, choices: list[ModelChoice], runs: list[Run]) -> list[TrainingJob]:
    jobs = [job for job in BUILT_IN if job != "rater" or manifest.summary["ratings"]]
    named = [make_model(choice) for choice in choices]
    for name, model in named:
        if model.job not in jobs:
            raise RequestError(NO_RATINGS)
        if name.startswith("__main__:") or "<locals>" in name:
            raise RequestError(
                f"A guide could not find {name} again. Define the class at the top of an importable module."
            )
    groups = [[each] for each in named] or [[make_model("default", job) for job in jobs]]
    return [TrainingJob(group, run) for group in groups for run in runs]


def name_signals(models: Iterable[tuple[str, Model]], snapshot: Snapshot, signals: Sequence[str] | None) -> None:
    """Tell the default rankers which columns to learn from. Unless named, those of the last one that still exist."""
    rankers = [model for _, model in models if isinstance(model, DefaultRanker)]
    if signals is None:
        checks = [model.validation for model in snapshot.manifest.models if "discover" in model.validation]
        kept = checks[-1]["discover"].get("signals") if checks else None
        known = column_names(snapshot.places) if kept else set()
        signals = [name for name in kept or () if name in known]
        rankers = [ranker for ranker in rankers if not ranker.signals]
    elif not rankers:
        raise RequestError("Only the default ranker learns from `signals`. Leave them out, or train that.")
    for ranker in rankers:
        check_names(snapshot.places, ranker.with_settings(signals=several(signals)).signals)


def fit_job(common: tuple[Dataset, ZoneInfo], job: TrainingJob, progress: Progress) -> list[Fitted]:
    fitted = []
    for name, model in deepcopy(job.models):
        validation = fit(model, *common, replace(job.run, progress=progress))
        if not type(model).__module__.startswith("nextstop."):
            _check_reloads(name, model)
        arrays = {key: np.ascontiguousarray(array) for key, array in model.save().items()}
        if any(np.isnan(array).any() for array in arrays.values()):
            raise NextstopError(
                f"Fitting {name} gave weights that are not numbers, so it was not kept. Try another seed."
            )
        fitted.append(Fitted(name, model.job, model.reads_text, int(job.run.seed), arrays, validation))
    return fitted


def _check_reloads(name: str, model: Model) -> None:
    """A user's own model must come back from its name and its arrays, or the guide would stop answering."""
    try:
        again = make_model(name)[1]
    except TypeError as error:
        raise RequestError(f"A guide must be able to make {name} without arguments: {error}.") from error
    again.load(model.save())
    if lost := sorted(vars(model).keys() - vars(again).keys()):
        raise RequestError(f"{name} would lose {', '.join(lost)} when it is stored. Keep that in `save` and `load`.")
