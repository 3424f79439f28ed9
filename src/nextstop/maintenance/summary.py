"""What a guide holds, its event log included."""

from pathlib import Path
from typing import Any

from nextstop.core.errors import UnavailableError
from nextstop.geo.transit.feed import feeds_of
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.manifest import Manifest
from nextstop.storage.snapshot import Snapshot, read_latest


def describe(guide: Path, log: EventLog) -> dict[str, Any]:
    manifest, transit = read_latest(guide, lambda snapshot: (snapshot.manifest, timetables(snapshot)))
    info = manifest.info() | {"transit": transit}
    if not log.exists():
        return info | {"events": 0, "log": None}
    try:
        return info | _of_the_log(guide, manifest, log)
    except UnavailableError:  # the operator needs the rest most of all during an outage
        return info | {"events": None, "log": "unavailable"}


def timetables(snapshot: Snapshot) -> list[dict[str, Any]]:
    """Each feed's lines, stops and dates, and a `warning` if it has run out or soon will."""
    feeds = feeds_of(snapshot.optional_bundle("transit") or {})
    return [feed.summary() | {"warning": feed.expiry_warning()} for feed in feeds]


def _of_the_log(guide: Path, manifest: Manifest, log: EventLog) -> dict[str, Any]:
    from nextstop.storage.log.backlog import count_events

    info: dict[str, Any] = {"events": count_events(log), "log": log.database.kind}
    if log.has_backlog(manifest.folded, after=manifest.folded_for(anonymous=True)):
        from nextstop.maintenance.crowds import summary_of
        from nextstop.maintenance.folding import current_tables

        info |= summary_of(current_tables(guide, log))
    return info
