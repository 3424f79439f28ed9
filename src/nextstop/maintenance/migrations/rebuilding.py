"""Making a guide's derived parts again from its tables and its own encoder, with no network."""

import logging

from nextstop.core.progress import silent
from nextstop.maintenance.crowds import rebuild_crowd, store_tables
from nextstop.maintenance.encoding import Encoding
from nextstop.maintenance.migrations.format_1 import upgrade_manifest, upgraded_tables
from nextstop.storage.bundles import save_bundle
from nextstop.storage.checksums import verify, verify_sizes
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.manifest import PARTS
from nextstop.storage.snapshot import Snapshot, damaged
from nextstop.storage.tables import Tables
from nextstop.storage.writer import Draft


def rebuild(draft: Draft, log: EventLog, stale: list[str]) -> None:
    if not stale:
        return
    guide, manifest = draft.guide, draft.manifest
    logging.getLogger("nextstop").info("Bringing %s up to date for this version of nextstop.", guide)
    try:  # new checksums would hide old damage
        verify_sizes(guide, manifest)
        verify(guide, manifest)
    except (FileNotFoundError, ValueError) as error:
        raise damaged(guide, error) from error
    if "tables" in stale:
        tables = Tables.read(guide / PARTS / manifest.parts["tables"], manifest.timezone)
        if manifest.format == 1:
            tables = upgraded_tables(tables, manifest, log)
            upgrade_manifest(manifest)
        store_tables(draft, tables)
    if "search" in stale and (encoding := Encoding.refreshed(Snapshot.load(guide, manifest), silent, resumable=False)):
        for kind in ("text", "search"):
            save_bundle(draft.replace_part(kind), encoding.parts[kind]())
    rebuild_crowd(draft)
