"""The places that the guide offers for a trip, and what each is worth to this visitor. The ranker is asked once."""

from collections import Counter, defaultdict
from collections.abc import Iterable
from itertools import islice
from typing import NamedTuple, cast

import numpy as np

from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.core.attributes import Trait
from nextstop.core.context import Context
from nextstop.core.kinds import VENUE, Role
from nextstop.geo.distance import distance_km
from nextstop.geo.travel import CYCLING_KMH, WALKING_KMH
from nextstop.messages import Why, say
from nextstop.models.base import Evidence
from nextstop.places.caveats import caveats
from nextstop.places.spelling import telling_words
from nextstop.planning.asking import candidate_for
from nextstop.planning.candidates import Candidate, Need, Windows
from nextstop.planning.destination import Destination
from nextstop.planning.roles import from_outside
from nextstop.planning.trip import Trip
from nextstop.ranking.preferences import Preferences
from nextstop.ranking.reasons import explain
from nextstop.ranking.recommender import best_first
from nextstop.signals.catalog import Reason

SETTLING_MINUTES = 20  # a visit is worth its length and this much, so that a short one still counts
_SCORED = {Role.SIGHT: 1000, Role.MEAL: 500, Role.TREAT: 200}
_HALF_WORTH_RANK = 6
_WORTH = {Role.SIGHT: 1.0, Role.MEAL: 0.08, Role.TREAT: 0.08}  # of the best
_STEEPNESS = {Role.SIGHT: 1.0, Role.MEAL: 0.5, Role.TREAT: 0.5}  # many places to eat are nearly as good as the best
_DETOUR_KM = {Role.MEAL: np.inf, Role.TREAT: 0.4}
_MANY_RESTAURANTS, _SPARE_SHARE, _FOOD_NEAR_KM = 10, 0.25, 1.0
_SAME_PLACE_KM = 0.15
_AMONG_THE_BEST = 0.4
_PER_STAR = 1.6
_TOP_KMH = {"walk": WALKING_KMH, "cycle": CYCLING_KMH, "drive": 70.0, "transit": 70.0}
_OR_BOOKMARKED = {"taste": "taste_or_bookmarks", "similar": "similar_or_bookmarks"}
_OF_POSITION = [Reason.NEAR, Reason.FOLLOWS, Reason.OWN_AREA]  # the solver accounts for these itself


class Shortlist(NamedTuple):
    candidates: list[Candidate]
    top: list[Candidate]  # the visitor's best sights, planned or not
    anchors: list[Candidate]  # where the visitor is likeliest to be at mealtimes


