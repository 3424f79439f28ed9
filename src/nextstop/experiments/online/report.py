"""An experiment's results. The database reduces lists to visitors, so memory grows with the visitors alone."""

from collections.abc import Iterator, Sequence
from itertools import chain, groupby, islice
from operator import itemgetter
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from sqlalchemy import ColumnElement, Connection, Executable, Row, case, func, select

from nextstop.core.arguments import check_number
from nextstop.core.arrays import Floats, Ints
from nextstop.core.errors import RequestError
from nextstop.evaluation.intervals import Estimate
from nextstop.evaluation.online import METRICS, compare_arms, list_metrics
from nextstop.experiments.online.choices import choices, mean_km_of_first
from nextstop.experiments.online.expiry import expired_before
from nextstop.experiments.online.running import described
from nextstop.serving.arms import Arm
from nextstop.serving.loaded_version import LoadedVersion
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.schema import experiments, lists

MOST_K = 100
_MOST_EXPERIMENTS = 1_000_000
_AT_ONCE = 5000  # rows, and lists
_DISTANCE = METRICS.index("distance_km")
_Row: TypeAlias = Row[*tuple[Any, ...]]


class _Visitors(NamedTuple):
    arm: Ints
    lists: Floats
    choices: Floats
    means: Floats  # of `METRICS` over each one's lists


def report(log: EventLog, loaded: LoadedVersion, k: int = 10, experiment: int | None = None) -> dict[str, Any] | None:
    """Of the latest experiment unless one is named; None if there has been none."""
    check_number(k, "k", 1, MOST_K, whole=True)
    found = _find(log, experiment)
    if found is None:
        return None
    log.flush()
    with log.reading() as connection:
        visitors = _visitors(connection, found, int(k))
    comparison = compare_arms(visitors.means, visitors.arm, len(found.arms))
    result: dict[str, Any] = described(found) | {"k": int(k), "expired_before": expired_before(log, found.started)}
    for at, arm in enumerate(result["arms"]):
        own = visitors.arm == at
        arm |= {
            "available": Arm(**found.arms[at]).is_available(loaded.snapshot.manifest),
            "visitors": int(own.sum()),
            "lists": int(visitors.lists[own].sum()),
            "choices": int(visitors.choices[own].sum()),
            "metrics": _plain(comparison.values[at]),
            "difference": _plain(comparison.differences[at]) if at else None,
        }
    return result


def _find(log: EventLog, experiment: int | None) -> _Row | None:
    latest, found = select(experiments).order_by(experiments.c.id.desc()).limit(1), None
    if experiment is not None:
        check_number(experiment, "experiment", 1, _MOST_EXPERIMENTS, whole=True)
        latest = latest.where(experiments.c.id == int(experiment))
    if log.exists():
        with log.reading() as connection:
            found = connection.execute(latest).first()
    if found is None and experiment is not None:
        raise RequestError(f"This guide has had no experiment {experiment}. Leave the number out for the latest.")
    return found


def _visitors(connection: Connection, experiment: _Row, k: int) -> _Visitors:
    newest = connection.scalar(select(func.max(lists.c.id))) or 0  # the later queries must not see more than the first
    by_visitor = select(lists.c.user).where(lists.c.experiment == experiment.id).group_by(lists.c.user)
    km = case((lists.c.length <= k, lists.c.mean_km))
    shown = by_visitor.add_columns(func.min(lists.c.arm), func.count(), *_sum_and_count(km))  # from the index alone
    rows: dict[str, int] = {}
    parts = [np.empty((0, 4))]
    for part in _parts(connection, shown):
        rows.update((row[0], at) for at, row in enumerate(part, len(rows)))
        parts.append(np.array([row[1:] for row in part], float))
    figures = np.concatenate(parts)
    longer = by_visitor.where(lists.c.length > k, lists.c.id <= newest)
    for part in _parts(connection, longer.add_columns(*_sum_and_count(mean_km_of_first(connection, k)))):
        figures[[rows[row[0]] for row in part], 2:] += [row[1:] for row in part]
    arm, seen, distances, measured = figures.T

    chosen = choices(connection, experiment.started).c
    made = select(chosen.id, chosen.user, chosen.position, chosen.rating).order_by(chosen.id)
    made = made.where(chosen.experiment == experiment.id, chosen.id <= newest, chosen.position < k)
    sums, counts = np.zeros((len(rows), len(METRICS))), np.zeros(len(rows))
    by_list = (list(own) for _, own in groupby(chain.from_iterable(_parts(connection, made)), itemgetter(0)))
    while batch := list(islice(by_list, _AT_ONCE)):
        owners = [rows[own[0][1]] for own in batch]
        np.add.at(sums, owners, _metrics_of(batch, k))
        np.add.at(counts, owners, list(map(len, batch)))
    means = sums / seen[:, None]  # a list from which nothing was chosen adds 0 to each
    means[:, _DISTANCE] = distances / np.where(measured, measured, np.nan)
    return _Visitors(arm.astype(int), seen, counts, means)


def _sum_and_count(values: ColumnElement[float]) -> tuple[ColumnElement[float], ColumnElement[int]]:
    return func.coalesce(func.sum(values), 0.0), func.count(values)


def _metrics_of(batch: list[list[_Row]], k: int) -> Floats:
    chosen, (ratings, km) = np.zeros((len(batch), k), bool), np.full((2, len(batch), k), np.nan)
    cells = [(at, position, rating) for at, own in enumerate(batch) for _, _, position, rating in own]
    at, positions, given = zip(*cells, strict=True)
    chosen[at, positions], ratings[at, positions] = True, np.array(given, float)
    return list_metrics(chosen, ratings, km, k)


def _parts(connection: Connection, query: Executable) -> Iterator[Sequence[_Row]]:
    return connection.execute(query.execution_options(yield_per=_AT_ONCE)).partitions()


def _plain(estimates: dict[str, Estimate]) -> dict[str, dict[str, float | None]]:
    return {metric: estimate._asdict() for metric, estimate in estimates.items()}
