"""From a request to a list: the places allowed, a shortlist, scores, variety, the operator's rules, and why."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import NamedTuple, TypeAlias

import numpy as np

from nextstop.core.arguments import check_number
from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.core.attributes import Trait
from nextstop.core.caller import STRANGER, Caller
from nextstop.core.context import UNTIMED, Context
from nextstop.core.suggestion import Suggestion
from nextstop.messages import Why, say
from nextstop.models.base import Scoring
from nextstop.places.caveats import caveats
from nextstop.ranking.exploring import RUNNERS_UP
from nextstop.ranking.filters import request_filters
from nextstop.ranking.list_request import ListRequest
from nextstop.ranking.reasons import MOST_REASONS
from nextstop.ranking.recommender import Recommender, best_first
from nextstop.ranking.rules import with_promoted
from nextstop.ranking.steering import NOTICEABLE
from nextstop.ranking.variety import MOST_VARIETY, POOL, USUAL_VARIETY, varied

MOST_K = 10_000
Choice: TypeAlias = Callable[[Floats, int], Ints]  # from scores and k to the positions of a list
_PROMOTED_CANDIDATES = 8
_DEMOTED_BY = 30  # positions, for the best place; under a wish it stays ahead of those that do not match
_DEMOTED_MATCH = 0.7
_OUTSIDE_ONLY = int(Trait.OUTSIDE_ONLY)
_NONE, _NONE_KNOWN = np.zeros(0, np.int64), np.zeros(0, np.int32)


class Ranked(NamedTuple):
    places: Ints  # all that were scored
    scoring: Scoring
    order: Ints  # positions in `places`, as they are listed
    scores: Floats  # for each step of `order`, descending


class Listing:
    """One request's list."""

    def __init__(
        self, recommender: Recommender, context: Context, request: ListRequest, caller: Caller = STRANGER
    ) -> None:
        check_number(request.k, "k", 1, MOST_K, whole=True)
        check_number(request.offset, "offset", 0, MOST_K, whole=True)
        if request.variety is not None:
            check_number(request.variety, "variety", 0, MOST_VARIETY)
        self.recommender, self.context, self.request, self._caller = recommender, context, request, caller
        if request.like:  # its filters may be read twice
            self.request = request.settled()
        self.wish, self.day = recommender.wish(request.like), recommender.day_of(context)
        self.rules = recommender.rules.on(self.day)
        self.has_promotions = self.rules is not None and len(self.rules.promoted) > 0
        self.allowed = self._passing(context)

    @property
    def _is_placed(self) -> bool:
        return self.recommender.position(self.context) is not None

    def filters(self) -> Iterator[tuple[str, Mask]]:
        """The name of each, with the places that pass it. `Recommender.eligible` comes before them."""
        recommender, request, conditions = self.recommender, self.request, self.recommender.conditions
        if self.rules and self.rules.allowed is not None:
            yield "rule", self.rules.allowed
        if (shut := recommender.shut_on(self.day)) is not None:
            yield "shut", ~shut
        yield from request_filters(recommender.places, recommender.lookup.seen_by(self._caller), request, self.wish)
        if request.where is not None:
            yield "where", conditions.meeting(conditions.checked(request.where, self._caller))
        if request.within_km is not None:
            yield "within_km", recommender.within(self.context, request.within_km)

    def suggestions(self, choose: Choice | None = None) -> list[Suggestion]:
        """`choose` may put a runner-up in the list."""
        start, k = int(self.request.offset), int(self.request.k)
        if not self.allowed.any():
            return []
        places, scoring, order, scores = self.ranked(start + k, RUNNERS_UP if choose else 0)
        if start >= len(order):
            return []
        steps = start + choose(scores[start:], k) if choose else slice(start, start + k)
        chosen = places[top := order[steps]]
        reasons = self.recommender.reasons(self.context, places, scoring, top)
        listed = self.recommender.suggestions(self.context, chosen, scores[steps], self.told(chosen, reasons))
        return self.recommender.lookup.localiser.suggestions(listed, self.request.lang)

    def ranked(self, length: int, spare: int = 0) -> Ranked:
        """The first `length` places and `spare` more, or all if there are fewer."""
        recommender, context, wish, allowed = self.recommender, self.context, self.wish, self.allowed
        if wish:
            fitting = wish.candidates(allowed, length, self._is_placed)
            places = np.union1d(recommender.candidates(context, fitting, length), wish.best(fitting, length))
        else:
            places = recommender.candidates(context, allowed, length)
        if self.has_promotions:
            places = np.array(sorted({*places.tolist(), *self._likeliest_promoted().tolist()}))
        scoring = recommender.score_places(context, places)
        scores = wish.scores(places, scoring.scores, self._is_placed) if wish else scoring.scores
        if self.rules and self.rules.demoted is not None and np.count_nonzero(demoted := self.rules.demoted[places]):
            top = np.sort(scores)[-_DEMOTED_BY:]
            scores = scores - demoted * (_DEMOTED_MATCH if wish else top[-1] - top[0] + 1e-6)
        best = best_first(scores, max(POOL, length + spare))
        order = self._varied(best, scores, places, scoring)
        if self.has_promotions and len(lifted := self.promotes(places).nonzero()[0]):
            lifted = lifted[(-scores[lifted]).argsort(kind="stable")[:_PROMOTED_CANDIDATES]]
            order = np.array(with_promoted(order.tolist(), lifted.tolist())[: len(best)])
        return Ranked(places, scoring, order, scores[best])

    def promotes(self, places: Ints) -> Mask:
        """Whether a rule promotes each, and it is allowed, within reach, and a match for any wish."""
        if not self.rules:
            return np.zeros(len(places), bool)
        reach = self.rules.reach_km[places]
        keep = (reach >= 0) & self.allowed[places]
        if self.wish:
            keep &= self.wish.fit.matches[places]
        if self._is_placed:
            keep[keep] = self.recommender.distances(self.context, places[keep]) <= reach[keep]
        return keep

    def _likeliest_promoted(self) -> Ints:
        """The best known; or for a visitor whose position is known, also the nearest."""
        promoted = self.rules.promoted if self.rules else _NONE
        if not self._is_placed:
            found = (few := promoted[: 4 * _PROMOTED_CANDIDATES])[self.promotes(few)]
            return (found if len(found) >= _PROMOTED_CANDIDATES else promoted[self.promotes(promoted)])[
                :_PROMOTED_CANDIDATES
            ]
        found = promoted[self.promotes(promoted)]
        nearest = self.recommender.distances(self.context, found).argsort()[: _PROMOTED_CANDIDATES // 2]
        return np.concatenate((found[: _PROMOTED_CANDIDATES // 2], found[nearest]))

    def _passing(self, context: Context) -> Mask:
        allowed = self.recommender.eligible(context, assume_hours=self.request.only is None)
        for _, passing in self.filters():
            allowed &= passing
        return allowed

    def _varied(self, order: Ints, scores: Floats, places: Ints, scoring: Scoring) -> Ints:
        """Places that were named, or that the visitor returns to or has shown a liking for, keep their positions."""
        request, recommender = self.request, self.recommender
        variety = (USUAL_VARIETY if request.only is None else 0) if request.variety is None else request.variety
        if not variety:
            return order
        exempt = np.zeros(len(places), bool) if scoring.steered is None else scoring.steered >= NOTICEABLE
        known = self.context.history["place"].copy() if self.context.revisits else _NONE_KNOWN
        mixes = float(variety) * (self.wish is None and request.kinds is None and request.categories is None)
        order = varied(order, scores, places, recommender.sorts, recommender.places.chain, exempt, known, mixes)
        return order[np.argsort(-self.wish.fit.grades(places[order]), kind="stable")] if self.wish else order

    def told(self, chosen: Ints, reasons: list[list[Why]]) -> list[list[Why]]:
        """With what the visitor must know, whatever else there is to say."""
        if self.wish:
            reasons = self.wish.reasons(chosen, reasons)
            if closed := self._closed_match(chosen):
                reasons[closed[0]].insert(1, closed[1])
        if self.has_promotions:
            for at in self.promotes(chosen).nonzero()[0].tolist():
                reasons[at].insert(1 if self.wish else 0, say("promoted"))
        places = self.recommender.places
        for at, traits in enumerate(places.traits[chosen].tolist()):
            last = caveats(places, int(chosen[at])) if traits & _OUTSIDE_ONLY else ()
            reasons[at][MOST_REASONS - len(last) :] = last
        return reasons

    def _closed_match(self, chosen: Ints) -> tuple[int, Why] | None:
        """Where to say that a place is closed which was named, or which would have filled a list of few matches."""
        if self.wish is None or self.context.at == UNTIMED or self.request.offset:
            return None
        fit = self.wish.fit
        missed = (fit.named if fit.matches[chosen].all() else fit.matches) & ~self.allowed
        if not missed.any() or (fit.matches[chosen].all() and fit.named[chosen].any()):
            return None
        if not len(closed := np.flatnonzero(missed & self._passing(replace(self.context, at=UNTIMED)))):
            return None
        places = self.recommender.places
        name = places.label(int(closed[(fit.fits[closed] + 0.1 * places.importance[closed]).argmax()]))
        return int(fit.matches[chosen].argmin()), say("match_closed", place=name, wish=self.wish.text)
