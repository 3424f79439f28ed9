"""Traffic, feedback, latency and reward over time. The database does the counting."""

import math
import time
from collections import Counter
from dataclasses import dataclass, field
from typing import Any

import numpy as np
from sqlalchemy import ColumnElement, Connection, case, func, select

from nextstop.core.arguments import check_number
from nextstop.core.moments import HOUR, utc_text
from nextstop.evaluation.online import UNRATED
from nextstop.experiments.online.choices import choices
from nextstop.experiments.online.expiry import expired_before
from nextstop.storage.log.event_log import LIST_DAYS, EventLog
from nextstop.storage.log.schema import events, lists

_HOUR = int(HOUR)
_STEPS = (60, 300, 900, 1800, _HOUR, 3 * _HOUR, 6 * _HOUR, 12 * _HOUR, 24 * _HOUR, 48 * _HOUR)
_MOST_PERIODS = 60
_KINDS = {"visit": "visits", "click": "clicks", "dismiss": "dismissals"}


@dataclass
class _Totals:
    latencies: Counter[float] = field(default_factory=Counter)  # lists, by the milliseconds that they took
    kinds: Counter[str] = field(default_factory=Counter)
    stars: float = 0.0

    def __add__(self, other: "_Totals") -> "_Totals":
        return _Totals(self.latencies + other.latencies, self.kinds + other.kinds, self.stars + other.stars)

    def figures(self) -> dict[str, Any]:
        shown = self.latencies.total()
        result = {"lists": shown} | {name: self.kinds[kind] for kind, name in _KINDS.items()}
        if not shown:
            return result | dict.fromkeys(["median_ms", "p99_ms", "reward"])
        millis, counts = zip(*self.latencies.items(), strict=True)
        median, tail = np.quantile(millis, [0.5, 0.99], method="inverted_cdf", weights=counts).tolist()
        return result | {"median_ms": median, "p99_ms": tail, "reward": self.stars / shown}


def activity(log: EventLog, hours: float = 24) -> dict[str, Any]:
    """In up to 60 equal periods, oldest first. The last is still under way."""
    check_number(hours, "hours", 1, 24 * LIST_DAYS)
    step = next(step for step in _STEPS if hours * _HOUR <= step * _MOST_PERIODS)
    last = int(time.time() // step)
    all_totals = {period: _Totals() for period in range(last + 1 - math.ceil(hours * _HOUR / step), last + 1)}
    expired = None
    log.flush()
    if log.exists():
        with log.reading() as connection:
            _count(connection, all_totals, step)
        expired = expired_before(log, min(all_totals) * step)
    return {
        "step_seconds": step,
        "expired_before": expired,
        "total": sum(all_totals.values(), _Totals()).figures(),
        "periods": [{"time": utc_text(period * step)} | totals.figures() for period, totals in all_totals.items()],
    }


def _count(connection: Connection, all_totals: dict[int, _Totals], step: int) -> None:
    millis = _two_digits(lists.c.millis).label("rounded")
    for period, totals in all_totals.items():  # one by one, since an index finds each and nothing large is sorted
        start, end = period * step, (period + 1) * step
        latencies = select(millis, func.count()).where(lists.c.time >= start, lists.c.time < end)
        totals.latencies.update(dict(connection.execute(latencies.group_by("rounded")).all()))
        kinds = select(events.c.kind, func.count()).where(events.c.received >= start, events.c.received < end)
        totals.kinds.update(dict(connection.execute(kinds.group_by(events.c.kind)).all()))
    chosen = choices(connection, min(all_totals) * step).c
    earned = select(func.floor(chosen.time / step).label("period"), func.sum(func.coalesce(chosen.rating, UNRATED)))
    for shown_in, stars in connection.execute(earned.group_by("period")):
        if shown_in in all_totals:
            all_totals[shown_in].stars = stars


def _two_digits(value: ColumnElement[Any]) -> ColumnElement[float]:
    """Which leaves a few hundred values to count, however many lists there are. SQLite may have no logarithm."""
    scaled = [(value < 100 / scale, func.round(value * scale) / scale) for scale in (100.0, 10.0, 1.0, 0.1)]
    return case(*scaled, else_=func.round(value / 100.0) * 100.0)
