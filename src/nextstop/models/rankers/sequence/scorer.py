"""What the networks of TRACE and of its baselines have in common."""

from typing import NamedTuple, TypeAlias

import torch
from torch import Tensor, nn

from nextstop.core.arrays import Bundle

Tensors: TypeAlias = dict[str, Tensor]


def tensors(arrays: Bundle, device: str = "cpu") -> Tensors:
    return {name: torch.tensor(array, device=device) for name, array in arrays.items()}


def table(rows: int, width: int) -> nn.Parameter:
    return nn.Parameter(0.05 * torch.randn(rows, width))


class LearnedScalar(nn.Module):
    """One learned number. It moves faster than the weights, and decays toward its start instead of 0."""

    def __init__(self, start: float) -> None:
        super().__init__()
        self.start, self.turn = start, nn.Parameter(torch.zeros(()))

    def forward(self) -> Tensor:
        return self.start + 5 * self.turn


class Field(NamedTuple):
    """The places as they stood at one time, and those of them that are to be scored."""

    facts: Tensors  # by place
    vectors: Tensor  # by place
    column: Tensor  # by place: where it is among the scored, or one past their end
    scored: Tensor  # the vectors of the scored
    prior: Tensor  # of the scored


class Scorer(nn.Module):
    """Gives a logit for each request and scored place. Every model's includes the same prior for a place."""

    def __init__(self, facts: Bundle, width: int) -> None:
        super().__init__()
        self.rows = len(facts["fame"])
        self.own = table(self.rows, width)
        self.bias = nn.Parameter(torch.zeros(self.rows))
        self.fame_weight = LearnedScalar(0.8)

    def vectors(self, facts: Tensors) -> Tensor:
        return self.own

    def prior(self, facts: Tensors) -> Tensor:
        return self.bias + self.fame_weight() * facts["fame"]

    def field(self, facts: Tensors, places: Tensor) -> Field:
        vectors = self.vectors(facts)
        column = torch.full((self.rows,), len(places), device=places.device)
        column[places] = torch.arange(len(places), device=places.device)
        return Field(facts, vectors, column, vectors.index_select(0, places), self.prior(facts)[places])

    def state(self, asked: Tensors, field: Field) -> Tensor:
        """Each request as a vector."""
        raise NotImplementedError

    def forward(self, asked: Tensors, field: Field) -> Tensor:
        return torch.addmm(field.prior, self.state(asked, field), field.scored.T)


def weighted_sum(vectors: Tensor, places: Tensor, weights: Tensor) -> Tensor:
    """For each row of `places`, the sum of their vectors times `weights`."""
    return nn.functional.embedding_bag(places, vectors, per_sample_weights=weights, mode="sum")


def spread_over(field: Field, places: Tensor, weights: Tensor) -> Tensor:
    """Requests × scored places: the weight that each row gives each of them."""
    blank = weights.new_zeros(len(places), len(field.prior) + 1)
    return blank.scatter_add_(1, field.column[places], weights)[:, :-1]
