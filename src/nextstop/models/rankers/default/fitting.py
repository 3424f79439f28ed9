"""From a dataset to the default ranker's weights: blocks of time, examples, and a network for each task."""

from collections.abc import Iterator, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from dataclasses import replace
from threading import Event
from typing import NamedTuple

import numpy as np
import torch

from nextstop.core.arrays import Array, Bundle, Ints, Mask
from nextstop.core.context import Dataset
from nextstop.core.moments import CLOCK
from nextstop.core.visits import Visits
from nextstop.models.base import Run
from nextstop.models.nn.torch_setup import one_thread_each
from nextstop.models.rankers.blend import BLEND, blend_weights
from nextstop.models.rankers.default.column_fitting import fit_columns
from nextstop.models.rankers.default.columns import Column, Values, values_of
from nextstop.models.rankers.default.network_fitting import RankingExamples, TorchNetwork, fit_network, trust_in
from nextstop.models.rankers.signal_ranker import CANDIDATE_FLOORS, REQUEST_FLOORS, SHORTLIST
from nextstop.signals.aggregator import Aggregator
from nextstop.signals.catalog import CANDIDATE, OWN
from nextstop.signals.crowd import Crowd
from nextstop.signals.examples import make_examples, make_queries

CUTS = [0.03, 0.06, *(tenth / 10 for tenth in range(1, 10))]  # finer at first, when most places are new to everyone
MOST_QUERIES = 150_000
MOST_BY_ONE_VISITOR = 1000
FEWEST_EXAMPLES = 200
HIDDEN_SHARE = 0.1  # of the ordinary places are hidden from each block's crowd, to teach what a new place is like
_TRIAL_EFFORT = 0.35  # of the usual steps
_COLUMN_EXAMPLES = 30_000  # the latest
_SAME_VISIT_SECONDS = 300
_CHUNK = 1000  # examples held in full precision at a time


class _NetworkSpec(NamedTuple):
    subject: str
    revisits: bool
    candidates: int  # in an example
    signals: int
    layers: tuple[int, int]


_SPECS = [
    _NetworkSpec("returns", True, 24, len(CANDIDATE), (64, 32)),
    _NetworkSpec("discoveries", False, 32, len(CANDIDATE) - len(OWN), (32, 16)),
]


class FittedNetwork(NamedTuple):
    final: Bundle
    twin: Bundle  # fitted on the earlier visits alone, so that the held-back ones can judge it
    trust: float  # the share of the network's correction that both add to the blend
    columns: list[Column]


def fit_networks(data: Dataset, run: Run, held_back_from: float, columns: Sequence[str]) -> dict[bool, FittedNetwork]:
    """By whether returns are allowed, for each task that has enough examples. `columns` are the operator's."""
    visits, rng = data.visits, np.random.default_rng(run.seed)
    cuts = sorted(set(visits.cuts(CUTS)))
    blocks = np.searchsorted(cuts, visits.records["instant"], side="right") - 1
    asked = {spec: _choose_visits(visits, blocks >= 0, spec.revisits, rng) for spec in _SPECS}
    queries = {spec: make_queries(visits, asked[spec], spec.revisits, rng) for spec in _SPECS}
    filled = {spec: _blank_examples(spec, len(asked[spec])) for spec in _SPECS}
    aggregator, shown = Aggregator(data.places, data.text), _shown_places(data, len(cuts), rng)

    def fill_block(block: int) -> None:
        earlier = (blocks < block) & shown[block, visits.records["place"]]
        crowd = aggregator.crowd(visits.where(earlier))
        for spec, positions in asked.items():
            start, end = np.searchsorted(blocks[positions], [block, block + 1])
            for at in range(start, end, _CHUNK):
                _write(filled[spec], at, spec, crowd, data, queries[spec][at : min(at + _CHUNK, end)])

    with one_thread_each(run.device), _threads(run) as (pool, run):
        run.progress("Describing past visits", 0.0)
        for done, _ in enumerate(pool.map(fill_block, reversed(range(len(cuts)))), 1):
            run.progress("Describing past visits", done / len(cuts))
        jobs = {}
        for spec in _SPECS:
            made = filled[spec].offset[:, 0] > -np.inf
            early = int(np.count_nonzero(made & (visits.records["instant"][asked[spec]] < held_back_from)))
            if early >= FEWEST_EXAMPLES:
                examples = _keep(filled[spec], np.flatnonzero(made))
                earlier = examples.part(slice(early))
                final = pool.submit(fit_network, examples, spec.layers, run, f"Learning {spec.subject}", 1.0)
                twin = pool.submit(fit_network, earlier, spec.layers, run, f"Trying {spec.subject}", _TRIAL_EFFORT)
                jobs[spec.revisits] = final, twin, examples, early
        values = values_of(data.places, columns)
        return {
            revisits: _finished(final.result(), twin.result(), examples, early, values, visits)
            for revisits, (final, twin, examples, early) in jobs.items()
        }


