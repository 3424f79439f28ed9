"""A visit that its visitor removes leaves the log, and so does a text that they replace."""

from collections.abc import Iterable, Mapping, Sequence

from nextstop.core.arrays import within
from nextstop.core.feedback import Event
from nextstop.core.ids import Texts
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


def withdrawn_texts(snapshot: Snapshot, waiting: Mapping[str, Sequence[Event]]) -> list[int]:
    """The keys of the stored visits whose text these events, by visitor, remove or replace."""
    if "has_text" not in snapshot.rows:
        return []
    rows: list[int] = []
    for name, events in waiting.items():
        if (user := snapshot.users.find(name)) is not None:
            changes = Changes.of(snapshot, user, events)
            rewritten = (at for at, opinion in changes.amended.items() if opinion.text is not None)
            rows += changes.stored["row"][[*changes.retracted, *rewritten]].tolist()
    return snapshot.visit_keys()[[row for row in rows if snapshot.rows["has_text"][row]]].tolist()


def _is_rewrite(event: Event) -> bool:
    return event.kind == "click" and event.text is not None


def _scrub(log: EventLog, snapshot: Snapshot, user: str) -> int:
    """Returns how many things went."""
    from nextstop.storage.log import removals

    manifest, gone, stored_ids = snapshot.manifest, 0, within("visit_id", snapshot.rows)
    with log.writing() as connection:
        news = log.news(user, manifest.folded, insist=True, after=manifest.folded_for(is_anonymous(user)))
        changes = Changes.of(snapshot, None if news.erased else snapshot.users.find(user), news.visits)
        for event, instant, twins, made_by in changes.targets:
            if not twins:
                if event.kind == "retract":
                    removals.blank_retraction(connection, event)
                continue
            visit_id = made_by if isinstance(made_by, str) else Texts(stored_ids)[made_by] if stored_ids else ""
            if event.kind == "retract":
                name = visit_name(manifest.identity, user, event.place_id, instant)
                removals.remove_visit(connection, event, visit_id, f"{name} {twins}")
                gone += 1
            elif _is_rewrite(event):
                gone += removals.remove_earlier_texts(connection, event, visit_id)
    return gone
