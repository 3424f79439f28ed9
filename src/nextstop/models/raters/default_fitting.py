"""Fitting the default rater: the tone of a text by ridge regression, then the network."""

import numpy as np
import torch
from torch import Tensor, nn

from nextstop.core.arrays import Bundle, Floats, Ints, Mask
from nextstop.core.context import MOST_WRITTEN, Dataset
from nextstop.core.text_vectors import NO_TEXT
from nextstop.core.visits import Records
from nextstop.models.base import Run
from nextstop.models.nn.torch_setup import one_thread_each
from nextstop.models.nn.training_loop import LoopSettings, run_training_loop, seeded
from nextstop.models.raters.formulas import by_rule, tones_of
from nextstop.signals.compiled import kernel
from nextstop.signals.opinions import WIDTH, Known, opinion_signals
from nextstop.signals.reputation import Standing, rated_blocks, reputations
from nextstop.signals.themes import shared_reviews

MOST_CASES, FEWEST_CASES = 300_000, 500
MOST_REVIEWS, FEWEST_REVIEWS = 60_000, 20
HIDDEN = 64
SCHEDULE = LoopSettings(epochs=8, batch=512, rate=3e-3, decay=0.02)
_BLOCK = 20_000


def fit_weights(data: Dataset, run: Run) -> Bundle:
    """Only the parts that there is enough to learn from."""
    if np.isnan(data.visits.records["rating"]).all():
        return {}
    shared = shared_reviews(data.text, data.visits) if data.text else np.zeros(len(data.visits), bool)
    with one_thread_each(run.device):
        tone, tones = _fit_tone(data, shared)
    weights = {"tone": tone} if len(tone) else {}
    by_row = np.zeros(data.visits.records["row"].max() + 1, np.float32)
    by_row[data.visits.records["row"]] = np.where(shared, tones, np.nan)

    def known_from(past: Dataset) -> Known:
        standing = Standing.of(past.visits, len(data.places))
        reputation = reputations(past, standing.rating, by_row[past.visits.records["row"]])
        return Known(*standing, data.places.category, reputation)

    blocks, errors, records = [], [], data.visits.records
    for past, cases in rated_blocks(data, MOST_CASES):
        blocks.append(_describe(known_from(past), records, data.visits.starts, tones, cases))
        error = records["rating"][cases] - by_rule(blocks[-1])
        errors.append(error - error.mean())  # how a whole period differs from the past says nothing of the next
    if sum(map(len, errors)) < FEWEST_CASES:
        return weights
    network = _fit_network(np.concatenate(blocks), np.concatenate(errors), run)
    return weights | network | {"reputation": known_from(data).reputation}


def _fit_tone(data: Dataset, shared: Mask) -> tuple[Floats, Floats]:
    """The weights of `tones_of`, and the tone of every record."""
    records, text = data.visits.records, data.text
    reviews = text.review_indices(records) if text else np.full(len(records), NO_TEXT)
    usable = shared & ~np.isnan(records["rating"])
    examples = data.visits.time_order[usable[data.visits.time_order]][-MOST_REVIEWS:]
    if text is None or len(examples) < FEWEST_REVIEWS:
        return np.zeros(0, np.float32), np.full(len(records), np.nan, np.float32)
    vectors, stars = text.vectors.take(reviews[examples]), records["rating"][examples]
    centre = vectors.mean(axis=0)
    vectors -= centre
    linear_weights = np.linalg.solve(vectors.T @ vectors + np.eye(text.dimensions), vectors.T @ (stars - stars.mean()))
    tone = np.append(linear_weights, stars.mean() - centre @ linear_weights).astype(np.float32)
    blocks = np.array_split(reviews, 1 + len(reviews) // _BLOCK)
    return tone, np.concatenate([tones_of(text.vectors.take(block), tone) for block in blocks])


@kernel
def _describe(known: Known, records: Records, starts: Ints, tones: Floats, cases: Ints) -> Floats:
    rows, place = np.empty((len(cases), WIDTH), np.float32), np.empty(1, np.int64)
    for index, case in enumerate(cases):
        start, place[0] = starts[records[case]["user"]], records[case]["place"]
        rows[index] = opinion_signals(known, records[start:case], tones[max(start, case - MOST_WRITTEN) : case], place)[
            0
        ]
    return rows


def _fit_network(signals: Floats, errors: Floats, run: Run) -> Bundle:
    """Cases come earliest first. Later ones weigh more, since habits of rating drift."""
    bounds = np.quantile(signals[:: 1 + len(signals) // 50_000], [0.0005, 0.9995], axis=0).astype(np.float32)
    signals = signals.clip(*bounds)
    mean, spread = signals.mean(axis=0, dtype=np.float64), np.maximum(signals.std(axis=0, dtype=np.float64), 0.02)
    recency = np.linspace(0.1, 1, len(errors))
    with seeded(run):
        inputs, targets, weights = (
            torch.as_tensor(array, dtype=torch.float32, device=run.device)
            for array in ((signals - mean) / spread, errors, recency / recency.mean())
        )
        layers = first, second, last = nn.Linear(WIDTH, HIDDEN), nn.Linear(HIDDEN, HIDDEN), nn.Linear(HIDDEN, 1)
        for parameter in last.parameters():
            nn.init.zeros_(parameter)  # so that it starts from the rule

        def loss(network: nn.Module, batch: Ints) -> Tensor:
            rows = torch.as_tensor(batch, device=run.device)
            return (weights[rows] * (network(inputs[rows])[:, 0] - targets[rows]) ** 2).mean()

        network = nn.Sequential(first, nn.ReLU(), second, nn.ReLU(), last)
        run_training_loop(network, loss, np.arange(len(errors)), SCHEDULE, run, "Fitting stars")
    arrays = {"low": bounds[0], "high": bounds[1]}
    for index, layer in enumerate(layers):
        arrays[f"layers.{index}"], arrays[f"biases.{index}"] = (each.numpy(force=True).T for each in layer.parameters())
    linear_weights = arrays["layers.0"] / spread[:, None]  # requests give the signals unscaled
    return arrays | {"layers.0": linear_weights, "biases.0": arrays["biases.0"] - mean @ linear_weights}
