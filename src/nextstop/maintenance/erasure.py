"""Forgetting a visitor, in three steps. After the first no answer knows them, and any process can do the rest."""

import time
from collections.abc import Collection
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING

from nextstop.core.visits import Records
from nextstop.maintenance.uploads import Uploads
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.polling import events_of, newest_tombstone
from nextstop.storage.manifest import Manifest
from nextstop.storage.snapshot import Snapshot, read_latest
from nextstop.storage.writer import writing

if TYPE_CHECKING:
    from nextstop.maintenance.retiring import Refit


def erase_from_log(guide: Path, log: EventLog, user: str) -> dict[str, int]:
    """Returns how many visits and events they had. It leaves a tombstone, so a kill cannot undo it."""
    logged = {event.place_id for event in events_of(log, user) if event.kind == "visit" or event.rating or event.text}

    def read(snapshot: Snapshot) -> tuple[Records, list[str]]:
        places = snapshot.places
        found = (place for place in map(places.ids.find, logged) if place is not None)
        unlisted = [places.ids[place] for place in found if not places.listed[place]]
        return snapshot.histories.history(snapshot.users.find(user)), unlisted

    stored, unlisted = read_latest(guide, read)
    until = max(time.time(), stored["instant"].max(initial=0))
    return {"stored_visits": len(stored), "events": log.erase(user, until, unlisted)}


def erase_from_folder(guide: Path, log: EventLog, users: Collection[str]) -> None:
    """One rewrite takes up every tombstone so far, so erasures that wait for the lock find theirs done."""
    _rewrite(guide, log, users)
    log.database.shred()


def finish_erasures(guide: Path, log: EventLog, refit: "Refit", users: Collection[str] = ()) -> bool:
    """Leave nothing in the tables, the models or the log's free space. Returns whether anything was due."""
    if not log.exists():
        return False
    manifest, newest = Manifest.read(guide), newest_tombstone(log)
    must_shred = newest > manifest.finished or log.database.is_shredding_due()
    if not (must_shred or manifest.holding_erased()):
        return False
    from nextstop.maintenance.retiring import unlearn

    _rewrite(guide, log, users, up_to=newest)
    if Manifest.read(guide).holding_erased():
        unlearn(guide, log, refit)
    if must_shred:
        log.database.shred(thoroughly=True)
    with writing(guide) as draft:  # last, when the writers before have removed the old parts
        draft.manifest.finished = max(draft.manifest.finished, newest)
    return True


def _rewrite(guide: Path, log: EventLog, users: Collection[str], up_to: int = 0) -> None:
    """Without the `users`, and without anyone whose tombstone has an id `up_to` that."""
    from nextstop.importing.rejects import scrub_rejects  # a worker only writes tombstones, and does without Polars
    from nextstop.maintenance.folding import fold_into

    with writing(guide) as draft:  # a fold that read their events has finished by now
        stored = Snapshot.load(guide, draft.manifest).users
        leavers = [row for user in users if (row := stored.find(user)) is not None]
        if leavers or up_to > draft.manifest.folded:
            fold_into(draft, log, leavers=leavers)
        elif users and scrub_rejects(guide, set(users).__contains__):
            Uploads(guide).drop_account()
    with suppress(OSError):  # they are the service's, which may run as someone else
        Uploads(guide).expire()  # it does this too, but may have been stopped since
