"""`dqn`: deep Q-learning on replayed visits, with a dueling head and a target network."""

from copy import deepcopy

import torch
from pydantic import Field as Setting
from torch import Tensor, nn

from nextstop.core.arrays import Bundle
from nextstop.models.base import Run
from nextstop.models.nn.actor_critic import follow, reward
from nextstop.models.rankers.sequence.baselines import HistorySum
from nextstop.models.rankers.sequence.ranker import Batch, SequenceRanker, SequenceSettings, TrainingSet
from nextstop.models.rankers.sequence.scorer import Field, Scorer, Tensors, tensors

_BEST_REWARD = 5


class DqnSettings(SequenceSettings):
    gamma: float = Setting(default=0.4, ge=0, lt=1)
    width: int = Setting(default=64, ge=1, le=1024)


class DqnNetwork(Scorer):
    """Q rises with the logits, so those rank the places."""

    def __init__(self, facts: Bundle, settings: DqnSettings) -> None:
        super().__init__(facts, settings.width)
        self.history = HistorySum(self.rows, settings.width, settings.dropout)
        self.mix, self.value = nn.Linear(2 * settings.width, settings.width), nn.Linear(settings.width, 1)

    def state(self, asked: Tensors, field: Field) -> Tensor:
        last = nn.functional.embedding(asked["places"][:, -1], field.vectors)
        return self.mix(torch.cat([self.history(asked), last], dim=1)).tanh()

    def q(self, asked: Tensors, field: Field, offset: Tensor) -> Tensor:
        """Only one place can be clicked, so the advantages share one reward between them."""
        state = self.state(asked, field)
        advantage = torch.addmm(field.prior + offset, state, field.scored.T).softmax(dim=1)
        return self.value(state.detach()) + _BEST_REWARD * advantage


class Dqn(SequenceRanker):
    settings: DqnSettings = DqnSettings(rate=0.003, decay=3)

    def network(self, facts: Bundle) -> Scorer:
        return DqnNetwork(facts, self.settings)

    def _learn(self, training_set: TrainingSet, run: Run) -> None:
        self._target = deepcopy(self._network).to(run.device)
        super()._learn(training_set, run)
        del self._target

    def _loss(self, network: Scorer, training_set: TrainingSet, batch: Batch) -> Tensor:
        assert isinstance(network, DqnNetwork)
        if network.training:
            follow(self._target, network)
        errors = network.q(batch.asked, batch.field, batch.offset) - self._wanted(training_set, batch)
        # The error that all places share counts once, or it would drown what tells them apart.
        shared = errors.mean(dim=1, keepdim=True)
        return (shared.square().sum() + (errors - shared).square().sum()) / len(errors)

    @torch.no_grad()
    def _wanted(self, training_set: TrainingSet, batch: Batch) -> Tensor:
        """The visited place earns its rating and moves the state on. Any other earns 0 and leaves it as it was."""
        target, visits, device = self._target, training_set.data.visits, str(batch.offset.device)
        assert isinstance(target, DqnNetwork)
        field = target.field(batch.field.facts, (batch.field.column < len(batch.field.prior)).nonzero()[:, 0])
        records = visits.records.take(batch.positions)
        after = tensors(training_set.ask(batch.positions, through=True), device)
        goes_on = torch.tensor(batch.positions + 1 < visits.starts[records["user"] + 1], device=device)
        earned = reward(1, after["ratings"][:, -1], field.facts["stars"][after["places"][:, -1]])
        onward = target.q(after, field, batch.correction + training_set.ruled_out(after, field)).amax(dim=1) * goes_on
        staying = target.q(batch.asked, field, batch.offset).amax(dim=1, keepdim=True)
        wanted = (self.settings.gamma * staying).repeat(1, len(field.prior))
        return wanted.scatter_(1, batch.answers[:, None], (earned + self.settings.gamma * onward)[:, None])
