"""What a guide holds, its event log included."""

from pathlib import Path
from typing import Any

from nextstop.core.errors import UnavailableError
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.manifest import Manifest
from nextstop.storage.snapshot import read_latest


def describe(guide: Path, log: EventLog) -> dict[str, Any]:
    manifest = read_latest(guide, lambda snapshot: snapshot.manifest)
    if not log.exists():
        return manifest.info() | {"events": 0, "log": None}
    try:
        return _with_log(guide, manifest, log)
    except UnavailableError:  # the operator needs the rest most of all during an outage
        return manifest.info() | {"events": None, "log": "unavailable"}


def _with_log(guide: Path, manifest: Manifest, log: EventLog) -> dict[str, Any]:
    from nextstop.storage.log.backlog import count_events

    info = manifest.info() | {"events": count_events(log), "log": log.database.kind}
    if log.has_backlog(manifest.folded, after=manifest.folded_for(anonymous=True)):
        from nextstop.maintenance.crowds import summary_of
        from nextstop.maintenance.folding import current_tables

        info |= summary_of(current_tables(guide, log))
    return info
