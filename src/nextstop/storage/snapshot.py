"""One version of a guide, as it is on disk."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar
from zoneinfo import ZoneInfo

from nextstop.core.errors import GuideError
from nextstop.core.ids import Ids
from nextstop.core.places import Places
from nextstop.core.visits import Visits
from nextstop.storage.bundles import load_bundle
from nextstop.storage.manifest import PARTS, Manifest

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
        folder = self.manifest.parts.get(kind)
        return self.guide / PARTS / folder if folder else None

    def tables(self) -> "Tables":
        from nextstop.storage.tables import Tables  # requests do without Polars

        return Tables.read(self.guide / PARTS / self.manifest.parts["tables"], self.manifest.timezone)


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
