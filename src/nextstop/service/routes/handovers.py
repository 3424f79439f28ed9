"""Carrying a browser's identity, and so its history and its plan, to another device."""

from dataclasses import dataclass
from functools import partial

from fastapi import APIRouter, HTTPException

from nextstop.service.http.access import Call, Calling
from nextstop.service.http.answers import Json, Session
from nextstop.service.http.bodies import Body, Short
from nextstop.service.routes.visitors import forget, with_session
from nextstop.storage.log.handovers import HANDOVER_SECONDS, new_handover, take_handover

router = APIRouter(tags=["visitors"])


@dataclass
class Handover:
    code: str
    seconds: int


class HandoverBody(Body):
    code: Short


@router.post("/session/handover", response_model=Handover)
async def hand_over(call: Calling) -> Json:
    """A code to type on another device, which then shares this one's identity. It works once, for ten minutes."""
    _refuse_keys_and_tokens(call)
    user = call.visitor(None)
    call.spend("sessions")
    return Json(Handover(await call.service.writing(partial(new_handover, call.guide.log, user)), HANDOVER_SECONDS))


@router.post("/session/takeover", response_model=Session)
async def take_over(call: Calling, body: HandoverBody, framed: bool = False) -> Json:
    """Replace this browser's identity with the one that a code was made for. What the old one held is erased."""
    _refuse_keys_and_tokens(call)
    call.spend("sessions")
    if (user := await call.service.writing(partial(take_handover, call.guide.log, body.code))) is None:
        raise HTTPException(422, "This code is wrong, used or too old. Make a new one on the other device.")
    if call.user and call.user != user:  # nothing could find it again, not even to erase it
        await forget(call, call.user)
    return with_session(call, user, framed)


def _refuse_keys_and_tokens(call: Call) -> None:
    if call.operator or call.has_token:  # or a token could be traded for a cookie that outlasts it
        raise HTTPException(403, "This is for browsers with a session. An app signs its visitor in on each device.")
