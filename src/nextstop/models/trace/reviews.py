"""Which reviews describe a visitor or a place at a given time, and fitting the CNN that reads them."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import torch
from torch import Tensor, nn

from nextstop.core.arrays import Bundle, Floats, Ints, nested, steps_in_runs, within
from nextstop.core.context import Context, Dataset
from nextstop.core.ids import Texts
from nextstop.core.text_vectors import NO_TEXT
from nextstop.models.base import Run
from nextstop.models.nn.training_loop import LoopSettings, run_training_loop, weights_of, with_weights
from nextstop.models.rankers.sequence.cases import TrainingCases, latest
from nextstop.models.trace.review_cnn import ReviewCnn, centred, pooled, usual_of
from nextstop.models.trace.settings import TraceSettings
from nextstop.models.trace.words import Vocabulary, skip_gram

_FEWEST_PAIRS = 100
_USUAL_SAMPLE = 6000  # the latest visits, whose visitors' mean features are the usual ones
_OF_VISITOR, _OF_PLACE = 2, 4  # reviews in a pair


@dataclass(frozen=True, eq=False)
class Reader:
    """What a request needs to turn a visitor's reviews into h_u."""

    words: Texts
    cnn: ReviewCnn
    usual: Floats

    @cached_property
    def vocabulary(self) -> Vocabulary:
        return Vocabulary(list(self.words))

    def visitor(self, context: Context, count: int) -> Floats:
        history, texts = context.history[-count:], [""]
        if context.text is not None:
            texts += [context.text.texts[index] for index in context.text.review_indices(history).tolist()]
        rows = self.vocabulary.rows([*texts, *context.given_texts[-count:]])
        return centred(self.cnn.encode(rows).max(axis=0, keepdims=True), self.usual)

    def save(self) -> Bundle:
        return {**nested("words", self.words.bundle), **nested("cnn", weights_of(self.cnn)), "usual": self.usual}

    @classmethod
    def load(cls, arrays: Bundle) -> Self:
        weights = within("cnn", arrays)
        cnn = with_weights(ReviewCnn(weights["words"][1:], *weights["kernels"].shape[1:]), weights)
        return cls(Texts(within("words", arrays)), cnn, arrays["usual"])


class ReviewSets:
    """Sets hold numbers into `texts`; number 0 is the empty text."""

    def __init__(self, data: Dataset, count: int) -> None:
        assert data.text is not None
        self._data, self._count = data, count
        reviews, own = data.text.review_indices(data.visits.records), data.text.fields[: len(data.places)]
        used = np.unique(np.concatenate([[NO_TEXT], reviews, own.ravel()]))
        self.texts = [data.text.texts[index] for index in used.tolist()]
        self.of_visits = used.searchsorted(reviews)
        self._own = np.zeros((len(data.places) + 1, own.shape[1]), np.int64)
        self._own[: len(own)] = used.searchsorted(own)

    def of_visitors(self, positions: Ints, through: bool = False) -> Ints:
        """What each one's visitor wrote on their latest visits before it."""
        window, present = latest(self._data.visits, positions, self._count, through)
        return self.of_visits[window] * present

    def of_places(self, before: float) -> Ints:
        """Each place's latest reviews before an instant, then its name, category and description."""
        visits = self._data.visits
        newest = visits.latest_by_place((self.of_visits > 0) & (visits.records["instant"] < before), self._count)
        places = visits.records["place"][newest]
        sets = np.zeros((len(self._own), self._count), np.int64)
        sets[places, steps_in_runs(places)] = self.of_visits[newest]
        return np.hstack([sets, self._own])


@dataclass(frozen=True, eq=False)
class Reviews:
    """A dataset's reviews, each encoded once."""

    reader: Reader
    sets: ReviewSets
    features: Floats  # by text
    centring: bool

    @classmethod
    def fit(cls, data: Dataset, cases: TrainingCases, settings: TraceSettings, run: Run) -> Self | None:
        """None where the reviews hold too few words."""
        sets = ReviewSets(data, settings.reviews)
        written = [sets.texts[number] for number in sets.of_visits[data.visits.time_order].tolist() if number]
        if not written:
            return None
        run.progress("Learning words", 0.0)
        words, vectors = skip_gram(written, settings.word_width, run.seed)
        run.progress("Learning words", 1.0)
        if not words:
            return None
        rows, cnn = Vocabulary(words).rows(sets.texts), ReviewCnn(vectors, settings.kernel_size, settings.kernels)
        _fit_cnn(cnn, rows, _pairs(data, cases, sets)[-settings.cnn_pairs :], settings, run)
        features = cnn.encode(rows)
        usual = usual_of(pooled(features, sets.of_visitors(data.visits.time_order[-_USUAL_SAMPLE:])))
        return cls(Reader(Texts.of(words), cnn, usual * settings.centring), sets, features, settings.centring)

    def visitors(self, positions: Ints, through: bool) -> Floats:
        return centred(pooled(self.features, self.sets.of_visitors(positions, through)), self.reader.usual)

    def places(self, before: float) -> Floats:
        features = pooled(self.features, self.sets.of_places(before))
        return centred(features, usual_of(features) * self.centring)


def _pairs(data: Dataset, cases: TrainingCases, sets: ReviewSets) -> Ints:
    """For the cases that have both, some earlier reviews by the visitor and some of the place."""
    of_places = [sets.of_places(cut)[:, :_OF_PLACE] for cut in cases.cuts]
    pairs = [np.zeros((0, _OF_VISITOR + _OF_PLACE), np.int64)]
    for block, positions in cases.groups:
        by_visitor = np.sort(np.pad(sets.of_visitors(positions), ((0, 0), (_OF_VISITOR, 0))))[:, -_OF_VISITOR:]
        of_place = of_places[block][data.visits.records["place"][positions]]
        pairs.append(np.hstack([by_visitor, of_place])[by_visitor.any(axis=1) & of_place.any(axis=1)])
    return np.concatenate(pairs)


def _fit_cnn(cnn: ReviewCnn, rows: Ints, pairs: Ints, settings: TraceSettings, run: Run) -> None:
    """Equations 16 and 17 on reviews alone: a visitor's should pick out, in a batch, those of the place they chose."""

    def loss(network: ReviewCnn, batch: Ints) -> Tensor:
        features = network(torch.tensor(rows[pairs[batch].ravel()], device=run.device)).unflatten(0, (len(batch), -1))
        visitors, places = (side.amax(dim=1) for side in features.split([_OF_VISITOR, _OF_PLACE], dim=1))
        if settings.centring:
            visitors, places = visitors - visitors.mean(dim=0), places - places.mean(dim=0)
        return nn.functional.cross_entropy(visitors @ places.T, torch.arange(len(batch), device=run.device))

    if len(pairs) >= _FEWEST_PAIRS:
        schedule = LoopSettings(
            settings.cnn_epochs,
            batch=128,
            rate=0.02 if settings.centring else 0.002,  # in larger steps, raw features all saturate
            decay=0.1,
            held_back=0.15 * settings.cnn_early_stop,
            averaged=settings.averaging,
        )
        run_training_loop(cnn, loss, np.arange(len(pairs)), schedule, run, "Learning to read reviews")
