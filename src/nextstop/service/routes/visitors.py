"""Identities, feedback, and a visitor's own data."""

from datetime import UTC, datetime, timedelta
from functools import cache, partial
from time import time
from typing import Annotated, Any, Literal

from fastapi import APIRouter, Body, HTTPException

from nextstop.guide import Guide
from nextstop.maintenance.erasure import erase_from_log
from nextstop.ranking.feedback import checked_id
from nextstop.service.http.access import Call, Calling, Operating
from nextstop.service.http.answers import History, Json, Recorded, Session, Token
from nextstop.service.http.bodies import FeedbackBodies, TokenBody
from nextstop.service.http.limits import network_of
from nextstop.service.routes.ids import PathId
from nextstop.storage.log.polling import erased_at

router = APIRouter(tags=["visitors"])
_SESSION_SECONDS = 365 * 86_400
_MOST_OF_A_VISITOR = 100  # events in one request, each of which counts as a write
_USUAL_TOKEN = TokenBody()


@router.post("/session", response_model=Session)
async def session(call: Calling, framed: bool = False) -> Json:
    """Give a browser an anonymous identity in a cookie, or renew the one that it has. A token only learns its id.

    A page that is `framed` by another site needs a cookie that browsers keep apart for that site, and only over HTTPS.
    """
    if call.user is None:
        call.spend("sessions")
    keys = call.served.keys
    user = call.user or keys.new_anonymous_id(network_of(call.address))
    return with_session(call, user, framed)


def with_session(call: Call, user: str, framed: bool) -> Json:
    answer, keys = Json(Session(user)), call.served.keys
    if not call.has_token:  # or a token could be traded for something that outlasts it
        signed, secure = keys.sessions.issue(user, time() + _SESSION_SECONDS), call.request.scope["scheme"] == "https"
        path, partitioned = f"{call.service.settings.root}v1/", framed and secure
        samesite: Literal["none", "strict"] = "none" if partitioned else "strict"
        answer.set_cookie(keys.cookie, signed, _SESSION_SECONDS, None, path, None, secure, True, samesite)
        if partitioned:  # Starlette writes this itself only from Python 3.14
            answer.headers["set-cookie"] += "; Partitioned"
    return answer


@router.post("/users/{user:id}/token", response_model=Token)
async def token(call: Operating, user: PathId, body: TokenBody = _USUAL_TOKEN) -> Json:
    """For the operator's own app: an expiring token that acts only as this visitor."""
    expires = datetime.now(UTC).replace(microsecond=0) + timedelta(seconds=body.seconds + 1)
    signed = call.served.keys.tokens.issue(checked_id(user, "user"), expires.timestamp())
    return Json(Token(signed, user, expires.isoformat()))


@router.post("/feedback", response_model=Recorded)
async def feedback(call: Calling, body: Annotated[FeedbackBodies, Body()]) -> Json:
    """An event, or an array of them. They are on disk when this answers; `recorded` is false for one that was already.

    If one of an array is refused, none is recorded.
    """
    bodies = body if isinstance(body, list) else [body]
    events: list[dict[str, Any]] = [vars(each) | {"user": call.visitor(each.user)} for each in bodies]
    if len(events) > _MOST_OF_A_VISITOR and not call.operator:
        raise HTTPException(422, f"Without the operator's key, send {_MOST_OF_A_VISITOR} events at most at once.")
    for _ in events:
        call.spend("writes")
    return Json(Recorded(await call.service.writing(partial(_record, call.guide, events, isinstance(body, list)))))


def _record(guide: Guide, events: list[dict[str, Any]], as_array: bool) -> bool | list[bool]:
    """Another device or tab may still hold events from before an erasure, and must not bring them back."""
    now, last_erasure = time(), cache(partial(erased_at, guide.log))
    waits = [(each["user"], each.pop("waited")) for each in events]
    stale = [bool(waited) and last_erasure(user) > max(now - waited, 0) for user, waited in waits]
    if not as_array:
        return not stale[0] and guide.record(**events[0])
    recorded = iter(guide.record_all(each for each, is_stale in zip(events, stale, strict=True) if not is_stale))
    return [not is_stale and next(recorded) for is_stale in stale]


@router.get("/users/{user:id}", response_model=History)
def history(call: Calling, user: PathId) -> Json:
    """All that is stored of a visitor."""
    return Json(call.guide.history(call.visitor(user)))


@router.delete("/users/{user:id}", status_code=204)
async def forget(call: Calling, user: PathId) -> None:
    """Erase a visitor: from tables, log and caches at once, and from the models by the service's upkeep."""
    call.spend("erasures")
    guide, user = call.guide, checked_id(call.visitor(user), "user")
    await call.service.writing(partial(erase_from_log, guide.path, guide.log, user))
    await call.service.erasures[call.served.name].rewritten_without(user)
