"""Imports of uploaded files, and trainings. Each has a process of its own, whose memory goes when it ends."""

import os
import warnings
from collections import defaultdict
from contextlib import suppress
from pathlib import Path
from time import monotonic, sleep
from typing import TYPE_CHECKING, Any

from filelock import FileLock, Timeout

from nextstop.core.errors import NextstopError
from nextstop.maintenance.uploads import Uploads
from nextstop.service.runtime.processes import SPAWN, leave, log_fault, logger, settle
from nextstop.service.settings import ServiceSettings
from nextstop.storage.log.polling import running_experiment
from nextstop.training.retraining import has_outgrown_its_models

if TYPE_CHECKING:
    from nextstop.guide import Guide

_LOOK_SECONDS, _REVIEW_SECONDS, _REPORT_SECONDS = 0.5, 30, 0.25
_CUT_SHORT = "It was cut short, by a restart or for lack of memory. What it had not finished was not changed."


def watch(guides: "dict[str, Guide]", settings: ServiceSettings) -> None:
    """For a thread of the upkeep. One job runs at a time."""
    tried, reviewed = dict.fromkeys(guides, 0), -float("inf")
    while True:
        if review := monotonic() > reviewed + _REVIEW_SECONDS:
            reviewed = monotonic()
        for name, guide in guides.items():
            uploads = Uploads(guide.path)
            with suppress(NextstopError, OSError, Timeout):  # a folder that cannot be written, or another server's job
                if review:
                    uploads.expire()
                    manifest = guide.loaded_version().snapshot.manifest
                    is_due = settings.retrains and has_outgrown_its_models(manifest, tried[name])
                    if is_due and not uploads.is_busy() and not running_experiment(guide.log):
                        tried[name] = manifest.summary["visits"]
                        uploads.ask(options={}, dry_run=False, train=True, automatic=True)
                if uploads.is_busy():
                    _see_through(guide.path, settings)
        sleep(_LOOK_SECONDS)


def _see_through(guide: Path, settings: ServiceSettings) -> None:
    uploads = Uploads(guide)
    with FileLock(uploads.folder / "running.lock", blocking=False):
        if (asked := uploads.job()) and asked["state"] == "waiting":
            child = SPAWN.Process(target=_run, args=(guide, settings, asked), name="building")
            child.start()
            child.join()
        if asked and (job := uploads.job()) and job["id"] == asked["id"] and uploads.is_busy():
            uploads.note(job | {"state": "failed", "error": _CUT_SHORT})


def _run(folder: Path, settings: ServiceSettings, job: dict[str, Any]) -> None:
    settle(leave)
    uploads = Uploads(folder)
    uploads.note(job := job | {"state": "running"})
    if job["automatic"]:
        os.environ["HF_HUB_OFFLINE"] = "1"  # nobody asked for a download
    try:
        _build(folder, settings, uploads, job)
    except NextstopError as error:
        job["error"] = _without_paths(str(error), folder)
    except Exception as error:
        log_fault(error)
        job["error"] = "It failed unexpectedly. The server's log says where."
    if job["automatic"]:
        logger.info("%s has grown, and %s.", folder.name, "was trained again" if job["trained"] else "failed to train")
    uploads.note(job | {"state": "failed" if job["error"] else "done"})


def _build(folder: Path, settings: ServiceSettings, uploads: Uploads, job: dict[str, Any]) -> None:
    """All files go in as one import, so a bad one changes nothing."""
    from nextstop.importing.account import RejectedRowsWarning
    from nextstop.service.served import open_for_serving

    guide, reported = open_for_serving(folder, settings), 0.0

    def progress(stage: str, done: float) -> None:
        nonlocal reported
        if monotonic() > reported + _REPORT_SECONDS:
            reported = monotonic()
            uploads.note(job | {"stage": stage, "done": done})

    files: dict[str, Any] = defaultdict(list)
    for file in job["files"]:
        files[file["role"]].append(uploads.folder / file["role"] / file["name"])
    if files:
        warnings.simplefilter("ignore", RejectedRowsWarning)  # the account says it
        account = guide.add(**files, **job["options"], dry_run=job["dry_run"], progress=progress)
        job["account"] = _without_paths(str(account), folder)
        if not job["dry_run"]:
            uploads.clear()
            uploads.note(job)  # a training that is killed must not make it seem that nothing was imported
    if job["train"] and not job["dry_run"]:
        guide.train(progress=progress)
        job["trained"] = True
    guide.close()


def _without_paths(text: str, guide: Path) -> str:
    for role in ("places", "visits", "transit"):
        text = text.replace(f"{Uploads(guide).folder / role}{os.sep}", "")
    return text.replace(str(guide), guide.name)
