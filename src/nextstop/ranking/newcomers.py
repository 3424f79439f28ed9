"""Places that nobody has been to rank low, and so stay unvisited. A few of them share the lists' exploration."""

import numpy as np

from nextstop.core.arrays import Ints
from nextstop.core.suggestion import Suggestion
from nextstop.messages import say
from nextstop.ranking.exploring import Draw
from nextstop.ranking.listing import Listing
from nextstop.ranking.reasons import FEWEST_VISITORS

MOST_NEWCOMERS, _WITHIN_KM = 3, 1.5


def share_with_newcomers(listing: Listing, suggestions: list[Suggestion], draw: Draw) -> None:
    """The list ends in a runner-up. Half the time a newcomer takes its place; the probability is mended either way."""
    recommender = listing.recommender
    shown = np.array([recommender.places.ids.find(each.place_id) for each in suggestions])
    if not len(found := _newcomers(listing, shown)):
        return
    draw.probabilities[-1] /= 2
    if draw.random() < 0.5:
        draw.probabilities[-1] = draw.share / 2 / len(found)
        chosen, score = found[[int(draw.random() * len(found))]], np.array([suggestions[-1].score])
        reasons = listing.told(chosen, [[say("new_here")]])
        suggestions[-1:] = recommender.suggestions(listing.context, chosen, score, reasons)


def _newcomers(listing: Listing, shown: Ints) -> Ints:
    """The last few to be added, of the allowed places nearby that have too few visitors to be ranked by them."""
    recommender, rules = listing.recommender, listing.rules
    visitors = recommender.crowd.facts["visitors"]
    if not (visitors >= FEWEST_VISITORS).any():  # in a new guide, every place has its chance already
        return shown[:0]
    unknown = listing.allowed & (visitors < FEWEST_VISITORS)
    unknown[shown] = False
    if listing.wish:
        unknown &= listing.wish.fit.matches
    if rules and rules.demoted is not None:
        unknown &= ~rules.demoted
    if recommender.position(listing.context):
        unknown &= recommender.within(listing.context, _WITHIN_KM)
    return np.flatnonzero(unknown)[-MOST_NEWCOMERS:]
