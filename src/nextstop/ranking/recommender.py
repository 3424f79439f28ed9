"""A guide's places and models, and the steps that lists and plans share: eligible places, scores, and why."""

import json
from collections.abc import Callable
from dataclasses import dataclass, replace
from datetime import date, datetime
from functools import cached_property, lru_cache, partial
from math import isqrt
from typing import Any, Self
from zoneinfo import ZoneInfo

import numpy as np

from nextstop.core.arrays import Floats, Ints, Mask, or_none
from nextstop.core.context import Context
from nextstop.core.errors import RequestError
from nextstop.core.moments import DAY, UNKNOWN
from nextstop.core.places import Places
from nextstop.core.suggestion import Suggestion
from nextstop.core.text_vectors import TextVectors
from nextstop.geo.distance import EARTH_RADIUS_KM, distance_km
from nextstop.geo.hours.opening_times import OpeningTimes
from nextstop.geo.travel import walk_minutes
from nextstop.messages import Why
from nextstop.models.base import Evidence, Ranker, Rater, Scoring
from nextstop.models.rankers.actor import Actor
from nextstop.places.conditions import Conditions
from nextstop.places.lookup import Lookup
from nextstop.ranking.cards import KEPT_CARDS, Card, card_of
from nextstop.ranking.likeness import Likeness
from nextstop.ranking.opening import busy_hours, open_places
from nextstop.ranking.reasons import MOST_REASONS, explain
from nextstop.ranking.rules import Rule, Rules
from nextstop.ranking.scores import checked_scores
from nextstop.ranking.stars import expected_stars
from nextstop.ranking.steering import Steering
from nextstop.ranking.variety import sorts_of
from nextstop.ranking.wishes import Wish
from nextstop.signals.catalog import Reason
from nextstop.signals.compiled import kernel, step
from nextstop.signals.crowd import Crowd
from nextstop.signals.shortlist import allowed_places, shortlist
from nextstop.text.matching import WishMatcher

_EPOCH = date(1970, 1, 1).toordinal()
_SHARED = ("lookup", "opening_times", "conditions", "rules")  # slow to fill, and the same for a recommender's twins
_FEW_SCORES = 300  # are sorted sooner than the best of them are picked out
_SOUGHT = 40  # places of the kinds that a visitor loves, beside the shortlist


