"""Plans, and the one that a visitor keeps."""

from functools import partial
from time import time
from typing import Literal

from fastapi import APIRouter, HTTPException, Response
from starlette.concurrency import run_in_threadpool

from nextstop.service.http.access import Calling
from nextstop.service.http.answers import Json, Plan, SavedPlan
from nextstop.service.http.bodies import PlanBody
from nextstop.service.http.limits import PLAN_SECONDS
from nextstop.service.routes.ids import PathId
from nextstop.service.runtime import jobs

router = APIRouter(tags=["plans"])
_MEDIA = {"ics": "text/calendar", "gpx": "application/gpx+xml", "geojson": "application/geo+json"}


@router.post("/plan", response_model=Plan)
async def plan(call: Calling, body: PlanBody) -> Json:
    """Days out within opening hours: by default on foot, from 09:00 to 18:00, and back to the start."""
    user = call.visitor(body.user) if body.save else call.acting_for(body.user)
    if not call.operator and (body.time_limit or 0) > PLAN_SECONDS:
        raise HTTPException(422, f"`time_limit` may be {PLAN_SECONDS} seconds at most, without the operator's key.")
    call.spend("plans")
    asked = time()
    made = await call.elsewhere(jobs.plan, body.options() | {"user": user}, by=call.service.plans)
    if body.save and user:
        request = body.model_dump(mode="json", by_alias=True, exclude_unset=True)
        saved = {"request": request, "plan": made}
        await call.service.writing(partial(call.guide.save_plan, user, saved, asked=asked))
    return Json(made)


@router.get(
    "/users/{user:id}/plan", response_model=SavedPlan, responses={200: {"content": {m: {} for m in _MEDIA.values()}}}
)
async def saved_plan(call: Calling, user: PathId, format: Literal["ics", "gpx", "geojson"] | None = None) -> Response:
    """The visitor's plan and what was asked for, or nulls. With a `format`, a file to download."""
    saved = await run_in_threadpool(call.guide.saved_plan, call.visitor(user))
    if format is None:
        return Json(saved or SavedPlan(None, None))
    if not saved:
        raise HTTPException(404, 'This visitor has no saved plan. POST plan with "save": true first.')
    content = await call.elsewhere(jobs.export_plan, saved, format, by=call.service.plans)
    return Response(content, 200, {"Content-Disposition": f'attachment; filename="plan.{format}"'}, _MEDIA[format])


@router.delete("/users/{user:id}/plan", status_code=204)
async def drop_plan(call: Calling, user: PathId) -> None:
    call.spend("writes")
    await call.service.writing(partial(call.guide.save_plan, call.visitor(user), None))
