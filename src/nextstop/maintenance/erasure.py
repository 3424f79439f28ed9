"""Forgetting a visitor."""

import time
from pathlib import Path

from nextstop.importing.rejects import scrub_rejects
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.manifest import Manifest
from nextstop.storage.snapshot import Snapshot, read_latest
from nextstop.storage.writer import writing


def forget(guide: Path, log: EventLog, user: str) -> dict[str, int]:
    """Returns how many visits and events were erased. The tombstone comes first, so a kill cannot undo it."""
    stored = read_latest(guide, lambda snapshot: snapshot.histories.history(snapshot.users.find(user)))
    events = log.erase(user, max(time.time(), stored["instant"].max(initial=0)))
    with writing(guide) as draft:  # a fold that read their events has finished by now
        snapshot = Snapshot.load(guide, draft.manifest)
        number = snapshot.users.find(user)
        if number is None:
            scrub_rejects(guide, user.__eq__)
        else:
            from nextstop.maintenance.folding import fold_into

            fold_into(draft, log, leavers=[number])
    log.database.shred()
    return {"stored_visits": len(stored), "events": events}


def unlearn(guide: Path, log: EventLog) -> None:
    """After a training: delete the models and the live updates that learned from visitors erased since."""
    if log.exists():
        from nextstop.storage.log.statements import drop_updates

        with log.writing() as connection:
            drop_updates(connection, [model.part for model in Manifest.read(guide).holding_erased()])
        with writing(guide) as draft:
            draft.manifest.drop_models_holding_erased()
        log.database.finish_shredding()
