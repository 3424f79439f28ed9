"""What a worker hands to the processes beside it. They open each guide once, and never load FastAPI."""

from collections.abc import Callable
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar

from nextstop.guide import Guide
from nextstop.places.lookup import OUTSIDER
from nextstop.planning.editing.resuming import restored
from nextstop.service.served import been_to, open_for_serving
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
    guide = _opened(folder, settings)
    OUTSIDER.set(None if operator else cache(partial(been_to, guide, user)))
    return job(guide, *arguments)


def plan(guide: Guide, options: dict[str, Any]) -> dict[str, Any]:
    return guide.plan(**options).to_dict()


def export_plan(guide: Guide, saved: dict[str, Any], form: str) -> bytes:
    return restored(saved["plan"], guide.loaded_version().destination, saved["request"].get("mode", "walk")).export(
        form
    )


def warm_planner(settings: ServiceSettings) -> None:
    """One plan loads the solver and the kernels for every guide."""
    for folder in settings.folders().values():
        guide = _opened(folder, settings)
        if centre := guide.loaded_version().directory.overview()["centre"]:
            guide.plan(centre, "today", time_limit=0.1)
            return


def change_place(guide: Guide, place_id: str, fields: dict[str, Any]) -> object:
    guide.update_place(place_id, **fields)
    return guide.place(place_id)


def experiment_report(guide: Guide, k: int, experiment: int | None) -> dict[str, Any] | None:
    return guide.live.experiment_report(k, experiment)
