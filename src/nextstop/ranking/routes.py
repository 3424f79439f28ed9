"""From two ends and a length to a route: which places may be stops, the best of them, their order, and why."""

from dataclasses import replace
from itertools import combinations, permutations
from typing import Any

import numpy as np

from nextstop.core.arguments import check_number
from nextstop.core.arrays import Floats, Ints
from nextstop.core.caller import Caller
from nextstop.core.context import Context
from nextstop.core.errors import RequestError
from nextstop.core.places import Places
from nextstop.core.suggestion import Suggestion
from nextstop.core.visits import Records
from nextstop.geo.distance import distance_km
from nextstop.geo.travel import walk_minutes
from nextstop.messages import Why, say
from nextstop.models.trips.base import RouteQuery, Router
from nextstop.ranking.reasons import (
    FEWEST_VISITORS,
    MOST_REASONS,
    popularity,
    renown,
)
from nextstop.ranking.recommender import Recommender, best_first
from nextstop.ranking.scores import checked_scores
from nextstop.signals.catalog import Reason
from nextstop.signals.crowd import Crowd

MOST_STOPS = 50
_CUSTOM = 0.3  # what a move that many make is worth, against a leg of the route's average length
_ALL_ORDERS_UP_TO = 6


def route(
    recommender: Recommender, router: Router, context: Context, start: object, end: object, stops: int, caller: Caller
) -> list[Suggestion]:
    """A suggestion's score is the chance that the place is on such a trip, and its distance is from the stop before."""
    places, crowd = recommender.places, recommender.crowd
    check_number(stops, "stops", 2, MOST_STOPS, whole=True)
    first, last = recommender.lookup.seen_by(caller).places([start, end])
    journey = journey_of(places, first, last, int(stops), context.history)
    if journey.start == journey.end:
        raise RequestError("A route passes no place twice, so its ends must differ. For a round trip, use `plan`.")
    chosen, chances = find_route(places, crowd, router, journey)
    grounds = router.grounds(crowd, journey, chosen[1:-1]) if stops > 2 else []
    reasons = [[say("route_start")], *map(_explained, grounds), [say("route_end")]]
    suggestions = recommender.suggestions(context, chosen, chances, reasons)
    hidden = np.isin(chosen, journey.secret)
    legs = np.append(np.nan, _distances(places, chosen, journey).diagonal(1))
    return [
        replace(_bare(stop) if hide else stop, distance_km=None if np.isnan(km) else km, walk_minutes=minutes)
        for stop, hide, km, minutes in zip(suggestions, hidden, legs.tolist(), walk_minutes(legs), strict=True)
    ]


def journey_of(places: Places, start: int, end: int, stops: int, history: Records) -> RouteQuery:
    """An end may be a stranger's home, given by its id. Nothing more is told of it."""
    secret = tuple(place for place in (start, end) if not places.listed[place] and place not in history["place"])
    return RouteQuery(start, end, stops, history, secret)


def find_route(places: Places, crowd: Crowd, router: Router, journey: RouteQuery) -> tuple[Ints, Floats]:
    """The stops in order, and the chance of each. Places that the visitor knows are the last resort."""
    ends, wanted = np.array([journey.start, journey.end]), journey.stops - 2
    if not wanted:
        return ends, np.ones(2)
    eligible = places.public.copy()
    eligible[ends] = False
    candidates = np.flatnonzero(eligible)
    if len(candidates) < wanted:
        raise RequestError(f"This guide has places for a route of {len(candidates) + 2} stops at most. Ask for fewer.")
    scores = checked_scores(router, router.score(crowd, journey, candidates), candidates)
    known, top = np.zeros(len(places), bool), scores.max()
    known[journey.history["place"]] = True
    best = best_first(np.where(known[eligible], scores - (top - scores.min() + 1), scores), wanted)
    odds = np.exp(scores - top)
    chosen = np.array([journey.start, *candidates[best], journey.end])
    chances = np.array([1, *(wanted * odds[best] / odds.sum()).clip(max=1), 1])
    told = ~np.isin(chosen, journey.secret)
    customs = np.log1p(router.moves(chosen) * np.outer(told, told))
    order = cheapest_order(_costs(_distances(places, chosen, journey)) - _CUSTOM * customs)
    return chosen[order], chances[order]


def cheapest_order(costs: Floats) -> Ints:
    """An order from the first row to the last: the best if they are few, else one that no small change betters."""
    count = len(costs)
    rows = list(range(count))
    if count - 2 <= _ALL_ORDERS_UP_TO:
        changes = np.array([[0, *inner, count - 1] for inner in permutations(rows[1:-1])])
    else:  # a stretch reversed, or its first or last stop moved to its other end
        stretches = [(rows[:low], rows[low : high + 1], rows[high + 1 :]) for low, high in combinations(rows[1:-1], 2)]
        changed = (
            before + new + after
            for before, old, after in stretches
            for new in (old[::-1], old[1:] + old[:1], old[-1:] + old[:-1])
        )
        changes = np.array([rows, *changed])
    order = np.array(rows)
    while True:
        orders = order[changes]
        best = costs[orders[:, :-1], orders[:, 1:]].sum(axis=1).round(9).argmin()
        if best == 0:
            return order
        order = orders[best]


def _distances(places: Places, chosen: Ints, journey: RouteQuery) -> Floats:
    lat, lon = np.where(np.isin(chosen, journey.secret), np.nan, [places.lat[chosen], places.lon[chosen]])
    return distance_km(lat[:, None], lon[:, None], lat, lon)


def _costs(km: Floats) -> Floats:
    """Distances over their mean, and 1 where there is none."""
    return np.nan_to_num(km / np.nanmean(km), nan=1) if np.nansum(km) else np.ones(km.shape)


def _bare(stop: Suggestion) -> Suggestion:
    """Built anew, so that no field that a suggestion gains can tell of the place."""
    unknown: dict[str, Any] = dict.fromkeys(("name", "category", "lat", "lon", "distance_km", "stars", "open"))
    return Suggestion(place_id=stop.place_id, score=stop.score, why=stop.why, extra={}, **unknown)


def _explained(grounds: list[tuple[Reason, float]]) -> list[Why]:
    return [words for reason, figure in grounds if (words := _wording(reason, figure))][:MOST_REASONS]


def _wording(reason: Reason, figure: float) -> Why | None:
    match reason:
        case Reason.NEAR if figure >= 0:
            return say("on_the_way") if figure < 0.1 else say("detour", km=round(figure, 2))
        case Reason.TOGETHER if figure >= FEWEST_VISITORS:
            return say("same_trip")
        case Reason.POPULAR if figure >= FEWEST_VISITORS:
            return popularity(figure)
        case Reason.NOTABLE if figure >= 0.3:
            return renown(figure)
        case Reason.TASTE if figure > 0:
            return say("like_visited")
    return None
