"""An experiment's results. Lists are reduced to visitors as they are read, so memory grows with the visitors alone."""

from operator import attrgetter
from typing import Any

import numpy as np

from nextstop.core.arguments import check_number
from nextstop.core.voices import voice_of
from nextstop.evaluation.intervals import Estimate
from nextstop.evaluation.online import compare_arms
from nextstop.experiments.online.activity import expired_before
from nextstop.experiments.online.running import described, find
from nextstop.serving.arms import Arm
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.experiments import visitor_totals
from nextstop.storage.manifest import Manifest

MOST_K = 100
_COLUMNS = attrgetter("arm", "lists", "choices", "measured", "clicks", "stars", "reciprocal_ranks", "km")


def report(log: EventLog, manifest: Manifest, k: int = 10, experiment: int | None = None) -> dict[str, Any] | None:
    """Of the latest experiment unless one is named; None if there has been none."""
    check_number(k, "k", 1, MOST_K, whole=True)
    if (found := find(log, experiment)) is None:
        return None
    log.flush()
    totals, is_partial = visitor_totals(log, found.id, int(k))
    arm, lists, choices, measured, *sums = np.array(list(map(_COLUMNS, totals.values())), float).reshape(-1, 8).T
    numbers: dict[tuple[str, int], int] = {}
    voice = np.array([numbers.setdefault((voice_of(user), own.arm), len(numbers)) for user, own in totals.items()], int)
    with np.errstate(invalid="ignore"):
        by_visitor = np.array(sums) / [lists, lists, lists, measured]
        by_voice = [np.bincount(voice, np.nan_to_num(row)) / np.bincount(voice, row >= 0) for row in by_visitor]
    arm_of_voice = np.array([at for _, at in numbers], int)
    comparison = compare_arms(np.column_stack(by_voice), arm_of_voice, len(found.arms))
    result: dict[str, Any] = described(found) | {"k": int(k)}
    result["expired_before"] = expired_before(log, -np.inf) if is_partial else None
    for at, each in enumerate(result["arms"]):
        each |= {
            "available": Arm(**found.arms[at]).is_available(manifest),
            "visitors": int(np.count_nonzero(arm == at)),
            "voices": int(np.count_nonzero(arm_of_voice == at)),
            "lists": int(lists[arm == at].sum()),
            "choices": int(choices[arm == at].sum()),
            "metrics": _plain(comparison.values[at]),
            "difference": _plain(comparison.differences[at]) if at else None,
        }
    return result


def _plain(estimates: dict[str, Estimate]) -> dict[str, dict[str, float | None]]:
    return {metric: estimate._asdict() for metric, estimate in estimates.items()}
