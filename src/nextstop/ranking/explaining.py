"""For the operator: why a place is in a list, or is not."""

from dataclasses import replace
from typing import Any

import numpy as np

from nextstop.core.context import UNTIMED
from nextstop.messages import Why, say, texts
from nextstop.ranking.listing import MOST_K, Listing

_VERBS = {"leave_out": "left_out_by_rule", "promote": "promoted_by_rule", "demote": "demoted_by_rule"}


def explain_place(listing: Listing, place: int) -> dict[str, Any]:
    """`rank` counts from 1, and is None for a place that cannot be listed at all."""
    places, request = listing.recommender.places, listing.request
    listed = {each.place_id: (rank, each.why) for rank, each in enumerate(listing.suggestions(), request.offset + 1)}
    rank, why = listed.get(places.ids[place], (None, []))
    if not listing.allowed[place]:
        why = _causes(listing, place)
    elif rank is None:
        rank = _rank(listing, place)
        outranked = say("ranks_at", rank=rank) if rank else say("ranks_below", rank=MOST_K)
        why = [outranked, *(listing.wish.verdict(place) if listing.wish else []), *_other_branch(listing, place)]
    why = [*why, *_rules(listing, place)]
    named = {"place_id": places.ids[place], "name": places.names[place] or None}
    return named | {"in_list": places.ids[place] in listed, "rank": rank, "why": why, "reasons": texts(why)}


def _causes(listing: Listing, place: int) -> list[Why]:
    recommender, context = listing.recommender, listing.context
    places, assume_hours = recommender.places, listing.request.only is None
    causes = {
        "is_unlisted": not places.listed[place],
        "is_closed_for_good": places.closed[place],
        "was_dismissed": place in context.dismissed,
        "was_visited": not context.revisits and place in context.history["place"],
        "closed_on_arrival": recommender.eligible(replace(context, at=UNTIMED))[place]
        and not recommender.eligible(context, assume_hours)[place],
    }
    failed = [name for name, passing in listing.filters() if not passing[place]]
    causes |= {"is_shut": "shut" in failed, "is_not_offered_unasked": "everyday" in failed}
    options = (say("fails_option", option=name) for name in failed if name not in ("rule", "shut", "everyday"))
    return [*(say(code) for code, holds in causes.items() if holds), *options]


def _rank(listing: Listing, place: int) -> int | None:
    places, _, order, _ = listing.ranked(MOST_K)
    return next((int(step) + 1 for step in np.flatnonzero(places[order] == place)), None)


def _other_branch(listing: Listing, place: int) -> list[Why]:
    places = listing.recommender.places
    ranked = listing.ranked(listing.request.offset + listing.request.k)
    shown = ranked.places[ranked.order[: listing.request.offset + listing.request.k]]
    return [say("other_branch_listed")] * bool(places.chain[place] and places.chain[place] in places.chain[shown])


def _rules(listing: Listing, place: int) -> list[Why]:
    rules, found = listing.recommender.rules, []
    for rule in rules.all:
        if rule.holds_on(listing.day) and rules.covering(rule)[place]:
            is_idle = rule.action == "promote" and not listing.promotes(np.array([place]))[0]
            found.append(say("promotion_idle" if is_idle else _VERBS[rule.action], rule=rule.name))
    return found
