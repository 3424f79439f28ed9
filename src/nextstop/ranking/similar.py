"""Places like a given one, by what they are and by the visitors that they share."""

import numpy as np

from nextstop.core.arguments import check_number
from nextstop.core.context import Context
from nextstop.core.suggestion import Suggestion
from nextstop.geo.distance import distance_km
from nextstop.messages import Why, say
from nextstop.ranking.list_request import ListRequest
from nextstop.ranking.listing import MOST_K, Listing
from nextstop.ranking.recommender import Recommender, best_first
from nextstop.ranking.variety import POOL

_LEAST_ALIKE = 0.15
_RENOWN, _NEARNESS, _HALF_NEAR_KM = 0.06, 0.08, 5.0  # what decides between places that are alike
_BY_VISITORS = 0.03


def similar(recommender: Recommender, nobody: Context, place: int, k: int) -> list[Suggestion]:
    """`nobody` is a visitor without a history. Distances are from the place, and no chain is listed twice."""
    check_number(k, "k", 1, MOST_K, whole=True)
    places, likeness = recommender.places, recommender.likeness
    here = (float(places.lat[place]), float(places.lon[place])) if places.located[place] else None
    context = Context(nobody.history, near=here, text=nobody.text)
    allowed = Listing(recommender, context, ListRequest(everyday=not recommender.lookup.offered_unasked[place])).allowed
    allowed[place] = False
    if places.chain[place]:
        allowed &= places.chain != places.chain[place]
    alike = likeness.to(place)
    found = np.flatnonzero(allowed & (alike >= _LEAST_ALIKE))
    if not len(found):
        return []
    appeal = recommender.crowd.arrays.appeal[found]
    km = distance_km(*here, places.lat[found], places.lon[found]) if here else np.full(len(found), np.nan)
    scores = (
        alike[found]
        + _RENOWN * np.sqrt(appeal / (appeal.max() or 1))
        + np.nan_to_num(_NEARNESS / (1 + km / _HALF_NEAR_KM))
    )
    best = best_first(scores, max(POOL, 2 * int(k)))
    chains = places.chain[found[best]]
    is_first = np.isin(np.arange(len(best)), np.unique(chains, return_index=True)[1]) | (chains == 0)
    best = best[is_first][:k]
    chosen, name = found[best], places.label(place)
    by_content = likeness.between(np.array([place]), chosen)[0].tolist()

    def why(other: int, content: float) -> list[Why]:
        codes = ["like_place"] * (content >= 2 * _LEAST_ALIKE) + ["shares_visitors"] * bool(
            alike[other] - content > _BY_VISITORS
        )
        return [say(code, place=name) for code in codes]

    return recommender.suggestions(context, chosen, scores[best], list(map(why, chosen.tolist(), by_content)))
