"""Training guides: what each needs fitted, handing that out, and publishing what comes back."""

from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from functools import partial
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from safetensors.numpy import save

from nextstop.core.arguments import several
from nextstop.core.context import Dataset
from nextstop.core.progress import Progress, silent
from nextstop.maintenance.encoding import EncoderChoice, Encoding, refresh_draft, refresh_text
from nextstop.models.base import Model
from nextstop.models.registry import ModelChoice, make_model
from nextstop.parallel.executors import Cluster, TaskExecutor
from nextstop.parallel.tasks import map_tasks, open_executor
from nextstop.serving.loaded_version import WEIGHTS
from nextstop.storage.manifest import Manifest, StoredModel
from nextstop.storage.snapshot import Snapshot, read_latest
from nextstop.storage.writer import Draft, writing
from nextstop.training.fitting import Fitted, TrainingJob, fit_job, jobs_for, name_signals, runs_for


class _TrainingPlan(NamedTuple):
    """One guide's share of the work."""

    snapshot: Snapshot
    encoding: Encoding | None
    jobs: list[TrainingJob]
    renewed: int  # how many models, at the end, were not asked for


def train_guides(
    guides: Sequence[Path],
    models: ModelChoice | Sequence[ModelChoice] | None,
    seeds: int | Sequence[int],
    *,
    activate: bool = False,
    device: str = "cpu",
    encoder: EncoderChoice = None,
    signals: Sequence[str] | None = None,
    progress: Progress = silent,
    cluster: Cluster = None,
) -> Iterator[list[StoredModel]]:
    """Fit each model with each seed for each guide. Without models, fit and activate every job's default.

    Only this process writes: each guide once, when its models are ready, which are then yielded. Of several for a job,
    the first counts.
    """
    choices, runs = several(models), runs_for(seeds, device)
    count = sum(len(jobs_for(Manifest.read(guide), choices, runs)) for guide in guides)  # refuses before any work
    activate = activate or not choices
    begun: deque[_TrainingPlan] = deque()

    def tasks(executor: TaskExecutor | None) -> Iterator[tuple[tuple[Dataset, ZoneInfo], TrainingJob]]:
        def plan(now: Snapshot) -> _TrainingPlan:
            encode = partial(Encoding.of, now, encoder, progress, executor)
            jobs = jobs_for(now.manifest, choices, runs)
            name_signals([named for job in jobs for named in job.models], now, signals)
            return _training_plan(now, jobs, encode, encoder is not None)

        for guide in guides:
            begun.append(read_latest(guide, plan))
            snapshot, encoding, jobs, _ = begun[-1]
            common = Dataset(snapshot.places, snapshot.visits, encoding.vectors if encoding else None), snapshot.zone
            yield from ((common, job) for job in jobs)

    ready: list[list[Fitted]] = []
    with (
        open_executor(cluster) as executor,
        closing(map_tasks(executor, fit_job, tasks(executor), count, progress, device == "cpu")) as results,
    ):
        report = progress if executor or count > 1 else silent
        report("Training", 0.0)
        for done, fitted in enumerate(results, 1):
            ready.append(fitted)
            if len(ready) == len(begun[0].jobs):
                yield _publish(begun.popleft(), list(chain(*ready)), activate, progress)
                ready.clear()
            report("Training", done / count)


def fit_again(guide: Path, model: Model, stored: StoredModel) -> None:
    """Fit and activate a model like a stored one. The name of one that was given as an instance lacks its settings."""
    like = make_model(stored.name, stored.job)[1]
    if model.settings:
        like.settings = model.settings
    list(train_guides([guide], like if ":" in stored.name else stored.name, stored.seed, activate=True))


def _training_plan(
    snapshot: Snapshot, jobs: list[TrainingJob], encode: Callable[[], Encoding], encodes: bool
) -> _TrainingPlan:
    """Active models are renewed too if they read another encoder."""
    manifest, models = snapshot.manifest, [model for job in jobs for _, model in job.models]
    asked = {model.job for model in models}
    encoding = encode() if encodes or any(model.reads_text for model in models) else None
    outdated = set(manifest.jobs_on_other_encoders(encoding.fingerprint) if encoding else ())
    renewed = {job: make_model("default", job) for job in sorted(outdated - asked)}
    if not manifest.summary["ratings"]:
        renewed.pop("rater", None)
    name_signals(renewed.values(), snapshot, None)
    last = TrainingJob([*jobs[-1].models, *renewed.values()], jobs[-1].run)
    return _TrainingPlan(snapshot, encoding, [*jobs[:-1], last], len(renewed))


def _publish(
    training_plan: _TrainingPlan, fitted: list[Fitted], activate: bool, progress: Progress
) -> list[StoredModel]:
    snapshot, encoding, _, renewed = training_plan
    with writing(snapshot.guide) as draft:
        if encoding:
            encoding.publish(draft)
            if draft.manifest.erased != snapshot.manifest.erased:
                refresh_draft(draft, progress)
        stored, active = [_store(draft, each, snapshot) for each in fitted], draft.manifest.active
        active |= {entry.job: entry.id for entry in reversed(stored) if activate or entry.job not in active}
        active |= {entry.job: entry.id for entry in stored[len(stored) - renewed :]}
    if encoding and draft.manifest.parts["tables"] != snapshot.manifest.parts["tables"]:  # imported meanwhile
        refresh_text(snapshot.guide, progress)
    return stored


def _store(draft: Draft, fitted: Fitted, snapshot: Snapshot) -> StoredModel:
    folder = draft.new_folder("model")
    (folder / WEIGHTS).write_bytes(save(fitted.arrays))  # `save_file` hides a full disk in an error of its own
    number = draft.manifest.next_model_id()
    now = datetime.now(UTC).isoformat(timespec="seconds")
    encoder = draft.manifest.encoder.get("fingerprint") if fitted.reads_text else None
    described = number, fitted.name, fitted.job, fitted.seed, now, len(snapshot.visits), folder.name
    learned_from = snapshot.manifest.folded, len(snapshot.users)
    draft.manifest.models.append(StoredModel(*described, fitted.validation, encoder, *learned_from))
    return draft.manifest.models[-1]
