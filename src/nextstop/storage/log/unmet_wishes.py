"""Wishes that no place matched, kept so that none leads to who asked.

A row is found by a hash of the wish's words, and the words themselves are stored only once several have asked. Each
asker sets one of a few bits, which is enough to tell that they differ and too little to tell who they are.
"""

import time
from collections.abc import Sequence
from hashlib import blake2b
from typing import Any

from sqlalchemy import delete, func, insert, select, update

from nextstop.core.moments import DAY
from nextstop.storage.log.link import Link
from nextstop.storage.log.schema import unmet_wishes

FEWEST_ASKERS, KEPT_DAYS, MOST_ROWS = 3, 90, 20_000
_BITS = 8


def add_unmet(log: Link, wishes: Sequence[tuple[str, str | None]]) -> None:
    """Each is its words and who asked. All who give no id count as one asker a day."""
    column, today = unmet_wishes.c, int(time.time() // DAY)
    with log.writing() as connection:
        connection.execute(delete(unmet_wishes).where(column.last_day < today - KEPT_DAYS))
        if (connection.scalar(select(func.count()).select_from(unmet_wishes)) or 0) >= MOST_ROWS:
            connection.execute(delete(unmet_wishes).where(column.words.is_(None)))
        for words, user in wishes:
            digest = _hash(log, " ".join(sorted(words.split()))).hex()
            own = column.digest == digest
            known = connection.execute(select(column.askers, column.times).where(own)).first()
            askers, times = known or (0, 0)
            askers |= 1 << _hash(log, f"{digest} {user or today}")[0] % _BITS
            row = {"askers": askers, "times": times + 1, "last_day": today}
            row["words"] = words if askers.bit_count() >= FEWEST_ASKERS else None
            connection.execute(
                update(unmet_wishes).where(own) if known else insert(unmet_wishes).values(digest=digest), row
            )


def commonest_unmet(log: Link, most: int) -> list[Any]:
    """Rows of `words`, `times` and `last_day`."""
    column = unmet_wishes.c
    shown = column.words.is_not(None) & (column.last_day >= int(time.time() // DAY) - KEPT_DAYS)
    found = select(column.words, column.times, column.last_day).where(shown)
    with log.reading() as connection:
        return list(connection.execute(found.order_by(column.times.desc(), column.words).limit(most)))


def _hash(log: Link, text: str) -> bytes:
    return blake2b(text.encode(errors="replace"), digest_size=8, key=log.identity.encode()).digest()
