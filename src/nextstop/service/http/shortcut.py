"""A short way to `recommend`, past FastAPI's router and its search for arguments, which add a quarter to a list."""

from collections.abc import Iterable
from urllib.parse import quote

from fastapi import Request
from pydantic import ValidationError
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nextstop.service.http.access import Call
from nextstop.service.http.bodies import RecommendBody
from nextstop.service.routes import asking


class Shortcut:
    """It stands just before the router, so FastAPI answers its errors as it does any route's."""

    def __init__(self, router: ASGIApp, guides: Iterable[str]) -> None:
        self._router = router
        self._guides = {f"/v1/guides/{quote(name)}/recommend": quote(name) for name in guides}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (guide := self._guides.get(scope["path"])) is None or scope["method"] != "POST":
            return await self._router(scope, receive, send)
        whole = await receive()  # the middleware has joined the body's parts

        async def again() -> Message:
            return whole

        try:
            body = RecommendBody.model_validate_json(whole.get("body", b""))
        except ValidationError:
            return await self._router(scope, again, send)  # which says what is wrong
        scope.update(path_params={"guide": guide}, route=_ROUTE)
        answer = await asking.recommend(Call(Request(scope), "requests"), body)
        return await answer(scope, receive, send)


_ROUTE = next(route for route in asking.router.routes if getattr(route, "endpoint", None) is asking.recommend)
