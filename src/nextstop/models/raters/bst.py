"""`bst`: the review transformer of "Trip planning based on sequential recommender systems using textual
representations". A window of a visitor's last reviews and the place in question goes in, and stars come out."""

from dataclasses import replace
from typing import Any, ClassVar, Literal, NamedTuple

import numpy as np
import torch
from pydantic import Field
from torch import Tensor, nn

from nextstop.core.arrays import Array, Bundle, Floats, Ints, nested, within
from nextstop.core.context import MOST_WRITTEN, Context, Dataset
from nextstop.core.moments import DAY
from nextstop.core.text_vectors import NO_TEXT, Packed
from nextstop.core.visits import Records
from nextstop.models.base import Rater, Run
from nextstop.models.nn.torch_setup import answering
from nextstop.models.nn.training_loop import LoopSettings, run_training_loop, seeded, weights_of, with_weights
from nextstop.models.rankers.sequence.cases import latest
from nextstop.models.raters.bst_network import Sizes, Steps, ThesisTransformer, Transformer
from nextstop.models.settings import Settings
from nextstop.signals.crowd import Crowd
from nextstop.signals.reputation import Standing, rated_blocks, reputations
from nextstop.text.pooling import review_sums

OWN_VECTOR = 8  # visitors with fewer ratings share one vector
MOST_CATEGORIES = 24  # the rest share a slot with "none"
MOST_CASES = 150_000
_PRIOR_STRENGTH = 3  # reviews
SCHEDULES = {
    "narrow": LoopSettings(epochs=20, batch=256, rate=1e-3, decay=0.1, held_back=0.08),
    "paper": LoopSettings(epochs=50, batch=64, rate=1e-4, held_back=0.08, patience=5),
}


class _Cases(NamedTuple):
    """What was known before each case's block of time."""

    positions: Ints
    stars: Floats  # less their block's drift from the past, which says nothing of the next block's
    ratings: Floats  # cases × window: the mean rating of each step's place
    visitors: Floats  # the same, for their number
    reputation: Floats
    said_codes: Array  # the mean of earlier reviews, packed, for each block's places
    said_scales: Floats
    said_at: Ints


class BstSettings(Settings):
    presets: ClassVar[dict[str, dict[str, Any]]] = {"paper": {"sizes": "paper", "additions": False}}

    window: int = Field(default=8, ge=2, le=MOST_WRITTEN + 1)  # visits, the place in question included
    text: bool = True
    sizes: Literal["narrow", "paper"] = "narrow"  # the paper's come with its schedule
    additions: bool = True  # without them, only what prevents a leak sets this apart from the thesis
    epochs: int | None = Field(default=None, ge=1, le=10_000)  # at most; by default those of `sizes`

    @property
    def schedule(self) -> LoopSettings:
        schedule = replace(SCHEDULES[self.sizes], epochs=self.epochs or SCHEDULES[self.sizes].epochs)
        return schedule if self.additions else replace(schedule, decay=0, held_back=0, averaged=False)


