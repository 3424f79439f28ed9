"""A dataset as examples for TRACE, and as a log of clicks and rewards."""

import numpy as np
import torch

from nextstop.core.arrays import Bundle, Ints
from nextstop.core.context import Dataset
from nextstop.geo.distance import in_space
from nextstop.models.base import Run
from nextstop.models.nn.actor_critic import THE_END, Offers, Replay, reward
from nextstop.models.rankers.sequence.cases import TrainingCases
from nextstop.models.rankers.sequence.ranker import TrainingSet
from nextstop.models.rankers.sequence.scorer import tensors
from nextstop.models.trace.contexts import Surroundings, same_day_moves
from nextstop.models.trace.network import TraceNetwork
from nextstop.models.trace.reviews import Reviews
from nextstop.models.trace.settings import TraceSettings

_REPLAYED_BLOCKS = 5  # the latest


class TraceTrainingSet(TrainingSet):
    def __init__(self, data: Dataset, cases: TrainingCases, settings: TraceSettings, run: Run) -> None:
        places, self._settings = data.places, settings
        self.reviews = Reviews.fit(data, cases, settings, run) if settings.text and data.text else None
        self._lasting: Bundle = {"category": np.append(places.category, 0).astype(np.int64)}
        self._around: Bundle = {}
        if settings.distance and places.located.any():
            points = self._lasting["points"] = np.full((len(places) + 1, 3), np.inf)
            points[:-1][places.located] = in_space(places.lat, places.lon).T[places.located]
            self._around = Surroundings(points, settings.neighbours).around(points, np.arange(len(points)))
        super().__init__(data, cases, settings)

    def facts(self, before: float) -> Bundle:
        facts = super().facts(before) | self._lasting
        if self.reviews:
            facts["text"] = self.reviews.places(before)
        if self._settings.order:
            facts |= same_day_moves(self.data.before(before).visits, self.size + 1, self._settings.neighbours)
        return facts

    def ask(self, positions: Ints, through: bool = False) -> Bundle:
        asked = super().ask(positions, through)
        asked |= {name: rows[asked["places"][:, -1]] for name, rows in self._around.items()}
        if self.reviews:
            asked["written"] = self.reviews.visitors(positions, through)
        return asked

    @torch.no_grad()
    def replay(self, network: TraceNetwork) -> Replay:
        """The place visited next is the click, and the state that follows is the same visitor's next case."""
        records, offered, rewards, replayed = self.data.visits.records, [], [], []
        for block in sorted({group.block for group in self.cases.groups})[-_REPLAYED_BLOCKS:]:
            field = network.field(tensors(self.blocks[block]), torch.arange(network.rows))
            for positions in (group.positions for group in self.cases.groups if group.block == block):
                asked = tensors(self.ask(positions))
                state, logits = network.state_and_logits(asked, field)
                top, offers = network.offers(state, logits + self.ruled_out(asked, field), field)
                visited, rating = (torch.tensor(records[name][positions])[:, None] for name in ("place", "rating"))
                offered.append(offers)
                rewards.append(reward(top == visited, rating, field.facts["stars"][top]))
                replayed.append(positions)
        order = np.argsort(positions := np.concatenate(replayed))
        users, following = records["user"][positions[order]], np.full(len(order), THE_END)
        following[order[:-1]] = np.where(users[1:] == users[:-1], order[1:], THE_END)
        offers = Offers(*(torch.cat(column) for column in zip(*offered, strict=True)))
        return Replay(offers, torch.cat(rewards), torch.tensor(following))
