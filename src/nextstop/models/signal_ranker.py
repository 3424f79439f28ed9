"""Rankers that are a function of the logarithms of the signals, and so can all be explained the same way."""

from abc import abstractmethod
from collections.abc import Callable

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.core.context import Context
from nextstop.models.base import Evidence, Features, Judgement, Ranker
from nextstop.signals.catalog import CANDIDATE, OWN, REQUEST, Reason
from nextstop.signals.crowd import Crowd
from nextstop.signals.describe import Signals, describe

SHORTLIST = 200
PER_STAR = 0.1  # scores are log odds, so a star more outweighs being a tenth less likely
CANDIDATE_FLOORS = np.array([signal.floor for signal in CANDIDATE], np.float32)
REQUEST_FLOORS = np.array([signal.floor for signal in REQUEST], np.float32)
_OF_ANY_PLACE = len(CANDIDATE) - len(OWN)  # the signals that a place new to the visitor has too
_OF_REASON = np.array([[signal.reason == reason for signal in CANDIDATE] for reason in Reason], np.float32)


class SignalRanker(Ranker):
    signals = len(CANDIDATE)  # how many of them it reads, from the first

    @abstractmethod
    def scorer(self, request: Floats) -> Callable[[Floats], Floats]:
        """Given the logarithms of the REQUEST signals, the function from those of CANDIDATE rows to scores."""

    def shortlist(self, context: Context) -> int:
        return SHORTLIST

    def score(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        return self.judge(crowd, context, places).scores

    def judge(self, crowd: Crowd, context: Context, places: Ints) -> Judgement:
        signals = describe(crowd, context, places)
        request, rows = logarithms(signals, self.signals)
        score = self.scorer(request)
        scores = score(rows)

        def evidence(positions: Ints) -> Evidence:
            # A reason's credit is what the score loses when its signals are those of the average candidate.
            chosen, average = rows[positions, None], np.full(len(rows), 1 / len(rows), np.float32) @ rows
            without = score((chosen + _OF_REASON[:, : self.signals] * (average - chosen)).reshape(-1, self.signals))
            return Evidence(scores[positions, None] - without.reshape(-1, len(Reason)), signals.candidates[positions])

        return Judgement(scores, evidence, PER_STAR, lambda pool: Features(request, rows[pool, :_OF_ANY_PLACE]))


def logarithms(signals: Signals, count: int = _OF_ANY_PLACE) -> Features:
    """Of the request's signals, and of each candidate's first `count`."""
    candidates = signals.candidates[:, :count] + CANDIDATE_FLOORS[:count]
    return Features(np.log(signals.request + REQUEST_FLOORS), np.log(candidates, out=candidates))
