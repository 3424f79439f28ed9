"""The traveller's and the operator's pages, and their files."""

from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote, urljoin

from fastapi import FastAPI, HTTPException, Request
from fastapi.responses import HTMLResponse
from fastapi.staticfiles import StaticFiles
from jinja2 import Environment, FileSystemLoader
from starlette.middleware.gzip import GZipMiddleware
from xstatic.pkg import leaflet

from nextstop.core.caller import STRANGER
from nextstop.core.errors import RequestError
from nextstop.messages.languages import language_of, languages, page_words
from nextstop.places.localising import name_in
from nextstop.service.http.answers import Json
from nextstop.service.http.headers import page_headers
from nextstop.service.routes.installing import add_installing
from nextstop.service.served import Served
from nextstop.service.state import Service

_LONGEST_PREVIEW = 200
_WEB = Path(__file__).parents[1] / "web"
_TEMPLATES = Environment(loader=FileSystemLoader(_WEB), autoescape=True, trim_blocks=True, lstrip_blocks=True)


def add_pages(app: FastAPI, service: Service) -> None:
    root = service.settings.root

    @app.get("/", include_in_schema=False)
    def traveller_page(request: Request, guide: str = "", place: str = "", lang: str = "") -> HTMLResponse:
        """With the title and the preview that a link to it shows in a chat."""
        served = service.guides.get(guide or (next(iter(service.guides)) if len(service.guides) == 1 else ""))
        preview, frames = {"title": "nextstop"}, []
        if served:
            frames = served.guide.branding.get().frames
            preview = _preview(served, place, language_of(lang) or "en", urljoin(str(request.url), root))
        html = _TEMPLATES.get_template("traveller/index.html").render(
            preview, root=root, languages=languages(), guide=served.name if served else ""
        )
        return HTMLResponse(html, headers=page_headers(service.settings.tile_origin, frames))

    @app.get("/operator", include_in_schema=False)
    async def operator_page() -> HTMLResponse:
        return HTMLResponse(_TEMPLATES.get_template("operator/index.html").render(root=root))

    @app.get("/static/languages/{language}.json", include_in_schema=False)
    def words(language: str) -> Json:
        if language not in languages()[1:]:
            raise HTTPException(404, f"There are translations into {', '.join(languages()[1:])}.")
        return Json(page_words(language))

    add_installing(app, service, _WEB, _TEMPLATES)
    for path, folder in (("/static/leaflet", leaflet.BASE_DIR), ("/static", _WEB)):
        app.mount(path, GZipMiddleware(StaticFiles(directory=folder), compresslevel=5), "static")


def _preview(served: Served, place_id: str, language: str, address: str) -> dict[str, Any]:
    brand, api = served.guide.branding.get(), f"{address}v1/guides/{quote(served.name, safe='')}/"
    site = brand.title or served.name
    preview = {"site": site, "title": site, "description": brand.welcome, "image": brand.logo and f"{api}logo"}
    with suppress(RequestError):
        if place_id:
            place = served.guide.seen_by(STRANGER).place(place_id[:500])
            name = name_in(language, place.name, place.names) or site
            text = " ".join((place.description or place.address or place.category or "").split())
            text = text if len(text) <= _LONGEST_PREVIEW else f"{text[: _LONGEST_PREVIEW - 1].rstrip()}…"
            preview |= {"title": f"{name} · {site}", "description": text}
            if place.image:
                preview["image"] = place.image if "://" in place.image else api + place.image
    return preview
