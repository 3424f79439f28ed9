"""Equations 3 to 8: a visitor's short-term preference, by attention over their recent visits."""

import torch
from torch import Tensor, nn

from nextstop.models.trace.contexts import softmax_over


class Attention(nn.Module):
    def __init__(self, width: int) -> None:
        super().__init__()
        self.w0 = nn.Linear(width, 1, bias=False)
        self.w1, self.w2 = nn.Linear(width, width, bias=False), nn.Linear(width, width)
        self.ws, self.wt = nn.Linear(width, width), nn.Linear(width, width)

    def forward(self, visits: Tensor, present: Tensor) -> Tensor:
        """`visits` is requests × window × width, with the latest last."""
        last = visits[:, -1] * present[:, -1:]
        scores = self.w0(torch.sigmoid(self.w1(visits) + self.w2(last)[:, None]))[..., 0]  # 3
        general = (softmax_over(scores, present)[..., None] * visits).sum(dim=1)  # 4 and 5
        return (self.ws(general).tanh() + self.wt(last).tanh()) / 2  # 6, 7 and 8
