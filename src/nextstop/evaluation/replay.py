"""Asking a recommender about past visits, and noting where it put the place that was really visited."""

from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.core.context import UNTIMED, Context
from nextstop.core.moments import Moment
from nextstop.core.text_vectors import TextVectors
from nextstop.core.visits import Visits
from nextstop.ranking.recommender import Recommender, best_first

LISTED = 10


class Outcomes(NamedTuple):
    """One entry for each case."""

    above: Ints  # places that scored higher than the one visited
    tied: Ints  # places with its score, itself included; 0 if it was not eligible, which counts as a miss
    listed: Ints  # cases × LISTED: the first places suggested; -1 past the end
    distance_km: Floats  # the mean over those; NaN where unknown

    @property
    def ranks(self) -> Floats:
        """The expected rank under a random order of ties."""
        return np.where(self.tied > 0, self.above + (self.tied + 1) / 2, np.inf)


def context_before(
    visits: Visits, position: int, timed: bool, revisits: bool = False, text: TextVectors | None = None
) -> Context:
    """The request that the visitor of a record could have made just before it."""
    record = visits.records[position]
    at = Moment(float(record["instant"]), int(record["offset"]), int(record["precision"])) if timed else UNTIMED
    return Context(visits.history_before(position), at, None, revisits, int(record["user"]), text)


def replay(
    recommender: Recommender, visits: Visits, cases: Ints, revisits: bool, timed: bool, depth: int = LISTED
) -> Outcomes:
    count = len(cases)
    outcomes = Outcomes(
        np.zeros(count, int), np.zeros(count, int), np.full((count, LISTED), -1), np.full(count, np.nan)
    )
    for case, position in enumerate(cases.tolist()):
        context = context_before(visits, position, timed, revisits, recommender.text)
        visited = visits.records["place"][position]
        eligible = recommender.eligible(context)
        if not eligible.any():
            continue
        places, scoring = recommender.score_shortlist(context, eligible, max(depth, LISTED))
        scores = scoring.scores
        first = places[best_first(scores, LISTED)]
        outcomes.listed[case, : len(first)] = first
        distances = recommender.distances(context, first)
        if len(known := distances[distances >= 0]):
            outcomes.distance_km[case] = known.sum() / len(known)
        if len(score := scores[places == visited]):
            outcomes.above[case], outcomes.tied[case] = (
                np.count_nonzero(scores > score),
                np.count_nonzero(scores == score),
            )
        elif eligible[visited]:  # places off the shortlist share the last ranks
            outcomes.above[case], outcomes.tied[case] = len(places), np.count_nonzero(eligible) - len(places)
    return outcomes
