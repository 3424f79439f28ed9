"""Equations 11 and 14 to 17: the visitor's state, and its match with each place."""

import torch
from torch import Tensor, nn

from nextstop.core.arrays import Bundle
from nextstop.models.nn.actor_critic import ActorCritic, Offers
from nextstop.models.rankers.sequence.scorer import (
    Field,
    LearnedScalar,
    Scorer,
    Tensors,
    spread_over,
    table,
    weighted_sum,
)
from nextstop.models.trace.attention import Attention
from nextstop.models.trace.contexts import DistanceWeights, OrderWeights, softmax_over_all
from nextstop.models.trace.settings import TraceSettings

_NEAREST_KM = 0.01  # 1 / distance is infinite for twins


class TraceNetwork(Scorer):
    """A part is on if `facts` holds what it reads."""

    def __init__(self, facts: Bundle, settings: TraceSettings) -> None:
        super().__init__(facts, settings.width)
        width, self.settings = settings.width, settings
        self.categories = table(int(facts["category"].max()) + 1, width)
        self.of_place_text, self.of_visitor_text = (nn.Linear(settings.kernels, width, bias=False) for _ in range(2))
        self.attention = Attention(width)
        self.distance, self.order = DistanceWeights(), OrderWeights()
        self.log_marks = nn.ModuleDict({"distance": LearnedScalar(3.0), "order": LearnedScalar(1.5)})
        self.dropout = nn.Dropout(settings.dropout)

    def vectors(self, facts: Tensors) -> Tensor:
        """h_p: what the place's text says, beside learned vectors for the place and its category."""
        if "text" in facts and not self.settings.learned_vectors:
            return facts["text"]
        vectors = self.own + self.categories.index_select(0, facts["category"])
        return vectors + self.of_place_text(facts["text"]) if "text" in facts else vectors

    def prior(self, facts: Tensors) -> Tensor:
        return super().prior(facts) * self.settings.prior

    def contexts(self, asked: Tensors, facts: Tensors) -> dict[str, tuple[Tensor, Tensor]]:
        """The places in each context, and their weights."""
        contexts, tempered, size = {}, self.settings.tempered, self.rows - 1
        if "km" in asked:
            km = asked["km"]
            weights = (
                self.distance(km) if tempered else softmax_over_all(1 / km.clamp(_NEAREST_KM), km.isfinite(), size)
            )
            contexts["distance"] = asked["near"], weights
        if "movers" in facts:
            last = asked["places"][:, -1]
            movers = facts["movers"][last]
            weights = self.order(movers) if tempered else softmax_over_all(movers, movers > 0, size)
            contexts["order"] = facts["followers"][last].long(), weights
        return contexts

    def marks(self, context: str, shares: Tensor) -> Tensor:
        """The direct term: h_p also has a coordinate that is this place's alone.

        It is never stored, since all that it adds to the product of equation 16 is the place's weight in the context.
        """
        return self.settings.direct * self.log_marks[context]().exp() * shares

    def state_and_logits(self, asked: Tensors, field: Field) -> tuple[Tensor, Tensor]:
        window, impact = self.settings.window, self.settings.impact
        moment, logits = field.vectors.new_zeros(len(asked["places"]), self.settings.width), field.prior
        if contexts := self.contexts(asked, field.facts):
            places, weights = (torch.cat(column, dim=1) for column in zip(*contexts.values(), strict=True))
            moment = weighted_sum(field.vectors, places, weights)  # g_loc + g_way: equations 11 and 14
            if not self.settings.tempered:
                moment = moment + (len(contexts) - weights.sum(dim=1, keepdim=True)) * field.vectors[:-1].mean(dim=0)
            marks = [self.marks(name, shares) for name, (_, shares) in contexts.items()]
            logits = logits + spread_over(field, places, impact * torch.cat(marks, dim=1))
        if self.settings.attention:
            visits = nn.functional.embedding(asked["places"][:, -window:], field.vectors)
            moment = moment + self.attention(visits, asked["present"][:, -window:])
        state = impact * moment  # equation 15
        if "written" in asked:
            written = self.of_visitor_text(asked["written"]) if self.settings.learned_vectors else asked["written"]
            state = state + (1 - impact) * written
        return state, torch.addmm(logits, self.dropout(state), field.scored.T)  # 16, before its sigmoid

    def forward(self, asked: Tensors, field: Field) -> Tensor:
        """For training. Requests leave the sigmoid out: it changes no order, but rounds large products into ties."""
        logits = self.state_and_logits(asked, field)[1]
        return logits if self.settings.logits else logits.sigmoid()

    def context_terms(self, asked: Tensors, field: Field) -> Tensors:
        """What each context adds to the logits."""
        return {
            name: self.settings.impact
            * (
                weighted_sum(field.vectors, places, shares) @ field.scored.T
                + spread_over(field, places, self.marks(name, shares))
            )
            for name, (places, shares) in self.contexts(asked, field.facts).items()
        }

    def heads(self) -> ActorCritic:
        """Unfitted, and of the sizes of `offers`."""
        return ActorCritic(self.settings.width, self.settings.width + 1)

    def offers(self, state: Tensor, logits: Tensor, field: Field) -> tuple[Tensor, Offers]:
        """Equation 17 and the top K, best first, from a field of every place."""
        chances, top = logits.log_softmax(dim=1).topk(min(self.settings.top_k, self.rows - 1), dim=1)
        stars = field.facts["stars"]
        actions = torch.cat([field.vectors[top], (stars[top] - stars[-1])[..., None]], dim=2)
        return top, Offers(state, actions, chances)
