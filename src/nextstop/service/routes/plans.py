"""Plans, the one that a visitor keeps, and the link that shares it."""

from functools import partial
from typing import Any, Literal, TypeAlias

from fastapi import APIRouter, HTTPException, Response
from starlette.concurrency import run_in_threadpool

from nextstop.service.http.access import Call, Calling
from nextstop.service.http.answers import Json
from nextstop.service.http.limits import PLAN_SECONDS
from nextstop.service.http.plans import AdoptBody, EditBody, Plan, PlanBody, SavedPlan, SharedBy
from nextstop.service.routes.ids import PathId
from nextstop.service.runtime import plan_jobs

router = APIRouter(tags=["plans"])
Format: TypeAlias = Literal["ics", "gpx", "geojson"]
_MEDIA = {"ics": "text/calendar", "gpx": "application/gpx+xml", "geojson": "application/geo+json"}
_OR_A_FILE: dict[int | str, dict[str, Any]] = {200: {"content": {media: {} for media in _MEDIA.values()}}}


@router.post("/plan", response_model=Plan)
async def plan(call: Calling, body: PlanBody) -> Json:
    """Days out within opening hours: by default on foot, from 09:00 to 18:00, and back to the start."""
    user = call.visitor(body.user) if body.save else call.acting_for(body.user)
    _spend_a_plan(call, body.time_limit)
    return Json(await call.elsewhere(plan_jobs.plan, body.options() | {"user": user}, by=call.service.plans))


@router.get("/users/{user:id}/plan", response_model=SavedPlan, responses=_OR_A_FILE)
async def saved_plan(call: Calling, user: PathId, format: Format | None = None, lang: str | None = None) -> Response:
    """The visitor's plan, its revision and what was asked for, or nulls. With a `format`, a file to download."""
    if format is None:
        return Json(await run_in_threadpool(plan_jobs.saved, call.guide, call.visitor(user), lang))
    return _file(
        await call.elsewhere(plan_jobs.export, call.visitor(user), format, lang, by=call.service.plans), format
    )


@router.post("/users/{user:id}/plan/edit", response_model=SavedPlan)
async def edit_plan(call: Calling, user: PathId, body: EditBody) -> Json:
    """One operation on the visitor's plan. 409 if it names a `revision` that is no longer the latest."""
    visitor = call.visitor(user)
    if body.operation == "replan":
        _spend_a_plan(call, body.options.time_limit if body.options else None)
    call.spend("writes")
    return Json(await call.elsewhere(plan_jobs.edit, visitor, body.arguments(), by=call.service.plans))


@router.delete("/users/{user:id}/plan", status_code=204)
async def drop_plan(call: Calling, user: PathId) -> None:
    """With its earlier revisions and its link."""
    call.spend("writes")
    await call.service.writing(partial(call.guide.plans.delete, call.visitor(user)))


@router.post("/users/{user:id}/plan/share", response_model=SharedBy)
async def share_plan(call: Calling, user: PathId) -> Json:
    """The link by which anyone who has it sees the plan, and nothing else of the visitor."""
    call.spend("writes")
    return Json(SharedBy(await call.service.writing(partial(call.guide.plans.share, call.visitor(user)))))


@router.delete("/users/{user:id}/plan/share", status_code=204)
async def unshare_plan(call: Calling, user: PathId) -> None:
    call.spend("writes")
    await call.service.writing(partial(call.guide.plans.unshare, call.visitor(user)))


@router.post("/users/{user:id}/plan/adopt", response_model=SavedPlan)
async def adopt_plan(call: Calling, user: PathId, body: AdoptBody) -> Json:
    """Make a copy of a shared plan the visitor's own."""
    call.spend("plans")
    return Json(await call.elsewhere(plan_jobs.adopt, call.visitor(user), body.link, body.lang, by=call.service.plans))


@router.get("/shared-plans/{link}", response_model=SavedPlan, responses=_OR_A_FILE)
async def shared_plan(call: Calling, link: str, format: Format | None = None, lang: str | None = None) -> Response:
    """A plan as a companion sees it. A calendar can subscribe to it with `format=ics`."""
    shown = await call.elsewhere(plan_jobs.shared, link, format, lang, by=call.service.plans)
    return Json(shown) if format is None else _file(shown, format)


def _spend_a_plan(call: Call, time_limit: float | None) -> None:
    if not call.operator and (time_limit or 0) > PLAN_SECONDS:
        raise HTTPException(422, f"`time_limit` may be {PLAN_SECONDS} seconds at most, without the operator's key.")
    call.spend("plans")


def _file(content: bytes, form: Format) -> Response:
    return Response(content, 200, {"Content-Disposition": f'attachment; filename="plan.{form}"'}, _MEDIA[form])
