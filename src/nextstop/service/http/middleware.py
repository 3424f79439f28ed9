"""What every request passes through: the host's name, the body's size, the answer's headers, and the counters."""

import re
from functools import lru_cache
from ipaddress import ip_address
from time import perf_counter

from starlette.types import ASGIApp, Message, Receive, Scope, Send

from nextstop.service.http.failures import failure
from nextstop.service.http.headers import page_headers
from nextstop.service.http.limits import BODY_BYTES, BODY_VALUES
from nextstop.service.runtime.processes import log_fault, logger
from nextstop.service.state import Service

_NO_SNIFFING = (b"x-content-type-options", b"nosniff")
_UPLOAD = re.compile("/v1/guides/[^/]+/uploads/")  # its route reads the body itself, once it has seen the key
_JSON = (b"content-type", b"application/json")
_WRONG_HOST = "This service does not answer to that host's name. Behind a proxy, start it with --allow-host NAME."
_TOO_LARGE = f"The body is over {BODY_BYTES:,} bytes, which is the limit. Send less at once, or import it as a file."
_TOO_MANY = f"The body has over {BODY_VALUES:,} commas and opening brackets, which is the limit. Send less at once."


class Middleware:
    """One plain ASGI layer, as each of Starlette's would cost a list several percent."""

    def __init__(self, app: ASGIApp, service: Service, on_loopback: bool) -> None:
        self._app, self._service, settings = app, service, service.settings
        self._for_pages = [
            (name.encode(), value.encode()) for name, value in page_headers(settings.tile_origin).items()
        ]
        self._base = settings.root.removesuffix("/")
        self._hosts = frozenset(map(str.lower, settings.allow_hosts)) if on_loopback or settings.allow_hosts else None

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        began, status = perf_counter(), 0
        if self._base and f"{scope['path']}/".startswith(f"{self._base}/"):  # a proxy may have taken it off already
            scope["path"], scope["raw_path"] = (scope[key][len(self._base) :] for key in ("path", "raw_path"))
            scope["path"] = scope["path"] or "/"
        is_data = scope["path"].startswith(("/v1/", "/healthz", "/metrics"))

        async def sending(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status, headers = message["status"], [*message["headers"], _NO_SNIFFING]
                stated = dict(headers)
                if not is_data and b"content-security-policy" not in stated:
                    headers += self._for_pages
                if b"cache-control" not in stated:
                    headers.append((b"cache-control", b"no-store" if is_data else b"no-cache"))
                message["headers"] = headers
            await send(message)

        try:
            await self._admit(scope, receive, sending)
        except Exception as error:
            log_fault(error)
        if status:
            self._count(scope, status, perf_counter() - began)
        return None

    async def _admit(self, scope: Scope, receive: Receive, send: Send) -> None:
        headers = dict(scope["headers"])
        if self._hosts is not None and not _is_ours(headers.get(b"host", b"localhost")[:300], self._hosts):
            return await failure(400, _WRONG_HOST)(scope, receive, send)
        if scope["path"].startswith("/v1/"):  # routed as it was written, so that an id's %2F is no slash
            scope["path"] = scope["raw_path"].decode(errors="replace")
        has_body = (stated := headers.get(b"content-length")) is not None or b"transfer-encoding" in headers
        if not has_body or (scope["method"] == "PUT" and _UPLOAD.match(scope["path"])):
            return await self._app(scope, receive, send)
        size, chunks, more = 0, [], True
        while more and max(size, int(stated or 0)) <= BODY_BYTES:
            if (message := await receive())["type"] == "http.disconnect":
                return None
            chunks.append(message.get("body", b""))
            size, more = size + len(chunks[-1]), message.get("more_body", False)
        if more or size > BODY_BYTES:
            return await failure(413, _TOO_LARGE)(scope, receive, send)
        body = b"".join(chunks)
        if size > BODY_VALUES and sum(map(body.count, b",[{")) > BODY_VALUES:
            return await failure(413, _TOO_MANY)(scope, receive, send)
        if headers.get(_JSON[0]) != _JSON[1]:  # every body is JSON, whatever `curl -d` calls it
            scope["headers"] = [_JSON, *scope["headers"]]
        unread = [{"type": "http.request", "body": body}]

        async def receiving() -> Message:
            return unread.pop() if unread else await receive()

        return await self._app(scope, receiving, send)

    def _count(self, scope: Scope, status: int, seconds: float) -> None:
        service, endpoint = self._service, getattr(scope.get("route"), "name", "other")
        guide = scope.get("guide", len(service.guides))
        service.counters.count(service.worker, guide, service.endpoints.get(endpoint, 0), status, seconds)
        if service.settings.access_log:  # neither the path nor the query, which hold ids and positions
            name = service.counters.guides[guide] or "-"
            logger.info("%s %s %s %d %.1f ms", scope["method"], name, endpoint, status, 1000 * seconds)


@lru_cache(maxsize=256)
def _is_ours(header: bytes, named: frozenset[str]) -> bool:
    """A page elsewhere can point its own name at this machine, but cannot come from an address or from localhost."""
    host = re.sub(r":\d*$", "", header.decode("latin-1").lower()).strip("[]").removesuffix(".")
    try:
        ip_address(host)
    except ValueError:
        return host in named or host == "localhost" or host.endswith(".localhost")
    return True
