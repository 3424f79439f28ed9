"""Fitting models, and keeping them in a guide."""

from datetime import UTC, datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
from safetensors.numpy import save_file

from nextstop.core.context import Dataset
from nextstop.core.errors import NextstopError, RequestError
from nextstop.models.base import Model, Run
from nextstop.models.default import DefaultRanker
from nextstop.models.registry import BUILT_IN, ModelChoice, make_model
from nextstop.ranking.stars import NO_RATINGS
from nextstop.storage.manifest import Manifest, StoredModel
from nextstop.storage.snapshot import read_latest
from nextstop.storage.writer import Draft, writing
from nextstop.training.edition import WEIGHTS
from nextstop.training.encoding import EncoderChoice, Encoding, refresh_text
from nextstop.training.gate import fit_and_check


def fit(model: Model, data: Dataset, zone: ZoneInfo, run: Run) -> dict[str, Any]:
    """Fit as `train` and `evaluate` both do. Returns validation figures, where the model has any."""
    if isinstance(model, DefaultRanker):
        return fit_and_check(model, data, zone, run)
    model.fit(data, run)
    return {}


def train(
    guide: Path, choice: ModelChoice | None, activate: bool, run: Run, encoder: EncoderChoice = None
) -> list[StoredModel]:
    """Without a choice, fit and activate every job's default. The lock is taken only to publish."""
    jobs = [job for job in BUILT_IN if job != "rater" or Manifest.read(guide).summary["ratings"]]
    models = [make_model("default", job) for job in jobs] if choice is None else [make_model(choice)]
    if models[0][1].job == "rater" and "rater" not in jobs:
        raise RequestError(NO_RATINGS)
    with_text = encoder is not None or any(model.reads_text for _, model in models)
    snapshot, encoding = read_latest(
        guide, lambda now: (now, Encoding.of(now, encoder, run.progress) if with_text else None)
    )
    data = Dataset(snapshot.places, snapshot.visits, encoding.vectors if encoding else None)
    if encoding and choice is not None:  # a new encoder needs new models for the jobs that read the old one
        outdated = set(snapshot.manifest.jobs_on_other_encoders(encoding.fingerprint)) - {models[0][1].job}
        models += [make_model("default", job) for job in sorted(outdated)]
    validations = [fit(model, data, snapshot.zone, run) for _, model in models]
    for name, model in models:
        if not type(model).__module__.startswith("nextstop."):
            _check_reloads(name, model)
    stored = []
    with writing(guide) as draft:
        if encoding:
            encoding.publish(draft)
        for (name, model), validation in zip(models, validations, strict=True):
            entry = _store(draft, name, model, int(run.seed), len(data.visits), validation)
            if activate or choice is None or model.job not in draft.manifest.active:
                draft.manifest.active[model.job] = entry.id
            stored.append(entry)
    if encoding and draft.manifest.parts["tables"] != snapshot.manifest.parts["tables"]:  # imported meanwhile
        refresh_text(guide, run.progress)
    return stored


def activate(guide: Path, choice: int | str) -> None:
    """Make stored models active: one by its id, or for each job the latest of a name."""
    models = Manifest.read(guide).models
    chosen = {model.job: model for model in models if str(choice) in (str(model.id), model.name)}
    if not chosen:
        known = ", ".join(f"{model.id} ({model.name})" for model in models) or "none yet; train one"
        raise RequestError(f"This guide has no model {choice!r}. Its models: {known}.")
    with writing(guide) as draft:
        for job, entry in chosen.items():
            if entry.encoder not in (None, draft.manifest.encoder.get("fingerprint")):
                raise RequestError(f"Model {entry.id} was fitted with another text encoder. Train {entry.name} again.")
            draft.manifest.active[job] = entry.id


def _check_reloads(name: str, model: Model) -> None:
    """A user's own model must come back from its name and its arrays, or the guide would stop answering."""
    if name.startswith("__main__:") or "<locals>" in name:
        raise RequestError(f"A guide could not find {name} again. Define the class at the top of an importable module.")
    try:
        again = make_model(name)[1]
    except TypeError as error:
        raise RequestError(f"A guide must be able to make {name} without arguments: {error}.") from error
    again.load(model.save())
    if lost := sorted(vars(model).keys() - vars(again).keys()):
        raise RequestError(f"{name} would lose {', '.join(lost)} when it is stored. Keep that in `save` and `load`.")


def _store(draft: Draft, name: str, model: Model, seed: int, visits: int, validation: dict[str, Any]) -> StoredModel:
    arrays = {key: np.ascontiguousarray(array) for key, array in model.save().items()}
    if any(np.isnan(array).any() for array in arrays.values()):
        raise NextstopError(f"Fitting {name} gave weights that are not numbers, so it was not kept. Try another seed.")
    folder = draft.new_folder("model")
    save_file(arrays, folder / WEIGHTS)
    number = 1 + max((stored.id for stored in draft.manifest.models), default=0)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    encoder = draft.manifest.encoder.get("fingerprint") if model.reads_text else None
    draft.manifest.models.append(
        StoredModel(number, name, model.job, seed, now, visits, folder.name, validation, encoder)
    )
    return draft.manifest.models[-1]