class Bst(Rater):
    settings: BstSettings = BstSettings()

    def fit(self, data: Dataset, run: Run) -> None:
        records, text = data.visits.records, data.text if self.settings.text else None
        reviews = text.review_indices(records) if text else np.full(len(records), NO_TEXT)
        data = Dataset(data.places, data.visits, text)
        ratings_given = np.bincount(records["user"], ~np.isnan(records["rating"]), data.visits.users)
        rating = Standing.of(data.visits, len(data.places)).rating
        additions = self.settings.additions
        categories = MOST_CATEGORIES if additions else len(data.places.categories) - 1
        has_vector = ratings_given >= (OWN_VECTOR if additions else self.settings.window)
        self._tables: Bundle = {
            "category": np.append(data.places.common_categories(categories), 0),  # the last for any newer place
            "visitor": np.append(np.cumsum(has_vector) * has_vector, 0),
            "reputation": np.pad(reputations(data, rating), ((0, 1), (0, 0))),
            **nested("said", Packed.of(_said(data))._asdict()),
        }
        self._sizes = _sizes(
            self.settings, text.dimensions if text else 0, len(data.places), int(has_vector.sum()), categories + 1
        )
        cases = self._cases(data)
        said = Packed(cases.said_codes, cases.said_scales)

        def loss(network: nn.Module, batch: Ints) -> Tensor:
            window, present = _windows(data, cases.positions[batch], self.settings.window)
            vectors = text.vectors.take(reviews[window]) if text else np.zeros((*window.shape, 0), np.float32)
            vectors[:, -1] = said.take(cases.said_at[batch])  # the case's own review is part of the answer
            visits = records[window]
            steps = self._steps(
                visits,
                present,
                vectors,
                cases.ratings[batch],
                cases.visitors[batch],
                cases.reputation[batch],
                run.device,
            )
            return nn.functional.mse_loss(network(steps), torch.tensor(cases.stars[batch], device=run.device))

        with seeded(run):
            self._network = _network(self._sizes).eval()
            if len(cases.positions) > 1:
                numbers = np.arange(len(cases.positions))
                run_training_loop(self._network, loss, numbers, self.settings.schedule, run, "Fitting stars")

    def save(self) -> Bundle:
        return {"sizes": np.array(self._sizes), **self._tables, **nested("network", weights_of(self._network))}

    def load(self, arrays: Bundle) -> None:
        self._sizes = Sizes(*arrays["sizes"].tolist())  # all that the settings decided
        self._network = with_weights(_network(self._sizes), within("network", arrays))
        self._tables = {name: array for name, array in arrays.items() if not name.startswith(("network.", "sizes"))}

    def stars(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        window, history = self._sizes.window, context.history[1 - self._sizes.window :]
        first = window - 1 - len(history)
        visits = np.zeros((len(places), window), history.dtype)
        visits[:, first:-1], visits["place"][:, -1] = history, places
        visits["user"][:, -1] = len(self._tables["visitor"]) if context.user is None else context.user
        vectors = np.zeros((len(places), window, self._sizes.text), np.float32)
        if self._sizes.text and len(history) and context.written is not None:
            vectors[:, first:-1] = context.written[-len(history) :]
        vectors[:, -1] = Packed(**within("said", self._tables)).take(np.minimum(places, self._sizes.places))
        present, facts = np.tile(np.arange(window) >= first, (len(places), 1)), crowd.facts[visits["place"]]
        reputation = self._tables["reputation"].take(places, axis=0, mode="clip")
        steps = self._steps(visits, present, vectors, facts["rating"], facts["visitors"], reputation, "cpu")
        with answering():
            return self._network(steps).clamp(1, 5).numpy()

    def _cases(self, data: Dataset) -> _Cases:
        blocks, offset, additions = [], 0, self.settings.additions
        for past, positions in rated_blocks(data, MOST_CASES if additions else len(data.visits)):
            if not additions:  # the thesis learns from whole windows alone
                positions = positions[data.visits.steps[positions] >= self.settings.window - 1]
            standing = Standing.of(past.visits, len(data.places))
            places = data.visits.records["place"][_windows(data, positions, self.settings.window)[0]]
            asked, said_at = np.unique(places[:, -1], return_inverse=True)
            said = Packed.of(_said(past)[asked])
            reputation = reputations(past, standing.rating)[places[:, -1]]
            stars, means = data.visits.records["rating"][positions], standing.rating[places]
            if additions:
                stars -= (stars - means[:, -1]).mean()
            blocks.append((positions, stars, means, standing.visitors[places], reputation, *said, offset + said_at))
            offset += len(asked)
        if not blocks:
            nothing: Array = np.zeros(0)
            return _Cases(*[nothing] * len(_Cases._fields))
        return _Cases(*map(np.concatenate, zip(*blocks, strict=True)))

    def _steps(
        self,
        visits: Records,
        present: Array,
        vectors: Floats,
        ratings: Floats,
        visitors: Floats,
        reputation: Floats,
        device: str,
    ) -> Steps:
        place, given = visits["place"], visits["rating"].copy()
        given[:, -1] = np.nan  # the answer
        days = np.abs(visits["instant"][:, -2:-1] - visits["instant"]).astype(np.float32) / DAY
        days[:, -1] = 0  # a request need not tell its time
        columns = (
            present,
            vectors,
            place,
            self._tables["category"].take(place, mode="clip"),
            given,
            days,
            ratings,
            visitors,
            reputation,
            self._tables["visitor"].take(visits["user"][:, -1], mode="clip"),
        )
        return Steps(*(torch.as_tensor(np.ascontiguousarray(column), device=device) for column in columns))


def _sizes(settings: BstSettings, text: int, places: int, visitors: int, categories: int) -> Sizes:
    widths = 8, 8, 40, 128
    if settings.sizes == "paper":
        widths = round(places**0.5), round((visitors + 1) ** 0.5), 530, 1024
    return Sizes(settings.window, text, places, visitors, categories, *widths, int(settings.additions))


def _network(sizes: Sizes) -> nn.Module:
    return Transformer(sizes) if sizes.additions else ThesisTransformer(sizes)


def _windows(data: Dataset, positions: Ints, length: int) -> tuple[Ints, Array]:
    """The positions of each window's visits, ending with the case, and which of them are the same visitor's."""
    window, present = latest(data.visits, positions, length, through=True)
    return np.where(present, window, positions[:, None]), present


def _said(data: Dataset) -> Floats:
    """The mean of each place's reviews, with its name, category and description as a start. The last row is zeros."""
    size, records = len(data.places), data.visits.records
    if data.text is None:
        return np.zeros((size + 1, 0), np.float32)
    sums, counts = review_sums(data.text, records["place"], data.text.review_indices(records), size + 1)
    sums[:size] += data.text.of_places(np.arange(size))
    return sums / (counts + _PRIOR_STRENGTH)
