"""Opening a guide of an earlier format, or with parts of another version. It is one commit, so a kill tears nothing."""

import os
from pathlib import Path

import numpy as np

from nextstop.signals.crowd import LAYOUT
from nextstop.storage.bundles import load_bundle
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.manifest import FORMAT, MANIFEST, PARTS, Manifest
from nextstop.storage.snapshot import STAND_INS, served_manifest
from nextstop.storage.versions import PART_VERSIONS


def upgrade(guide: Path, log: EventLog) -> None:
    """A folder that cannot be written stays as it is, and this process reads parts of its own instead."""
    if not os.path.exists(guide / MANIFEST) or not stale_parts(guide, served_manifest(guide)):  # noqa: PTH110 - never raises
        return
    from nextstop.maintenance.migrations.rebuilding import rebuild  # an up-to-date guide opens without Polars
    from nextstop.storage.scratch import process_scratch
    from nextstop.storage.writer import StandInDraft, writing

    if Manifest.read(guide).format < FORMAT:
        log.newest()  # opens it, which may need the guide's lock
    if os.access(guide, os.W_OK) and os.access(guide / PARTS, os.W_OK):
        with writing(guide) as draft:  # of two processes, the second finds nothing left to do
            rebuild(draft, log, stale_parts(guide, draft.manifest))
    else:
        draft = StandInDraft(guide, process_scratch())
        rebuild(draft, log, stale_parts(guide, draft.manifest))
        STAND_INS[guide, draft.manifest.identity, draft.manifest.revision] = draft.manifest


def stale_parts(guide: Path, manifest: Manifest) -> list[str]:
    """The first that is out of date, and all that are made from it."""
    kinds = [kind for kind in PART_VERSIONS if kind in manifest.parts]
    for at, kind in enumerate(kinds):
        if manifest.format < FORMAT or manifest.versions.get(kind) != PART_VERSIONS[kind]:
            return kinds[at:]
    try:
        layout = load_bundle(guide, manifest, "crowd").get("layout")
    except (OSError, EOFError, ValueError, KeyError):  # just replaced, or damaged, which loading reports
        return []
    return [] if layout is not None and np.array_equal(layout, LAYOUT) else ["crowd"]
