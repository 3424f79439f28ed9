"""How well each place fits a wish such as "vegan lunch, no chains", and whether it can be said to match."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from nextstop.core.arrays import Array, Floats, Ints, Mask
from nextstop.core.places import Places
from nextstop.text.meanings import Meanings
from nextstop.text.parsing import Term, parse
from nextstop.text.postings import Postings
from nextstop.text.term_fits import BY_REVIEWS, TermFit, TermFits, either, ramp
from nextstop.text.topics import Topic, evidence_of, topics
from nextstop.text.words import stem, words_of

_SHOWN, _WORD_SHOWN = 0.6, 0.4  # the least evidence for a match: of a topic, and of each word
_MAY_SUIT = 0.3
_BEST_SUBJECT = 0.65  # of "coffee and cake", one is enough and both are better
# What is left of a fit where a place lacks a need, all the qualities, or the wish's very words.
_WITHOUT_NEED, _WITHOUT_QUALITIES, _WITHOUT_WORDS = 0.25, 0.45, 0.85
_WORD_FLOOR = 0.1  # so that all the words beat much of one
_SAME_TOPIC, _NEAR_TOPIC = 0.72, 0.55  # cosines between a wish and a topic's phrase
_BY_MEANING, _UNWANTED = (0.15, 0.7, 0.75), (0.15, 0.6, 0.95)  # as `ramp` takes them
_MEANING_BESIDE_TOPICS = {True: 0.2, False: 0.45}  # its share of a fit, by whether the topics are sure
_WORDS_OF_A_NAME = 4  # so short a wish may name a place by words that otherwise say nothing
_TELLING_WORDS = 2  # a wish with more words than these that belong to no topic is not held to each


@dataclass
class WishFit:
    """Arrays have one value for every place."""

    terms: list[Term]  # those that a match has evidence for
    words: list[str]  # the wanted ones that count
    fits: Floats  # from 0 to under 1
    matches: Mask  # there is evidence for all that was wished
    suits: Mask  # it is likely to be of the right sort, and nothing speaks against it
    of_sort: Mask  # its kind or category is what the wish asks for
    named: Mask  # it has all of the wish's words, as when the wish is its name
    unwanted: Mask

    def grades(self, places: Ints | slice) -> Array:
        """2 for a match, 1 for a place that may suit, or 0."""
        return np.where(self.matches[places], np.int8(2), self.suits[places])


class WishMatcher:
    def __init__(
        self, places: Places, postings: Postings, meanings: Meanings | None, open_at: Callable[[float], Floats]
    ) -> None:
        self.places, self.postings, self._meanings = places, postings, meanings
        self.term_fits = TermFits(places, postings, meanings, open_at)

    def fit(self, wish: str) -> WishFit | None:
        """None if the wish holds nothing to go by."""
        terms = parse(wish, self.postings)
        if not terms and len(words := words_of(wish)) <= _WORDS_OF_A_NAME:
            terms = [Term(word, None, True) for word in dict.fromkeys(words) if word in self.postings]
        if not terms:
            return None
        unwanted = [term for term in terms if not term.wanted]
        # "No Thai food" is nothing against food.
        unwanted = [term for term in unwanted if not (term.topic and _topic(term).broad)] or unwanted
        wanted = [term for term in terms if term.wanted] + _implied(terms)
        fit = self._wanted(wanted, " ".join(term.text for term in wanted) if unwanted else wish)
        for term in unwanted:
            if term.topic or len(terms) <= 2 * _TELLING_WORDS:
                is_wished = any(each.topic == term.topic for each in wanted)  # "coffee, but no latte"
                against = self._of_very_words(term) if is_wished else self._of(term)
                harm = ramp(np.maximum(against.shown, 0.6 * against.likely), _UNWANTED)
                fit.fits, fit.unwanted = fit.fits * (1 - harm), fit.unwanted | (against.shown >= _SHOWN)
                fit.matches, fit.suits = fit.matches & (harm < 0.3), fit.suits & (harm < 0.6)
        fit.fits = np.minimum(fit.fits, 0.999)
        return fit

    def _wanted(self, terms: list[Term], text: str) -> WishFit:
        """The encoder is asked only if the wish has words that belong to no topic."""
        topical = list({term.topic: term for term in reversed(terms) if term.topic}.values())[::-1]
        others, is_sure = [term for term in terms if not term.topic], True
        meant = self._meanings.of_text(text) if self._meanings and others else None
        if self._meanings and meant is not None and all(_topic(term).broad for term in topical):
            topic, cosine = self._meanings.nearest_topic(meant)
            is_in_use = all(self._of(term).shown.max(initial=0) >= _WORD_SHOWN for term in others)  # as a local dish is
            if cosine >= (_SAME_TOPIC if is_in_use else _NEAR_TOPIC) and all(term.topic != topic for term in topical):
                topical.append(Term(" ".join(term.text for term in others), topic, True))
                is_sure = cosine >= _SAME_TOPIC and not is_in_use
        fit = self._by_topics(*_subjects_and_qualities(topical))
        fit.matches &= is_sure and bool(terms)
        fit.terms, fit.words = fit.terms + others, [term.text for term in terms if term.text]
        self._add_words(fit, others, has_topics=bool(topical))
        if self._meanings and meant is not None:
            meaning = ramp(self._meanings.by_fields(meant), _BY_MEANING)
            if (cosines := self._meanings.by_reviews(text)) is not None:
                meaning = either(meaning, ramp(cosines, BY_REVIEWS))
            share = _MEANING_BESIDE_TOPICS[is_sure]
            fit.fits = (
                (1 - share) * fit.fits + share * fit.fits.max() * meaning if topical else either(fit.fits, meaning)
            )
        if not topical:
            fit.suits = fit.fits >= _MAY_SUIT
        return fit

    def _by_topics(self, subjects: list[Term], qualities: list[Term]) -> WishFit:
        size = len(self.places)
        fit = WishFit(
            [*qualities, *subjects],
            [],
            np.ones(size, np.float32),
            *np.ones((2, size), bool),
            *np.zeros((3, size), bool),
        )
        if subjects:
            likely, shown, stated = np.array([self._of_subject(term) for term in subjects]).transpose(1, 0, 2)
            fit.fits = _BEST_SUBJECT * likely.max(axis=0) + (1 - _BEST_SUBJECT) * likely.mean(axis=0)
            fit.matches, fit.of_sort = shown.max(axis=0) >= _SHOWN, stated.max(axis=0) >= _SHOWN
            fit.suits = likely.max(axis=0) >= _MAY_SUIT
        soft = []
        for term in qualities:
            quality = self._of(term)
            fit.matches &= quality.shown >= _SHOWN
            if _topic(term).strict:
                fit.fits = fit.fits * (_WITHOUT_NEED + (1 - _WITHOUT_NEED) * quality.likely)
                fit.suits &= quality.likely >= _MAY_SUIT
            else:  # where nothing is known of it, what makes it likely is all there is to go by
                soft.append(quality.likely / max(float(quality.likely.max()), 0.5))
        if soft:
            left = _WITHOUT_QUALITIES if subjects or len(soft) < len(qualities) else 0
            fit.fits = fit.fits * (left + (1 - left) * np.mean(soft, axis=0))
            fit.suits &= bool(left) | (np.max(soft, axis=0) >= _MAY_SUIT)
        return fit

    def _add_words(self, fit: WishFit, others: list[Term], has_topics: bool) -> None:
        by_words, all_words = self._by_words(list(dict.fromkeys(words_of(" ".join(fit.words)))))
        if not has_topics:
            if others:
                fit.fits, fit.matches = by_words, all_words >= _WORD_SHOWN
                fit.named = fit.matches.copy()
            return
        fit.fits = fit.fits * (_WITHOUT_WORDS + (1 - _WITHOUT_WORDS) * by_words)
        for term in others if len(others) <= _TELLING_WORDS else ():
            # "Tasting" narrows "chocolate" only if the guide knows of such a place.
            if (narrowed := fit.matches & (self._of(term).shown >= _SHOWN / 2)).any():
                fit.matches, fit.fits = narrowed, np.where(narrowed, fit.fits, fit.fits * _WITHOUT_WORDS)
        if others:
            fit.matches, fit.fits = (
                fit.matches | (all_words >= (_SHOWN if fit.matches.any() else _WORD_SHOWN)),
                np.maximum(fit.fits, all_words),
            )
            fit.named = fit.matches & (all_words >= _WORD_SHOWN)

    def _of(self, term: Term) -> TermFit:
        return self.term_fits.of_topic(term.topic) if term.topic else self.term_fits.of_word(stem(term.text))

    def _of_very_words(self, term: Term) -> TermFit:
        return TermFit(*np.min([self.term_fits.of_word(word) for word in words_of(term.text)], axis=0))

    def _of_subject(self, term: Term) -> TermFit:
        """Reviews that praise the oysters are no evidence of lobster."""
        fit, words = self._of(term), tuple(words_of(term.text))
        is_dish = _topic(term).among == "food" and evidence_of().get(words, {}).get(term.topic or "") is False
        if not is_dish or not all(word in self.postings for word in words):
            return fit
        return fit._replace(shown=np.where(self._of_very_words(term).shown > 0, fit.shown, fit.stated))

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


def _topic(term: Term) -> Topic:
    return topics()[term.topic or ""]


def _implied(terms: list[Term]) -> list[Term]:
    """What negations ask for: "no meat" is vegetarian, and "not seafood" alone is some other meal."""
    denied = [term for term in terms if term.topic and not term.wanted]
    if opposites := [Term("", _topic(term).opposite, True) for term in denied if _topic(term).opposite]:
        return opposites
    among = {_topic(term).among for term in denied} - {"qualities"}
    if not among or any(term.wanted for term in terms):
        return []
    return [Term("", "meal" if among == {"food"} else "sights", True)]


def _subjects_and_qualities(terms: list[Term]) -> tuple[list[Term], list[Term]]:
    """A place should be one of the subjects, and have all the qualities."""
    qualities = [term for term in terms if _topic(term).among == "qualities"]
    broad = [term for term in terms if _topic(term).broad]
    narrow = [term for term in terms if term not in qualities and term not in broad]
    if any(not term.is_extra for term in narrow):
        qualities += [term for term in narrow if term.is_extra]
        narrow = [term for term in narrow if not term.is_extra]
    eating = [term for term in broad if _topic(term).among == "food"][:1]
    if not eating or len(narrow) != 1 or _topic(narrow[0]).among == "food":
        return narrow or broad, qualities
    if _topic(narrow[0]).among == "any":  # "dinner with live music"
        return narrow, qualities + eating
    is_meal_first = terms.index(eating[0]) < terms.index(narrow[0])  # "lunch in a garden"; "a museum and then lunch"
    return (eating, qualities + narrow) if is_meal_first else (eating + narrow, qualities)
