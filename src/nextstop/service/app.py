"""The application of one worker: routes, pages and their OpenAPI document."""

from functools import partial
from importlib.metadata import version

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from starlette.middleware.cors import CORSMiddleware
from starlette.types import ASGIApp

from nextstop.service.http.answers import Failure, Json
from nextstop.service.http.failures import handle_failures
from nextstop.service.http.middleware import Middleware
from nextstop.service.http.openapi import DESCRIPTION, document
from nextstop.service.http.shortcut import Shortcut
from nextstop.service.routes import (
    asking,
    branding,
    building,
    editor,
    handovers,
    journeys,
    maps,
    moderating,
    operating,
    overview,
    pages,
    places,
    plans,
    rules,
    visitors,
)
from nextstop.service.runtime.counters import MOST_ENDPOINTS
from nextstop.service.state import Service


def build_app(service: Service, on_loopback: bool) -> ASGIApp:
    app = FastAPI(
        title="nextstop",
        version=version("nextstop"),
        description=DESCRIPTION,
        docs_url=None,  # these two load their scripts from another host
        redoc_url=None,
        telemetry={"tracing": False, "metrics": False, "logs": False, "auto_configure": False},
        redirect_slashes=False,
        default_response_class=Json,
        generate_unique_id_function=lambda route: route.name,
        responses={status: {"model": Failure, "description": "The cause and the mend"} for status in ("4XX", 503)},
    )
    app.state.service = service
    app.include_router(overview.router)
    for module in (
        asking,
        journeys,
        plans,
        visitors,
        handovers,
        places,
        editor,
        maps,
        operating,
        moderating,
        rules,
        branding,
        building,
    ):
        app.include_router(module.router, prefix="/v1/guides/{guide}")
    pages.add_pages(app, service)
    handle_failures(app, list(service.settings.folders().values()))
    app.openapi = partial(document, app, list(service.guides))  # type: ignore[method-assign]
    names = dict.fromkeys(["other", *(route.name for route in iter_route_contexts(app.routes) if route.name)])
    service.endpoints = dict(zip(names, range(MOST_ENDPOINTS), strict=False))
    app.router.middleware_stack = Shortcut(app.router.middleware_stack, service.guides)
    inner: ASGIApp = app
    if origins := service.settings.origins:
        methods, headers = ["GET", "POST", "PUT", "DELETE"], ["authorization", "content-type"]
        inner = CORSMiddleware(inner, origins, methods, headers, allow_credentials=True, expose_headers=["retry-after"])
    return Middleware(inner, service, on_loopback)
