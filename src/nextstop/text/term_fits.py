"""How well each place fits one topic or one word, and what shows it."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from nextstop.core import kinds
from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.core.attributes import Trait
from nextstop.core.places import Places
from nextstop.text.meanings import Meanings
from nextstop.text.postings import TOPIC, Postings, Source
from nextstop.text.topics import Topic, topics

_STATED = 0.92  # by a kind, an attribute or the opening hours
_SUITED, _SUITED_KIND = 0.45, 0.36
_SOME_FOOD = 0.15  # where no place serves what is wished for, any that serves food is better than a museum
_BY_CATEGORY_REVIEWS = 0.3
_OUT_OF_PLACE, _IN_A_SHOP = 0.2, 0.6  # the Park Hotel is no park, and a shop that sells tea is hardly a tea room
# The cosines at which meaning begins to count and counts in full, and how much it then counts.
BY_FIELDS, BY_REVIEWS = (0.2, 0.7, 0.4), (0.07, 0.55, 0.6)
_IN_OWN_WORDS = (Source.NAME, Source.DESCRIPTION, Source.REVIEWS)
_NAME_OF_ANOTHER_KIND = 0.55
_KEPT_FLOATS = 8_000_000


class TermFit(NamedTuple):
    """Each from 0 to 1, for every place."""

    likely: Floats
    shown: Floats  # by evidence about the place itself, which can be quoted
    stated: Floats  # by its kind, category, cuisine or attributes, as against words that it merely has


def either(chances: Floats, others: Floats) -> Floats:
    return chances + others - chances * others


def ramp(cosines: Floats, shape: tuple[float, float, float]) -> Floats:
    low, high, most = shape
    return ((cosines - low) * (most / (high - low))).clip(0, most)


class TermFits:
    def __init__(
        self, places: Places, postings: Postings, meanings: Meanings | None, open_at: Callable[[float], Floats]
    ) -> None:
        """`open_at` tells how surely each place is open at an hour of the day."""
        self._places, self._postings, self._meanings, self._open_at = places, postings, meanings, open_at
        kept = max(8, _KEPT_FLOATS // (3 * len(places) + 1))
        self.of_topic: Callable[[str], TermFit] = lru_cache(kept)(self._of_topic)
        self.known_of_topic: Callable[[str], TermFit] = lru_cache(kept)(self._known_of_topic)

    def of_word(self, word: str) -> TermFit:
        return self._posted(word, np.zeros(len(self._places), np.float32), None)

    def _of_topic(self, name: str) -> TermFit:
        """What is known, and what that makes likely."""
        topic, known = topics()[name], self.known_of_topic(name)
        guesses = [_SUITED * self.known_of_topic(each).shown * 0.97**n for n, each in enumerate(topic.suits)]
        guesses.append(np.float32(_SUITED_KIND) * self._places.of_kinds(topic.suited_kinds))
        guesses.append(np.float32(_SOME_FOOD) * self._places.serving_food * (topic.among == "food"))
        likely = either(known.likely, np.max(guesses, axis=0))
        if self._meanings and topic.by_meaning:
            guess = ramp(self._meanings.by_fields(self._meanings.of_topic(topic)), BY_FIELDS)
            words = " ".join([*topic.is_[:3], *topic.has[:8]] or topic.asks[:3])
            if (cosines := self._meanings.by_reviews(words, known.shown)) is not None:
                guess = either(guess, ramp(cosines, BY_REVIEWS))
            likely = either(likely, guess * self._in_place(topic))
        return known._replace(likely=likely)

    def _known_of_topic(self, name: str) -> TermFit:
        topic, places = topics()[name], self._places
        holds = places.of_kinds(topic.kinds) | places.having(Trait(topic.traits))
        stated = holds.astype(np.float32) if topic.open_at is None else self._open_at(topic.open_at)
        known = self._posted(TOPIC + name, _STATED * stated, topic)
        if not topic.broad and {kinds.MUSEUM, kinds.GALLERY} & set(topic.kinds):  # these are wanted for what is inside
            return TermFit(*np.where(places.having(Trait.OUTSIDE_ONLY), _OUT_OF_PLACE * np.array(known), known))
        return known

    def _posted(self, key: str, stated: Floats, topic: Topic | None) -> TermFit:
        worded, guessed = np.zeros((2, len(stated)), np.float32)
        for source, places, strengths in self._postings.of(key):
            if source == Source.CATEGORY_REVIEWS:
                of_category = np.zeros(len(self._places.categories), np.float32)
                of_category[places] = _BY_CATEGORY_REVIEWS * strengths
                guessed = of_category.take(self._places.category)
            elif source in _IN_OWN_WORDS:
                is_doubted = source == Source.NAME and topic is not None and self._of_another_kind(topic, places)
                worded[places] = either(worded[places], strengths * np.where(is_doubted, _NAME_OF_ANOTHER_KIND, 1))
            else:
                stated[places] = np.maximum(stated[places], strengths)
        shown = either(stated, worded if topic is None else worded * self._in_place(topic))
        return TermFit(either(shown, guessed), shown, stated)

    def _of_another_kind(self, topic: Topic, places: Ints) -> Mask:
        """The Hard Rock Cafe is a restaurant; and a statue's name says what it shows, not what it is."""
        usual = {*topic.kinds, *topic.suited_kinds}
        others = set(kinds.KINDS) - {kinds.UNKNOWN} if usual and topic.among == "food" else {kinds.MONUMENT}
        return self._places.of_kinds(others - usual)[places]

    def _in_place(self, topic: Topic) -> Floats:
        """How much words count towards a topic, at each place, for the kind of place that it is."""
        usual = {*topic.kinds, *topic.suited_kinds}

        def weight(kind: kinds.Kind) -> float:
            serves = kind.group in ("food", "drink")
            if topic.broad and kind not in (kinds.UNKNOWN, *usual):  # a "Grill & Bar" is a restaurant
                return _OUT_OF_PLACE
            if kind in (kinds.UNKNOWN, *usual) or (topic.among == "food" and (serves or kind == kinds.MARKET)):
                return 1
            if kind == kinds.SHOP:
                return _IN_A_SHOP
            if kind.group == "everyday" or topic.among == "food":
                return _OUT_OF_PLACE
            if topic.among == "places" and (serves or (usual and kind not in (kinds.SIGHT, kinds.LEISURE))):
                return _OUT_OF_PLACE
            return 1

        return np.array([weight(kind) for kind in kinds.KINDS], np.float32).take(self._places.kind)
