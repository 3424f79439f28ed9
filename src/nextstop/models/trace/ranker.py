"""`trace` and its two ablations: words, the review CNN, a supervised start, and then the actor and the critic."""

import logging
from collections.abc import Callable

import numpy as np
import torch
from torch import Tensor

from nextstop.core.arrays import Bundle, Floats, Ints, nested, within
from nextstop.core.context import Context, Dataset
from nextstop.geo.distance import in_space
from nextstop.models.base import Features, Run
from nextstop.models.nn.training_loop import weights_of, with_weights
from nextstop.models.rankers.sequence.cases import TrainingCases
from nextstop.models.rankers.sequence.ranker import RULED_OUT, SequenceRanker, TrainingSet
from nextstop.models.rankers.sequence.scorer import Tensors
from nextstop.models.rankers.signal_ranker import logarithms
from nextstop.models.trace.contexts import Surroundings
from nextstop.models.trace.network import TraceNetwork
from nextstop.models.trace.reviews import Reader
from nextstop.models.trace.settings import TraceSettings
from nextstop.models.trace.training_set import TraceTrainingSet
from nextstop.signals.catalog import Reason
from nextstop.signals.crowd import Crowd
from nextstop.signals.features import compute_features
from nextstop.signals.situation import is_somewhere, point_of

_REASONS = {"distance": Reason.NEAR, "order": Reason.FOLLOWS}


class Trace(SequenceRanker):
    reads_text = True
    settings: TraceSettings = TraceSettings()
    _network: TraceNetwork

    def network(self, facts: Bundle) -> TraceNetwork:
        return TraceNetwork(facts, self.settings)

    def fit(self, data: Dataset, run: Run) -> None:
        super().fit(data, run)
        settings, rated = self.settings, ~np.isnan(data.visits.records["rating"])
        unread = "no reviews to learn from, or too few" if data.text else "the guide has no text encoder; see --encoder"
        lacking = {
            f"the review CNN ({unread})": settings.text and not self._reader,
            "the distance context (no coordinates)": settings.distance and not self._surroundings,
            "the order context (no moves within a day)": settings.order and not self._facts["movers"].any(),
            "ratings as rewards (no ratings, so all clicks earn the same)": not rated.any(),
        }
        if off := [part for part, lacks in lacking.items() if lacks]:
            logging.getLogger(__name__).warning("Parts of TRACE that are off in this guide: %s.", "; ".join(off))

    def save(self) -> Bundle:
        reader = self._reader.save() if self._reader else {}
        return super().save() | nested("heads", weights_of(self._heads)) | nested("reader", reader)

    def load(self, arrays: Bundle) -> None:
        super().load(arrays)
        self._heads = with_weights(self._network.heads(), within("heads", arrays))
        self._reader = Reader.load(stored) if (stored := within("reader", arrays)) else None

    def _training_set(self, data: Dataset, cases: TrainingCases, run: Run) -> TraceTrainingSet:
        training_set = TraceTrainingSet(data, cases, self.settings, run)
        self._reader = training_set.reviews.reader if training_set.reviews else None
        return training_set

    def _learn(self, training_set: TrainingSet, run: Run) -> None:
        assert isinstance(training_set, TraceTrainingSet)
        super()._learn(training_set, run)
        settings, self._heads = self.settings, self._network.heads()
        if training_set.cases.groups and settings.reward_epochs:
            replay = training_set.replay(self._network)
            self._heads.learn(replay, settings.gamma, settings.caution, settings.reward_epochs, run, settings.averaging)

    def _open(self) -> None:
        super()._open()
        points = self._facts.get("points")
        self._surroundings = None if points is None else Surroundings(points, self.settings.neighbours)

    def _ask(self, crowd: Crowd, context: Context) -> Bundle:
        """Algorithm 3: the state is made anew from the latest visits and where the visitor stands."""
        asked = super()._ask(crowd, context)
        if self._surroundings:
            asked |= self._surroundings.around(_position(crowd, context)[None], asked["places"][:, -1])
        if self._reader:
            asked["written"] = self._reader.visitor(context, self.settings.reviews)
        return asked

    def _scores(self, asked: Tensors, context: Context) -> Floats:
        """The top K keep their scores as a set, and the actor says which of them has which."""
        state, logits = self._network.state_and_logits(asked, self._field)
        scores, asked["state"] = logits[0].numpy().copy(), state[0]
        if not context.revisits:
            logits[0, np.minimum(context.history["place"], len(scores) - 1)] += RULED_OUT
        top, offers = self._network.offers(state, logits, self._field)
        places, order = top[0].numpy(), torch.argsort(-self._heads.policy(offers)[0], stable=True).numpy()
        scores[places[order]] = scores[places]
        return scores

    def _features(self, crowd: Crowd, context: Context, asked: Tensors, places: Ints) -> Callable[[Ints], Features]:
        """The network's state and place vectors, and the crowd's signals, which go on changing after training."""

        def features(pool: Ints) -> Features:
            request, signals = logarithms(compute_features(crowd, context, places[pool]))
            vectors = self._field.vectors.numpy().take(places[pool], axis=0, mode="clip")
            return Features(np.concatenate([request, asked["state"].numpy()]), np.hstack([signals, vectors]))

        return features

    def _terms(self, asked: Tensors) -> dict[Reason, Tensor]:
        terms = self._network.context_terms(asked, self._field)
        return super()._terms(asked) | {_REASONS[name]: term[0] for name, term in terms.items()}


class TraceWithoutAttention(Trace):
    settings = TraceSettings(attention=False)


class TraceWithoutLocation(Trace):
    settings = TraceSettings(distance=False, order=False)


def _position(crowd: Crowd, context: Context) -> Floats:
    if context.near:
        return in_space(*context.near)
    if len(context.history) and is_somewhere(last := point_of(crowd.arrays, context.history["place"][-1])):
        return np.array(last) + crowd.arrays.centre
    return np.full(3, np.inf)
