"""Which models a guide keeps: not those that hold an erased visitor, and not too many old ones."""

import logging
from collections.abc import Callable
from dataclasses import replace
from datetime import UTC, datetime
from pathlib import Path

from safetensors.numpy import save

from nextstop.core.errors import NextstopError
from nextstop.models.base import Model
from nextstop.models.trips.routers import CountingRouter
from nextstop.serving.loaded_version import WEIGHTS, dataset_of, load_model
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.experiments import all_experiments, stop_experiment
from nextstop.storage.log.updates import drop_updates
from nextstop.storage.manifest import Manifest, StoredModel, dropped_in_words
from nextstop.storage.snapshot import Snapshot
from nextstop.storage.writer import Draft, writing

Refit = Callable[[Model, StoredModel], object]  # fits a model like the stored one, and makes it active
MOST_INACTIVE = 10  # of each job
_MOST_NOTED = 50
_log = logging.getLogger("nextstop")


def unlearn(guide: Path, log: EventLog, refit: Refit) -> None:
    """Leave no model that holds anything of an erased visitor. An active one answers until its successor is fitted."""
    with writing(guide) as draft:
        snapshot, manifest = Snapshot.load(guide, draft.manifest), draft.manifest
        loaded = {stored.id: _loaded(snapshot, stored) for stored in manifest.holding_erased()}
        manifest.models = [_cleared(draft, snapshot, each, loaded.get(each.id)) for each in manifest.models]
    holding = manifest.holding_erased()
    for stored in holding:
        if stored.id in manifest.active.values() and (model := loaded[stored.id]):
            try:
                refit(model, stored)
            except Exception as error:  # a user's own model may raise anything, and the erasure must go on
                cause = error if isinstance(error, NextstopError) else type(error).__name__
                _log.warning("Cannot fit %s again: %s", stored.name, cause)
    _drop(guide, log, holding, "it held something of a visitor who was erased")


def drop_old_models(guide: Path, log: EventLog, new: set[int]) -> None:
    """After a training, whose own models stay, like those of a running experiment."""
    manifest, in_use = Manifest.read(guide), _running_experiment(log)[1]
    spared = new.union(manifest.active.values())
    idle = [model for model in manifest.models if model.id not in spared and model.part not in in_use]
    old = [model for at, model in enumerate(idle) if sum(later.job == model.job for later in idle[at:]) > MOST_INACTIVE]
    _drop(guide, log, old, f"only the latest {MOST_INACTIVE} inactive models of a job are kept")


def _loaded(snapshot: Snapshot, stored: StoredModel) -> Model | None:
    try:
        return load_model(snapshot, stored)
    except NextstopError:  # its package is missing here, so nothing says what it holds
        return None


def _cleared(draft: Draft, snapshot: Snapshot, stored: StoredModel, model: Model | None) -> StoredModel:
    if model and type(model).__module__ == CountingRouter.__module__ and isinstance(model, CountingRouter):
        model.count_trips(dataset_of(snapshot))
        folder = draft.new_folder("model")
        (folder / WEIGHTS).write_bytes(save(model.save()))
        return replace(stored, part=folder.name, cleared=draft.manifest.erased, users=len(snapshot.users))
    return replace(stored, cleared=draft.manifest.erased) if model and not model.holds_visitors else stored


def _running_experiment(log: EventLog) -> tuple[int | None, set[str]]:
    """Its id, and the parts of its arms."""
    running = next((each for each in all_experiments(log) if each.stopped is None), None)
    return (running.id, {arm["part"] for arm in running.arms}) if running else (None, set())


def _drop(guide: Path, log: EventLog, models: list[StoredModel], why: str) -> None:
    """With their live updates, and an experiment that cannot go on without them."""
    if not models:
        return
    (experiment, arms), parts = _running_experiment(log), {model.part for model in models}
    if arms & parts:
        stop_experiment(log, experiment)
    if log.exists():
        drop_updates(log, parts)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    with writing(guide) as draft:
        manifest = draft.manifest
        going = [model for model in manifest.models if model.part in parts]
        manifest.models = [model for model in manifest.models if model not in going]
        for model in going:
            if manifest.active.get(model.job) == model.id:
                _fall_back(manifest, model.job)
            note = {"id": model.id, "name": model.name, "job": model.job, "time": now, "why": why}
            manifest.dropped.append(note | {"stopped_experiment": experiment if model.part in arms else None})
            _log.warning("%s", dropped_in_words(manifest.dropped[-1]))
        del manifest.dropped[:-_MOST_NOTED]


def _fall_back(manifest: Manifest, job: str) -> None:
    """To the job's latest model, or else to its rules."""
    del manifest.active[job]
    if usable := [model.id for model in manifest.models if model.job == job and manifest.can_use(model)]:
        manifest.active[job] = usable[-1]
