"""The traveller's and the operator's pages, and their files."""

from pathlib import Path

from fastapi import FastAPI
from fastapi.responses import FileResponse
from fastapi.staticfiles import StaticFiles
from starlette.middleware.gzip import GZipMiddleware
from xstatic.pkg import leaflet

_WEB = Path(__file__).parents[1] / "web"


def add_pages(app: FastAPI) -> None:
    @app.get("/", include_in_schema=False)
    async def traveller_page() -> FileResponse:
        return FileResponse(_WEB / "traveller" / "index.html")

    @app.get("/operator", include_in_schema=False)
    async def operator_page() -> FileResponse:
        return FileResponse(_WEB / "operator" / "index.html")

    for path, folder in (("/static/leaflet", leaflet.BASE_DIR), ("/static", _WEB)):
        app.mount(path, GZipMiddleware(StaticFiles(directory=folder), compresslevel=5), "static")
