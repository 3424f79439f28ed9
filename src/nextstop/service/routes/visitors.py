"""Identities, feedback, and a visitor's own data."""

from datetime import UTC, datetime, timedelta
from functools import partial
from time import time

from fastapi import APIRouter

from nextstop.guide import Guide
from nextstop.ranking.feedback import checked_id
from nextstop.service.http.access import Calling, Operating
from nextstop.service.http.answers import History, Json, Recorded, Session, Token
from nextstop.service.http.bodies import FeedbackBody, TokenBody
from nextstop.service.http.keys import new_anonymous_id
from nextstop.service.routes.ids import PathId

router = APIRouter(tags=["visitors"])
_SESSION_SECONDS = 365 * 86_400
_USUAL_TOKEN = TokenBody()


@router.post("/session", response_model=Session)
async def session(call: Calling) -> Json:
    """Give a browser an anonymous identity in a cookie, or renew the one that it has. A token only learns its id."""
    if call.user is None:
        call.spend("sessions")
    user, keys = call.user or new_anonymous_id(), call.served.keys
    answer = Json(Session(user))
    if not call.has_token:  # or a token could be traded for something that outlasts it
        signed, secure = keys.sessions.issue(user, time() + _SESSION_SECONDS), call.request.scope["scheme"] == "https"
        answer.set_cookie(
            keys.cookie, signed, _SESSION_SECONDS, path="/v1/", secure=secure, httponly=True, samesite="strict"
        )
    return answer


@router.post("/users/{user:id}/token", response_model=Token)
async def token(call: Operating, user: PathId, body: TokenBody = _USUAL_TOKEN) -> Json:
    """For the operator's own app: an expiring token that acts only as this visitor."""
    expires = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=body.seconds + 1)
    signed = call.served.keys.tokens.issue(checked_id(user, "user"), expires.timestamp())
    return Json(Token(signed, user, expires.isoformat()))


@router.post("/feedback", response_model=Recorded)
async def feedback(call: Calling, body: FeedbackBody) -> Json:
    """A click, a visit or a dismissal. It is on disk when this answers; `recorded` is false if it was already."""
    user = call.visitor(body.user)
    call.spend("writes")
    arguments = vars(body) | {"user": user}
    return Json(Recorded(await call.service.writing(partial(call.guide.record, **arguments))))


@router.get("/users/{user:id}", response_model=History)
def history(call: Calling, user: PathId) -> Json:
    """All that is stored of a visitor."""
    return Json(call.guide.history(call.visitor(user)))


@router.delete("/users/{user:id}", status_code=204)
async def forget(call: Calling, user: PathId) -> None:
    """Erase a visitor: from tables, log and caches at once, and from models at the next training."""
    call.spend("erasures")
    await call.elsewhere(Guide.forget, call.visitor(user))
