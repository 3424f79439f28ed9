"""Who is calling, and what they may do."""

from collections.abc import Callable
from typing import Annotated, Any, TypeVar
from urllib.parse import unquote

from fastapi import Depends, HTTPException, Request

from nextstop.guide import Guide
from nextstop.service.http.limits import Spending, network_of
from nextstop.service.runtime.jobs import on_behalf
from nextstop.service.runtime.process_pool import Asker, ProcessPool
from nextstop.service.served import seen_by
from nextstop.service.state import Service

Result = TypeVar("Result")
_SEND_THE_KEY = "Send the operator's key as `Authorization: Bearer KEY`"


class Call:
    """One request to one guide, by the operator, by a visitor with a token or a cookie, or by someone unknown."""

    def __init__(self, request: Request, spending: Spending) -> None:
        self.request = request
        self.service: Service = request.app.state.service
        name = unquote(request.path_params["guide"])
        if (served := self.service.guides.get(name)) is None:
            raise HTTPException(404, f"No guide called {name[:100]!r} is served here. GET /v1/guides lists them.")
        self.served = served
        request.scope["guide"] = served.number
        self.operator, self.user, self.has_token = False, None, False
        if (given := bearer(request)) is None:
            self._refuse_other_sites()
            cookie = request.cookies.get(served.keys.cookie)
            self.user = served.keys.sessions.visitor(cookie) if cookie else None
        elif served.keys.is_key(given):
            self.operator = True
        else:
            self.user, self.has_token = served.keys.tokens.visitor(given), True
            if self.user is None:
                raise unauthorized("This key or token is wrong, has expired, or is another guide's. Get a new one.")
        self.guide = seen_by(served.guide, self.operator, self.user)
        self.spend(spending)

    def acting_for(self, named: str | None) -> str | None:
        """The visitor whom the request is about: anyone for the operator, and otherwise the caller."""
        if self.operator:
            return named
        if named is None or named == self.user:
            return self.user
        if self.user is None:
            raise unauthorized(f"Naming a visitor needs a key, a token or a session. {_SEND_THE_KEY}.")
        raise HTTPException(403, "A visitor can act only as themselves. Leave `user` out.")

    def visitor(self, named: str | None) -> str:
        """As `acting_for`, where there must be one."""
        if (user := self.acting_for(named)) is not None:
            return user
        if self.operator:
            raise HTTPException(422, "`user` is missing. With the operator's key, say which visitor is meant.")
        raise unauthorized(f"This needs to know the visitor. {_SEND_THE_KEY}, send a token, or POST session first.")

    def spend(self, spending: Spending) -> None:
        if not self.operator and (seconds := self.service.rates.wait(spending, self.user, self.address)):
            message = f"Too many {spending} in a minute. Try again in {seconds} seconds."
            raise HTTPException(429, message, {"Retry-After": str(seconds)})

    async def elsewhere(self, job: Callable[..., Result], *arguments: Any, by: ProcessPool | None = None) -> Result:
        """`job(guide, *arguments)` in another process, so that it holds up no other request."""
        asker = None if self.operator else Asker(network_of(self.address), self.user)
        caller = self.guide.path, self.service.settings, self.operator, self.user
        return await (by or self.service.changes).run(asker, on_behalf, *caller, job, *arguments, gone=self._gone)

    async def _gone(self) -> None:
        """Returns when the caller has hung up."""
        while (await self.request.receive())["type"] != "http.disconnect":
            pass

    @property
    def address(self) -> str:
        return self.request.client.host if self.request.client else ""

    def _refuse_other_sites(self) -> None:
        """SameSite does not stop another port or subdomain, nor a form that would replace the cookie."""
        headers, settings = self.request.headers, self.service.settings
        origin, site = headers.get("origin"), headers.get("sec-fetch-site")
        if site in ("same-origin", "none") or origin in settings.origins:
            return
        host = origin and origin.partition("://")[2]
        if site is None and (host in (None, headers.get("host"), *settings.allow_hosts)):
            return
        raise HTTPException(403, "Pages from another origin may not call this service. Name it with --allow-origin.")


def bearer(request: Request) -> str | None:
    """Other schemes are not for this service: a proxy may ask for a password of its own."""
    scheme, _, given = request.headers.get("authorization", "").partition(" ")
    return given.strip() if scheme.lower() == "bearer" else None


def unauthorized(message: str = f"This is for the operator. {_SEND_THE_KEY}.") -> HTTPException:
    return HTTPException(401, message, {"WWW-Authenticate": "Bearer"})


async def _calling(request: Request) -> Call:
    return Call(request, "requests")


async def _public_guide(request: Request) -> Guide:
    return Call(request, "reads").guide


async def _operating(request: Request) -> Call:
    call = Call(request, "requests")
    if not call.operator:
        raise HTTPException(403, f"A visitor may not do this. {_SEND_THE_KEY}.") if call.user else unauthorized()
    return call


async def _operator_guide(request: Request) -> Guide:
    return (await _operating(request)).guide


Calling = Annotated[Call, Depends(_calling)]
Operating = Annotated[Call, Depends(_operating)]
PublicGuide = Annotated[Guide, Depends(_public_guide)]
OperatorGuide = Annotated[Guide, Depends(_operator_guide)]