def _finished(
    final: TorchNetwork, twin: TorchNetwork, examples: RankingExamples, early: int, values: Values, visits: Visits
) -> FittedNetwork:
    """The twin has learned from the first `early` examples. `values` are those of the operator's columns."""
    trust, columns = trust_in(twin, early, examples.part(slice(early, None))), []
    if values:
        latest = examples.part(slice(-_COLUMN_EXAMPLES, None))
        scores = latest.offset + trust * final.corrections(latest)
        columns = fit_columns(values, scores, latest.places, latest.histories, visits.records)
    return FittedNetwork(final.weights(trust), twin.weights(trust), trust, columns)


@contextmanager
def _threads(run: Run) -> Iterator[tuple[ThreadPoolExecutor, Run]]:
    """With a run that ends their work at its next step once nobody waits for it, as after Ctrl-C."""
    abandoned, pool = Event(), ThreadPoolExecutor(len(_SPECS))

    def progress(stage: str, done: float) -> None:
        if abandoned.is_set():
            raise CancelledError
        run.progress(stage, done)

    try:
        yield pool, replace(run, progress=progress)
    finally:
        abandoned.set()
        pool.shutdown(cancel_futures=True)


def _choose_visits(visits: Visits, usable: Mask, revisits: bool, rng: np.random.Generator) -> Ints:
    """Positions of the visits to learn from, earliest first. Where they are few, each is asked about twice."""
    later_visits = visits.starts[visits.records["user"] + 1] - np.arange(len(visits))
    usable = usable & (later_visits <= MOST_BY_ONE_VISITOR) & (revisits | visits.is_discovery)
    usable &= ~_double_taps(visits)
    usable &= (visits.steps > 0) | (rng.random(len(visits)) < 0.15)  # first visits teach little but popularity
    positions = visits.time_order[usable[visits.time_order]]
    most = MOST_QUERIES
    if revisits:  # where hardly anyone returns, this task is a lesser twin of the other
        most = int(most * min(1.0, 0.2 + 4 * (1 - visits.is_discovery.sum() / max(len(visits), 1))))
    copies = 2 if len(positions) < most else 1
    positions = np.repeat(positions, copies)
    recent_first = rng.exponential(size=len(positions)) / np.linspace(0.1, 1, len(positions)) ** 2
    return positions[np.sort(np.argsort(recent_first)[:most])]


def _double_taps(visits: Visits) -> Mask:
    """One visit recorded twice would teach that whoever asks on arriving wants the same spot again."""
    place, clocked = visits.records["place"], visits.records["precision"] == CLOCK
    return (place == np.roll(place, 1)) & clocked & (visits.gaps < _SAME_VISIT_SECONDS)


def _shown_places(data: Dataset, blocks: int, rng: np.random.Generator) -> Mask:
    """Blocks × places. The main sights are never hidden: a new place is not like them."""
    visits = data.visits
    visitors = np.bincount(visits.records["place"][visits.is_discovery], minlength=len(data.places))
    main_sights = visitors > 3 * visitors.sum() / max(np.count_nonzero(visitors), 1)
    return main_sights | (rng.random((blocks, len(visitors))) >= HIDDEN_SHARE)


def _blank_examples(spec: _NetworkSpec, count: int) -> RankingExamples:
    return RankingExamples(
        np.empty((count, spec.candidates, spec.signals), np.float16),
        np.empty((count, len(REQUEST_FLOORS)), np.float32),
        np.full((count, spec.candidates), -np.inf, np.float32),
        np.empty((count, spec.candidates), np.int32),
        np.empty((count, 2), np.int64),
    )


def _write(filled: RankingExamples, at: int, spec: _NetworkSpec, crowd: Crowd, data: Dataset, queries: Array) -> None:
    rows, request, inclusion, places, histories = make_examples(
        crowd, data, queries, spec.revisits, SHORTLIST, spec.candidates
    )
    span = slice(at, at + len(request))
    rows += CANDIDATE_FLOORS
    np.log(rows, out=rows)
    # PyTorch converts to half precision several times faster than NumPy.
    torch.from_numpy(filled.candidates[span]).copy_(torch.from_numpy(rows[..., : spec.signals]))
    filled.request[span] = np.log(request + REQUEST_FLOORS)
    filled.offset[span] = -np.log(inclusion, where=inclusion > 0, out=np.full_like(inclusion, np.inf))
    filled.offset[span] += (rows @ blend_weights(filled.request[span], BLEND)[..., None])[..., 0]
    filled.places[span], filled.histories[span] = places, histories


def _keep(filled: RankingExamples, made: Ints) -> RankingExamples:
    """Close the gaps left by queries that made no example, in place."""
    for array in filled:
        for at in range(0, len(made), _CHUNK):
            array[at : min(at + _CHUNK, len(made))] = array[made[at : at + _CHUNK]]
    return filled.part(slice(len(made)))
