"""What a local would leave out of a plan, or put first, whatever the ranker says."""

from collections.abc import Collection
from datetime import date, timedelta
from functools import cached_property

import numpy as np

from nextstop.core.arguments import several
from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.core.attributes import Trait
from nextstop.core.kinds import CASTLE, KINDS, MALL, MARKET, SIGHT, VENUE, WORSHIP, Role
from nextstop.core.places import NO_PLACE
from nextstop.geo.hours.holidays import Holidays
from nextstop.places.cuisines import local_cuisines
from nextstop.places.kinds import is_about_hiking
from nextstop.ranking.recommender import Recommender

_LANDMARK = 0.5  # the importance that a mall, a theatre or a shut palace needs
_SLIGHT, _FEWEST_A_DAY = 0.2, 5  # a sight under this importance is dropped while so many better ones are left
_MODEST, _PLENTY_A_DAY = (0.3, 0.4), 8  # the same in a town that has plenty above the first, up to the second
_WITNESSES = 5  # visitors, whose coming counts for more than what a source says
_EVENT_DAYS = 45
_LOCAL, _FOREIGN, _CHAIN, _DEAREST = 1.8, 0.7, 0.25, 0.4


class Worth:
    def __init__(self, recommender: Recommender) -> None:
        self._places, self._facts, self._zone = recommender.places, recommender.crowd.facts, recommender.zone
        self._opening_times = recommender.opening_times

    def offered(self, categories: object, wished: Mask) -> Mask:
        """Not what is seen with another place, nor summits and wild land unless a category or a wish asks for them."""
        places = self._places
        is_hiker = any(is_about_hiking(str(category)) for category in several(categories))
        return (places.part_of == NO_PLACE) & (is_hiker | wished | ~places.having(Trait.HIKING))

    def without_filler(self, sights: Mask, days: int, are_wished: bool = False) -> Mask:
        """Of the sights within reach. An importance of 0 is not known, so it drops nothing."""
        places = self._places
        is_judged = (places.importance > 0) & (self._facts["visitors"] < _WITNESSES) & ~places.having(Trait.FEATURED)
        is_commercial = places.of_kinds([MALL, VENUE]) & (places.importance < _LANDMARK)
        is_shop = places.of_kinds([MALL, MARKET]) & places.having(Trait.CHAIN)
        sights = sights if are_wished else sights & ~(is_judged & (is_commercial | is_shop))
        best = _best_varied(np.where(is_judged, places.importance, 1)[sights], places.kind[sights], days)
        floor = best[: _PLENTY_A_DAY * days].min(initial=_MODEST[1])
        if floor < _MODEST[0]:
            floor = best[: _FEWEST_A_DAY * days].min(initial=_SLIGHT)
        return sights & ~(is_judged & (places.importance < floor))

    def is_landmark_out_of_season(self, place: int, dates: Collection[date]) -> bool:
        """A well-known building that is shut on all these days and for a week around them is still worth a look."""
        if self._places.importance[place] < _LANDMARK or KINDS[self._places.kind[place]] not in (CASTLE, WORSHIP):
            return False
        days = {day + timedelta(days=later) for day in dates for later in range(-3, 4)}
        return not any(self._opening_times.spans(place, day) for day in days)

    def of_meals(self, among: Ints) -> Floats:
        """Factors that favour the country's own cooking over chains."""
        places = self._places
        is_chain = places.traits[among] & int(Trait.CHAIN) != 0
        return self._by_cuisine[places.cuisine[among]] * np.where(is_chain, _CHAIN, 1)

    def of_prices(self, among: Ints) -> Floats:
        """The dearest restaurants want a booking and an evening."""
        return np.array([_DEAREST if self._places.attributes(at).get("price") == 4 else 1 for at in among.tolist()])

    @cached_property
    def over(self) -> Mask:
        """Fairs and events: several people came within a few weeks, and none has since.

        A museum or a park is no event, and neither is a place whose source tells its importance.
        """
        places, facts = self._places, self._facts
        lasted = facts["age_days"] - facts["idle_days"]
        brief = lasted < min(_EVENT_DAYS, facts["age_days"].max(initial=0) / 6)
        since = facts["idle_days"] > np.maximum(lasted, 30)
        may_pass = ~places.with_role(Role.SIGHT) | places.of_kinds([SIGHT, MARKET, VENUE])
        return brief & since & (facts["visitors"] >= _WITNESSES) & may_pass & (places.importance == 0)

    @cached_property
    def _by_cuisine(self) -> Floats:
        local = local_cuisines(Holidays.of(self._zone, None, None).country)
        return np.array([_LOCAL if local.search(each) else _FOREIGN if each else 1 for each in self._places.cuisines])


def _best_varied(importance: Floats, kind: Ints, days: int) -> Floats:
    """In falling order, with no more of a kind than the days could hold."""
    limits = {number: KINDS[number].most_a_day or _PLENTY_A_DAY for number in np.unique(kind).tolist()}
    best = [np.sort(importance[kind == number])[::-1][: most * days] for number, most in limits.items()]
    return np.sort(np.concatenate([np.zeros(0), *best]))[::-1]
