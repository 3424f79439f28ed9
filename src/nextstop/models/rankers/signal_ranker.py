"""Rankers that are a function of the logarithms of the signals, and so can all be explained the same way."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.core.context import Context
from nextstop.models.base import Evidence, Features, Ranker, Scoring
from nextstop.signals.catalog import CANDIDATE, OWN, REQUEST, Reason
from nextstop.signals.compiled import kernel
from nextstop.signals.crowd import Crowd
from nextstop.signals.features import Signals, compute_features

SHORTLIST = 200
PER_STAR = 0.1  # scores are log odds, so a star more outweighs being a tenth less likely
CANDIDATE_FLOORS = np.array([signal.floor for signal in CANDIDATE], np.float32)
REQUEST_FLOORS = np.array([signal.floor for signal in REQUEST], np.float32)
_OF_ANY_PLACE = len(CANDIDATE) - len(OWN)  # the signals that a place new to the visitor has too
_OF_REASON = np.array([[signal.reason == reason for signal in CANDIDATE] for reason in Reason], np.float32)
_REASONS = len(Reason)
_ROUNDING = 1e-4  # how far the average of equal logarithms may lie from them


class SignalRanker(Ranker):
    signals = len(CANDIDATE)  # how many of them it reads, from the first

    @abstractmethod
    def scorer(self, request: Floats) -> Callable[[Floats], Floats]:
        """Given the logarithms of the REQUEST signals, the function from those of CANDIDATE rows to scores."""

    def shortlist(self, context: Context) -> int:
        return SHORTLIST

    def score(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        return self.score_in_detail(crowd, context, places).scores

    def score_in_detail(self, crowd: Crowd, context: Context, places: Ints) -> Scoring:
        signals = compute_features(crowd, context, places)
        request, rows = logarithms(signals, self.signals)
        score = self.scorer(request)
        scores = score(rows)

        def evidence(positions: Ints) -> Evidence:
            # A reason's credit is what the score loses when its signals are those of the average candidate.
            changed, reasons = _without_each_reason(rows, positions, _OF_REASON)
            credit = _losses(scores, positions, reasons, score(changed))
            return Evidence(credit, signals.candidates.take(positions, axis=0))

        return Scoring(scores, evidence, PER_STAR, lambda pool: Features(request, rows[pool, :_OF_ANY_PLACE]))


def logarithms(signals: Signals, count: int = _OF_ANY_PLACE) -> Features:
    """Of the request's signals, and of each candidate's first `count`."""
    candidates = _raised(signals.candidates, CANDIDATE_FLOORS[:count])
    return Features(np.log(signals.request + REQUEST_FLOORS), np.log(candidates, out=candidates))


@kernel
def _raised(signals: Floats, floors: Floats) -> Floats:
    """NumPy takes four times as long over rows this short."""
    raised = np.empty((len(signals), len(floors)), np.float32)
    for row in range(len(signals)):
        for column in range(len(floors)):
            raised[row, column] = signals[row, column] + floors[column]
    return raised


@kernel
def _without_each_reason(rows: Floats, positions: Ints, of_reason: Floats) -> tuple[Floats, Ints]:
    """Each chosen row once for each reason, with that reason's signals at their average; and those reasons.

    One whose signals are average already, as the hour's are when no time is known, is left out.
    """
    average = np.zeros(rows.shape[1], np.float32)
    for row in range(len(rows)):
        for column in range(len(average)):
            average[column] += rows[row, column] * np.float32(1 / len(rows))
    differs = np.zeros(len(average), np.float32)
    for position in positions:
        for column in range(len(average)):
            differs[column] += abs(rows[position, column] - average[column]) > _ROUNDING
    reasons, count = np.empty(_REASONS, np.int64), 0
    for reason in range(_REASONS):
        reasons[count], matters = reason, False
        for column in range(len(average)):
            matters |= of_reason[reason, column] * differs[column] > 0
        count += matters
    changed = np.empty((len(positions) * count, len(average)), np.float32)
    for row in range(len(changed)):
        position, reason = positions[row // count], reasons[row % count]
        for column in range(len(average)):
            value = rows[position, column]
            changed[row, column] = value + of_reason[reason, column] * (average[column] - value)
    return changed, reasons[:count]


@kernel
def _losses(scores: Floats, positions: Ints, reasons: Ints, without: Floats) -> Floats:
    losses = np.zeros((len(positions), _REASONS), np.float32)
    for row, position in enumerate(positions):
        for column, reason in enumerate(reasons):
            losses[row, reason] = scores[position] - without[row * len(reasons) + column]
    return losses
