"""Making, changing and exporting plans, as jobs for the processes beside a worker."""

from typing import Any

from nextstop.core.errors import RequestError
from nextstop.guide import Guide
from nextstop.service.runtime.abandoning import stop_if_abandoned


def plan(guide: Guide, options: dict[str, Any]) -> dict[str, Any]:
    return guide.plan(**options, progress=stop_if_abandoned).to_dict()


def saved(guide: Guide, user: str) -> dict[str, Any]:
    try:
        found = guide.plans.get(user)
    except RequestError:  # `save_plan` takes any JSON
        return guide.saved_plan(user) or {}
    return found.to_dict() if found else {"request": None, "plan": None}


def edit(guide: Guide, user: str, arguments: dict[str, Any]) -> dict[str, Any]:
    return guide.plans.edit(user, **arguments, progress=stop_if_abandoned).to_dict()


def export(guide: Guide, user: str, form: str) -> bytes:
    return guide.plans.required(user).export(form)


def adopt(guide: Guide, user: str, link: str) -> dict[str, Any]:
    return guide.plans.adopt(user, link).to_dict()


def shared(guide: Guide, link: str, form: str | None) -> Any:
    found = guide.plans.shared(link)
    return found.to_dict() if form is None else found.export(form)
