"""What a wish, a visitor's needs and the operator's rules mean for a plan, which weighs places."""

from collections.abc import Iterable
from datetime import date

import numpy as np

from nextstop.core.arguments import several
from nextstop.core.arrays import Floats, Mask
from nextstop.messages import Why, say
from nextstop.ranking.recommender import Recommender

_MATCHING, _FITTING = 2.0, 2.0  # what a match, and a full fit, add to a weight of 1
_PROMOTED, _DEMOTED = 2.0, 0.25


class Preferences:
    """Arrays have one value for every place."""

    def __init__(self, recommender: Recommender, like: object, needs: object, days: Iterable[date]) -> None:
        self._places, self.wish = recommender.places, recommender.wish(like)
        self._meeting_needs = recommender.places.meeting(several(needs))
        self._rules = {day: recommender.rules.on(day) for day in days}
        self.promoted, self._demoted = np.zeros((2, len(self._places)), bool)
        for rules in filter(None, self._rules.values()):
            self.promoted[rules.promoted] = True
            self._demoted |= rules.demoted if rules.demoted is not None else False

    def allowed_on(self, day: date) -> Mask:
        """Places that may be offered: they meet the needs, and neither a rule nor the wish leaves them out."""
        allowed, rules = self._meeting_needs.copy(), self._rules[day]
        if rules and rules.allowed is not None:
            allowed &= rules.allowed
        return allowed & ~self.wish.fit.unwanted if self.wish else allowed

    @property
    def asked_for(self) -> Mask:
        """Places that the wish asks for, such as a spa or a summit, even where no plan would offer them."""
        return self.wish.asked_for if self.wish else np.zeros(len(self._places), bool)

    @property
    def weights(self) -> Floats:
        """To multiply each place's worth by. It is 1 where nothing speaks for or against the place."""
        weights = np.where(self.promoted, _PROMOTED, 1.0) * np.where(self._demoted, _DEMOTED, 1.0)
        if self.wish is None:
            return weights
        return weights * (1 + _MATCHING * self.wish.fit.matches + _FITTING * self.wish.fit.fits**2)

    def why(self, place: int) -> list[Why]:
        """To go before a stop's other reasons."""
        matching = self.wish.verdict(place) if self.wish and self.wish.fit.matches[place] else []
        return [*matching, *[say("promoted")] * bool(self.promoted[place])]
