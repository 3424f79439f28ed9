"""A visitor's stars, dismissals and interests move their list toward or away from similar places.

The strengths are fixed, so they hold from a guide's first day, whatever the ranker has learned.
"""

from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.core.context import Context
from nextstop.core.errors import RequestError
from nextstop.core.kinds import KINDS
from nextstop.core.places import Places
from nextstop.core.visits import Records
from nextstop.messages import Why, say
from nextstop.places.lookup import folded
from nextstop.ranking.likeness import Likeness
from nextstop.signals.compiled import kernel
from nextstop.signals.crowd import Crowd

_STRENGTH = 3.0  # log odds, for a place just like many that the visitor loved
_PRAISED_SHARE, _RAREST = 0.25, 0.01  # of the ranker's chances: those for what is like praised places, and its floor
_INTEREST, _RELATED_INTEREST = 2.0, 0.5  # log odds, for a kind that they picked and for others of its group
_DISMISSAL = -0.4  # as an opinion, where one star is -1
_PRIOR_OPINIONS = 0.5  # neutral ones, beside the visitor's own
_LOOK_BACK = 100  # visits
_MOST_RATINGS, _MOST_DISMISSALS = 12, 100
_HALF_FADED = 8  # a rating counts by half once so many have followed it
_NEUTRAL_STARS, _PRIOR_RATINGS = 3.0, 200
_WIDENING = 0.25  # an opinion from which the place's kind is sought beyond the shortlist
NOTICEABLE = 0.4  # log odds from which a place counts as steered toward
_ALIKE = 0.5  # the likeness behind a reason
_KINDS_BY_NAME = {folded(kind.name): [kind] for kind in KINDS[1:]}
_INTERESTS = _KINDS_BY_NAME | {kind.group: [each for each in KINDS if each.group == kind.group] for kind in KINDS[1:]}


class _Opinions(NamedTuple):
    places: Ints
    values: Floats  # from -1 to 1
    weights: Floats  # 1 for the latest
    stars: Floats  # NaN for a dismissal


class Steering:
    def __init__(self, places: Places, crowd: Crowd, likeness: Likeness) -> None:
        self._places, self._likeness = places, likeness
        raters = crowd.facts["raters"].astype(np.float64)
        self._usual_stars = (raters @ crowd.facts["rating"] + _PRIOR_RATINGS * _NEUTRAL_STARS) / (
            raters.sum() + _PRIOR_RATINGS
        )

    def sought(self, context: Context) -> Mask | None:
        """The places of the kinds that the visitor loves, which a shortlist by popularity and nearness could miss."""
        if _has_told_nothing(context):
            return None
        opinions = self._opinions(context)
        if not context.interests and max(opinions.values.tolist(), default=0) < _WIDENING:
            return None
        kinds = _interest_by_kind(context.interests) >= _INTEREST
        kinds[self._places.kind[opinions.places[opinions.values >= _WIDENING]]] = True
        kinds[0] = False
        return kinds.take(self._places.kind)

    def log_odds(self, context: Context, places: Ints, scores: Floats) -> Floats | None:
        """What to add to each place's score; None if the visitor has told nothing."""
        if _has_told_nothing(context):
            return None
        opinions, steered = self._opinions(context), None
        if len(opinions.places) and len(places):
            chances = np.exp(scores - scores.max(), dtype=np.float32)
            steered = _log_odds(opinions, self._likeness.between(opinions.places, places), chances / chances.sum())
        if context.interests:
            interest = _interest_by_kind(context.interests).take(self._places.kind[places])
            steered = interest if steered is None else steered + interest
        return steered

    def reasons(self, context: Context, chosen: Ints, steered: Floats) -> list[list[Why]]:
        """For each place, the rating or else the interest that raised it, if any did."""
        if steered.max(initial=0) < NOTICEABLE:
            return [[] for _ in chosen]
        opinions = self._opinions(context)
        likeness, cuisine = self._likeness.between(opinions.places, chosen), self._places.cuisine
        praised = cuisine[opinions.places, None]
        likeness *= (praised == 0) | (praised == cuisine[chosen])  # nobody would call a pizzeria like a sushi bar
        sources = _sources(opinions, likeness, chosen, steered).tolist()
        words = {at: _liked(self._places.label(opinions.places[at]), opinions.stars[at]) for at in {*sources} - {-1}}
        reasons = [[words[at]] if at >= 0 else [] for at in sources]
        if context.interests:
            picked = _interest_by_kind(context.interests)[self._places.kind[chosen]] >= _INTEREST
            for at in np.flatnonzero(picked & (steered >= NOTICEABLE)).tolist():
                reasons[at] = reasons[at] or [say("interest")]
        return reasons

    def _opinions(self, context: Context) -> _Opinions:
        dismissed = np.array(context.dismissed[-_MOST_DISMISSALS:], np.int64)
        return _Opinions(*_opinions(context.history, dismissed, self._usual_stars))


