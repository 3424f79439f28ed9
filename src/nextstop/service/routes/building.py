"""Uploading files, importing them and training. Every route needs the key."""

from typing import Any

from fastapi import APIRouter, HTTPException, Request
from pydantic import StrictBool
from starlette.concurrency import run_in_threadpool
from starlette.requests import ClientDisconnect

from nextstop.importing.options import ImportOptions
from nextstop.maintenance.uploads import MOST_BYTES, MOST_FILES, TOO_LARGE, Role, Uploads
from nextstop.service.http.access import OperatorGuide
from nextstop.service.http.bodies import Body, Number, Short
from nextstop.service.routes.ids import PathId

router = APIRouter(tags=["building"])
_FILE = {"requestBody": {"content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}}}}


class BuildBody(Body):
    dry_run: StrictBool = False
    """Give the account, and change nothing."""
    train: StrictBool = True
    timezone: Short | None = None
    encoding: Short | None = None
    day_first: StrictBool | None = None
    source: Short | None = None
    columns: dict[Short, Short] | None = None
    rating_scale: tuple[Number, Number] | None = None
    around: tuple[Number, Number, Number] | None = None
    city: Short | None = None
    user: Short | None = None
    sheet: Short | None = None
    missing: list[Short] | None = None
    force: StrictBool | None = None
    """Go on although most rows are rejected, or most of a source's places would be retired."""


@router.get("/build")
def build_state(guide: OperatorGuide) -> dict[str, Any]:
    """The files that wait, and the latest job: its `state`, `stage`, share `done`, `account` and `error`."""
    uploads = Uploads(guide.path)
    return {"files": uploads.files(), "job": uploads.job(), "limits": {"bytes": MOST_BYTES, "files": MOST_FILES}}


@router.post("/build")
def build(guide: OperatorGuide, body: BuildBody) -> dict[str, Any]:
    """Import the uploaded files together, then train. It answers at once; GET tells how it goes."""
    uploads, options = Uploads(guide.path), body.model_dump(exclude={"dry_run", "train"}, exclude_none=True)
    ImportOptions.of(options)
    if not uploads.files() and (body.dry_run or not body.train or not guide.info()["places"]):
        raise HTTPException(422, "No file is waiting. Upload a map or a table of places first.")
    return uploads.ask(options=options, dry_run=body.dry_run, train=body.train, automatic=False)


@router.put("/uploads/{role}/{name:id}", status_code=204, openapi_extra=_FILE)
async def upload(guide: OperatorGuide, role: Role, name: PathId, request: Request) -> None:
    """The body is the file. It waits for POST build, for six hours at most."""
    uploads = Uploads(guide.path)
    if int(request.headers.get("content-length", 0)) > (room := uploads.room(role, name)):
        raise HTTPException(413, TOO_LARGE)
    try:
        with uploads.receiving(role, name) as file:
            async for chunk in request.stream():
                if file.tell() + len(chunk) > room:
                    raise HTTPException(413, TOO_LARGE)
                await run_in_threadpool(file.write, chunk)
    except ClientDisconnect:
        raise HTTPException(400, "The upload was broken off. Send the file again.") from None


@router.delete("/uploads/{role}/{name:id}", status_code=204)
def remove_upload(guide: OperatorGuide, role: Role, name: PathId) -> None:
    Uploads(guide.path).remove(role, name)
