"""Moving a guide's log from its folder to a server."""

from typing import Any

from sqlalchemy import Connection, Select, Table, func, select, update
from sqlalchemy.dialects.postgresql import insert

from nextstop.core.feedback import Event
from nextstop.storage.log import schema
from nextstop.storage.log.database import Database
from nextstop.storage.log.statements import Erasures, add_events, take_ids, take_turn
from nextstop.storage.log.tombstones import tombstone_name
from nextstop.storage.writer import Draft

_CLOCKED = (schema.events, schema.tombstones, schema.place_changes, schema.decisions)
_BATCH = 5000


def move(source: Database, target: Database, draft: Draft) -> None:
    """Other replicas may have moved copies of this log before, with more or fewer rows. Safe to repeat."""
    with source.transaction() as old:
        take_turn(old)  # until the old log is closed for good, so that no other process adds to it meanwhile
        with target.transaction() as new:
            target.allow_time(new)
            if take_turn(new):
                draft.manifest.folded = min(draft.manifest.folded, _merge(old, new, draft.manifest.identity))
            else:
                _copy(old, new)
        draft.manifest.log = target.kind
        draft.commit()
        schema.metadata.drop_all(old)  # processes that still have the file open must fail, and not read on


def _copy(old: Connection, new: Connection) -> None:
    new.execute(update(schema.clock).values(id=old.scalar(select(schema.clock))))
    for table in schema.metadata.sorted_tables:
        if table not in (schema.clock, schema.leases):
            for rows in old.execute(select(table)).mappings().partitions(_BATCH):
                new.execute(insert(table), list(map(dict, rows)))
            if table.autoincrement_column is not None:
                sequence = func.pg_get_serial_sequence(f"{new.schema_for_object(table)}.{table.name}", "id")
                new.execute(select(func.setval(sequence, func.max(table.c.id))))


def _merge(old: Connection, new: Connection, identity: str) -> int:
    """Add what the server lacks under new ids, so that every replica takes it up. Returns how far both agreed."""
    ours, theirs = ({id: table for table in _CLOCKED for id in log.scalars(select(table.c.id))} for log in (old, new))
    erasures = Erasures(new, identity)
    _erase(new, identity, set(old.scalars(select(schema.tombstones.c.visitor))), erasures)
    merged = [dict(row) for table in _CLOCKED[1:] for row in new.execute(_without_id(table)).mappings()]
    for id in sorted(ours.keys() - theirs.keys()):
        row = dict(old.execute(_without_id(ours[id]).where(ours[id].c.id == id)).one()._mapping)
        if ours[id] is schema.events:
            if not erasures.cover(row["user"], row["received"]):
                add_events(new, [Event(**row)])
        elif row not in merged:  # a second time, it would undo what has happened since
            new.execute(insert(ours[id]), row | {"id": take_ids(new, 1)[0]})
    for table in (schema.plans, schema.lists):
        for rows in old.execute(_without_id(table)).mappings().partitions(_BATCH):
            if kept := [dict(row) for row in rows if not erasures.cover(row["user"], row.get("time", 0))]:
                new.execute(insert(table).on_conflict_do_nothing(), kept)
    for photo in old.execute(select(schema.photos)).mappings():
        new.execute(insert(schema.photos).on_conflict_do_nothing(), dict(photo))
    return min(theirs.keys() - ours.keys(), default=2**62) - 1


def _without_id(table: Table) -> Select[*tuple[Any, ...]]:
    return select(*(column for column in table.c if column.name != "id"))


def _erase(new: Connection, identity: str, names: set[str], known: Erasures) -> None:
    """Carry out on the server the erasures that only this copy knows of."""
    for table in schema.PERSONAL if names else ():
        users = new.scalars(select(table.c.user).distinct().where(table.c.user.is_not(None)))
        erased = [user for user in users if tombstone_name(identity, user) in names and not known.cover(user)]
        new.execute(table.delete().where(table.c.user.in_(erased)))
