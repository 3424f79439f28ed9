"""What the operator chooses when starting the service."""

import os
import re
from dataclasses import dataclass, field
from pathlib import Path

from nextstop.core.arguments import checked_path
from nextstop.core.errors import RequestError
from nextstop.core.origins import ORIGIN, checked_origin

_HOST = re.compile(r"[\w.-]+", re.ASCII)
_OWN_PATHS = ("v1", "static", "operator", "healthz", "metrics")
MOST_WORKERS = 256


@dataclass(frozen=True)
class ServiceSettings:
    guides: tuple[Path, ...]
    host: str = "127.0.0.1"
    port: int = 8000  # 0 for any that is free
    workers: int = 1
    database: str | None = field(default=None, repr=False)  # it may hold a password
    allow_origins: tuple[str, ...] = ()
    allow_hosts: tuple[str, ...] = ()
    trust_proxies: tuple[str, ...] = ("127.0.0.1", "::1")
    tiles: str | None = None
    tiles_credit: str = ""
    rate_factor: float = 1.0  # times the usual rate limits; 0 for none
    exploration: float | None = None  # None leaves the library's
    access_log: bool = False
    base_path: str = "/"
    retrain: bool | None = None

    def __post_init__(self) -> None:
        if not self.guides:
            raise RequestError("Name at least one guide to serve.")
        if not 0 <= self.port <= 65535:
            raise RequestError(f"There is no port {self.port}. Give one from 1 to 65535, or 0 for any that is free.")
        if not 1 <= self.workers <= MOST_WORKERS:
            raise RequestError(f"--workers must be from 1 to {MOST_WORKERS}. One for each core serves most.")
        if not 0 <= self.rate_factor < 1e9:
            raise RequestError("--rate-factor multiplies the rate limits. Give a number above 0, or 0 for no limits.")
        if not 0 <= (self.exploration or 0) <= 1:
            raise RequestError("--exploration must be from 0 (none) to 1.")
        for origin in self.allow_origins:
            checked_origin(origin)
        if not re.fullmatch(r"/([\w~-][\w.~-]*/)*", self.root, re.ASCII) or self.root.split("/")[1] in _OWN_PATHS:
            raise RequestError(f"--base-path is a path such as /guide, and none that begins {', '.join(_OWN_PATHS)}.")
        for host in self.allow_hosts:
            if not _HOST.fullmatch(host):
                raise RequestError(f"{host!r} is not a host's name. Give the name alone, as in guide.example.org.")
        if self.tiles and not (self.tile_origin and all(part in self.tiles for part in ("{z}", "{x}", "{y}"))):
            raise RequestError("--tiles is an address such as https://tiles.example.org/{z}/{x}/{y}.png.")
        if self.tiles and not self.tiles_credit.strip():
            object.__setattr__(self, "tiles_credit", _credit_of(self.tile_origin or ""))
        self.folders()

    def folders(self) -> dict[str, Path]:
        """Each guide's folder, by the name that it has in addresses."""
        named: dict[str, Path] = {}
        for guide in self.guides:
            folder = Path(os.path.normpath(checked_path(guide).absolute()))  # a link keeps its own name
            if named.setdefault(folder.name, folder) != folder:
                raise RequestError(
                    f"{named[folder.name]} and {folder} would both be served as {folder.name!r}. Rename one of them."
                )
        return named

    @property
    def database_url(self) -> str | None:
        return self.database or os.environ.get("NEXTSTOP_DATABASE")

    @property
    def retrains(self) -> bool:
        """By default not with a database, where each replica would come to have models of its own."""
        return not self.database_url if self.retrain is None else self.retrain

    @property
    def origins(self) -> list[str]:
        return list(map(checked_origin, self.allow_origins))

    @property
    def root(self) -> str:
        """Where the pages are, with a slash at both ends."""
        return f"/{self.base_path.strip('/')}/".replace("//", "/")

    @property
    def tile_origin(self) -> str | None:
        """As a content security policy writes it: Leaflet's {s} stands for any subdomain."""
        found = ORIGIN.match((self.tiles or "").replace("//{s}.", "//__any__."))
        return found[0].replace("__any__", "*") if found else None


def _credit_of(origin: str) -> str:
    """For a tile server whose operator has named none."""
    host = origin.partition("://")[2].removeprefix("*.")
    is_openstreetmap = {"openstreetmap", "osm"} & set(host.lower().split("."))
    return f"Map tiles from {host}" + (", © OpenStreetMap contributors" if is_openstreetmap else "")
