"""An import's changes to the parts by which travellers get about."""

from dataclasses import dataclass, field
from pathlib import Path

from nextstop.core.arrays import Bundle
from nextstop.core.progress import Progress
from nextstop.importing.options import ImportOptions
from nextstop.storage.bundles import save_bundle
from nextstop.storage.manifest import MANIFEST, Manifest
from nextstop.storage.snapshot import Snapshot, read_latest
from nextstop.storage.tables import Tables
from nextstop.storage.writer import Draft

_KINDS = ("streets", "basemap", "transit")


@dataclass
class TravelParts:
    """They are made before the guide's lock is taken, since that can take minutes."""

    guide: Path
    maps: list[Path]
    tables: Tables
    options: ImportOptions
    progress: Progress
    notes: list[str] = field(init=False)
    _basis: dict[str, str] = field(init=False)
    _made: dict[str, Bundle] = field(init=False)

    def __post_init__(self) -> None:
        self._make()

    def store(self, draft: Draft) -> None:
        if self._made and _versions(draft.manifest) != self._basis:  # another import came first
            self._make()
        for kind, bundle in self._made.items():
            save_bundle(draft.replace_part(kind), bundle)

    def _make(self) -> None:
        self._basis, stored = read_latest(self.guide, _stored) if (self.guide / MANIFEST).exists() else ({}, {})
        self._made, self.notes = {}, []
        if self.maps and not self.options.dry_run:
            from nextstop.maintenance.map_parts import map_parts  # only a map needs osmium and Shapely

            self._made = map_parts(stored, self.maps, self.options.around, self.notes, self.progress)
        if self.options.feeds or (self._made and "transit" in stored):
            from nextstop.maintenance.transit_part import read_feeds, transit_part

            feeds = read_feeds(self.options.feeds, self.tables.places, self.options.encoding, self.notes, self.progress)
            if feeds or (self._made and "transit" in stored):
                streets = (stored | self._made).get("streets")
                self._made["transit"] = transit_part(stored.get("transit"), feeds, streets, self.notes)


def _versions(manifest: Manifest) -> dict[str, str]:
    return {kind: manifest.parts[kind] for kind in _KINDS if kind in manifest.parts}


def _stored(snapshot: Snapshot) -> tuple[dict[str, str], dict[str, Bundle]]:
    versions = _versions(snapshot.manifest)
    return versions, {kind: snapshot.bundle(kind) for kind in versions}
