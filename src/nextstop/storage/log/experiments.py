"""Experiments in the log, and each visitor's totals in one. The totals outlast the lists."""

import secrets
import time
from dataclasses import asdict, dataclass, fields
from typing import Any, NamedTuple

from sqlalchemy import ColumnElement, Connection, Double, case, cast, func, insert, select, update
from sqlalchemy.dialects import postgresql, sqlite

from nextstop.core.errors import RequestError
from nextstop.core.outcomes import choices_by_list, list_metrics
from nextstop.storage.log.feedback import array_elements, read_outcomes
from nextstop.storage.log.link import Link
from nextstop.storage.log.schema import experiment_totals, experiments, lists

KEPT_K = 10  # of the totals that stand in for expired lists
_RUNNING = experiments.c.stopped.is_(None)


class Experiment(NamedTuple):
    id: int
    started: float
    stopped: float | None
    salt: str
    arms: list[dict[str, Any]]


@dataclass(slots=True)
class Totals:
    """Sums over one visitor's lists."""

    arm: int
    lists: int = 0
    km: float = 0.0  # of each list's mean distance
    measured: int = 0  # lists with a distance
    choices: int = 0
    clicks: float = 0.0  # this and the next two are sums of `list_metrics`
    stars: float = 0.0
    reciprocal_ranks: float = 0.0


_SUMS = [field.name for field in fields(Totals)][1:]


def start_experiment(log: Link, arms: list[dict[str, Any]]) -> Experiment:
    with log.writing() as connection:
        if running := connection.scalar(select(experiments.c.id).where(_RUNNING)):
            raise RequestError(f"Experiment {running} is still running. Stop it before you start another.")
        new = insert(experiments).values(started=time.time(), salt=secrets.token_hex(16), arms=arms)
        return Experiment._make(connection.execute(new.returning(experiments)).one())


def stop_experiment(log: Link, number: int | None) -> Experiment | None:
    """The one that is running, unless another is named."""
    stopping = update(experiments).where(_RUNNING).values(stopped=time.time()).returning(experiments)
    with log.writing() as connection:
        stopped = connection.execute(stopping.where(experiments.c.id == number) if number else stopping).first()
    return Experiment._make(stopped) if stopped else None


def all_experiments(log: Link) -> list[Experiment]:
    """Newest first."""
    if not log.exists():
        return []
    with log.reading() as connection:
        return [Experiment(*row) for row in connection.execute(select(experiments).order_by(experiments.c.id.desc()))]


def visitor_totals(log: Link, experiment: int, k: int) -> tuple[dict[str, Totals], bool]:
    """By visitor, and whether they lack expired lists, whose totals are kept for `KEPT_K` alone."""
    expired = select(*experiment_totals.c["user", "arm", *_SUMS]).where(experiment_totals.c.experiment == experiment)
    with log.reading() as connection:
        kept = {user: Totals(*sums) for user, *sums in connection.execute(expired)}
        newest = connection.scalar(select(func.max(lists.c.id))) or 0  # the later queries must not see newer lists
        totals = kept if k == KEPT_K else {}
        _add_lists(connection, totals, (lists.c.experiment == experiment) & (lists.c.id <= newest), k)
    return totals, k != KEPT_K and bool(kept)


def keep_totals(connection: Connection, expiring: ColumnElement[bool]) -> None:
    """Before these lists are deleted."""
    in_one = select(lists.c.experiment).where(expiring, lists.c.experiment.is_not(None)).distinct()
    adding = (sqlite if connection.dialect.name == "sqlite" else postgresql).insert(experiment_totals)
    adding = adding.on_conflict_do_update(
        index_elements=["experiment", "user"],
        set_={name: experiment_totals.c[name] + adding.excluded[name] for name in _SUMS},
    )
    for experiment in connection.scalars(in_one).all():
        totals: dict[str, Totals] = {}
        _add_lists(connection, totals, expiring & (lists.c.experiment == experiment), KEPT_K)
        if rows := [asdict(sums) | {"experiment": experiment, "user": user} for user, sums in totals.items()]:
            connection.execute(adding, rows)


def _add_lists(connection: Connection, totals: dict[str, Totals], which: ColumnElement[bool], k: int) -> None:
    visitors = select(lists.c.user).where(which, lists.c.user.is_not(None))
    position, distance = array_elements(connection, lists.c.km)
    of_first = select(func.avg(cast(distance, Double))).where(position < k).scalar_subquery()
    km = case((lists.c.length <= k, lists.c.mean_km), else_=of_first)
    shown = visitors.add_columns(func.min(lists.c.arm), func.count(), func.sum(km), func.count(km))
    for user, arm, count, distances, measured in connection.execute(shown.group_by(lists.c.user)):
        own = totals.setdefault(user, Totals(arm))
        own.lists, own.km, own.measured = own.lists + count, own.km + (distances or 0), own.measured + measured
    for user, outcomes in read_outcomes(connection, visitors, of_lists=which):
        for stars in choices_by_list(outcomes).values() if user in totals else ():
            own, (clicked, mean_stars, reciprocal_rank) = totals[user], list_metrics(stars, k)
            own.choices += sum(position < k for position in stars)
            own.clicks += clicked
            own.stars += mean_stars
            own.reciprocal_ranks += reciprocal_rank
