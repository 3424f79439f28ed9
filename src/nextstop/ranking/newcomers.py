"""Places that nobody has been to rank low, and so stay unvisited. A few of them share the lists' exploration."""

import numpy as np

from nextstop.core.arrays import Ints
from nextstop.ranking.listing import Listing
from nextstop.ranking.reasons import FEWEST_VISITORS

MOST_NEWCOMERS, _WITHIN_KM = 3, 1.5


def newcomers(listing: Listing, shown: Ints) -> Ints:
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
