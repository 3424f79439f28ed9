"""Starting, stopping and finding an experiment. One runs at a time."""

from collections.abc import Iterable
from typing import Any

from nextstop.core.arguments import check_number
from nextstop.core.errors import RequestError
from nextstop.core.moments import utc_text
from nextstop.models.rankers.default.ranker import RULES
from nextstop.serving.arms import LIVE, Arm, base_of
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.experiments import Experiment, all_experiments, start_experiment, stop_experiment
from nextstop.storage.manifest import Manifest

MOST_ARMS = 4
_MOST_EXPERIMENTS = 1_000_000


def start(log: EventLog, manifest: Manifest, models: Iterable[int | str]) -> dict[str, Any]:
    """The first model is the one that the others are compared with. The same one twice makes an A/A experiment."""
    named = list(models) if isinstance(models, Iterable) and not isinstance(models, str) else [models]
    if not 2 <= len(named) <= MOST_ARMS:
        raise RequestError(
            f"An experiment needs 2 to {MOST_ARMS} models, such as {LIVE} and popular, not {len(named)}."
        )
    return described(start_experiment(log, [_arm(manifest, str(choice))._asdict() for choice in named]))


def stop(log: EventLog, experiment: int | None) -> dict[str, Any]:
    found = find(log, experiment)
    if found and (stopped := stop_experiment(log, found.id)):
        return described(stopped)
    if experiment is None:
        raise RequestError("No experiment is running, so there is none to stop.")
    raise RequestError(f"Experiment {experiment} has stopped already, so nothing was changed.")


def find(log: EventLog, experiment: int | None) -> Experiment | None:
    """The latest, unless one is named."""
    if experiment is not None:
        check_number(experiment, "experiment", 1, _MOST_EXPERIMENTS, whole=True)
    found = next((each for each in all_experiments(log) if experiment in (None, each.id)), None)
    if found is None and experiment is not None:
        raise RequestError(f"This guide has had no experiment {experiment}. Leave the number out for the latest.")
    return found


def listed(log: EventLog) -> list[dict[str, Any]]:
    return [described(experiment) for experiment in all_experiments(log)]


def described(experiment: Experiment) -> dict[str, Any]:
    """What users are told. The salt is not among it."""
    return {
        "id": experiment.id,
        "started": utc_text(experiment.started),
        "stopped": experiment.stopped and utc_text(experiment.stopped),
        "arms": [{"name": arm["name"], "model": arm["model"]} for arm in experiment.arms],
    }


def _arm(manifest: Manifest, choice: str) -> Arm:
    """By a trained ranker's id, or the name of its latest; a rule needs no training."""
    if choice == LIVE:
        return Arm(LIVE, manifest.active.get("ranker"), base_of(manifest))
    if choice in RULES:
        return Arm(choice)
    rankers = [model for model in manifest.models if model.job == "ranker"]
    stored = next((model for model in reversed(rankers) if choice in (str(model.id), model.name)), None)
    if stored is None:
        known = ", ".join([LIVE, *(f"{model.id} ({model.name})" for model in rankers), *RULES])
        raise RequestError(f"This guide has no trained ranker or rule {choice!r}. Train it, or choose from {known}.")
    arm = Arm(stored.name, stored.id, stored.part)
    if not arm.is_available(manifest):
        raise RequestError(f"Model {stored.id} was fitted with another text encoder. Train {stored.name} again.")
    return arm
