"""`nextstop serve`."""

import sys
from pathlib import Path
from typing import Annotated
from urllib.parse import quote

from cyclopts import Parameter

from nextstop.cli.arguments import DatabaseUrl
from nextstop.cli.browser import open_page
from nextstop.cli.output import print_text
from nextstop.service.http.keys import KEY_VARIABLE, key_from_environment
from nextstop.service.runtime.supervisor import serve
from nextstop.service.settings import ServiceSettings
from nextstop.storage.manifest import KEY_FILE, Manifest

_SHORT_KEY = 16
_Names = Annotated[tuple[str, ...], Parameter(show_default=False)]


def run(
    *guides: Annotated[Path, Parameter(required=True)],
    host: str = ServiceSettings.host,
    port: int = ServiceSettings.port,
    workers: int = ServiceSettings.workers,
    database: DatabaseUrl = None,
    allow_origin: _Names = (),
    allow_host: _Names = (),
    trust_proxy: tuple[str, ...] = ServiceSettings.trust_proxies,
    tiles: str | None = None,
    tiles_credit: Annotated[str, Parameter(show_default=False)] = "",
    rate_factor: float = ServiceSettings.rate_factor,
    exploration: float | None = None,
    access_log: bool = False,
    base_path: str = ServiceSettings.base_path,
    retrain: Annotated[bool | None, Parameter(negative="--no-retrain")] = None,
) -> None:
    """Answer over HTTP, with the traveller's and the operator's pages.

    Args:
        guides: Their folders. Each is served under its folder's name. An empty one becomes a new guide.
        host: The address to listen on. The default can be reached from this machine alone.
        port: 0 takes any that is free.
        workers: Processes that answer. One for each core serves most.
        allow_origin: Another site whose pages may call the service, such as https://app.example.org. Repeatable.
        allow_host: The name under which a proxy offers the service, such as guide.example.org. Repeatable.
        trust_proxy: An address or network whose X-Forwarded-For and X-Forwarded-Proto are believed. Repeatable.
        tiles: A tile server for the map, such as https://tiles.example.org/{z}/{x}/{y}.png.
        tiles_credit: The credit that the tile server asks for, as plain text. By default it is named by its host.
        rate_factor: Multiplies visitors' rate limits; 0 lifts them.
        exploration: The share of lists whose last place is a runner-up, from 0 to 1. By default one in ten.
        access_log: Log each request's endpoint, status and time. Never an id, a position or an address.
        base_path: The path below which a proxy offers the service, such as /guide.
        retrain: Train the default models again when the visits have grown by a quarter. On, unless with a database.
    """
    settings = ServiceSettings(
        guides,
        host,
        port,
        workers,
        database,
        allow_origin,
        allow_host,
        trust_proxy,
        tiles,
        tiles_credit,
        rate_factor,
        exploration,
        access_log,
        base_path,
        retrain,
    )
    for folder in settings.folders().values():
        if folder.is_dir() and all(each.name.startswith(".") or each.name == "lost+found" for each in folder.iterdir()):
            from nextstop.maintenance.ingest import make_empty

            make_empty(folder)
    serve(settings, lambda address: _announce(settings, address + settings.root.removesuffix("/")))


def _announce(settings: ServiceSettings, address: str) -> None:
    """Say where the service is, and where its key is, but never the key."""
    folders, key = settings.folders(), key_from_environment()
    sources = [KEY_VARIABLE] if key else [str(folder / KEY_FILE) for folder in folders.values()]
    print_text(f"Serving {', '.join(folders)} at {address} (Ctrl-C stops it)")
    print_text(f"The operator's page is {address}/operator, and its key is in {' or '.join(sources)}")
    if key and len(key) < _SHORT_KEY:
        print_text(f"That key is short enough to be guessed. Use {_SHORT_KEY} random characters or more.")
    empty = [name for name, folder in folders.items() if not Manifest.read(folder).summary["places"]]
    if empty:
        print_text(f"{empty[0]} has no places yet. Sign in there, and give it a map file or a table of places.")
        if sys.stdout.isatty():
            open_page(f"{address}/operator?guide={quote(empty[0])}")
    sys.stdout.flush()
