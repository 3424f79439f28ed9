"""Places' edits and photos in the log, through which they reach every replica."""

from typing import Any

from sqlalchemy import delete, insert, select

from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.schema import photos, place_changes


def edits_through(log: EventLog, last: int) -> list[tuple[str, dict[str, Any]]]:
    """Each with its place's id, oldest first, up to the id `last`."""
    wanted = select(place_changes.c.place_id, place_changes.c.fields).where(place_changes.c.id <= last)
    with log.reading() as connection:
        return [(place, fields) for place, fields in connection.execute(wanted.order_by(place_changes.c.id))]


def has_new_edits(log: EventLog, folded: int) -> bool:
    return bool(log.query("SELECT 1 FROM {log}place_changes WHERE id > ? LIMIT 1", (folded,)))


def keep_photo(log: EventLog, name: str, data: bytes) -> None:
    """The name follows from the content."""
    with log.writing() as connection:
        if connection.scalar(select(photos.c.name).where(photos.c.name == name)) is None:
            connection.execute(insert(photos), {"name": name, "data": data})


def drop_photo(log: EventLog, name: str) -> None:
    with log.writing() as connection:
        connection.execute(delete(photos).where(photos.c.name == name))


def stored_photo(log: EventLog, name: str) -> bytes | None:
    rows = log.query("SELECT data FROM {log}photos WHERE name = ?", (name,))
    return bytes(rows[0][0]) if rows else None
