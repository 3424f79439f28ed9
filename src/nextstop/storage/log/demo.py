"""Giving the demo's simulated traffic a past."""

from sqlalchemy import bindparam, update

from nextstop.storage.log.link import Link
from nextstop.storage.log.schema import experiments, lists


def backdate(log: Link, shown_at: dict[str, float]) -> None:
    """Each list by its id, and the experiment to the first of them."""
    dating = update(lists).where(lists.c.list_id == bindparam("which")).values(time=bindparam("when"))
    with log.writing() as connection:
        connection.execute(dating, [{"which": which, "when": when} for which, when in shown_at.items()])
        connection.execute(update(experiments).values(started=min(shown_at.values())))