def draw_shortlist(
    trip: Trip, destination: Destination, context: Context, windows: Windows, asked: list[Candidate], barred: Mask
) -> Shortlist:
    """Also gives the `asked` their worth and stars."""
    places, days = destination.places, sum(outing.minutes > 0 for outing in trip.outings)
    share = _share_of_a_day(trip, places.lat, places.lon)
    dates = {outing.clock.date for outing in trip.outings if outing.minutes}
    preferences = Preferences(destination.recommender, trip.like, trip.needs, dates)
    allowed = {day: preferences.allowed_on(day) for day in dates}
    offered = ~barred & destination.recommender.eligible(context) & np.any(list(allowed.values()), axis=0)
    roles = _roles(trip, destination, offered, share, preferences)
    own = [candidate.place for candidate in asked if candidate.place is not None]
    for mask in roles.values():
        mask[own] = False
    eligible = np.any(list(roles.values()), axis=0)
    eligible[own] = True
    for candidate in asked:
        candidate.worth = 1.0
    if not eligible.any():
        return Shortlist([], [], asked)
    scored = _Scored(destination, context, eligible, bool(trip.bookmarks))
    within_reach = share[scored.places] < 1
    worth = np.zeros(len(places))
    for role, mask in roles.items():
        members = mask[scored.places] | (np.isin(scored.places, own) & (role == Role.SIGHT))
        worth[scored.places[members]] = _WORTH[role] * scored.worth(members, members & within_reach) ** _STEEPNESS[role]
    eateries = np.flatnonzero(roles[Role.MEAL] | roles[Role.TREAT])
    worth[eateries] *= destination.worth.of_meals(eateries) * destination.worth.of_prices(eateries)
    _weigh(worth, roles[Role.SIGHT], preferences)
    for candidate in asked:
        candidate.worth += 0.5 if candidate.place is None else min(1, worth[candidate.place])

    def candidates(order: Iterable[int], as_sight: bool = False) -> Iterable[Candidate]:
        for place in order:
            candidate = candidate_for(place, destination)
            candidate.worth, candidate.as_sight = worth[place] * candidate.kind.weight, as_sight
            candidate.ruled_out = frozenset(day for day in dates if not allowed[day][place])
            if destination.worth.is_landmark_out_of_season(place, dates):
                candidate.kind, candidate.why = from_outside(candidate.kind), [say("closed_outside_only")]
                candidate.minutes = candidate.kind.minutes
            yield candidate

    sights = np.flatnonzero(roles[Role.SIGHT])
    promise = np.where(share[sights] < 1, worth[sights] / (1 + 2 * share[sights]), 0)
    order = sights[np.argsort(-promise, kind="stable")[: np.count_nonzero(promise)]].tolist()
    open_sights = (candidate for candidate in candidates(order, True) if any(windows[candidate]))
    chosen = list(islice(_without_twins(open_sights, asked), 50 + 25 * days))
    _vary(chosen, days)
    by_place = {candidate.place: candidate for candidate in chosen}
    best = sights[best_first(worth[sights], 3 + 2 * days)].tolist() if days else []
    top = [by_place.get(each.place, each) for each in candidates(best, True) if not each.ruled_out]
    anchors = [*asked, *chosen][: 10 + 10 * days]
    spots = [(candidate.lat, candidate.lon) for candidate in anchors] + [outing.end[:2] for outing in trip.outings]
    for role, wanted in ((Role.MEAL, 10 + 8 * sum(map(len, windows.meals))), (Role.TREAT, 6 + 5 * days)):
        near = _near(spots, np.flatnonzero(roles[role] & (share < 1)), worth, destination, _DETOUR_KM[role])
        chosen += islice(_unlike(candidate for candidate in candidates(near) if any(windows[candidate])), wanted)
    kept = {places.ids.find(id) for stops in trip.kept.values() for id in stops} - {
        candidate.place for candidate in chosen
    }
    for role, mask in roles.items():
        chosen += candidates(sorted(place for place in kept if place is not None and mask[place]), role == Role.SIGHT)
    scored.describe([*asked, *chosen])
    for candidate in chosen:
        is_best = worth[candidate.place] >= _AMONG_THE_BEST and not preferences.promoted[candidate.place]
        if not candidate.why and candidate.as_sight and is_best:
            candidate.why = [say("among_the_best")]
        candidate.why = [*preferences.why(cast(int, candidate.place)), *candidate.why]
    for candidate in [*asked, *chosen]:
        candidate.why = [*candidate.why, *_caveats(candidate, destination)]
    return Shortlist(chosen, top, _with_food_near(anchors, chosen, trip))


def _weigh(worth: Floats, sights: Mask, preferences: Preferences) -> None:
    """Sights that match a wish are worth more nearly the same, since fame is not what was asked for."""
    if preferences.wish:
        np.sqrt(worth, out=worth, where=sights & preferences.wish.fit.matches)
    best = worth[sights].max(initial=0)
    worth *= preferences.weights
    worth[sights] *= best / (worth[sights].max(initial=0) or 1)


