"""One version of a guide, as it is on disk."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Self, TypeVar
from zoneinfo import ZoneInfo

from nextstop.core.arrays import Bundle, Ints, within
from nextstop.core.errors import GuideError
from nextstop.core.ids import Ids
from nextstop.core.places import Places
from nextstop.core.visits import Visits
from nextstop.storage.bundles import load_bundle
from nextstop.storage.checksums import verify, verify_sizes
from nextstop.storage.manifest import FORMAT, PARTS, Manifest

if TYPE_CHECKING:
    from nextstop.storage.tables import Tables

Result = TypeVar("Result")
# For this process alone: the upgraded manifests of guides that it cannot write, by folder, identity and revision.
STAND_INS: dict[tuple[Path, str, int], Manifest] = {}


@dataclass(frozen=True, eq=False)
class Snapshot:
    guide: Path
    manifest: Manifest
    places: Places
    users: Ids
    histories: Visits  # every stored visit
    rows: Bundle  # more of the visits table; see `Tables.write`

    @classmethod
    def load(cls, guide: Path, manifest: Manifest) -> Self:
        if manifest.format < FORMAT:
            raise GuideError(f"The guide at {guide} has been replaced by one of an earlier format. Open it again.")
        verify_sizes(guide, manifest)
        places, users, visits, rows = (
            load_bundle(guide, manifest, "tables", inner) for inner in ("places", "users", "visits", "rows")
        )
        return cls(guide, manifest, Places.from_bundle(places), Ids(users), Visits(**visits), rows)

    @cached_property
    def visits(self) -> Visits:
        """Those that the crowd and the models may learn from, which leaves out floods of logged ones."""
        counted = self.rows.get("counted")
        return self.histories if counted is None else self.histories.where(counted[self.histories.records["row"]])

    @property
    def zone(self) -> ZoneInfo:
        return ZoneInfo(self.manifest.timezone or "UTC")

    def folder(self, kind: str) -> Path:
        return self.guide / PARTS / self.manifest.parts[kind]

    def bundle(self, kind: str, inner: str = "") -> Bundle:
        return load_bundle(self.guide, self.manifest, kind, inner)

    def optional_bundle(self, kind: str) -> Bundle | None:
        return self.bundle(kind) if kind in self.manifest.parts else None

    def visit_keys(self) -> Ints:
        """The stable key of each row of the visits table."""
        return self.rows["keys"]

    def has_visit(self, user: int | None, visit_id: str) -> bool:
        return user is not None and bool(self._visit_ids and self._visit_ids.find(f"{user} {visit_id}") is not None)

    @cached_property
    def _visit_ids(self) -> Ids | None:
        return Ids(bundle) if (bundle := within("ids", self.rows)) else None

    def tables(self) -> "Tables":
        from nextstop.storage.tables import Tables  # requests do without Polars

        try:  # all else is made from these files, and would carry their damage on
            verify(self.guide, self.manifest, ".parquet")
        except ValueError as error:
            raise damaged(self.guide, error) from error
        return Tables.read(self.folder("tables"), self.manifest.timezone)


def served_manifest(guide: Path) -> Manifest:
    stored = Manifest.read(guide)
    return STAND_INS.get((guide, stored.identity, stored.revision), stored)


def read_latest(guide: Path, read: Callable[[Snapshot], Result]) -> Result:
    """Apply `read` to the current version, and again if a writer removes that version meanwhile."""
    while True:
        manifest = served_manifest(guide)
        try:
            return read(Snapshot.load(guide, manifest))
        except PermissionError as error:
            raise GuideError(f"Cannot read {error.filename}. Run as the guide's owner, or grant access.") from error
        except (OSError, ValueError, KeyError) as error:
            if Manifest.read(guide).revision == manifest.revision:
                raise damaged(guide, error) from error


def sound_manifest(guide: Path, most_bytes: float = math.inf) -> Manifest:
    """Raise unless the folder holds a whole guide, whose files, as far as they are read, are as they were written."""

    def read(snapshot: Snapshot) -> Manifest:
        verify(guide, snapshot.manifest, most_bytes=most_bytes)
        return snapshot.manifest

    return read_latest(guide, read)


def damaged(guide: Path, cause: Exception) -> GuideError:
    return GuideError(f"The guide at {guide} is damaged: {cause}. Restore it from a copy.")
