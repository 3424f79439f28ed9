"""`like="quiet gardens"`: places that match a wish come first, and the ranker chooses among those that fit alike."""

from collections.abc import Iterator
from datetime import date, timedelta
from typing import NamedTuple, Self

import numpy as np

from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.core.attributes import Trait
from nextstop.core.errors import RequestError
from nextstop.core.kinds import Role
from nextstop.core.places import Places
from nextstop.geo.hours.opening_times import OpeningTimes
from nextstop.geo.hours.rules import OPEN
from nextstop.messages import Why, say
from nextstop.ranking.reasons import MOST_REASONS
from nextstop.text.matching import WishFit, WishMatcher
from nextstop.text.parsing import Term
from nextstop.text.postings import TOPIC, Source
from nextstop.text.topics import topics
from nextstop.text.words import words_of

LONGEST_WISH = 1000
MATCHES = "matches"  # the reason's code
_BEST_FITTING = 60
_LEAST_BEST = 0.15  # a fit below this gives little advantage, even if it is the best
# Places within this share of the best fit count as fitting alike; and the likeliest candidate may fit this much worse
# than the least likely, and still come first. Both are wider for a visitor whose position is known.
_AS_GOOD, _RANKERS_SAY = {False: 0.92, True: 0.75}, {False: 0.15, True: 0.3}
_HALF_STANDING = 15  # the ranker's place at this rank gets half of its say


class Wish(NamedTuple):
    text: str
    fit: WishFit
    matcher: WishMatcher

    @classmethod
    def of(cls, like: object, matcher: WishMatcher) -> Self | None:
        """None if the words hold nothing to go by."""
        if not isinstance(like, str):
            raise RequestError(f'`like` is a few words, such as "quiet gardens", not {like!r}.')
        if len(like) > LONGEST_WISH:
            raise RequestError(f"`like` has {len(like):,} characters, and the limit is {LONGEST_WISH:,}. Shorten it.")
        text = " ".join(like.encode(errors="replace").decode().split())
        return None if (fit := matcher.fit(text)) is None else cls(text, fit, matcher)

    @property
    def asked_for(self) -> Mask:
        """Places that it names, or of a sort that it asks for. "A view" does not ask for a summit."""
        is_hiker = any(term.topic in ("hiking", "nature") for term in self.fit.terms)
        return self.fit.named | (self.fit.of_sort & (is_hiker | ~self.matcher.places.having(Trait.HIKING)))

    def candidates(self, eligible: Mask, k: int, is_placed: bool) -> Mask:
        """The eligible places that fit best, and all that fit alike. If few fit at all, every eligible place."""
        fits = self.fit.fits + self.fit.grades(slice(None))
        among = fits[eligible]
        count = min(max(k, _BEST_FITTING), len(among))
        among.partition(-count)
        best = among[-count:].max()
        return eligible & (fits >= min(among[-count], best - (1 - _AS_GOOD[is_placed]) * (best % 1)))

    def best(self, among: Mask, k: int) -> Ints:
        """Those that must be scored, however unlikely the ranker finds them."""
        places = np.flatnonzero(among)
        return places[
            np.argsort(-(self.fit.fits[places] + self.fit.grades(places)), kind="stable")[: max(k, _BEST_FITTING)]
        ]

    def scores(self, places: Ints, likelihood: Floats, is_placed: bool) -> Floats:
        """Rankers' scores have no common scale, so only their order is used. Grades lie 2 apart."""
        fits, matches = self.fit.fits[places].astype(float), self.fit.matches[places]
        best = fits[matches].max() if matches.any() else fits.max()
        ahead = len(places) - np.sort(likelihood).searchsorted(likelihood, "right")
        level = np.minimum(fits / max(_AS_GOOD[is_placed] * best, _LEAST_BEST), 1)
        return (
            2.0 * self.fit.grades(places) + level + _RANKERS_SAY[is_placed] * _HALF_STANDING / (_HALF_STANDING + ahead)
        )

    def reasons(self, places: Ints, others: list[list[Why]]) -> list[list[Why]]:
        """Each begins with how the place stands to the wish."""
        verdicts = [self.verdict(place) for place in places.tolist()]
        return [[*own, *reasons][:MOST_REASONS] for own, reasons in zip(verdicts, others, strict=True)]

    def verdict(self, place: int) -> list[Why]:
        if not self.fit.matches[place]:
            return [say("may_suit" if self.fit.suits[place] else "no_match", wish=self.text)]
        evidence = next((why for term in self.fit.terms for why in self._evidence(term, place)), None)
        return [say(MATCHES, wish=self.text), *filter(None, [evidence])]

    def _evidence(self, term: Term, place: int) -> Iterator[Why]:
        """What a card does not show already, as it does the name and the category."""
        places, postings, words = self.matcher.places, self.matcher.postings, words_of(term.text)
        topic = topics().get(term.topic or "")
        if topic and (held := int(places.traits[place]) & topic.traits & ~Trait.HIKING):
            yield say(f"has_{(Trait(held & -held).name or '').lower()}")
        if topic and topic.open_at and self.matcher.term_fits.known_of_topic(topic.name).stated[place]:
            yield say(f"open_{topic.name}")
        sources = postings.sources(TOPIC + topic.name, place) if topic else set()
        literal = postings.sources(words[0], place) if len(words) == 1 else set()
        if Source.CUISINE in sources | literal and places.kind_of(place).role == Role.MEAL:
            yield say("serves", cuisines=[each.replace("_", " ") for each in places.attributes(place)["cuisine"][:3]])
        if Source.PRICE in sources:
            yield say("high_price")
        if Source.REVIEWS in literal:
            yield say("people_mention", words=term.text)
        if Source.DESCRIPTION in literal:
            yield say("description_mentions", words=term.text)
        if not (sources | literal) & {Source.NAME, Source.CATEGORY}:
            yield from (say(f"{each.name.lower()}_agree") for each in sorted(sources) if each >= Source.REVIEWS)


def usually_open(places: Places, times: OpeningTimes, hour: float) -> Floats:
    """For each place, by its stated hours: 1 if it is open at this hour all week, and 0.7 if only at weekends."""
    sunday = date.today() + timedelta(days=6 - date.today().weekday())
    of_wording: dict[int, float] = {}
    surely = np.zeros(len(places), np.float32)

    def is_open(place: int, day: date) -> bool:
        return any(state == OPEN and start <= 60 * hour < end for start, end, state in times.spans(place, day))

    for place in np.flatnonzero(~times.unstated).tolist():
        if (wording := times.wording(place)) not in of_wording:
            at_weekends, midweek = (is_open(place, sunday - timedelta(days=back)) for back in (0, 4))
            of_wording[wording] = 0.7 * (at_weekends or midweek) + 0.3 * (at_weekends and midweek)
        surely[place] = of_wording[wording]
    return surely