def _with_food_near(anchors: list[Candidate], chosen: list[Candidate], trip: Trip) -> list[Candidate]:
    """With time to spare, a long way to a restaurant beats free time where the guide knows that there is none."""
    meals = [each for each in chosen if each.role == Role.MEAL]
    busy = sum(each.minutes for each in anchors) / max(1, sum(outing.minutes for outing in trip.outings))
    if len(meals) < _MANY_RESTAURANTS or busy > _SPARE_SHARE:
        return anchors
    lat, lon = np.array([(each.lat, each.lon) for each in meals]).T
    return [each for each in anchors if each.need or distance_km(each.lat, each.lon, lat, lon).min() <= _FOOD_NEAR_KM]


def _caveats(candidate: Candidate, destination: Destination) -> list[Why]:
    """A theatre or a stadium is entered only with a booking."""
    if candidate.place is None or candidate.booked:
        return []
    is_passed = (
        candidate.kind == VENUE and candidate.need == Need.OFFERED and candidate.minutes < VENUE.booked_minutes / 4
    )
    return caveats(destination.places, candidate.place) or [say("outside_only")] * is_passed


class _Scored:
    """The ranker's scores, less what they owe to where the visitor stands."""

    def __init__(self, destination: Destination, context: Context, eligible: Mask, bookmarks: bool) -> None:
        recommender = destination.recommender
        self._guide, self._context, self._bookmarks = destination.places, context, bookmarks
        self._crowd = recommender.crowd
        self.places, scoring = recommender.score_shortlist(context, eligible, int(eligible.sum()))
        credit, signals = scoring.evidence(np.arange(len(self.places)))
        scores = scoring.scores - credit[:, _OF_POSITION].sum(axis=1)
        if np.flatnonzero(credit.any(axis=0)).tolist() == [Reason.NEAR]:  # a ranker that knows nothing but distance
            scores = np.log(recommender.crowd.arrays.appeal[self.places])
        self._scores = (scores / (np.ptp(scoring.scores) or 1)).round(5)  # so that rounding errors break no tie
        credit[:, _OF_POSITION] = 0
        self._evidence = Evidence(credit, signals)
        self._stars = recommender.stars(context, self.places) if recommender.rater else None

    def worth(self, members: Mask, alternatives: Mask) -> Floats:
        """From each member's rank among the others, as scores have no common scale, and from its expected stars."""
        ladder, own = np.sort(-self._scores[alternatives]), -self._scores[members]
        rank = (ladder.searchsorted(own) + ladder.searchsorted(own, "right") - 1).clip(0) / 2
        worth = _HALF_WORTH_RANK / (_HALF_WORTH_RANK + rank)
        if self._stars is None or not members.any():
            return worth
        return worth * _PER_STAR ** (self._stars[members] - np.average(self._stars[members], weights=worth))

    def describe(self, candidates: list[Candidate]) -> None:
        candidates = [candidate for candidate in candidates if candidate.place is not None]
        position_of = {place: position for position, place in enumerate(self.places.tolist())}
        positions = np.array([position_of[candidate.place] for candidate in candidates], np.intp)
        evidence = Evidence(*(part[positions] for part in self._evidence))
        explained = explain(self._guide, self._crowd, self._context, self.places[positions], evidence)
        for candidate, position, reasons in zip(candidates, positions, explained, strict=True):
            candidate.stars = None if self._stars is None else float(self._stars[position])
            if not candidate.why:
                candidate.why = [self._with_bookmarks(reason) for reason in reasons]

    def _with_bookmarks(self, why: Why) -> Why:
        """The ranker takes bookmarks for visits."""
        code = _OR_BOOKMARKED.get(why["code"]) if self._bookmarks else None
        return say(code, **why["params"]) if code else why


def _share_of_a_day(trip: Trip, lat: Floats, lon: Floats) -> Floats:
    """The least share of a day that travel by way of each position could take; infinite without a position."""
    share = np.full(len(lat), np.inf)
    for start, end, minutes in {
        (outing.start, outing.end, outing.minutes) for outing in trip.outings if outing.minutes
    }:
        km = distance_km(*start[:2], lat, lon) + distance_km(*end[:2], lat, lon)
        share = np.fmin(share, km / _TOP_KMH[trip.mode] * 60 / minutes)
    return share


