"""What every serving process keeps asking the log. These reads are quick, and do without SQLAlchemy."""

from nextstop.core.feedback import MICROS, REMOVED, Event
from nextstop.storage.log.link import Link
from nextstop.storage.log.tombstones import tombstone_name

ACCEPTED, REJECTED, ROLLED_BACK, ROLLBACK, DISCARDED = "accepted", "rejected", "rolled back", "rollback", "discarded"
_NEWER = """
    SELECT count(*), max(id), min(received)
    FROM (SELECT id, received FROM {log}events WHERE id > ? ORDER BY id LIMIT ?) AS newer
"""


def running_experiment(log: Link) -> tuple[int, str, str] | None:
    """Its id, its salt, and its arms as JSON."""
    rows = log.query("SELECT id, salt, CAST(arms AS TEXT) FROM {log}experiments WHERE stopped IS NULL")
    return next(map(tuple, rows), None)


def live_update(log: Link, base: str) -> int | None:
    sql = "SELECT max(id) FROM {log}updates WHERE base = ? AND verdict = ? AND weights IS NOT NULL"
    return next((live for (live,) in log.query(sql, (base, ACCEPTED))), None)


def last_update(log: Link, base: str) -> tuple[int, int, str, float] | None:
    """Its id, the last event that it read, its verdict and its time."""
    sql = "SELECT id, through, verdict, time FROM {log}updates WHERE base = ? AND verdict <> ? ORDER BY id DESC LIMIT 1"
    return next(map(tuple, log.query(sql, (base, DISCARDED))), None)


def update_weights(log: Link, update: int) -> bytes | None:
    return next((weights for (weights,) in log.query("SELECT weights FROM {log}updates WHERE id = ?", (update,))), None)


def events_after(log: Link, after: int, most: int) -> tuple[int, int, float] | None:
    """Of the next `most` events at most: their number, the last one's id, and when the first came."""
    return next((tuple(row) for row in log.query(_NEWER, (after, most)) if row[0]), None)


def id_before_latest(log: Link, through: int, count: int) -> int:
    """The id after which come the `count` events up to `through`. Ids rise, but not one by one."""
    sql = "SELECT id FROM {log}events WHERE id <= ? ORDER BY id DESC LIMIT 1 OFFSET ?"
    return next((before for (before,) in log.query(sql, (through, count))), 0)


def senders_after(log: Link, after: int) -> list[str]:
    return [user for (user,) in log.query('SELECT DISTINCT "user" FROM {log}events WHERE id > ?', (after,))]


def events_of(log: Link, user: str) -> list[Event]:
    """Earliest first."""
    sql = """
        SELECT "user", event_id, place_id, kind, rating, text, instant, has_clock, received, list_id
        FROM {log}events WHERE "user" = ? AND kind <> ? ORDER BY id
    """
    return [Event(*row) for row in log.query(sql, (user, REMOVED), insist=True)]


def newest_tombstone(log: Link) -> int:
    return next((id or 0 for (id,) in log.query("SELECT max(id) FROM {log}tombstones", insist=True)), 0)


def erased_at(log: Link, user: str) -> float:
    """The Unix time of the visitor's latest erasure, or 0."""
    sql, name = "SELECT max(id) FROM {log}tombstones WHERE visitor = ?", tombstone_name(log.identity, user)
    return next((id or 0 for (id,) in log.query(sql, (name,), insist=True)), 0) / MICROS
