"""Reading feedback back from the log, a visitor at a time, and the lists that it answers."""

from collections.abc import Iterator, Sequence
from itertools import groupby
from operator import attrgetter
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Select, bindparam, case, func, select, true

from nextstop.core.feedback import REMOVED
from nextstop.core.outcomes import Logged, Outcome, outcomes_of
from nextstop.storage.log.decisions import is_discarded
from nextstop.storage.log.link import Link
from nextstop.storage.log.schema import events, lists
from nextstop.storage.log.statements import UNDISMISS

_AT_ONCE = 5000  # rows
_ANY = true()
_OWN_LISTS = select(*lists.c["list_id", "request", "places"]).where(lists.c.user == bindparam("user"))
_NAMED_LIST = _OWN_LISTS.where(lists.c.list_id == bindparam("list_id"))
_LATEST_LISTS = _OWN_LISTS.where(lists.c.time <= bindparam("received")).order_by(lists.c.id.desc()).limit(3)


class OwnList(NamedTuple):
    list_id: str
    request: dict[str, Any]
    places: list[str]


def read_outcomes(
    connection: Connection,
    visitors: Select[str],
    of_events: ColumnElement[bool] = _ANY,
    of_lists: ColumnElement[bool] = _ANY,
) -> Iterator[tuple[str, list[Outcome]]]:
    """Each visitor's, less what the operator has discarded. Only on `of_lists` does an event have a position."""
    position, place = array_elements(connection, lists.c.places)
    own = lists.c.user + "" == events.c.user + ""  # not by the indexes of visitors, which is quadratic in a flood
    query = (
        select(
            *events.c["id", "user", "place_id", "kind", "rating"],
            func.substr(events.c.text, 1, 1),
            *events.c["instant", "has_clock", "received", "list_id"],
            select(func.min(position)).where(place == events.c.place_id).scalar_subquery(),
            lists.c.time,
        )
        .outerjoin_from(events, lists, (lists.c.list_id == events.c.list_id) & own & of_lists)
        .where(
            events.c.user.in_(visitors.correlate(None)), of_events, events.c.kind != REMOVED, ~is_discarded(connection)
        )
        .order_by(events.c.user, events.c.id)
    )
    rows = map(Logged._make, connection.execute(query.execution_options(yield_per=_AT_ONCE)))
    for user, own_events in groupby(rows, attrgetter("user")):
        yield user, outcomes_of(own_events)


def outcomes_since(log: Link, since: float) -> Iterator[tuple[str, list[Outcome]]]:
    """All those of the visitors who have sent anything since that time."""
    with log.reading() as connection:
        yield from read_outcomes(connection, select(events.c.user).where(events.c.received >= since))


def outcomes_between(log: Link, earliest: int, after: int, through: int) -> Iterator[Outcome]:
    """Of the visitors with events between two ids, as far as their events since the id `earliest` tell."""
    with log.reading() as connection:
        visitors = select(events.c.user).where(events.c.id.between(after + 1, through))
        for _, outcomes in read_outcomes(connection, visitors, events.c.id.between(earliest + 1, through)):
            yield from outcomes


def answered_between(log: Link, after: int, through: int) -> list[tuple[str, str]]:
    """Each visitor with each place that they did more than view."""
    pairs = select(events.c.user, events.c.place_id).where(events.c.id.between(after + 1, through))
    pairs = pairs.where(events.c.kind.not_in(["view", REMOVED])).distinct()
    with log.reading() as connection:
        return [(user, place) for user, place in connection.execute(pairs)]


def lists_before(log: Link, answers: Sequence[Logged]) -> list[list[OwnList]]:
    """For each event, its visitor's own: the list that it names, and then the latest three."""
    found = []
    with log.reading() as connection:
        for event in answers:
            asked = {"user": event.user, "received": event.received, "list_id": event.list_id}
            named = connection.execute(_NAMED_LIST, asked) if event.list_id else ()
            found.append([OwnList(*row) for row in (*named, *connection.execute(_LATEST_LISTS, asked))])
    return found


def lift_dismissals(log: Link, pairs: Sequence[tuple[str, str]]) -> None:
    """Of these visitors and places, as a later visit would."""
    with log.writing() as connection:
        connection.execute(UNDISMISS, [{"user": user, "place_id": place} for user, place in pairs])


def latencies(log: Link, starts: Sequence[float], seconds: float) -> list[dict[float, int]]:
    """For each period, its lists by the milliseconds that they took, to two digits."""
    counts = select(_two_digits(lists.c.millis).label("rounded"), func.count()).group_by("rounded")
    with log.reading() as connection:  # one by one, since an index finds each and nothing large is sorted
        periods = (counts.where(lists.c.time >= start, lists.c.time < start + seconds) for start in starts)
        return [dict(connection.execute(period).all()) for period in periods]


def kept_lists(log: Link) -> tuple[float | None, int]:
    """The time of the oldest list, and how many have been written since, those of erased visitors included."""
    ends = func.min(lists.c.time), func.min(lists.c.id), func.max(lists.c.id)
    with log.reading() as connection:
        oldest, first, last = (connection.scalar(select(end)) for end in ends)  # one by one, so that each uses an index
    return oldest, 0 if oldest is None else last - first + 1


def array_elements(connection: Connection, array: ColumnElement[Any]) -> tuple[ColumnElement[int], ColumnElement[str]]:
    """The positions, from 0, and the values of a JSON array."""
    if connection.dialect.name == "sqlite":
        each = func.json_each(array).table_valued("key", "value")
        return each.c.key, each.c.value
    each = func.json_array_elements_text(array).table_valued("value", with_ordinality="nth").render_derived()
    return each.c.nth - 1, each.c.value


def _two_digits(value: ColumnElement[Any]) -> ColumnElement[float]:
    """Which leaves a few hundred values to count, however many lists there are. SQLite may have no logarithm."""
    scaled = [(value < 100 / scale, func.round(value * scale) / scale) for scale in (100.0, 10.0, 1.0, 0.1)]
    return case(*scaled, else_=func.round(value / 100.0) * 100.0)
