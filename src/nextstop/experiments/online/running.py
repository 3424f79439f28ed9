"""Starting and stopping an experiment. One runs at a time."""

import secrets
import time
from collections.abc import Iterable
from typing import Any

from sqlalchemy import Row, insert, select, update

from nextstop.core.errors import RequestError
from nextstop.core.moments import utc_text
from nextstop.models.rankers.default.ranker import RULES
from nextstop.serving.arms import LIVE, Arm
from nextstop.serving.loaded_version import LoadedVersion
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.schema import experiments
from nextstop.storage.snapshot import Snapshot

MOST_ARMS = 4
_RUNNING = experiments.c.stopped.is_(None)


def start(log: EventLog, loaded: LoadedVersion, models: Iterable[int | str]) -> dict[str, Any]:
    """The first model is the one that the others are compared with. The same one twice makes an A/A experiment."""
    named = list(models) if isinstance(models, Iterable) and not isinstance(models, str) else [models]
    if not 2 <= len(named) <= MOST_ARMS:
        raise RequestError(
            f"An experiment needs 2 to {MOST_ARMS} models, such as {LIVE} and popular, not {len(named)}."
        )
    arms = [_arm(loaded.snapshot, str(choice))._asdict() for choice in named]
    with log.writing() as connection:
        if running := connection.scalar(select(experiments.c.id).where(_RUNNING)):
            raise RequestError(f"Experiment {running} is still running. Stop it before you start another.")
        new = insert(experiments).values(started=time.time(), salt=secrets.token_hex(16), arms=arms)
        return described(connection.execute(new.returning(experiments)).one())


def stop(log: EventLog) -> dict[str, Any]:
    if log.exists():
        with log.writing() as connection:
            stopping = update(experiments).where(_RUNNING).values(stopped=time.time()).returning(experiments)
            if stopped := connection.execute(stopping).first():
                return described(stopped)
    raise RequestError("No experiment is running, so there is none to stop.")


def described(experiment: Row[*tuple[Any, ...]]) -> dict[str, Any]:
    """What users are told. The salt is not among it."""
    return {
        "id": experiment.id,
        "started": utc_text(experiment.started),
        "stopped": experiment.stopped and utc_text(experiment.stopped),
        "arms": [{"name": arm["name"], "model": arm["model"]} for arm in experiment.arms],
    }


def _arm(snapshot: Snapshot, choice: str) -> Arm:
    """By a trained ranker's id, or the name of its latest; a rule needs no training."""
    rankers = [model for model in snapshot.manifest.models if model.job == "ranker"]
    if choice in (LIVE, *RULES):
        return Arm(choice)
    stored = next((model for model in reversed(rankers) if choice in (str(model.id), model.name)), None)
    if stored is None:
        known = ", ".join([LIVE, *(f"{model.id} ({model.name})" for model in rankers), *RULES])
        raise RequestError(f"This guide has no trained ranker or rule {choice!r}. Train it, or choose from {known}.")
    arm = Arm(stored.name, stored.id, stored.part)
    if not arm.is_available(snapshot.manifest):
        raise RequestError(f"Model {stored.id} was fitted with another text encoder. Train {stored.name} again.")
    return arm
