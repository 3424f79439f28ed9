"""Making, changing and exporting plans, as jobs for the processes beside a worker."""

from typing import Any

from nextstop.core.errors import RequestError
from nextstop.guide import Guide
from nextstop.places.localising import checked_language
from nextstop.service.runtime.abandoning import stop_if_abandoned


def plan(guide: Guide, options: dict[str, Any]) -> dict[str, Any]:
    return guide.plan(**options, progress=stop_if_abandoned).to_dict()


def saved(guide: Guide, user: str, lang: str | None) -> dict[str, Any]:
    checked_language(lang)
    try:
        found = guide.plans.get(user, lang)
    except RequestError:  # `save_plan` takes any JSON
        return guide.saved_plan(user) or {}
    return found.to_dict() if found else {"request": None, "plan": None}


def edit(guide: Guide, user: str, arguments: dict[str, Any]) -> dict[str, Any]:
    return guide.plans.edit(user, **arguments, progress=stop_if_abandoned).to_dict()


def export(guide: Guide, user: str, form: str, lang: str | None) -> bytes:
    return guide.plans.required(user, lang).export(form)


def adopt(guide: Guide, user: str, link: str, lang: str | None) -> dict[str, Any]:
    return guide.plans.adopt(user, link, lang).to_dict()


def shared(guide: Guide, link: str, form: str | None, lang: str | None) -> Any:
    found = guide.plans.shared(link, lang)
    return found.to_dict() if form is None else found.export(form)
