"""Every failure as `{"error": "cause and mend"}`, with nothing in it of this machine."""

from collections.abc import Mapping
from pathlib import Path
from time import monotonic
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from nextstop.core.errors import ConflictError, GuideError, NextstopError, NoPlanError, UnavailableError
from nextstop.service.http.answers import Json
from nextstop.service.runtime.processes import logger

_LONGEST, _MOST_PROBLEMS, _QUIET_SECONDS = 1_000, 3, 10
_STARLETTES = {
    "There was an error parsing the body": "The body cannot be read. Send JSON, in UTF-8.",
    "Not Found": "There is nothing at this address. /openapi.json lists what there is.",
    "Method Not Allowed": "This address does not take this method. /openapi.json lists those that it does.",
}
_UNAVAILABLE = (
    "The service cannot use its storage just now: the disk is full, or the database is down or busy. "
    "Try again shortly. An event sent again under its `event_id` is counted once."
)
_STATUS: dict[type, int] = {NoPlanError: 404, ConflictError: 409}
_DAMAGED = "This guide's files cannot be read or written just now. The service's log names the cause."


def failure(status: int, message: str, headers: Mapping[str, str] | None = None) -> Json:
    return Json({"error": message[:_LONGEST].encode(errors="replace").decode()}, status, headers)


def handle_failures(app: FastAPI, folders: list[Path]) -> None:
    quiet_until = 0.0

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Json:
        return failure(error.status_code, _STARLETTES.get(error.detail, error.detail), error.headers)

    @app.exception_handler(Exception)
    async def broken(request: Request, error: Exception) -> Json:
        return failure(500, "The service failed, through no fault of the request. Its log says where.")

    @app.exception_handler(RequestValidationError)
    async def malformed(request: Request, error: RequestValidationError) -> Json:
        problems: dict[str, str] = {}
        for problem in error.errors()[:_MOST_PROBLEMS]:
            steps = [str(step)[:100] for step in problem["loc"][1:] if not _names_a_type(step)]
            problems.setdefault(".".join(steps), _in_words(problem, ".".join(steps)))
        passed = {path.rpartition(".")[0] for path in problems if path}  # a union's member that got further was meant
        return failure(422, " ".join(words for path, words in problems.items() if path not in passed))

    @app.exception_handler(NextstopError)
    async def impossible(request: Request, error: NextstopError) -> Json:
        nonlocal quiet_until
        if not isinstance(error, UnavailableError | GuideError):
            message = str(error)
            for folder in folders:
                message = message.replace(str(folder), folder.name)
            return failure(_STATUS.get(type(error), 422), message)
        if monotonic() > quiet_until:  # an outage fails every write, and the log may be on the disk that is full
            quiet_until = monotonic() + _QUIET_SECONDS
            logger.error("%s", error)
        return failure(503, _UNAVAILABLE if isinstance(error, UnavailableError) else _DAMAGED, {"Retry-After": "5"})


def _in_words(problem: Mapping[str, Any], path: str) -> str:
    where = f"`{path}`" if path else "The body"
    match problem["type"]:
        case "json_invalid":
            return f"The body is not JSON: {problem['ctx']['error']}."
        case "model_attributes_type":
            return f"{where} must be a JSON object."
        case "missing":
            return f"{where} is missing."
        case "extra_forbidden":
            return f"`{str(problem['loc'][-1])[:100]}` is not known here. /openapi.json lists the keys."
    return f"{where}: {problem['msg'].removeprefix('Value error, ')}."


def _names_a_type(step: object) -> bool:
    """Pydantic puts the members of a union among the keys that lead to a value."""
    return isinstance(step, str) and ("[" in step or step.startswith("constrained-") or step.endswith("Body"))
