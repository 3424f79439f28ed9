"""Training guides: what each needs fitted, handing that out, and publishing what comes back."""

from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import UTC, datetime
from itertools import chain
from pathlib import Path
from typing import NamedTuple
from zoneinfo import ZoneInfo

from safetensors.numpy import save_file

from nextstop.core.context import Dataset
from nextstop.core.crews import Cluster, Crew, hired
from nextstop.core.progress import Progress, silent
from nextstop.core.spreading import spread
from nextstop.models.base import Run
from nextstop.models.registry import ModelChoice, make_model
from nextstop.ranking.lookup import several
from nextstop.storage.manifest import Manifest, StoredModel
from nextstop.storage.snapshot import Snapshot, read_latest
from nextstop.storage.writer import Draft, writing
from nextstop.training.edition import WEIGHTS
from nextstop.training.encoding import EncoderChoice, Encoding, refresh_text
from nextstop.training.fitting import Course, Fitted, courses_for, teach


class _Syllabus(NamedTuple):
    """One guide's share of the work."""

    snapshot: Snapshot
    encoding: Encoding | None
    courses: list[Course]


def train_guides(
    guides: Sequence[Path],
    models: ModelChoice | Sequence[ModelChoice] | None,
    seeds: int | Sequence[int],
    *,
    activate: bool,
    device: str,
    encoder: EncoderChoice,
    progress: Progress,
    cluster: Cluster = None,
) -> list[list[StoredModel]]:
    """Fit each model with each seed for each guide. Without models, fit and activate every job's default.

    Only this process writes: each guide once, when all of its models are ready. Of several for a job, the first counts.
    """
    choices, runs = several(models), list(dict.fromkeys(Run(seed, device) for seed in several(seeds) or [0]))
    count = sum(len(courses_for(Manifest.read(guide), choices, runs)) for guide in guides)  # refuses before any work
    begun: deque[_Syllabus] = deque()

    def jobs(crew: Crew | None) -> Iterator[tuple[tuple[Dataset, ZoneInfo], Course]]:
        for guide in guides:
            syllabus = read_latest(guide, lambda now: _syllabus(now, choices, runs, encoder, progress, crew))
            begun.append(syllabus)
            snapshot, encoding, courses = syllabus
            common = Dataset(snapshot.places, snapshot.visits, encoding.vectors if encoding else None), snapshot.zone
            yield from ((common, course) for course in courses)

    stored: list[list[StoredModel]] = []
    ready: list[list[Fitted]] = []
    with hired(cluster) as crew, closing(spread(crew, teach, jobs(crew), count, progress, device == "cpu")) as results:
        report = progress if crew or count > 1 else silent
        report("Training", 0.0)
        for done, fitted in enumerate(results, 1):
            ready.append(fitted)
            if len(ready) == len(begun[0].courses):
                stored.append(_publish(begun.popleft(), list(chain(*ready)), activate or not choices, progress))
                ready.clear()
            report("Training", done / count)
    return stored


def _syllabus(
    snapshot: Snapshot,
    choices: list[ModelChoice],
    runs: list[Run],
    encoder: EncoderChoice,
    progress: Progress,
    crew: Crew | None,
) -> _Syllabus:
    courses = courses_for(snapshot.manifest, choices, runs)
    models = [model for course in courses for _, model in course.models]
    if encoder is None and not any(model.reads_text for model in models):
        return _Syllabus(snapshot, None, courses)
    encoding = Encoding.of(snapshot, encoder, progress, crew)
    # A new encoder needs new models for the jobs that read the old one.
    outdated = set(snapshot.manifest.jobs_on_other_encoders(encoding.fingerprint)) - {model.job for model in models}
    renewed = [make_model("default", job) for job in sorted(outdated) if choices]
    courses[-1] = Course(courses[-1].models + renewed, courses[-1].run)
    return _Syllabus(snapshot, encoding, courses)


def _publish(syllabus: _Syllabus, fitted: list[Fitted], activate: bool, progress: Progress) -> list[StoredModel]:
    snapshot, encoding, _ = syllabus
    with writing(snapshot.guide) as draft:
        if encoding:
            encoding.publish(draft)
        stored = [_store(draft, each, len(snapshot.visits)) for each in fitted]
        firsts = {entry.job: entry.id for entry in reversed(stored)}
        draft.manifest.active |= {
            job: id_ for job, id_ in firsts.items() if activate or job not in draft.manifest.active
        }
    if encoding and draft.manifest.parts["tables"] != snapshot.manifest.parts["tables"]:  # imported meanwhile
        refresh_text(snapshot.guide, progress)
    return stored


def _store(draft: Draft, fitted: Fitted, visits: int) -> StoredModel:
    folder = draft.new_folder("model")
    save_file(fitted.arrays, folder / WEIGHTS)
    number = 1 + max((stored.id for stored in draft.manifest.models), default=0)
    now = datetime.now(UTC).isoformat(timespec="seconds")
    encoder = draft.manifest.encoder.get("fingerprint") if fitted.reads_text else None
    draft.manifest.models.append(
        StoredModel(number, fitted.name, fitted.job, fitted.seed, now, visits, folder.name, fitted.validation, encoder)
    )
    return draft.manifest.models[-1]
