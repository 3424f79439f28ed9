"""The way from one place to another."""

from typing import Any

from fastapi import APIRouter

from nextstop.geo.routing import TravelMode
from nextstop.service.http.access import Calling
from nextstop.service.http.answers import Json
from nextstop.service.http.bodies import Body, Ids, Short, Where

router = APIRouter(tags=["plans"])


class JourneyBody(Body):
    start: Where
    end: Where
    at: Short | None = None
    """When to leave; by default now."""
    by: Short | None = None
    """When to arrive at the latest, in place of `at`."""
    mode: TravelMode = "walk"
    needs: Ids | None = None
    hiking: bool = False


@router.post("/journey", response_model=dict[str, Any])
def journey(call: Calling, body: JourneyBody) -> Json:
    """The earliest arrival from door to door: `minutes`, waits included, and `legs`."""
    return Json(call.guide.journey(**vars(body)).to_dict())
