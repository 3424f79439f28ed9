"""A guide's event log. Writes import SQLAlchemy when they first run; a request's reads do without it."""

import os
import secrets
import time
from collections.abc import Collection, Iterator, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from threading import Lock
from typing import Any, NamedTuple

from nextstop.core.errors import UnavailableError
from nextstop.core.feedback import MICROS, Event, ShownList, is_loggable
from nextstop.core.moments import DAY
from nextstop.storage.log.batching import GroupCommit, WriteBehind
from nextstop.storage.log.forking import watch_forks
from nextstop.storage.log.link import Link
from nextstop.storage.log.tombstones import tombstone_name

LIST_DAYS = 90
EXPIRY_SECONDS = 2.0
_GRACE = 3600 * MICROS  # a folded tombstone is remembered a while, for requests that hold an older version
TELLS_OF_A_VISIT = "(kind IN ('visit', 'retract') OR rating IS NOT NULL OR text IS NOT NULL)"
_NOTHING = "NULL, NULL, NULL, NULL, NULL, NULL, NULL"
_NEWS = f"""
    SELECT id, event_id, place_id, kind, rating, text, instant, has_clock, received, list_id
        FROM {{log}}events WHERE "user" = ? AND id > ? AND {TELLS_OF_A_VISIT}
    UNION ALL SELECT 0, NULL, place_id, {_NOTHING} FROM {{log}}dismissals WHERE "user" = ?
    UNION ALL SELECT id, visitor, NULL, {_NOTHING} FROM {{log}}tombstones WHERE id > ?
"""
_URGENT = " UNION ALL ".join(
    f"SELECT max(id) FROM {{log}}{name}" for name in ("tombstones", "place_changes", "decisions")
)
_ANY_VISIT = f"SELECT 1 FROM {{log}}events WHERE id > ? AND {TELLS_OF_A_VISIT} LIMIT 1"


class News(NamedTuple):
    """What the log knows of a visitor that a guide's tables do not."""

    visits: Sequence[Event] = ()  # and opinions, in order of arrival
    dismissed: Sequence[str] = ()
    erased: int = 0  # the id of their tombstone; with one, the stored visits must not be used
    through: int = 0  # the id of the last of `visits`


