"""What lets a browser install the traveller's page, and open it with no network."""

from functools import cache
from hashlib import sha256
from pathlib import Path
from urllib.parse import urlencode

from fastapi import FastAPI, Response
from jinja2 import Environment

from nextstop.service.http.answers import Json
from nextstop.service.state import Service

_FOLDERS, _ENDINGS = ("traveller", "map", "shared"), (".js", ".css", ".svg", ".png")
_WORKER = "traveller/service-worker.js"
_OF_LEAFLET = ("leaflet/leaflet.js", "leaflet/leaflet.css")


def add_installing(app: FastAPI, service: Service, web: Path, templates: Environment) -> None:
    root = service.settings.root

    @cache
    def worker() -> str:
        paths = sorted(path for folder in _FOLDERS for path in (web / folder).rglob("*") if path.suffix in _ENDINGS)
        names = [name for path in paths if (name := path.relative_to(web).as_posix()) != _WORKER]
        version = sha256(b"".join(path.read_bytes() for path in paths)).hexdigest()[:16]
        files = [f"{root}static/{name}" for name in (*names, *_OF_LEAFLET)]
        return templates.get_template(_WORKER).render(files=files, version=version)

    @app.get("/service-worker.js", include_in_schema=False)
    def service_worker() -> Response:
        return Response(worker(), media_type="text/javascript")

    @app.get("/manifest.webmanifest", include_in_schema=False)
    def manifest(guide: str = "") -> Json:
        served = service.guides.get(guide)
        name = (served.guide.branding.get().title or served.name) if served else "nextstop"
        start = f"{root}?{urlencode({'guide': served.name})}" if served else root
        icons = [
            {"src": f"{root}static/shared/icon-{side}.png", "sizes": f"{side}x{side}", "type": "image/png"}
            for side in (192, 512)
        ]
        described = {"id": start, "name": name, "start_url": start, "scope": root, "display": "standalone"}
        return Json(described | {"icons": icons, "background_color": "#ffffff"}, media_type="application/manifest+json")
