"""The operator's say in what reaches other travellers. Every route needs the key."""

from typing import Any, Literal

from fastapi import APIRouter
from pydantic import StrictBool

from nextstop.service.http.access import Operating
from nextstop.service.http.bodies import Body, Id, Ids, Short
from nextstop.service.runtime.jobs import moderate

router = APIRouter(tags=["moderating"])


class TextsBody(Body):
    ids: Ids


class BurstBody(Body):
    since: Short
    """When its first feedback arrived: an ISO 8601 time, local to the guide unless it has an offset."""
    until: Short | None = None
    """By default now."""
    place: Id | None = None
    """Only the feedback about this place."""
    named: StrictBool = False
    """Also that of visitors with a token or an id of the operator's."""
    dry_run: StrictBool = False
    """Only count it."""


class ColumnsBody(Body):
    public: Ids | None = None
    private: Ids | None = None


@router.get("/texts")
async def texts(call: Operating, state: Literal["waiting", "approved", "rejected"] = "waiting") -> list[dict[str, Any]]:
    """What anonymous travellers wrote, newest first. It counts for nobody else until it is approved."""
    return await call.elsewhere(moderate, "texts", {"state": state})


@router.post("/texts/approve", status_code=204)
async def approve_texts(call: Operating, body: TextsBody) -> None:
    await call.elsewhere(moderate, "approve", vars(body))


@router.post("/texts/reject", status_code=204)
async def reject_texts(call: Operating, body: TextsBody) -> None:
    """Keep texts private, or make approved ones private again."""
    await call.elsewhere(moderate, "reject", vars(body))


@router.get("/discarded")
async def discarded(call: Operating) -> list[dict[str, Any]]:
    """The bursts of feedback that do not count, newest first."""
    return await call.elsewhere(moderate, "discarded", {})


@router.post("/discarded")
async def discard(call: Operating, body: BurstBody) -> dict[str, Any]:
    """Stop the feedback that arrived between two times from counting for others. Visitors keep their own history."""
    return await call.elsewhere(moderate, "discard", vars(body))


@router.delete("/discarded/{burst}", status_code=204)
async def restore(call: Operating, burst: int) -> None:
    """Let a discarded burst count again."""
    await call.elsewhere(moderate, "restore", {"burst": burst})


@router.get("/columns")
async def columns(call: Operating) -> dict[str, list[str]]:
    """The keys of places' `extra`: which callers without the key get, and which they do not."""
    return await call.elsewhere(moderate, "columns", {})


@router.post("/columns")
async def set_columns(call: Operating, body: ColumnsBody) -> dict[str, list[str]]:
    """Make some public, and some private again. The others stay as they are."""
    return await call.elsewhere(moderate, "set_columns", vars(body))