def best_first(scores: Floats, k: int) -> Ints:
    """Positions of the k highest scores. The earlier position wins a tie, so a longer list extends a shorter one."""
    if len(scores) <= _FEW_SCORES:
        return (-scores).argsort(kind="stable")[:k]
    sample = scores[:: max(1, isqrt(len(scores) // max(k, 1)) // 4)]  # its k-th best is a floor, and quicker found
    contenders = np.flatnonzero(scores >= np.partition(sample, -k)[-k]) if k < len(scores) else np.arange(len(scores))
    return contenders[np.argsort(-scores[contenders], kind="stable")[:k]]


@dataclass(frozen=True, eq=False)
class Recommender:
    places: Places
    zone: ZoneInfo
    crowd: Crowd
    ranker: Ranker
    rater: Rater | None = None
    text: TextVectors | None = None
    matcher: Callable[[], WishMatcher] | None = None  # made when `like` is first used
    actor: Actor | None = None  # what feedback has taught this ranker
    stored_rules: tuple[Rule, ...] = ()
    public_columns: tuple[str, ...] = ()  # of the operator's own, which anyone may filter by

    @cached_property
    def lookup(self) -> Lookup:
        return Lookup(self.places)

    @cached_property
    def opening_times(self) -> OpeningTimes:
        return OpeningTimes(self.places, self.zone)

    @cached_property
    def _busy_hours(self) -> Mask:
        return busy_hours(self.opening_times, self.crowd)

    @cached_property
    def likeness(self) -> Likeness:
        return Likeness(self.places, self.crowd)

    @cached_property
    def steering(self) -> Steering:
        return Steering(self.places, self.crowd, self.likeness)

    @cached_property
    def sorts(self) -> Ints:
        return sorts_of(self.places)

    @cached_property
    def _card(self) -> Callable[[int], Card]:
        return lru_cache(KEPT_CARDS)(partial(card_of, self.places))

    @cached_property
    def shut_on(self) -> Callable[[date], Mask | None]:
        """None where no place is shut on that day, whatever its hours."""
        places = self.places
        return lru_cache(8)(lambda day: shut if (shut := places.shut_on(day)).any() else None)

    @cached_property
    def conditions(self) -> Conditions:
        return Conditions(self.places, self.public_columns)

    @cached_property
    def rules(self) -> Rules:
        return Rules(self.places, self.crowd.arrays.appeal, self.conditions, self.stored_rules)

    def with_actor(self, actor: Actor | None) -> Self:
        return self.with_ranker(self.ranker, actor)

    def with_ranker(self, ranker: Ranker, actor: Actor | None = None) -> Self:
        return self._twin(_SHARED, ranker=ranker, actor=actor)

    def with_rules(self, rules: tuple[Rule, ...]) -> Self:
        return self._twin(_SHARED[:-1], stored_rules=rules)

    def _twin(self, shared: tuple[str, ...], **changes: Any) -> Self:
        twin = replace(self, **changes)
        vars(twin).update({name: getattr(self, name) for name in shared})
        return twin

    def wish(self, like: object) -> Wish | None:
        return Wish.of(like, self.matcher()) if self.matcher and like not in (None, "") else None

    def day_of(self, context: Context) -> date:
        """Today, where the time is not known."""
        if context.at.precision == UNKNOWN:
            return datetime.now(self.zone).date()
        return date.fromordinal(_EPOCH + int((context.at.instant + context.at.offset) // DAY))

    def eligible(self, context: Context, assume_hours: bool = True) -> Mask:
        """The places that the visitor could go to, whatever they ask for."""
        arrays = self.crowd.arrays
        eligible = allowed_places(arrays.public, arrays.closed, context.history, context.revisits)
        if context.dismissed:
            eligible[list(context.dismissed)] = False
        if context.at.precision != UNKNOWN:
            is_open = open_places(self.opening_times, self._busy_hours, context, self.position(context))
            eligible &= is_open if assume_hours else is_open | self.opening_times.unstated
        return eligible

    def score_shortlist(self, context: Context, eligible: Mask, k: int) -> tuple[Ints, Scoring]:
        """The places that the ranker scored, which are at least k if that many are eligible, and its scores."""
        places = self.candidates(context, eligible, k)
        return places, self.score_places(context, places)

    def candidates(self, context: Context, eligible: Mask, k: int) -> Ints:
        if (size := self.ranker.shortlist(context)) is None:
            return np.flatnonzero(eligible)
        places = shortlist(self.crowd, context, eligible, max(size, k))
        if (sought := self.steering.sought(context)) is None:
            return places
        return np.union1d(places, shortlist(self.crowd, context, eligible & sought, _SOUGHT))

    def score_places(self, context: Context, places: Ints) -> Scoring:
        scoring = self.ranker.score_in_detail(self.crowd, context, places)
        scoring = Scoring(checked_scores(self.ranker, scoring.scores, places), *scoring[1:])
        if self.rater and scoring.per_star:
            scoring = _favouring_stars(scoring, self.stars(context, places))
        # Only our own rankers are steered. The others keep their order, so that they can be compared.
        if scoring.per_star and (steered := self.steering.log_odds(context, places, scoring.scores)) is not None:
            scoring = scoring._replace(scores=scoring.scores + steered, steered=steered)
        return self.actor.steer(scoring, places, context) if self.actor else scoring

    def reasons(self, context: Context, places: Ints, scoring: Scoring, top: Ints) -> list[list[Why]]:
        """For a list, which holds the positions `top` of the scored `places`."""
        chosen, evidence = places[top], scoring.evidence(top)
        if scoring.steered is None:
            return explain(self.places, self.crowd, context, chosen, evidence, as_list=True)
        steered = scoring.steered[top]
        for likeness in (Reason.TASTE, Reason.THEME):  # to a place that they disliked, it is no reason to go
            evidence.credit[:, likeness] *= steered >= 0
        own = self.steering.reasons(context, chosen, steered)
        evidence.credit[:, Reason.TASTE] *= [not named for named in own]  # it would say the same, less exactly
        others = explain(self.places, self.crowd, context, chosen, evidence, as_list=True)
        return [(first + rest)[:MOST_REASONS] for first, rest in zip(own, others, strict=True)]

    def suggestions(self, context: Context, chosen: Ints, scores: Floats, reasons: list[list[Why]]) -> list[Suggestion]:
        stars = self.stars(context, chosen).tolist() if self.rater else [None] * len(chosen)
        distances = self.distances(context, chosen)
        columns = zip(
            map(self._card, chosen.tolist()),
            scores.tolist(),
            or_none(distances),
            stars,
            self.opening_times.on_arrival(chosen, context.at, distances),
            reasons,
            walk_minutes(distances),
            strict=True,
        )
        return [
            Suggestion(
                card.place_id,
                card.name,
                card.category,
                card.lat,
                card.lon,
                score,
                km,
                expected,
                state,
                why,
                json.loads(card.extra) if card.extra else {},
                minutes,
                until,
                **(card.own_attributes() if card.mutable else card.attributes),
            )
            for card, score, km, expected, (state, until), why, minutes in columns
        ]

    def stars(self, context: Context, places: Ints | list[int]) -> Floats:
        return expected_stars(self.rater, self.crowd, context, places)

    def position(self, context: Context) -> tuple[float, float] | None:
        if context.near or not len(context.history):
            return context.near
        last = context.history["place"][-1]
        return (self.places.lat[last], self.places.lon[last]) if self.places.located[last] else None

    def distances(self, context: Context, places: Ints) -> Floats:
        """Kilometres from where the visitor stands; NaN where either end is not known."""
        if (here := self.position(context)) is None:
            return np.full(len(places), np.nan)
        return _distances(*here, self.places.lat, self.places.lon, places)

    def within(self, context: Context, km: object) -> Mask:
        if not isinstance(km, int | float | np.number) or not km > 0:
            raise RequestError(f"within_km must be a distance above 0, not {km!r}.")
        if (here := self.position(context)) is None:
            raise RequestError("within_km needs a position. Give `near`, or a last visit to a place with coordinates.")
        degrees = 1.001 * np.degrees(km / EARTH_RADIUS_KM)  # latitude alone rules out most of a country
        within = (self.places.lat >= here[0] - degrees) & (self.places.lat <= here[0] + degrees)
        band = np.flatnonzero(within)
        within[band] = self.distances(context, band) <= km
        return within


_distance_km = step(distance_km)


@kernel
def _distances(lat: float, lon: float, lats: Floats, lons: Floats, places: Ints) -> Floats:
    km = np.empty(len(places))
    for at, place in enumerate(places):
        km[at] = _distance_km(lat, lon, lats[place], lons[place])
    return km


def _favouring_stars(scoring: Scoring, stars: Floats) -> Scoring:
    bonus = scoring.per_star * stars

    def evidence(positions: Ints) -> Evidence:
        found = scoring.evidence(positions)
        found.credit[:, Reason.RATED] += bonus[positions] - bonus.sum() / len(bonus)
        return found

    return scoring._replace(scores=scoring.scores + bonus, evidence=evidence)
