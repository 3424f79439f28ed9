"""`like="quiet gardens"`: the places that fit a wish come first, and the ranker chooses among those that fit alike."""

from typing import NamedTuple, Self

import numpy as np

from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.core.errors import RequestError
from nextstop.messages import Why, say
from nextstop.ranking.reasons import MOST_REASONS
from nextstop.text.matching import WishMatcher

LONGEST_WISH = 1000
MATCHES = "matches"  # the reason's code
CANDIDATES = 200
_MATCH = 0.35  # the least fit that is called a match
_AS_GOOD = 0.9  # places within this share of the best fit count as fitting alike
_RANKERS_SAY = 0.15  # the likeliest candidate may fit this much worse than the least likely, and still come first


class Wish(NamedTuple):
    text: str
    fits: Floats  # of every place

    @classmethod
    def of(cls, like: object, matcher: WishMatcher) -> Self:
        if not isinstance(like, str):
            raise RequestError(f'`like` is a few words, such as "quiet gardens", not {like!r}.')
        if len(like) > LONGEST_WISH:
            raise RequestError(f"`like` has {len(like):,} characters, and the limit is {LONGEST_WISH:,}. Shorten it.")
        text = " ".join(like.encode(errors="replace").decode().split())
        return cls(text, matcher.fits(text))

    def candidates(self, eligible: Mask, k: int) -> Ints:
        """The eligible places that fit best. Ties stay together, so if few fit at all, it is every eligible place."""
        fits = self.fits[eligible]
        count = min(max(k, CANDIDATES), len(fits))
        fits.partition(-count)
        return np.flatnonzero(eligible & (self.fits >= fits[-count]))

    def scores(self, places: Ints, likelihood: Floats) -> Floats:
        """Rankers' scores have no common scale, so only their order is used."""
        fits = self.fits[places]
        standing = (np.searchsorted(np.sort(likelihood), likelihood) + 1) / len(places)
        return np.minimum(fits / max(_AS_GOOD * fits.max(), _MATCH), 1) + _RANKERS_SAY * standing**4

    def reasons(self, places: Ints, others: list[list[Why]]) -> list[list[Why]]:
        return [
            [say(MATCHES, wish=self.text), *reasons][:MOST_REASONS] if fit >= _MATCH else reasons
            for fit, reasons in zip(self.fits[places].tolist(), others, strict=True)
        ]
