"""The plan that each visitor keeps, with its revision and the link that shares it."""

import json
from typing import Any, NamedTuple

import orjson

from nextstop.core.errors import RequestError
from nextstop.storage.log.link import Link

MOST_PLAN_BYTES = 4_000_000  # fourteen full days with a thousand bookmarks take a fifth of it
_READ = "SELECT CAST(plan AS TEXT), revision, link, workings FROM {log}plans WHERE "


class PlanRow(NamedTuple):
    saved: Any  # None once it is deleted: the row stays, so that no revision's number comes twice
    revision: int
    link: str | None
    workings: bytes | None


class PlanStore:
    def __init__(self, log: Link) -> None:
        self._log = log

    def of(self, user: str) -> PlanRow | None:
        return self._read('"user" = ?', user)

    def by_link(self, link: str) -> PlanRow | None:
        return self._read("link = ?", link)

    def put(
        self,
        user: str,
        saved: Any,
        workings: bytes | None = None,
        *,
        revision: int | None = None,
        keep_link: bool = False,
        asked: float | None = None,
    ) -> PlanRow | None:
        """Store the next revision. None, and no change, if the stored one is not `revision`; 0 stands for none.

        Nothing is stored for a visitor who was erased since the Unix time `asked`, while the plan was being made.
        """
        from sqlalchemy import insert, select, update

        from nextstop.storage.log.schema import plans
        from nextstop.storage.log.statements import Erasures

        _check(saved)
        with self._log.writing() as connection:
            mine = plans.c.user == user
            stored, link = connection.execute(select(plans.c.revision, plans.c.link).where(mine)).first() or (0, None)
            if revision not in (None, stored):
                return None
            row = PlanRow(saved, stored + 1, link if keep_link else None, workings)
            if asked is not None and Erasures(connection, self._log.identity, asked).cover(user, asked):
                return row
            values = {"plan": saved, "revision": row.revision, "link": row.link, "workings": workings}
            if stored:
                connection.execute(update(plans).where(mine), values)
            elif saved is not None:
                connection.execute(insert(plans), values | {"user": user})
        return row

    def share(self, user: str, link: str | None) -> str | None:
        """Give a plan a link unless it has one, or with None take it away. Returns the link that it has now."""
        from sqlalchemy import func, update

        from nextstop.storage.log.schema import plans

        change = update(plans).where(plans.c.user == user, plans.c.workings.is_not(None))
        with self._log.writing() as connection:
            return connection.scalar(
                change.values(link=link and func.coalesce(plans.c.link, link)).returning(plans.c.link)
            )

    def _read(self, condition: str, value: str) -> PlanRow | None:
        for saved, revision, link, workings in self._log.query(_READ + condition, (value,)):
            return PlanRow(orjson.loads(saved), revision, link, workings and bytes(workings))
        return None


def _check(saved: Any) -> None:
    try:
        text = json.dumps(saved, allow_nan=False, ensure_ascii=False).encode()
    except (TypeError, ValueError, RecursionError) as error:
        raise RequestError(f"A plan is kept as JSON, and this one cannot be: {error}.") from None
    if len(text) > MOST_PLAN_BYTES:
        raise RequestError(f"A saved plan may hold {MOST_PLAN_BYTES // 10**6} MB, and this one holds more.")