def _roles(
    trip: Trip, destination: Destination, eligible: Mask, share: Floats, preferences: Preferences
) -> dict[Role, Mask]:
    """The places to be scored for each role: the best known, and of those the nearer."""
    roles = {role: destination.kinds.with_role(role) for role in _SCORED}
    if trip.categories:
        wanted = destination.lookup.in_categories(trip.categories)
        roles = {role: wanted if role == Role.SIGHT else mask & ~wanted for role, mask in roles.items()}
    wished = preferences.asked_for & ~destination.places.serving_food & ~destination.places.everyday
    eligible = eligible & destination.worth.offered(trip.categories, wished)
    roles[Role.TREAT] &= preferences.asked_for | ~destination.places.having(Trait.CHAIN)  # nobody needs that break
    if not trip.categories:
        sights, near, keep = roles[Role.SIGHT] & eligible, share < 1, destination.worth.without_filler
        days = len(trip.outings)
        roles[Role.SIGHT] = (
            keep(sights & near, days) | keep(sights & ~near, 0) | keep(wished & eligible & near, days, True)
        )
    promise = destination.recommender.crowd.arrays.appeal * preferences.weights**2 / (1 + 4 * share)
    for role, mask in roles.items():
        # Sights somewhat out of reach are scored too, to say why a famous one is missing.
        members = np.flatnonzero(mask & eligible & (share < (2 if role == Role.SIGHT else 1)) & (not trip.only))
        favoured = promise[members] * (1 if role == Role.SIGHT else destination.worth.of_meals(members))
        roles[role] = np.zeros(len(mask), bool)
        roles[role][members[best_first(favoured, _SCORED[role])]] = True
    return roles


def _vary(sights: list[Candidate], days: int) -> None:
    """Each further sight of a kind is worth a little less."""
    before = Counter[str]()
    for candidate in sights:
        if candidate.kind.most_a_day:
            candidate.worth *= max(0.5, 0.85 ** (before[candidate.kind.name] / days))
            before[candidate.kind.name] += 1


def _near(
    spots: list[tuple[float, float]], among: Ints, worth: Floats, destination: Destination, most_km: float
) -> list[int]:
    """The best for its nearness to each spot in turn, then the second best of each, and so on."""
    lat, lon = np.array(spots).T[:, :, None]
    km = distance_km(lat, lon, destination.places.lat[among], destination.places.lon[among])
    weights = np.array([destination.kinds[place].weight for place in among.tolist()])
    order = np.argsort(-worth[among] * weights / (1 + (km / 0.4) ** 2), axis=1, kind="stable")
    is_near = np.take_along_axis(km, order, axis=1) <= most_km
    return list(dict.fromkeys(among[order.T[is_near.T]].tolist()))


def _unlike(candidates: Iterable[Candidate]) -> Iterable[Candidate]:
    """One branch of a chain."""
    names = set()
    for candidate in candidates:
        if (
            name := candidate.place_id if candidate.name in (None, candidate.category) else candidate.name
        ) not in names:
            names.add(name)
            yield candidate


def _without_twins(sights: Iterable[Candidate], asked: list[Candidate]) -> Iterable[Candidate]:
    """A source may hold one sight twice."""
    by_name: dict[tuple[str, ...], list[Candidate]] = defaultdict(list)
    for candidate in asked:
        by_name[telling_words(candidate.name or candidate.place_id)].append(candidate)
    for sight in sights:
        namesakes = by_name[telling_words(sight.place_id if sight.name in (None, sight.category) else str(sight.name))]
        if all(distance_km(sight.lat, sight.lon, each.lat, each.lon) > _SAME_PLACE_KM for each in namesakes):
            namesakes.append(sight)
            yield sight
