"""The networks of `bst`, ours and the thesis's: steps, a transformer encoder over them, and three dense layers."""

from itertools import pairwise
from typing import NamedTuple

import torch
from torch import Tensor, nn

from nextstop.signals.reputation import REPUTATION

HEADS, DROPOUT = 5, 0.2
_USUAL_STARS = 4.0
_FACTS = 10


class Sizes(NamedTuple):
    window: int
    text: int  # dimensions of a review's vector; 0 without text
    places: int  # one more vector serves all newer places
    visitors: int  # with a vector of their own; one more is shared
    categories: int
    place_width: int
    visitor_width: int
    width: int
    hidden: int  # of the first dense layer; each later one is half as wide
    additions: int = 1  # 0 for the thesis's own network


class Steps(NamedTuple):
    """Cases × window. The last step is the place in question: earlier reviews of it, and no rating."""

    present: Tensor  # False for padding
    review: Tensor
    place: Tensor
    category: Tensor
    rating: Tensor  # NaN without one
    days: Tensor  # before the visitor's last visit
    place_rating: Tensor
    place_visitors: Tensor
    reputation: Tensor  # of the place in question alone
    visitor: Tensor  # one for each case


class Transformer(nn.Module):
    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        self._categories = sizes.categories
        self.places = nn.Embedding.from_pretrained(torch.zeros(sizes.places + 1, sizes.place_width), freeze=False)
        self.visitors = nn.Embedding.from_pretrained(torch.zeros(sizes.visitors + 1, sizes.visitor_width), freeze=False)
        self.content = nn.Linear(sizes.text + sizes.place_width + sizes.categories, sizes.width)
        self.facts = nn.Linear(_FACTS, sizes.width)
        self.reputation = nn.Sequential(nn.BatchNorm1d(REPUTATION, eps=1e-4), nn.Linear(REPUTATION, sizes.width))
        self.order = nn.Parameter(0.1 * torch.randn(sizes.window, sizes.width))
        self.encoder = nn.TransformerEncoderLayer(
            sizes.width, HEADS, 2 * sizes.width, DROPOUT, batch_first=True, norm_first=True
        )
        self.dense, self.out = _linear_block(sizes, sizes.width)
        for parameter in self.out.parameters():
            nn.init.zeros_(parameter)  # so that it starts from the place's mean

    def forward(self, steps: Steps) -> Tensor:
        rated, present = ~steps.rating.isnan(), steps.present[..., None]
        rating = torch.where(rated, steps.rating, _USUAL_STARS)
        content = _content(steps, self.places, self._categories)
        # A product with the rating alone leaves it hard to tell from a vector's length, so it is also given outright.
        surprise = rated * (rating - steps.place_rating)
        same_place = rated & (steps.place == steps.place[:, -1:])
        facts = [
            rated,
            rating - _USUAL_STARS,
            surprise,
            3.0 * same_place,
            3 * same_place * surprise,
            rating >= 4.5,
            steps.days.log1p() / 3,
            (steps.category == steps.category[:, -1:]) * surprise,
            3 * (steps.place_rating - _USUAL_STARS),
            steps.place_visitors.log1p() / 3,
        ]
        embedded = self.content(content * (rating / _USUAL_STARS)[..., None]) + self.facts(torch.stack(facts, dim=-1))
        embedded[:, -1] += self.reputation(steps.reputation)
        encoded = self.encoder((embedded + self.order) * present, src_key_padding_mask=~steps.present) * present
        joined = torch.cat([encoded.flatten(1), self.visitors(steps.visitor)], dim=1)
        return steps.place_rating[:, -1] + self.out(self.dense(joined))[:, 0]


class ThesisTransformer(nn.Module):
    """Sections 4.2.1 to 4.2.3, with nothing added. A step is as wide as its content, padded to suit the heads."""

    def __init__(self, sizes: Sizes) -> None:
        super().__init__()
        content = sizes.text + sizes.place_width + sizes.categories
        self._categories, self._padding = sizes.categories, -content % HEADS
        width = content + self._padding
        self.places = nn.Embedding(sizes.places + 1, sizes.place_width, padding_idx=sizes.places)
        self.visitors = nn.Embedding(sizes.visitors + 1, sizes.visitor_width, padding_idx=0)
        self.encoder = nn.TransformerEncoderLayer(width, HEADS, 4 * width, DROPOUT, batch_first=True)
        self.dense, self.out = _linear_block(sizes, width)
        nn.init.constant_(self.out.bias, _USUAL_STARS)

    def forward(self, steps: Steps) -> Tensor:
        content = nn.functional.pad(_content(steps, self.places, self._categories), (0, self._padding))
        present = steps.present[..., None]
        embedded = content * steps.rating.nan_to_num(_USUAL_STARS)[..., None] * present
        encoded = self.encoder(embedded, src_key_padding_mask=~steps.present) * present
        return self.out(self.dense(torch.cat([encoded.flatten(1), self.visitors(steps.visitor)], dim=1)))[:, 0]


def _content(steps: Steps, places: nn.Embedding, categories: int) -> Tensor:
    place = places(steps.place.clamp(max=places.num_embeddings - 1))
    return torch.cat([steps.review, place, nn.functional.one_hot(steps.category, categories)], dim=-1)


def _linear_block(sizes: Sizes, step_width: int) -> tuple[nn.Sequential, nn.Linear]:
    widths = [sizes.window * step_width + sizes.visitor_width, *(sizes.hidden // 2**layer for layer in range(3))]
    layers = (
        nn.Sequential(nn.Linear(before, after), nn.BatchNorm1d(after), nn.LeakyReLU(), nn.Dropout(DROPOUT))
        for before, after in pairwise(widths)
    )
    return nn.Sequential(*layers), nn.Linear(widths[-1], 1)
