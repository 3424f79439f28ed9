"""Taking what a visitor has removed or rewritten out of the log.

A removed visit's events keep their rows without a place, a time or an opinion, so that their ids stay used and sending
them again changes nothing. The retraction keeps a hash of the visit, for replicas and imports that still hold it.
"""

from sqlalchemy import ColumnElement, Connection, and_, select, text, update

from nextstop.core.feedback import REMOVED, Event
from nextstop.storage.log.event_log import TELLS_OF_A_VISIT
from nextstop.storage.log.link import Link
from nextstop.storage.log.schema import events, photos, place_changes

_BLANK = {"kind": REMOVED, "place_id": "", "instant": 0, "rating": None, "text": None, "list_id": None}


def remove_visit(connection: Connection, retraction: Event, visit_id: str, name: str) -> None:
    """From now on the visit is known by `name`."""
    connection.execute(update(events).where(_of_visit(connection, retraction, visit_id)[1]).values(_BLANK))
    blank_retraction(connection, retraction, name)


def blank_retraction(connection: Connection, retraction: Event, name: str = "") -> None:
    connection.execute(update(events).where(_row_of(retraction)).values(_BLANK | {"text": name or None}))


def remove_earlier_texts(connection: Connection, opinion: Event, visit_id: str) -> int:
    """Of the visit whose text the opinion replaces. Returns how many there were."""
    first, earlier = _of_visit(connection, opinion, visit_id)
    written = update(events).where(earlier, events.c.text != "")
    # An opinion that made the visit would tell of none without its text.
    return sum(
        connection.execute(statement).rowcount
        for statement in (
            written.where(events.c.id == first).values(kind="visit", text=None),
            written.values(text=""),  # with None, an opinion without a rating would read as a plain click
        )
    )


def removed_visits(log: Link) -> dict[str, set[str]]:
    """The names of each visitor's."""
    names: dict[str, set[str]] = {}
    with log.reading() as connection:
        for user, name in connection.execute(select(*events.c["user", "text"]).where(events.c.kind == REMOVED)):
            if name:
                names.setdefault(user, set()).add(name.partition(" ")[0])
    return names


def visited_by_anyone(log: Link, place_ids: list[str]) -> set[str]:
    with log.reading() as connection:
        visited = select(events.c.place_id).where(events.c.place_id.in_(place_ids), text(TELLS_OF_A_VISIT))
        return set(connection.scalars(visited))


def remove_place_changes(log: Link, place_ids: list[str]) -> None:
    """With the photos that only these changes name."""
    theirs = place_changes.c.place_id.in_(place_ids)
    with log.writing() as connection:
        if own := _images(connection, theirs):
            connection.execute(photos.delete().where(photos.c.name.in_(own - _images(connection, ~theirs))))
        connection.execute(place_changes.delete().where(theirs))


def _images(connection: Connection, which: ColumnElement[bool]) -> set[str]:
    """The last part of each address, which for an uploaded photo is its name."""
    changes = connection.scalars(select(place_changes.c.fields).where(which))
    return {fields["image"].rpartition("/")[2] for fields in changes if fields.get("image")}


def _row_of(event: Event) -> ColumnElement[bool]:
    return and_(events.c.user == event.user, events.c.event_id == event.event_id)


def _of_visit(connection: Connection, later: Event, visit_id: str) -> tuple[int, ColumnElement[bool]]:
    """The id of the event that made the visit, or 0 if it was imported; and it with its opinions before `later`."""
    before = events.c.id < connection.scalar(select(events.c.id).where(_row_of(later)))
    there = and_(events.c.user == later.user, events.c.place_id == later.place_id, before, text(TELLS_OF_A_VISIT))
    first = connection.scalar(select(events.c.id).where(there, events.c.event_id == visit_id)) or 0
    return first, there & ((events.c.id == first) | ((events.c.id > first) & (events.c.kind == "click")))
