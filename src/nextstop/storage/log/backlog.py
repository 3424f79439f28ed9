"""Reading the log in bulk: what a guide's tables have yet to take up, and all that it holds of one visitor."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any, NamedTuple, Self

from sqlalchemy import ColumnElement, Table, func, select, text

from nextstop.core.feedback import Event
from nextstop.storage.log.event_log import TELLS_OF_A_VISIT, EventLog
from nextstop.storage.log.schema import clock, events, place_changes, tombstones

_EVENTS = select(*(events.c[name] for name in Event._fields)).order_by(events.c.id)


class Backlog(NamedTuple):
    through: int  # the newest id
    visits: dict[str, list[Event]]  # and opinions, by visitor, in order of arrival
    erased: dict[str, int]  # the id of each tombstone, by its name
    places: dict[str, list[dict[str, Any]]]  # the fields of each change, by place id

    @classmethod
    def of(cls, log: EventLog, folded: int, lacking: Sequence[str]) -> Self:
        """With the earlier events at the places that the tables were `lacking`."""
        visits: dict[str, list[Event]] = defaultdict(list)
        places: dict[str, list[dict[str, Any]]] = defaultdict(list)
        with log.reading() as connection:
            through = connection.execute(select(clock)).scalar_one()
            due: dict[Table, ColumnElement[bool]] = {
                table: table.c.id.between(folded + 1, through) for table in (events, tombstones, place_changes)
            }
            if lacking:
                due[events] |= (events.c.id <= folded) & events.c.place_id.in_(lacking)
            for row in connection.execute(_EVENTS.where(due[events], text(TELLS_OF_A_VISIT))):
                visits[row[0]].append(Event(*row))
            for _, place, fields in connection.execute(select(place_changes).where(due[place_changes]).order_by("id")):
                places[place].append(fields)
            erased = connection.execute(
                select(tombstones.c.visitor, tombstones.c.id).where(due[tombstones]).order_by("id")
            )
            return cls(max(through, folded), visits, places=places, erased=dict(erased.all()))


def events_of(log: EventLog, user: str) -> list[Event]:
    with log.reading() as connection:
        return [Event(*row) for row in connection.execute(_EVENTS.where(events.c.user == user))]


def count_events(log: EventLog) -> int:
    with log.reading() as connection:
        return connection.execute(select(func.count()).select_from(events)).scalar_one()


def erased_until(log: EventLog) -> dict[str, float]:
    """By a tombstone's name, the time up to which that visitor's rows stay out."""
    with log.reading() as connection:
        return dict(
            connection.execute(select(tombstones.c.visitor, func.max(tombstones.c.until)).group_by("visitor")).all()
        )
