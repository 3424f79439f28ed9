"""The learner's updates, kept in the log so that every worker and replica serves the same one."""

import time
from contextlib import suppress
from typing import TYPE_CHECKING, Any, NamedTuple

from nextstop.core.arrays import Bundle, nested, within
from nextstop.core.errors import RequestError, UnavailableError
from nextstop.core.moments import DAY, utc_text
from nextstop.models.rankers.actor import Actor
from nextstop.online.stored_weights import packed, unpacked
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.manifest import Manifest

if TYPE_CHECKING:
    from nextstop.online.rounds import Round

ACCEPTED, REJECTED, ROLLED_BACK, ROLLBACK = "accepted", "rejected", "rolled back", "rollback"
UNTRAINED = "untrained"
PAUSE_SECONDS = DAY  # after a rollback
KEPT_WEIGHTS, KEPT_ROWS = 20, 1000
_LOOK_SECONDS = 1.0
_LIVE = f"SELECT max(id) FROM {{log}}updates WHERE base = ? AND verdict = '{ACCEPTED}' AND weights IS NOT NULL"


def base_of(manifest: Manifest) -> str:
    """What an update belongs to: one trained ranker, under a name that a copy of the guide shares."""
    return ranker.part if (ranker := manifest.active_model("ranker")) else UNTRAINED


class Checkpoint(NamedTuple):
    """Where the learner of one ranker left off."""

    update: int | None = None
    through: int = 0  # the last event that it read
    paused: bool = False


class Updates:
    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._held: tuple[str, Actor | None, float] = ("", None, 0.0)  # a base, its actor, and when to look again

    def actor(self, base: str, now: bool = False) -> Actor | None:
        """The live one. The log is asked once a second, and in an outage the last answer stands."""
        held_base, actor, until = self._held
        if held_base == base and not now and time.monotonic() < until:
            return actor
        actor = actor if held_base == base else None
        with suppress(UnavailableError):
            live = self._live(base)
            if live != (actor and actor.update):
                weights = within("actor", self._weights(live))
                actor = Actor(weights, live) if weights else None
        self._held = base, actor, time.monotonic() + _LOOK_SECONDS
        return actor

    def checkpoint(self, base: str) -> Checkpoint:
        sql = "SELECT id, through, verdict, time FROM {log}updates WHERE base = ? ORDER BY id DESC LIMIT 1"
        for update, through, verdict, when in self._log.query(sql, (base,)):
            return Checkpoint(update, through, verdict == ROLLBACK and time.time() < when + PAUSE_SECONDS)
        return Checkpoint()

    def state(self, checkpoint: Checkpoint) -> Bundle:
        return within("state", self._weights(checkpoint.update))

    def add(self, base: str, after: Checkpoint, through: int, began: float, done: "Round") -> int | None:
        """None if a rollback, or a learner whose lease had lapsed, came in between.

        It is dated from before it read anything, so that an erasure during the round counts as a later one.
        """
        from sqlalchemy import func, select

        from nextstop.storage.log.schema import updates

        weights = packed(nested("actor", done.actor) | nested("state", done.state))
        row = {"verdict": ACCEPTED if done.accepted else REJECTED, "report": done.report, "weights": weights}
        column, of_base = updates.c, updates.c.base == base
        with self._log.writing() as connection:
            if connection.scalar(select(func.max(column.id)).where(of_base)) != after.update:
                return None
            insert = updates.insert().values(time=began, base=base, through=through, **row)
            added: int = connection.execute(insert.returning(column.id)).scalar_one()
            accepted = select(column.id).where(of_base, column.verdict == ACCEPTED)
            kept = connection.scalars(accepted.order_by(column.id.desc()).limit(KEPT_WEIGHTS)).all()
            spent = of_base & column.weights.is_not(None) & column.id.not_in([added, *kept])
            connection.execute(updates.update().where(spent).values(weights=None))
            connection.execute(updates.delete().where(column.weights.is_(None), column.id <= added - KEPT_ROWS))
        return added

    def roll_back(self, base: str) -> dict[str, Any]:
        """The learner starts again from the update before, and never reads the feedback that came until now."""
        from sqlalchemy import func, select

        from nextstop.storage.log.schema import clock, updates

        nothing_live = RequestError("No update is live, so the ranker is as it was trained. `learn` lists updates.")
        if not self._log.exists():
            raise nothing_live
        column, now = updates.c, time.time()
        accepted = (column.base == base) & (column.verdict == ACCEPTED) & column.weights.is_not(None)
        with self._log.writing() as connection:
            latest = select(column.id, column.weights).where(accepted).order_by(column.id.desc()).limit(2)
            if not (rows := connection.execute(latest).all()):
                raise nothing_live
            restored, weights = rows[1] if len(rows) > 1 else (None, None)
            through = connection.scalar(select(func.max(clock.c.id)))
            connection.execute(
                updates.update().where(column.id == rows[0].id).values(verdict=ROLLED_BACK, weights=None)
            )
            marker = {"time": now, "base": base, "verdict": ROLLBACK, "through": through, "weights": weights}
            connection.execute(updates.insert().values(marker))
        return {"rolled_back": rows[0].id, "live": restored, "paused_until": utc_text(now + PAUSE_SECONDS)}

    def listed(self, manifest: Manifest) -> list[dict[str, Any]]:
        """Newest first."""
        if not self._log.exists():
            return []
        from sqlalchemy import select

        from nextstop.storage.log.schema import updates

        live, models = self._live(base_of(manifest)), {model.part: model.id for model in manifest.models}
        columns = select(*updates.c["id", "time", "base", "verdict", "report"]).order_by(updates.c.id.desc())
        with self._log.reading() as connection:
            return [
                {"id": id, "time": utc_text(when), "model": models.get(base), "verdict": verdict, "live": id == live}
                | (report or {})
                for id, when, base, verdict, report in connection.execute(columns)
            ]

    def _live(self, base: str) -> int | None:
        return next((live for (live,) in self._log.query(_LIVE, (base,))), None)

    def _weights(self, update: int | None) -> Bundle:
        rows = self._log.query("SELECT weights FROM {log}updates WHERE id = ?", (update,)) if update else []
        return unpacked(rows[0][0]) if rows and rows[0][0] else {}
