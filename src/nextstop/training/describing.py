"""What a guide holds, its event log included."""

from pathlib import Path
from typing import Any

from nextstop.storage.log.event_log import EventLog
from nextstop.storage.snapshot import read_latest


def describe(guide: Path, log: EventLog) -> dict[str, Any]:
    manifest = read_latest(guide, lambda snapshot: snapshot.manifest)
    info = manifest.info()
    if log.has_backlog(manifest.folded):
        from nextstop.training.crowds import summary_of
        from nextstop.training.folding import current_tables

        info |= summary_of(current_tables(guide, log))
    events = log.query("SELECT count(*) FROM {log}events")
    return info | {"events": events[0][0] if events else 0, "log": log.database.kind if events else None}
