"""The live learner's updates in the log. Each belongs to a base, which is one trained ranker."""

import time
from collections.abc import Collection
from typing import Any, NamedTuple

from sqlalchemy import Connection, func, select

from nextstop.storage.log.link import Link
from nextstop.storage.log.polling import ACCEPTED, DISCARDED, ROLLBACK, ROLLED_BACK
from nextstop.storage.log.schema import clock, decisions, updates

KEPT_WEIGHTS, KEPT_ROWS = 20, 1000
_column = updates.c


class StoredUpdate(NamedTuple):
    time: float
    base: str
    verdict: str
    through: int  # the last event that it read
    report: dict[str, Any] | None
    weights: bytes | None = None


def add_update(log: Link, update: StoredUpdate, after: int | None) -> int | None:
    """None if the last update is no longer `after`, or if the operator may have discarded feedback that it read."""
    of_base = _column.base == update.base
    with log.writing() as connection:
        last = connection.scalar(select(func.max(_column.id)).where(of_base, _column.verdict != DISCARDED))
        if last != after or connection.scalar(select(decisions.c.id).where(decisions.c.id > update.through)):
            return None
        added: int = connection.execute(updates.insert().returning(_column.id), update._asdict()).scalar_one()
        accepted = select(_column.id).where(of_base, _column.verdict == ACCEPTED)
        kept = connection.scalars(accepted.order_by(_column.id.desc()).limit(KEPT_WEIGHTS)).all()
        spent = of_base & _column.weights.is_not(None) & _column.id.not_in([added, *kept])
        connection.execute(updates.update().where(spent).values(weights=None))
        connection.execute(updates.delete().where(_column.weights.is_(None), _column.id <= added - KEPT_ROWS))
    return added


def roll_back(log: Link, base: str, update: int) -> bool:
    """False unless `update` is the live one. A marker follows it, with the weights of the one before."""
    latest = select(_column.id, _column.weights).order_by(_column.id.desc()).limit(2)
    latest = latest.where(_column.base == base, _column.verdict == ACCEPTED, _column.weights.is_not(None))
    with log.writing() as connection:
        rows = connection.execute(latest).all()
        if not rows or rows[0].id != update:
            return False
        connection.execute(updates.update().where(_column.id == update).values(verdict=ROLLED_BACK, weights=None))
        through, weights = connection.scalar(select(clock)), rows[1].weights if len(rows) > 1 else None
        marker = {"time": time.time(), "base": base, "verdict": ROLLBACK, "through": through, "weights": weights}
        connection.execute(updates.insert(), marker)
    return True


def withdraw_updates(connection: Connection, event: int) -> None:
    """All that have read the event with this id, since each builds on the last."""
    tainted = updates.update().where(_column.through >= event)
    connection.execute(tainted.values(weights=None))
    connection.execute(tainted.where(_column.verdict.not_in([ROLLBACK, ROLLED_BACK])).values(verdict=DISCARDED))


def all_updates(log: Link) -> dict[int, StoredUpdate]:
    """By id, newest first, and without their weights."""
    columns = select(*_column["id", *StoredUpdate._fields[:-1]]).order_by(_column.id.desc())
    with log.reading() as connection:
        return {id: StoredUpdate(*row) for id, *row in connection.execute(columns)}


def drop_updates(log: Link, bases: Collection[str]) -> None:
    with log.writing() as connection:
        connection.execute(updates.delete().where(_column.base.in_(bases)))
