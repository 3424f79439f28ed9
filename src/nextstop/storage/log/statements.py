"""The log's writes. Each runs in a transaction that has taken its turn."""

import time
from collections.abc import Callable, Collection, Sequence
from typing import Any

from sqlalchemy import ColumnElement, Connection, Table, bindparam, delete, func, insert, select, update
from sqlalchemy.dialects import postgresql, sqlite

from nextstop.core.feedback import MICROS, Event, ShownList
from nextstop.storage.log.schema import (
    PERSONAL,
    clock,
    dismissals,
    events,
    leases,
    lists,
    place_changes,
    tombstones,
)
from nextstop.storage.log.tombstones import home_name, tombstone_name

_TAKE_TURN = update(clock).values(id=clock.c.id).returning(clock.c.id)
_READ_CLOCK, _SET_CLOCK = select(clock), update(clock).values(id=bindparam("last"))
UNDISMISS = delete(dismissals).where(*(column == bindparam(column.name) for column in dismissals.c))
_ERASED = select(tombstones.c.visitor, func.max(tombstones.c.id)).group_by(tombstones.c.visitor)
_MOST_EXPIRED = 10_000  # lists deleted in one turn


def take_turn(connection: Connection) -> int:
    """Keep other writers waiting until this transaction ends, so that ids commit in order. Returns the last id."""
    return connection.execute(_TAKE_TURN).scalar_one()


def take_ids(connection: Connection, count: int) -> range:
    """Ids follow the time, so that those of a log restored from a backup still come after all that were folded."""
    first = max(connection.execute(_READ_CLOCK).scalar_one() + 1, int(time.time() * MICROS))
    connection.execute(_SET_CLOCK, {"last": first + count - 1})
    return range(first, first + count)


def add_events(connection: Connection, batch: Sequence[Event]) -> list[bool]:
    """Whether each was new."""
    ids = take_ids(connection, len(batch))
    rows = [event._asdict() | {"id": id} for id, event in zip(ids, batch, strict=True)]
    added = set(connection.scalars(_insert_new(connection, events).returning(events.c.id), rows))
    telling = (row for row in rows if row["id"] in added and row["kind"] != "view")
    standing = {(row["user"], row["place_id"]): row["kind"] == "dismiss" for row in telling}
    for dismissed, statement in ((True, _insert_new(connection, dismissals)), (False, UNDISMISS)):
        if pairs := [{"user": user, "place_id": place} for (user, place), now in standing.items() if now == dismissed]:
            connection.execute(statement, pairs)
    return [id in added for id in ids]


def add_lists(connection: Connection, identity: str, batch: Sequence[ShownList]) -> None:
    erasures = Erasures(connection, identity, min(shown.time for shown in batch))  # while the lists waited
    if rows := [_list_row(shown) for shown in batch if not erasures.cover(shown.user, shown.time)]:
        connection.execute(_insert_new(connection, lists), rows)


def _list_row(shown: ShownList) -> dict[str, Any]:
    known = [km for km in shown.km if km is not None]
    return shown._asdict() | {"length": len(shown.places), "mean_km": sum(known) / len(known) if known else None}


class Erasures:
    """The visitors who were erased since some time."""

    def __init__(self, connection: Connection, identity: str, since: float = 0) -> None:
        self._ids = dict(connection.execute(_ERASED.where(tombstones.c.id >= int(since * MICROS))).all())
        self._identity = identity

    def cover(self, user: str | None, when: float = 0) -> bool:
        """Whether what a visitor left at that time has been erased."""
        return (
            bool(self._ids and user) and self._ids.get(tombstone_name(self._identity, user or ""), -1) >= when * MICROS
        )


def expire_lists(
    connection: Connection, before: float, most: int, keep: Callable[[Connection, ColumnElement[bool]], None]
) -> None:
    """`keep` is told which lists are about to go."""
    surplus = lists.c.id <= select(func.max(lists.c.id) - most).scalar_subquery()
    for expired in (lists.c.time < before, surplus):
        if ids := connection.scalars(select(lists.c.id).where(expired).limit(_MOST_EXPIRED)).all():
            keep(connection, lists.c.id.in_(ids))
            connection.execute(delete(lists).where(lists.c.id.in_(ids)))


def erase(connection: Connection, identity: str, user: str, until: float, homes: Collection[str]) -> int:
    """Returns the number of events that were deleted."""
    until = max(until, connection.scalar(select(func.max(events.c.instant)).where(events.c.user == user)) or until)
    deleted = {table: connection.execute(delete(table).where(table.c.user == user)).rowcount for table in PERSONAL}
    names = [*(home_name(identity, place) for place in homes), tombstone_name(identity, user)]
    ids = take_ids(connection, len(names))
    rows = [{"id": id, "visitor": name, "until": until} for id, name in zip(ids, names, strict=True)]
    connection.execute(insert(tombstones), rows)
    return deleted[events]


def change_place(connection: Connection, place_id: str, fields: dict[str, Any]) -> None:
    connection.execute(
        insert(place_changes), {"id": take_ids(connection, 1)[0], "place_id": place_id, "fields": fields}
    )


def take_lease(connection: Connection, name: str, holder: str, seconds: float) -> bool:
    now = time.time()
    connection.execute(delete(leases).where(leases.c.expires < now))
    row = {"name": name, "holder": holder, "expires": now + seconds}
    return connection.scalar(_insert_new(connection, leases).returning(leases.c.holder), row) == holder


def release_lease(connection: Connection, holder: str) -> None:
    connection.execute(delete(leases).where(leases.c.holder == holder))


def _insert_new(connection: Connection, table: Table) -> sqlite.Insert | postgresql.Insert:
    return (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(table).on_conflict_do_nothing()
