"""How well each place fits a wish such as "vegan lunch, no chains", and whether it can be said to match."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Floats, Mask
from nextstop.core.places import Places
from nextstop.text.meanings import Meanings
from nextstop.text.parsing import Term, parse
from nextstop.text.postings import Postings
from nextstop.text.term_fits import BY_REVIEWS, TermFit, TermFits, either, ramp
from nextstop.text.topics import topics
from nextstop.text.words import stem, words_of

SHOWN = 0.6  # the least evidence for a match
_BEST_SUBJECT = 0.65  # of "coffee and cake", one is enough and both are better
# What is left of a fit where a place lacks a need, a quality, or the wish's very words.
_WITHOUT_NEED, _WITHOUT_QUALITY, _WITHOUT_WORDS = 0.25, 0.55, 0.85
_WORD_FLOOR = 0.1  # so that all the words beat much of one
_SAME_TOPIC, _NEAR_TOPIC = 0.72, 0.55  # cosines between a wish and a topic's phrase
_BY_MEANING, _MEANING_BESIDE_TOPICS = (0.15, 0.7, 0.75), 0.15
_UNWANTED = (0.15, 0.6, 0.95)
_TELLING_WORDS = 2  # a wish with more words than these that belong to no topic is not held to each


class WishFit(NamedTuple):
    fits: Floats  # from 0 to 1, for every place
    matches: Mask  # there is evidence for all that was wished
    of_sort: Mask  # the wish says what the place is
    named: Mask  # or holds its name
    unwanted: Mask
    words: list[str]  # the wanted ones that count
    terms: list[Term]  # those that a match has evidence for


class WishMatcher:
    def __init__(
        self, places: Places, postings: Postings, meanings: Meanings | None, open_at: Callable[[float], Floats]
    ) -> None:
        self.places, self.postings, self._meanings = places, postings, meanings
        self.term_fits = TermFits(places, postings, meanings, open_at)

    def fit(self, wish: str) -> WishFit | None:
        """None if the wish holds nothing to go by."""
        terms = parse(wish, self.postings)
        wanted, unwanted = [term for term in terms if term.wanted], [term for term in terms if not term.wanted]
        wanted += [
            Term(t.text, opposite, True) for t in unwanted if t.topic and (opposite := topics()[t.topic].opposite)
        ]
        if not wanted and not unwanted:
            wanted = [Term(word, None, True) for word in dict.fromkeys(words_of(wish)) if word in self.postings]
        if not wanted:
            if not unwanted:
                return None
            among = {topics()[term.topic].among for term in unwanted if term.topic}
            wanted = [Term("", "meal" if among == {"food"} else "sights", True)] if among - {"qualities"} else []
        fit = self._wanted(wanted, wish if not unwanted else " ".join(term.text for term in wanted))
        for term in unwanted:
            if term.topic or len(terms) <= 2 * _TELLING_WORDS:
                against = self._of(term)
                wished = any(each.topic == term.topic for each in wanted)  # "coffee, but no latte"
                against = self.term_fits.of_word(stem(term.text)) if wished and term.topic else against
                harm = ramp(np.maximum(against.shown, 0.6 * against.likely), _UNWANTED)
                fit = fit._replace(fits=fit.fits * (1 - harm), matches=fit.matches & (harm < 0.3))
                fit = fit._replace(unwanted=fit.unwanted | (against.shown >= SHOWN))
        return fit

    def _wanted(self, terms: list[Term], text: str) -> WishFit:
        size = len(self.places)
        named = {term.topic: term for term in reversed(terms) if term.topic}
        others = [term for term in terms if not term.topic]
        meant, is_sure = self._meanings.of_text(text) if self._meanings and others else None, True
        if self._meanings and meant is not None and all(topics()[name].broad for name in named):
            topic, cosine = self._meanings.nearest_topic(meant)
            is_name = all(stem(term.text) in self.postings for term in others) and cosine < _SAME_TOPIC
            if cosine >= _NEAR_TOPIC and topic not in named and not is_name:
                named[topic], is_sure = Term(" ".join(term.text for term in others), topic, True), cosine >= _SAME_TOPIC
        subjects, qualities = _subjects_and_qualities(list(named.values())[::-1])
        fits, matches, of_sort = (
            np.ones(size, np.float32),
            np.full(size, is_sure and bool(terms)),
            np.zeros(size, bool),
        )
        if subjects:
            likely, shown, stated = np.array([self._of(term) for term in subjects]).transpose(1, 0, 2)
            fits = _BEST_SUBJECT * likely.max(axis=0) + (1 - _BEST_SUBJECT) * likely.mean(axis=0)
            matches &= shown.max(axis=0) >= SHOWN
            of_sort = stated.max(axis=0) >= SHOWN
        for term in qualities:
            quality = self._of(term)
            left = _WITHOUT_NEED if topics()[term.topic or ""].strict else _WITHOUT_QUALITY
            left = left if subjects or len(qualities) > 1 else 0
            fits = fits * (left + (1 - left) * quality.likely)
            matches &= quality.shown >= SHOWN
        words = list(dict.fromkeys(word for term in terms for word in words_of(term.text)))
        by_words, all_words = self._by_words(words)
        if named:
            fits = fits * (_WITHOUT_WORDS + (1 - _WITHOUT_WORDS) * by_words)
            if len(others) <= _TELLING_WORDS:  # "rooftop" narrows "bar" only if the guide knows of such a bar
                for term in others:
                    if (narrowed := matches & (self._of(term).shown >= SHOWN / 2)).any():
                        matches, fits = narrowed, np.where(narrowed, fits, fits * _WITHOUT_WORDS)
            matches |= (all_words >= SHOWN) & bool(others)
            fits = np.maximum(fits, all_words * bool(others))
        elif terms:
            fits, matches = by_words, all_words >= SHOWN * 2 / 3
        by_name = matches & (all_words >= SHOWN * 2 / 3) & bool(others)
        if self._meanings and meant is not None:
            meaning = ramp(self._meanings.by_fields(meant), _BY_MEANING)
            if (cosines := self._meanings.by_reviews(text)) is not None:
                meaning = either(meaning, ramp(cosines, BY_REVIEWS))
            share = _MEANING_BESIDE_TOPICS if is_sure else 3 * _MEANING_BESIDE_TOPICS
            fits = (1 - share) * fits + share * meaning if named else either(fits, meaning)
        return WishFit(
            fits,
            matches,
            of_sort,
            by_name,
            np.zeros(size, bool),
            [term.text for term in terms if term.text],
            [*qualities, *subjects, *others],
        )

    def _of(self, term: Term) -> TermFit:
        return self.term_fits.of_topic(term.topic) if term.topic else self.term_fits.of_word(stem(term.text))

    def _by_words(self, words: list[str]) -> tuple[Floats, Floats]:
        """A geometric mean over the words, in which a common one counts for little; and the least evidence of any."""
        size = len(self.places)
        logarithms, least, total = np.zeros(size, np.float32), np.full(size, bool(words), np.float32), 1e-9
        for word in words:
            if word not in self.postings:
                least[:], total = 0, total + 1
                continue
            fit = self.term_fits.of_word(word)
            weight = float(np.log((size + 1) / (fit.shown.sum() + 0.5)))
            logarithms += weight * np.log1p(fit.likely / _WORD_FLOOR)
            least, total = np.minimum(least, fit.shown), total + weight
        return _WORD_FLOOR * np.expm1(logarithms / total), least


def _subjects_and_qualities(terms: list[Term]) -> tuple[list[Term], list[Term]]:
    """A place should be one of the subjects, and have all the qualities."""
    topic = {term: topics()[term.topic or ""] for term in terms}
    qualities = [term for term in terms if topic[term].among == "qualities"]
    broad = [term for term in terms if topic[term].broad]
    narrow = [term for term in terms if term not in qualities and term not in broad]
    if any(not term.is_extra for term in narrow):
        qualities += [term for term in narrow if term.is_extra]
        narrow = [term for term in narrow if not term.is_extra]
    eating = [term for term in broad if topic[term].among == "food"]
    if eating and not any(topic[term].among == "food" for term in narrow) and len(narrow) == 1:
        if topic[narrow[0]].among == "any" or terms.index(eating[0]) < terms.index(narrow[0]):
            return eating, qualities + narrow  # "dinner with live music"
        return eating + narrow, qualities
    return narrow or broad, qualities
