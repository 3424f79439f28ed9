"""`lr`, `fm`, `ncf` and `rnn`. A visitor is their history and not an id, so that new visitors are served too."""

import numpy as np
import torch
from pydantic import Field as Setting
from torch import Tensor, nn

from nextstop.core.arrays import Bundle
from nextstop.models.rankers.sequence.cases import MIDDLE_RATING
from nextstop.models.rankers.sequence.ranker import LOOK_BACK, SequenceRanker, SequenceSettings
from nextstop.models.rankers.sequence.scorer import Field, Scorer, Tensors, table, weighted_sum


class HistorySum(nn.Module):
    """The sum of a vector for each visit, over the root of their number."""

    def __init__(self, rows: int, width: int, dropout: float) -> None:
        super().__init__()
        self.vectors, self.dropout = table(rows, width), nn.Dropout(dropout)

    def forward(self, asked: Tensors, strength: Tensor | float = 1.0) -> Tensor:
        return self.dropout(weighted_sum(self.vectors, asked["places"], strength * _shares(asked)))


def _shares(asked: Tensors) -> Tensor:
    return asked["present"] / asked["present"].sum(dim=1, keepdim=True).clamp(min=1).sqrt()


class LrSettings(SequenceSettings):
    features: int = Setting(
        default=400, ge=1, le=4096
    )  # the most visited places; all of them would make places × places


class LrNetwork(Scorer):
    """A weight for each pair of a visited place and a candidate."""

    def __init__(self, facts: Bundle, settings: LrSettings) -> None:
        best_known = np.argsort(-facts["fame"], kind="stable")[: settings.features]
        super().__init__(facts, len(best_known))
        nn.init.zeros_(self.own)
        self.feature = nn.Buffer(torch.full((self.rows,), len(best_known)))
        self.feature[best_known] = torch.arange(len(best_known))
        self.dropout = nn.Dropout(settings.dropout)

    def state(self, asked: Tensors, field: Field) -> Tensor:
        blank = self.own.new_zeros(len(asked["places"]), self.own.shape[1] + 1)
        return blank.scatter_add_(1, self.feature[asked["places"]], self.dropout(_shares(asked)))[:, :-1]


class Lr(SequenceRanker):
    settings: LrSettings = LrSettings()

    def network(self, facts: Bundle) -> Scorer:
        return LrNetwork(facts, self.settings)


class FmSettings(SequenceSettings):
    factors: int = Setting(default=200, ge=1, le=2048)


class FmNetwork(Scorer):
    """The features are the candidate and the visitor's ratings. Terms without the candidate order nothing."""

    def __init__(self, facts: Bundle, settings: FmSettings) -> None:
        super().__init__(facts, settings.factors)
        self.history = HistorySum(self.rows, settings.factors, settings.dropout)

    def state(self, asked: Tensors, field: Field) -> Tensor:
        return self.history(asked, asked["ratings"].nan_to_num(MIDDLE_RATING) / MIDDLE_RATING)


class Fm(SequenceRanker):
    settings: FmSettings = FmSettings(rate=0.003, decay=3)

    def network(self, facts: Bundle) -> Scorer:
        return FmNetwork(facts, self.settings)


class NcfSettings(SequenceSettings):
    width: int = Setting(default=64, ge=1, le=1024)
    hidden: int = Setting(default=128, ge=1, le=1024)
    batch: int = Setting(default=96, ge=1, le=1024)  # every pair passes through the hidden layer
    rivals: int = Setting(default=64, ge=1, le=2048)


class NcfNetwork(Scorer):
    """A product of the two vectors, plus a perceptron over both."""

    def __init__(self, facts: Bundle, settings: NcfSettings) -> None:
        super().__init__(facts, settings.width)
        self.history = HistorySum(self.rows, settings.width, settings.dropout)
        self.of_visitor = nn.Linear(settings.width, settings.hidden)
        self.of_place = nn.Linear(settings.width, settings.hidden, bias=False)
        self.out = nn.Parameter(0.05 * torch.randn(settings.hidden))

    def forward(self, asked: Tensors, field: Field) -> Tensor:
        visitors = self.history(asked)
        hidden = (self.of_visitor(visitors)[:, None] + self.of_place(field.scored)).relu_()
        return torch.addmm(field.prior, visitors, field.scored.T) + hidden @ self.out


class Ncf(SequenceRanker):
    settings: NcfSettings = NcfSettings(rate=0.003, decay=0.3)

    def network(self, facts: Bundle) -> Scorer:
        return NcfNetwork(facts, self.settings)


class RnnSettings(SequenceSettings):
    units: int = Setting(default=50, ge=1, le=1024)
    window: int = Setting(default=10, ge=1, le=LOOK_BACK)


class RnnNetwork(Scorer):
    def __init__(self, facts: Bundle, settings: RnnSettings) -> None:
        super().__init__(facts, settings.units)
        self.window, self.dropout = settings.window, nn.Dropout(settings.dropout)
        self.cell = nn.GRU(settings.units, settings.units, batch_first=True)

    def state(self, asked: Tensors, field: Field) -> Tensor:
        steps = nn.functional.embedding(asked["places"][:, -self.window :], field.vectors)
        return self.dropout(self.cell(steps)[1][0])


class Rnn(SequenceRanker):
    settings: RnnSettings = RnnSettings(rate=0.003, decay=0.3)

    def network(self, facts: Bundle) -> Scorer:
        return RnnNetwork(facts, self.settings)
