"""Fitting, storing and asking a network over the latest visits."""

from abc import abstractmethod
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import torch
from pydantic import Field as Setting
from torch import Tensor, nn

from nextstop.core.arrays import Bundle, Floats, Ints, nested, within
from nextstop.core.context import Context, Dataset
from nextstop.models.base import Evidence, Features, Ranker, Run, Scoring
from nextstop.models.nn.torch_setup import answering
from nextstop.models.nn.training_loop import LoopSettings, run_training_loop, seeded, weights_of, with_weights
from nextstop.models.rankers.sequence.cases import Group, Negatives, TrainingCases, latest, recent_visits, standing
from nextstop.models.rankers.sequence.scorer import Field, Scorer, Tensors, spread_over, tensors
from nextstop.models.settings import Settings
from nextstop.signals.catalog import Reason
from nextstop.signals.crowd import Crowd
from nextstop.signals.features import compute_features

LOOK_BACK = 50  # visits
RULED_OUT = -1e4  # a logit; finite, so that a row without any choice still has a gradient
_HELD_BACK = 0.1


class SequenceSettings(Settings):
    epochs: int = Setting(default=30, ge=0, le=10_000)  # at most
    patience: int = Setting(default=2, ge=1)
    batch: int = Setting(default=256, ge=1, le=8192)
    rate: float = Setting(default=0.01, gt=0, le=0.1)  # times `decay` at most 1, or the weights would swing apart
    decay: float = Setting(default=0.1, ge=0, le=10)
    dropout: float = Setting(default=0.3, ge=0, lt=1)
    rivals: int = Setting(default=600, ge=1)  # places sampled for a mini-batch, beside its answers
    cases: int = Setting(default=40_000, ge=1)  # the latest
    returns: bool = False  # learn from returns to a place too
    averaging: bool = True  # of the weights along each epoch


class Batch(NamedTuple):
    positions: Ints
    asked: Tensors
    field: Field
    answers: Tensor  # columns of the field
    correction: Tensor  # added to the logits, it undoes the sampling
    offset: Tensor  # the same, and it rules out places that cannot be new


