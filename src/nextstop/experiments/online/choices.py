"""In SQL: which places of which lists were chosen."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Double, Subquery, cast, func, select

from nextstop.core.moments import HOUR
from nextstop.storage.log.schema import events, lists

_SKEW = HOUR  # between the clocks of the replica that showed a list and the one that took its feedback


def choices(connection: Connection, since: float) -> Subquery:
    """One row for each place that was clicked or visited from a list: its position, from 0, and its latest rating.

    Feedback that names another visitor's list, or a place that was not on the list, chooses nothing. Lists from before
    `since` may be left out.
    """
    position, place = _elements(connection, lists.c.places)
    latest_rated_first = events.c.rating.is_(None), events.c.id.desc()
    turn = func.row_number().over(partition_by=(lists.c.id, events.c.place_id), order_by=latest_rated_first)
    own = lists.c.user + "" == events.c.user + ""  # not by the indexes of visitors, which is quadratic in a flood
    reactions = (
        select(
            *lists.c["id", "user", "time", "experiment"],
            select(func.min(position)).where(place == events.c.place_id).scalar_subquery().label("position"),
            events.c.rating,
            turn.label("turn"),
        )
        .join_from(events, lists, lists.c.list_id == events.c.list_id)
        .where(events.c.received >= since - _SKEW, events.c.kind.in_(("click", "visit")), own)
        .subquery()
    )
    return select(reactions).where(reactions.c.turn == 1, reactions.c.position.is_not(None)).subquery()


def mean_km_of_first(connection: Connection, k: int) -> ColumnElement[float]:
    position, km = _elements(connection, lists.c.km)
    return select(func.avg(cast(km, Double))).where(position < k).scalar_subquery()


def _elements(connection: Connection, array: ColumnElement[Any]) -> tuple[ColumnElement[int], ColumnElement[str]]:
    """The positions, from 0, and the values of a JSON array."""
    if connection.dialect.name == "sqlite":
        each = func.json_each(array).table_valued("key", "value")
        return each.c.key, each.c.value
    each = func.json_array_elements_text(array).table_valued("value", with_ordinality="nth").render_derived()
    return each.c.nth - 1, each.c.value
