"""A visit that its visitor removes leaves the log, and so does a text that they replace."""

from collections.abc import Iterable

from nextstop.core.feedback import Event
from nextstop.core.voices import is_anonymous
from nextstop.ranking.history import Changes
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.tombstones import visit_name
from nextstop.storage.snapshot import Snapshot


def scrub_after(log: EventLog, snapshot: Snapshot, events: Iterable[Event]) -> None:
    """Once these are logged. Folding calls it too, for events whose process was killed in between."""
    users = {event.user for event in events if event.kind == "retract" or _is_rewrite(event)}
    if sum(_scrub(log, snapshot, user) for user in users):
        log.database.shred_later()


def _is_rewrite(event: Event) -> bool:
    return event.kind == "click" and event.text is not None


def _scrub(log: EventLog, snapshot: Snapshot, user: str) -> int:
    """Returns how many things went."""
    from nextstop.storage.log import removals

    manifest, gone = snapshot.manifest, 0
    with log.writing() as connection:
        news = log.news(user, manifest.folded, insist=True, after=manifest.folded_for(is_anonymous(user)))
        for event, instant, twins in Changes.of(
            snapshot, None if news.erased else snapshot.users.find(user), news.visits
        ).targets:
            if event.kind != "retract":
                gone += removals.remove_earlier_texts(connection, event, instant) if twins and _is_rewrite(event) else 0
            elif twins:
                name = visit_name(manifest.identity, user, event.place_id, instant)
                removals.remove_visit(connection, event, instant, f"{name} {twins}")
                gone += 1
            else:
                removals.blank_retraction(connection, event)
    return gone
