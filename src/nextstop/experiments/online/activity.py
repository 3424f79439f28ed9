"""Traffic, feedback, latency and reward over time."""

import math
import time
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from nextstop.core.arguments import check_number
from nextstop.core.moments import DAY, HOUR, utc_text
from nextstop.core.outcomes import Logged, Outcome, choices_by_list
from nextstop.storage.log.event_log import LIST_DAYS, EventLog
from nextstop.storage.log.feedback import kept_lists, latencies, outcomes_since
from nextstop.storage.snapshot import Snapshot

_HOUR = int(HOUR)
_STEPS = (60, 300, 900, 1800, _HOUR, 3 * _HOUR, 6 * _HOUR, 12 * _HOUR, 24 * _HOUR, 48 * _HOUR)
_MOST_PERIODS = 60
_SKEW = HOUR  # between the clocks of the replica that showed a list and the one that took its feedback
_FULL = 0.99  # of the most lists that a log keeps
_KINDS = {
    "visit": "visits",
    "view": "views",
    "click": "clicks",
    "save": "saves",
    "booking": "bookings",
    "dismiss": "dismissals",
}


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


def activity(log: EventLog, snapshot: Snapshot, hours: float = 24) -> dict[str, Any]:
    """In up to 60 equal periods, oldest first. The last is still under way."""
    check_number(hours, "hours", 1, 24 * LIST_DAYS)
    step = next(step for step in _STEPS if hours * _HOUR <= step * _MOST_PERIODS)
    last = int(time.time() // step)
    periods = {period: _Totals() for period in range(last + 1 - math.ceil(hours * _HOUR / step), last + 1)}
    expired = None
    log.flush()
    if log.exists():
        _count(log, snapshot, periods, step)
        expired = expired_before(log, min(periods) * step)
    return {
        "step_seconds": step,
        "expired_before": expired,
        "total": sum(periods.values(), _Totals()).figures(),
        "periods": [{"time": utc_text(period * step)} | totals.figures() for period, totals in periods.items()],
    }


def expired_before(log: EventLog, since: float) -> str | None:
    """The time up to which lists have expired, if any from `since` on may have."""
    (oldest, count), now = kept_lists(log), time.time()
    horizon = oldest or now
    if count < _FULL * log.database.most_lists:
        horizon = min(horizon, now - LIST_DAYS * DAY)
    return utc_text(horizon) if since < horizon else None


def _count(log: EventLog, snapshot: Snapshot, periods: dict[int, _Totals], step: int) -> None:
    starts = [period * step for period in periods]
    for totals, taken in zip(periods.values(), latencies(log, starts, step), strict=True):
        totals.latencies.update(taken)
    earlier = _Totals()
    for _, outcomes in outcomes_since(log, starts[0] - _SKEW):
        for outcome in outcomes:
            for kind, event in _standing(outcome, snapshot):
                periods.get(int(event.received // step), earlier).kinds[kind] += 1
        for (_, shown), stars in choices_by_list(outcomes).items():
            periods.get(int(shown // step), earlier).stars += sum(stars.values())


def _standing(outcome: Outcome, snapshot: Snapshot) -> Iterator[tuple[str, Logged]]:
    """The events that count, each with the kind that it counts as. A correction or an undoing counts as none."""
    for event in outcome.interest:
        if event.kind == "view" or outcome.choice:
            yield event.kind, event
    if outcome.dismissal:
        yield "dismiss", outcome.dismissal
    if visit := outcome.visit:
        if visit.is_opinion and visit.list_id:
            yield "click", visit
        if not (visit.is_opinion and _amends_an_imported_visit(visit, snapshot)):
            yield "visit", visit


def _amends_an_imported_visit(opinion: Logged, snapshot: Snapshot) -> bool:
    history = snapshot.histories.history(snapshot.users.find(opinion.user))
    earlier = history["place"][history["instant"] < opinion.instant - 1e-3]
    return snapshot.places.ids.find(opinion.place_id) in earlier