class EventLog(Link):
    def __init__(self, guide: Path, url: str | None = None) -> None:
        super().__init__(guide, url or os.environ.get("NEXTSTOP_DATABASE"))
        self._erased: dict[str, int] = {}  # tombstones that the tables have yet to take up, to outlast an outage
        self._heard = 0, 0  # it holds every tombstone after the first id, up to the second
        self._has_answered = False
        self._next_expiry = 0.0
        self.leases: set[str] = set()  # the holders' names of those that this process has, or is asking for
        self._events, self._lists = self._writers()
        watch_forks(self)

    def append(self, event: Event) -> bool:
        """On disk when this returns. False if the visitor has sent its id before."""
        return self._events.submit(event)

    def append_all(self, batch: Sequence[Event]) -> list[bool]:
        from nextstop.storage.log.statements import add_events

        with self.writing() as connection:
            return add_events(connection, batch)

    def note_list(self, shown: ShownList) -> None:
        """Written within a moment, in the background. Never waits and never fails."""
        self._lists.add(shown if is_loggable(shown.user or "") else shown._replace(user=None))

    def flush(self) -> None:
        """Write the lists that were noted."""
        self._lists.flush()

    def close(self) -> None:
        self._lists.try_flush()
        self._lists.discard()
        super().close()

    def turns(self) -> list[Lock]:
        return [self._events.turn, self._lists.turn]

    def start_afresh(self) -> None:
        super().start_afresh()
        self._lists.discard()  # the parent writes them
        self._events, self._lists = self._writers()

    def news(self, user: str, folded: int, insist: bool = False, after: int | None = None) -> News:
        """Erasures since the id `folded`, and visits since the id `after`, which is by default the same.

        In an outage there is none, but for the erasures that this process has heard of.
        """
        first, last = self._heard
        since = last if first <= folded <= last else folded  # requests may hold different versions of the guide
        try:
            rows = self.query(_NEWS, (user, folded if after is None else after, user, since), insist)
        except UnavailableError:
            if insist:
                raise
            # Another replica may have erased anyone, for all that a process knows which never reached the server.
            return News(erased=1 if self._url and not self._has_answered else self._tombstone(user, folded))
        self._has_answered = True
        if not rows:
            return News(erased=self._tombstone(user, folded))
        rows.sort(key=lambda row: row[0])
        self._remember({row[1]: row[0] for row in rows if row[2] is None}, since, folded)
        visits = [Event(user, *row[1:]) for row in rows if row[3]]
        through = next((row[0] for row in reversed(rows) if row[3]), 0)
        return News(visits, [row[2] for row in rows if not row[0]], self._tombstone(user, folded), through)

    def newest(self) -> int:
        """The id of the newest event, erasure, change of a place or decision."""
        return max((last for (last,) in self.query("SELECT id FROM {log}clock")), default=0)

    def has_backlog(self, folded: int, urgent: bool = False, after: int | None = None) -> bool:
        """Whether the tables lack a visit since the id `after`, or anything since `folded`.

        Erasures, changes of places and the operator's decisions are `urgent`.
        """
        if any(last > folded for (last,) in self.query(_URGENT, insist=True) if last):
            return True
        return not urgent and bool(self.query(_ANY_VISIT, (folded if after is None else after,), insist=True))

    def erase(self, user: str, until: float, homes: Collection[str] = ()) -> int:
        """Delete all that the log holds of a visitor, and leave a tombstone. Returns the number of their events.

        Each of the `homes` gets a tombstone too, for the fold that must see whether anyone else was there.
        """
        from nextstop.storage.log.statements import erase

        with self.writing() as connection:
            self.database.allow_time(connection)
            return erase(connection, self.identity, user, until, homes)

    def change_place(self, place_id: str, fields: dict[str, Any]) -> None:
        from nextstop.storage.log.statements import change_place

        with self.writing() as connection:
            change_place(connection, place_id, fields)

    @contextmanager
    def lease(self, name: str, seconds: float) -> Iterator[bool]:
        """Whether this caller alone, among all processes and replicas, holds `name`. It lapses after `seconds`."""
        from nextstop.storage.log.statements import release_lease, take_lease

        holder = secrets.token_hex(8)
        held = False
        self.leases.add(holder)
        try:
            with self.writing() as connection:
                held = take_lease(connection, name, holder, seconds)
            yield held
        finally:
            if held:
                with suppress(UnavailableError), self.writing() as connection:
                    release_lease(connection, holder)
            self.leases.remove(holder)

    def _writers(self) -> tuple[GroupCommit[Event, bool], WriteBehind[ShownList]]:
        return GroupCommit(self.append_all), WriteBehind(self._write_lists, "lists")

    def _tombstone(self, user: str, folded: int) -> int:
        erased = self._erased.get(tombstone_name(self.identity, user), 0) if self._erased else 0
        return erased if erased > folded else 0

    def _remember(self, erased: dict[str, int], since: int, folded: int) -> None:
        """`erased` are all the tombstones after the id `since`."""
        if erased:
            with self._noting:
                (first, last), kept = self._heard, self._erased
                recent = {name: id for name, id in kept.items() if id > folded - _GRACE}
                self._erased = recent | {name: max(id, kept.get(name, 0)) for name, id in erased.items()}
                self._heard = max(first if first <= since <= last else since, folded - _GRACE), max(erased.values())

    def _write_lists(self, batch: Sequence[ShownList]) -> None:
        from nextstop.storage.log.experiments import keep_totals
        from nextstop.storage.log.statements import add_lists, expire_lists

        with self.writing() as connection:
            add_lists(connection, self.identity, batch)
            if time.monotonic() > self._next_expiry:
                self._next_expiry = time.monotonic() + EXPIRY_SECONDS
                expire_lists(connection, time.time() - LIST_DAYS * DAY, self.database.most_lists, keep_totals)
