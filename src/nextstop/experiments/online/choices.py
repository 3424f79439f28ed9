"""In SQL: which places of which lists were chosen."""

from typing import Any

from sqlalchemy import ColumnElement, Connection, Double, Subquery, and_, cast, func, select

from nextstop.storage.log.schema import events, lists


def choices(connection: Connection, *which: ColumnElement[bool]) -> Subquery:
    """One row for each place that was clicked or visited from a list: its position, from 0, and its latest rating.

    Feedback that names another visitor's list, or a place that was not on the list, chooses nothing.
    """
    position, place = _elements(connection, lists.c.places)
    latest_rated_first = events.c.rating.is_(None), events.c.id.desc()
    turn = func.row_number().over(partition_by=(lists.c.id, events.c.place_id), order_by=latest_rated_first)
    reactions = (
        select(
            lists.c.id,
            lists.c.user,
            select(func.min(position)).where(place == events.c.place_id).scalar_subquery().label("position"),
            events.c.rating,
            turn.label("turn"),
        )
        .join_from(events, lists, and_(lists.c.list_id == events.c.list_id, lists.c.user == events.c.user))
        .where(events.c.kind != "dismiss", *which)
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
