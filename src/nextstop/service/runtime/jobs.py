"""What a worker hands to the processes beside it. They open each guide once, and never load FastAPI."""

from collections.abc import Callable
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from nextstop.guide import Guide
from nextstop.service.served import open_for_serving, seen_by
from nextstop.service.settings import ServiceSettings

Result = TypeVar("Result")
_opened = cache(open_for_serving)


def on_behalf(
    folder: Path,
    settings: ServiceSettings,
    operator: bool,
    user: str | None,
    job: Callable[..., Result],
    *arguments: Any,
) -> Result:
    return job(seen_by(_opened(folder, settings), operator, user), *arguments)


def warm_planner(settings: ServiceSettings) -> None:
    """One plan loads the solver and the kernels for every guide."""
    for folder in settings.folders().values():
        guide = _opened(folder, settings)
        if centre := guide.loaded_version().directory.overview()["centre"]:
            guide.plan(centre, "today", time_limit=0.1)
            if guide.loaded_version().destination.transit:
                guide.plan(centre, "today", mode="transit", time_limit=0.1)
            return


def change_rules(guide: Guide, method: str, arguments: dict[str, Any]) -> Any:
    return getattr(guide.rules, method)(**arguments)


def moderate(guide: Guide, method: str, arguments: dict[str, Any]) -> Any:
    return getattr(guide.moderation, method)(**arguments)


def experiment_report(guide: Guide, k: int, experiment: int | None) -> dict[str, Any] | None:
    return guide.live.experiment_report(k, experiment)