class SequenceRanker(Ranker):
    reads_text = False
    settings: SequenceSettings = SequenceSettings()

    @abstractmethod
    def network(self, facts: Bundle) -> Scorer:
        """An unfitted one."""

    def fit(self, data: Dataset, run: Run) -> None:
        settings, rng = self.settings, np.random.default_rng(run.seed)
        cases = TrainingCases.of(data.visits, settings.returns, settings.cases, settings.batch, rng)
        with seeded(run):
            training_set = self._training_set(data, cases, run)
            self._facts = training_set.facts(np.inf)
            self._network = self.network(self._facts).eval()
            self._learn(training_set, run)
        self._open()

    def save(self) -> Bundle:
        weights = nested("network", weights_of(self._network))
        return {"settings": self.settings.to_array(), **nested("facts", self._facts), **weights}

    def load(self, arrays: Bundle) -> None:
        self.settings, self._facts = self.settings.from_array(arrays["settings"]), within("facts", arrays)
        self._network = with_weights(self.network(self._facts), within("network", arrays))
        self._open()

    def score(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        return self.score_in_detail(crowd, context, places).scores

    @answering()
    def score_in_detail(self, crowd: Crowd, context: Context, places: Ints) -> Scoring:
        asked = tensors(self._ask(crowd, context))
        scores = self._scores(asked, context)
        scores[-1] = scores.min()  # training never sets a newer place against the others, so its logit means nothing

        @answering()
        def evidence(positions: Ints) -> Evidence:
            chosen, credit = places[positions], np.zeros((len(positions), len(Reason)))
            known = chosen < len(scores) - 1
            for reason, term in self._terms(asked).items():
                credit[known, reason] = term.numpy()[chosen[known]] - term.numpy().mean()
            return Evidence(credit, compute_features(crowd, context, chosen).candidates)

        return Scoring(
            scores.take(places, mode="clip"), evidence, features=self._features(crowd, context, asked, places)
        )

    def _training_set(self, data: Dataset, cases: TrainingCases, run: Run) -> "TrainingSet":
        return TrainingSet(data, cases, self.settings)

    def _learn(self, training_set: "TrainingSet", run: Run) -> None:
        settings, groups = self.settings, training_set.cases.groups
        if not groups:
            return
        facts = [tensors(block, run.device) for block in training_set.blocks]
        rng = np.random.default_rng(run.seed)

        def loss(network: Scorer, chosen: Ints) -> Tensor:
            group = groups[chosen[0]]
            # Held-back cases meet the same negatives each time, so that epochs can be compared.
            draws = rng if network.training else np.random.default_rng(chosen[0])
            return self._loss(network, training_set, training_set.batch(network, group, facts[group.block], draws))

        schedule = LoopSettings(
            settings.epochs, 1, settings.rate, settings.decay, _HELD_BACK, settings.patience, settings.averaging
        )
        run_training_loop(self._network, loss, np.arange(len(groups)), schedule, run, "Learning the next visit")

    def _loss(self, network: Scorer, training_set: "TrainingSet", batch: Batch) -> Tensor:
        return nn.functional.cross_entropy(network(batch.asked, batch.field) + batch.offset, batch.answers)

    @torch.no_grad()
    def _open(self) -> None:
        self._field = self._network.field(tensors(self._facts), torch.arange(self._network.rows))

    def _ask(self, crowd: Crowd, context: Context) -> Bundle:
        history = context.history[-LOOK_BACK:]
        records = np.zeros((1, LOOK_BACK), history.dtype)
        records[0, LOOK_BACK - len(history) :] = history
        return recent_visits(records, np.arange(LOOK_BACK)[None] >= LOOK_BACK - len(history), self._network.rows - 1)

    def _scores(self, asked: Tensors, context: Context) -> Floats:
        """Of every place, and last of any newer one."""
        return self._network(asked, self._field)[0].numpy()

    def _features(
        self, crowd: Crowd, context: Context, asked: Tensors, places: Ints
    ) -> Callable[[Ints], Features] | None:
        """The baselines do not learn live."""
        return None

    def _terms(self, asked: Tensors) -> dict[Reason, Tensor]:
        """The parts of every place's logit that a visitor can be told of."""
        return {Reason.POPULAR: self._field.prior}


class TrainingSet:
    """Each case sees its visitor's earlier visits, and the places as they stood before its block."""

    def __init__(self, data: Dataset, cases: TrainingCases, settings: SequenceSettings) -> None:
        self.data, self.cases, self.size = data, cases, len(data.places)
        self.blocks = [self.facts(cut) for cut in cases.cuts]
        answers = data.visits.records["place"][np.concatenate([[], *(g.positions for g in cases.groups)]).astype(int)]
        self._negatives = Negatives(answers, self.size, settings.rivals)
        self._returns = settings.returns

    def facts(self, before: float) -> Bundle:
        return standing(self.data.before(before).visits, self.size)

    def ask(self, positions: Ints, through: bool = False) -> Bundle:
        """The requests that led to these visits, or with `through` those that follow them."""
        window, present = latest(self.data.visits, positions, LOOK_BACK, through)
        return recent_visits(self.data.visits.records.take(window), present, self.size)

    def batch(self, network: Scorer, group: Group, facts: Tensors, rng: np.random.Generator) -> Batch:
        device, visited = str(network.bias.device), self.data.visits.records["place"][group.positions]
        places, correction = (torch.tensor(array, device=device) for array in self._negatives.draw(visited, rng))
        asked = tensors(self.ask(group.positions), device)
        field = network.field(facts, places)
        answers = field.column[torch.tensor(visited, device=device)]
        return Batch(group.positions, asked, field, answers, correction, correction + self.ruled_out(asked, field))

    def ruled_out(self, asked: Tensors, field: Field) -> Tensor:
        return spread_over(field, asked["places"], asked["present"] * (0.0 if self._returns else RULED_OUT))
