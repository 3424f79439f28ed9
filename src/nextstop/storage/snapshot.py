"""One version of a guide, as it is on disk."""

import os
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Generic, Self, TypeVar
from zoneinfo import ZoneInfo

from nextstop.core.arrays import Ints
from nextstop.core.errors import GuideError
from nextstop.core.ids import Ids
from nextstop.core.places import Places
from nextstop.core.visits import Visits
from nextstop.storage.bundles import load_bundle
from nextstop.storage.manifest import MANIFEST, PARTS, Manifest

if TYPE_CHECKING:
    from nextstop.storage.tables import Tables

Result = TypeVar("Result")


@dataclass(frozen=True, eq=False)
class Snapshot:
    guide: Path
    manifest: Manifest
    places: Places
    users: Ids
    visits: Visits

    @classmethod
    def load(cls, guide: Path, manifest: Manifest) -> Self:
        for name, size in manifest.sizes.items():
            if (found := (guide / PARTS / name).stat().st_size) != size:
                raise ValueError(f"{PARTS}/{name} has {found} bytes instead of {size}")
        tables = guide / PARTS / manifest.parts["tables"]
        return cls(
            guide,
            manifest,
            Places.from_bundle(load_bundle(tables / "places")),
            Ids(load_bundle(tables / "users")),
            Visits(**load_bundle(tables / "visits")),
        )

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.manifest.timezone or "UTC")

    def part(self, kind: str) -> Path | None:
        return self.required_part(kind) if kind in self.manifest.parts else None

    def required_part(self, kind: str) -> Path:
        return self.guide / PARTS / self.manifest.parts[kind]

    def visit_keys(self) -> Ints:
        """The stable key of each row of the visits table."""
        return load_bundle(self.required_part("tables") / "rows")["keys"]

    def tables(self) -> "Tables":
        from nextstop.storage.tables import Tables  # requests do without Polars

        return Tables.read(self.required_part("tables"), self.manifest.timezone)


def read_latest(guide: Path, read: Callable[[Snapshot], Result]) -> Result:
    """Apply `read` to the current version, and again if a writer removes that version meanwhile."""
    while True:
        manifest = Manifest.read(guide)
        try:
            return read(Snapshot.load(guide, manifest))
        except PermissionError as error:
            raise GuideError(f"Cannot read {error.filename}. Run as the guide's owner, or grant access.") from error
        except (OSError, ValueError, KeyError) as error:
            if Manifest.read(guide).revision == manifest.revision:
                raise GuideError(f"The guide at {guide} is damaged: {error}. Restore it from a copy.") from error


class Latest(Generic[Result]):
    """What `load` makes of a guide's current version, made again whenever the manifest has been replaced."""

    def __init__(self, guide: Path, load: Callable[[Snapshot], Result]) -> None:
        self._guide, self._load = guide, load
        self._manifest = str(guide / MANIFEST)
        self._held: tuple[object, Result] | None = None

    def check(self) -> None:
        """Raise unless the folder holds a whole guide."""
        read_latest(self._guide, lambda snapshot: None)

    def get(self) -> Result:
        held = self._held
        try:
            status = os.stat(self._manifest)  # noqa: PTH116 - on every request, and pathlib takes twice as long
            version: object = status.st_ino, status.st_mtime_ns, status.st_size
        except OSError:
            version = held[0] if held else None  # what is mapped still answers
        if held is None or held[0] != version:
            held = self._held = version, read_latest(self._guide, self._load)
        return held[1]
