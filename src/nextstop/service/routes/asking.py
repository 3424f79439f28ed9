"""Lists, stars and routes."""

from typing import Annotated, Any

from fastapi import APIRouter
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from nextstop.core.suggestion import Suggestion
from nextstop.service.http.access import Call, Calling
from nextstop.service.http.answers import Json, OfferAnswer
from nextstop.service.http.bodies import Body, Id, RecommendBody, RouteBody, Short, StarsBody, Whole
from nextstop.service.http.limits import MOST_K
from nextstop.service.http.public import shown, shown_stars

router = APIRouter(tags=["suggestions"])
_FEW = 30
_DEFAULTS = RecommendBody()


class SimilarBody(Body):
    place: Id
    k: Annotated[Whole, Field(ge=1, le=MOST_K)] = 10
    lang: Short | None = None


@router.post("/recommend", response_model=OfferAnswer)
async def recommend(call: Calling, body: RecommendBody = _DEFAULTS) -> Json:
    """Where to go next, best first. The list is logged: give its `list_id` with any feedback on it."""
    arguments: dict[str, Any] = vars(body) | {"user": call.acting_for(body.user), "visited": body.visits()}

    def answer() -> Json:
        offer = call.guide.live.offer(**arguments)
        return Json({"list_id": offer.list_id, "suggestions": shown(call.guide, offer.suggestions)})

    return await (call.service.quickly(answer) if _is_quick(call, body) else run_in_threadpool(answer))


def _is_quick(call: Call, body: RecommendBody) -> bool:
    """Whether a list takes too little time to hold up the others."""
    if body.k > _FEW or body.offset or body.like or body.categories or body.exclude_categories or body.where:
        return False
    named = [*(body.visited or ()), *(body.only or ()), *(body.exclude or ())]
    if not named or len(named) > _FEW:
        return not named
    # A name needs an index, and a slip needs a search.
    by_id = call.guide.loaded_version().recommender.lookup.seen_by(call.guide.caller).by_id
    return all(isinstance(each, str) and by_id(each) is not None for each in named)


@router.post("/similar", response_model=list[Suggestion])
def similar(call: Calling, body: SimilarBody) -> Json:
    """Places like a given one, by what they are and by the visitors that they share."""
    return Json(shown(call.guide, call.guide.similar(body.place, body.k, lang=body.lang)))


@router.post("/stars", response_model=list[float])
def stars(call: Calling, body: StarsBody) -> Json:
    """The rating, from 1 to 5, that the visitor would give each place."""
    expected = call.guide.stars(body.places, call.acting_for(body.user), visited=body.visits(), at=body.at)
    return Json(shown_stars(call.guide, expected))


@router.post("/route", response_model=list[Suggestion])
def route(call: Calling, body: RouteBody) -> Json:
    """The likeliest trip of `stops` different places, both ends included."""
    user = call.acting_for(body.user)
    stops = call.guide.route(body.start, body.end, body.stops, user=user, visited=body.visits())
    return Json(shown(call.guide, stops))
