"""Reading the log in bulk: what a guide's tables have yet to take up, and all that it holds of one visitor."""

from collections import defaultdict
from collections.abc import Callable
from typing import Any, NamedTuple, Self

from sqlalchemy import ColumnElement, func, select, text

from nextstop.core.feedback import REMOVED, Event
from nextstop.core.voices import is_anonymous
from nextstop.storage.log.event_log import TELLS_OF_A_VISIT, EventLog
from nextstop.storage.log.schema import clock, decisions, events, place_changes, tombstones
from nextstop.storage.manifest import Manifest

_EVENTS = select(*(events.c[name] for name in Event._fields)).order_by(events.c.id)


class Backlog(NamedTuple):
    through: int  # the newest id
    visits: dict[str, list[Event]]  # and opinions, by visitor, in order of arrival
    overdue: dict[str, list[Event]]  # those of them that an earlier fold left out for want of their place
    erased: dict[str, int]  # the id of each tombstone, by its name
    places: list[tuple[str, dict[str, Any]]]  # each edit with its place's id, oldest first
    decided: bool  # whether the operator has decided anything since

    @classmethod
    def of(cls, log: EventLog, manifest: Manifest) -> Self:
        visits: dict[str, list[Event]] = defaultdict(list)
        overdue: dict[str, list[Event]] = defaultdict(list)
        places = []
        folded, lacking = manifest.folded, set(manifest.lacking)
        with log.reading() as connection:
            through = connection.execute(select(clock)).scalar_one()
            due = {table: table.c.id.between(folded + 1, through) for table in (tombstones, place_changes, decisions)}
            waiting: ColumnElement[bool] = events.c.id.between(manifest.folded_for(anonymous=True) + 1, through)
            if lacking:
                waiting |= (events.c.id <= folded) & events.c.place_id.in_(lacking)
            for *row, id in connection.execute(_EVENTS.add_columns(events.c.id).where(waiting, text(TELLS_OF_A_VISIT))):
                event = Event(*row)
                if id > manifest.folded_for(is_anonymous(event.user)):
                    visits[event.user].append(event)
                elif event.place_id in lacking:
                    visits[event.user].append(event)
                    overdue[event.user].append(event)
            for _, place, fields in connection.execute(select(place_changes).where(due[place_changes]).order_by("id")):
                places.append((place, fields))
            decided = connection.scalar(select(decisions.c.id).where(due[decisions]).limit(1)) is not None
            erased = connection.execute(
                select(tombstones.c.visitor, tombstones.c.id).where(due[tombstones]).order_by("id")
            )
            return cls(max(through, folded), visits, overdue, dict(erased.all()), places, decided)

    def holding_back(self, waits: Callable[[str], bool]) -> Self:
        """Without the new events of some visitors."""
        visits = {user: self.overdue.get(user) if waits(user) else own for user, own in self.visits.items()}
        return self._replace(visits={user: own for user, own in visits.items() if own})


def count_events(log: EventLog) -> int:
    with log.reading() as connection:
        return connection.execute(select(func.count()).select_from(events).where(events.c.kind != REMOVED)).scalar_one()


def erased_until(log: EventLog) -> dict[str, float]:
    """By a tombstone's name, the time up to which that visitor's rows stay out."""
    with log.reading() as connection:
        return dict(
            connection.execute(select(tombstones.c.visitor, func.max(tombstones.c.until)).group_by("visitor")).all()
        )