def _has_told_nothing(context: Context) -> bool:
    return not (context.interests or context.dismissed or _has_rating(context.history))


@kernel
def _has_rating(history: Records) -> bool:
    found = False
    for visit in history[-_LOOK_BACK:]:
        found |= not np.isnan(visit["rating"])
    return found


def _liked(place: str, stars: float) -> Why:
    return say("liked", place=place, stars=int(stars)) if stars in (4, 5) else say("liked_well", place=place)


def _interest_by_kind(interests: tuple[str, ...]) -> Floats:
    log_odds = np.zeros(len(KINDS), np.float32)
    for name in interests:
        if (kinds := _INTERESTS.get(folded(name))) is None:
            raise RequestError(f"`interests` takes {', '.join(_INTERESTS)}; not {name[:80]!r}.")
        given = [_INTEREST if kind in kinds else _RELATED_INTEREST * (kind.group == kinds[0].group) for kind in KINDS]
        np.maximum(log_odds, given, out=log_odds)
    return log_odds


@kernel
def _log_odds(opinions: _Opinions, likeness: Floats, chances: Floats) -> Floats:
    """The mean opinion of the places like each one, and a share of the chances for what is like a praised place.

    That share hardly moves a kind which already leads the list, and lifts a rare one into it.
    """
    sums, weights, shares = np.zeros((3, len(chances)), np.float32)
    total = opinions.weights.sum()
    for at, alike in enumerate(likeness):
        weight, stars, chance = opinions.weights[at], opinions.stars[at], _RAREST
        for place in range(len(chances)):
            chance += alike[place] ** 2 * chances[place]
        praise = ((stars - _NEUTRAL_STARS) / 2) ** 2 if stars > _NEUTRAL_STARS else 0.0
        share, pull = np.float32(_PRAISED_SHARE * praise * weight / (total + 1) / chance), weight * opinions.values[at]
        for place in range(len(chances)):
            sums[place] += pull * alike[place]
            weights[place] += weight * alike[place]
            shares[place] += share * alike[place] ** 2
    for place in range(len(chances)):
        sums[place] = _STRENGTH * sums[place] / (weights[place] + _PRIOR_OPINIONS) + np.log1p(shares[place])
    return sums


@kernel
def _sources(opinions: _Opinions, likeness: Floats, chosen: Ints, steered: Floats) -> Ints:
    """For each chosen place, the praise that did most to raise it, or -1."""
    sources = np.full(len(chosen), -1)
    for position, place in enumerate(chosen):
        strongest = 0.0
        for at, alike in enumerate(likeness[:, position]):
            pull = alike * opinions.weights[at] * (opinions.stars[at] - _NEUTRAL_STARS)
            if (
                pull > strongest
                and alike >= _ALIKE
                and steered[position] >= NOTICEABLE
                and opinions.places[at] != place
            ):
                sources[position], strongest = at, pull
    return sources


@kernel
def _opinions(history: Records, dismissed: Ints, usual_stars: float) -> tuple[Ints, Floats, Floats, Floats]:
    """The latest rating of each place, then the dismissals.

    Praise counts as far as it exceeds the guide's usual rating or the visitor's own: where nearly everyone gives five
    stars, five stars say little.
    """
    most = _MOST_RATINGS + len(dismissed)
    places, stars = np.empty(most, np.int64), np.full(most, np.nan, np.float32)
    values, weights = np.full(most, _DISMISSAL, np.float32), np.ones(most, np.float32)
    rated, total = 0, 0.0
    for steps in range(min(len(history), _LOOK_BACK)):
        visit = history[-1 - steps]
        is_new = rated < _MOST_RATINGS and not np.isnan(visit["rating"])
        for earlier in range(rated):
            is_new &= places[earlier] != visit["place"]
        if is_new:
            places[rated], stars[rated], weights[rated] = visit["place"], visit["rating"], 1 / (1 + rated / _HALF_FADED)
            rated, total = rated + 1, total + visit["rating"]
    for at in range(rated):
        if stars[at] > _NEUTRAL_STARS:
            usual = max(min(usual_stars, total / rated), _NEUTRAL_STARS)
            values[at] = (max(stars[at] - usual, 0) / 2) ** 2
        else:
            values[at] = -(((_NEUTRAL_STARS - stars[at]) / 2) ** 2)
    for at, place in enumerate(dismissed):
        places[rated + at] = place
    count = rated + len(dismissed)
    return places[:count], values[:count], weights[:count], stars[:count]
