"""A short way to `recommend`, past FastAPI's router and its search for arguments, which would add a third to a list."""

from typing import Any
from urllib.parse import quote

from fastapi import FastAPI, Request
from pydantic import ValidationError
from starlette.types import Message, Receive, Scope, Send

from nextstop.service.access import Call
from nextstop.service.bodies import RecommendBody
from nextstop.service.routes import asking


class Shortcut:
    def __init__(self, app: FastAPI) -> None:
        self._app = app
        self._guides = {f"/v1/guides/{quote(name)}/recommend": quote(name) for name in app.state.service.guides}

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if (guide := self._guides.get(scope["path"])) is None or scope["method"] != "POST":
            return await self._app(scope, receive, send)
        whole = await receive()  # the gate has joined the body's parts

        async def again() -> Message:
            return whole

        try:
            body = RecommendBody.model_validate_json(whole.get("body", b""))
        except ValidationError:
            return await self._app(scope, again, send)  # which says what is wrong
        scope.update(app=self._app, path_params={"guide": guide}, route=_ROUTE)
        request = Request(scope)
        try:
            answer = await asking.recommend(Call(request, "requests"), body)
        except Exception as error:
            handlers: dict[Any, Any] = self._app.exception_handlers
            kind = next(kind for kind in type(error).__mro__ if kind in handlers)
            await (await handlers[kind](request, error))(scope, receive, send)
            if kind is Exception:
                raise
            return None
        return await answer(scope, receive, send)


_ROUTE = next(route for route in asking.router.routes if getattr(route, "endpoint", None) is asking.recommend)
