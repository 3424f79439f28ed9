"""What the operator's page shows and does. Every route needs the key."""

from typing import Annotated, Any

from fastapi import APIRouter, Query
from pydantic import Field, StrictInt

from nextstop.guide import Guide
from nextstop.service.http.access import Operating, OperatorGuide
from nextstop.service.http.bodies import Body
from nextstop.service.runtime import jobs

router = APIRouter(tags=["operating"])
_Named = Annotated[int | None, Query(description="Its id. If another has taken its place, nothing changes.")]


class NewExperiment(Body):
    models: list[StrictInt | Annotated[str, Field(max_length=200)]] = Field(
        description="Two to four of: a trained ranker's id or name, a rule, or `live` for what the guide serves now.",
        examples=[["live", "popular"]],
    )


@router.get("/info")
def info(guide: OperatorGuide) -> dict[str, Any]:
    """Counts, dates, and every model with its validation figures."""
    return guide.info()


@router.post("/models/{model}/activate")
async def activate(call: Operating, model: int) -> list[dict[str, Any]]:
    """Make a model active for its job, in this server's copy of the guide. Answers with every model."""
    await call.elsewhere(Guide.activate, model)
    return call.guide.models()


@router.get("/activity")
def activity(guide: OperatorGuide, hours: float = 24) -> dict[str, Any]:
    """Lists, feedback, latency and reward over the last hours."""
    return guide.live.activity(hours)


@router.get("/updates")
def updates(guide: OperatorGuide) -> list[dict[str, Any]]:
    """What was learned from feedback, newest first, with each verdict."""
    return guide.live.updates()


@router.post("/updates/rollback")
def roll_back(guide: OperatorGuide, update: _Named = None) -> dict[str, Any]:
    """Take back the update that is live."""
    return guide.live.roll_back(update)


@router.get("/experiments")
def experiments(guide: OperatorGuide) -> list[dict[str, Any]]:
    """Every experiment so far, newest first, without its results."""
    return guide.live.experiments()


@router.get("/experiment")
async def experiment_report(
    call: Operating,
    k: int = 10,
    experiment: Annotated[int | None, Query(description="An earlier one's id.")] = None,
) -> dict[str, Any] | None:
    """The latest experiment's results, or null if there has been none."""
    return await call.elsewhere(jobs.experiment_report, k, experiment)


@router.put("/experiment")
def start_experiment(guide: OperatorGuide, body: NewExperiment) -> dict[str, Any]:
    """Split visitors between models. The others are compared with the first."""
    return guide.live.start_experiment(body.models)


@router.delete("/experiment")
def stop_experiment(guide: OperatorGuide, experiment: _Named = None) -> dict[str, Any]:
    """Give every visitor the active model again. The results stay."""
    return guide.live.stop_experiment(experiment)
