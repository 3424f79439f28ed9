"""The operator's rules, and what they and travellers' wishes come to. Every route needs the key."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import BeforeValidator, Field

from nextstop.core.arguments import several
from nextstop.core.suggestion import Suggestion
from nextstop.places.conditions import LONGEST_CONDITION, MOST_CONDITIONS
from nextstop.ranking.rules import USUAL_REACH_KM, Action
from nextstop.service.http.access import Operating, OperatorGuide
from nextstop.service.http.answers import Json
from nextstop.service.http.bodies import Body, Id, Number, RecommendBody, Short
from nextstop.service.routes.ids import PathId
from nextstop.service.runtime.jobs import change_rules

router = APIRouter(tags=["rules"])
_Condition = Annotated[str, Field(max_length=LONGEST_CONDITION, examples=["kind=museum"])]


class RuleBody(Body):
    action: Action
    where: Annotated[list[_Condition], Field(max_length=MOST_CONDITIONS), BeforeValidator(several)]
    """Conditions that a place must all meet, such as `category=Bar|Pub`, `price>=3` or `partner`."""
    first_day: Short | None = None
    last_day: Short | None = None
    within_km: Number = USUAL_REACH_KM
    """How near the visitor a place must be, to be promoted."""


class DraftBody(RuleBody):
    name: Short = "draft"
    """A stored rule of this name is set aside."""


class PreviewBody(Body):
    rule: Short | DraftBody
    """A stored rule's name, or a rule to try."""
    request: RecommendBody = RecommendBody()


class ExplainBody(Body):
    place: Id
    request: RecommendBody = RecommendBody()


@router.get("/rules")
def rules(guide: OperatorGuide) -> dict[str, list[Any]]:
    """The `rules`, each with the number of places that it covers; and the `fields` that conditions may name."""
    return {"rules": guide.rules.all(), "fields": guide.rules.fields()}


@router.put("/rules/{name:id}")
async def set_rule(call: Operating, name: PathId, body: RuleBody) -> dict[str, Any]:
    """Add a rule, or replace the one of that name."""
    return await call.elsewhere(change_rules, "set", vars(body) | {"name": name})


@router.delete("/rules/{name:id}", status_code=204)
async def remove_rule(call: Operating, name: PathId) -> None:
    await call.elsewhere(change_rules, "remove", {"name": name})


@router.post("/preview", response_model=dict[str, list[Suggestion]])
def preview(guide: OperatorGuide, body: PreviewBody) -> Json:
    """A list `with` a rule and `without` it. Nothing changes, and nothing is logged."""
    rule = body.rule if isinstance(body.rule, str) else vars(body.rule)
    return Json(guide.rules.preview(rule, **_arguments(body.request)))


@router.post("/explain")
def explain(guide: OperatorGuide, body: ExplainBody) -> dict[str, Any]:
    """Why a place is in a list, or is not."""
    return guide.rules.explain(body.place, **_arguments(body.request))


@router.get("/unmet-wishes")
def unmet_wishes(guide: OperatorGuide) -> list[dict[str, Any]]:
    """What several travellers wished for and no place matches, the commonest first."""
    return guide.live.unmet_wishes()


def _arguments(request: RecommendBody) -> dict[str, Any]:
    return vars(request) | {"visited": request.visits()}
