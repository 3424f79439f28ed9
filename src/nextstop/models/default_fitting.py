"""From a dataset to the default ranker's weights: blocks of time, examples, and a network for each task."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import torch

from nextstop.core.arrays import Array, Bundle, Ints
from nextstop.core.context import Dataset
from nextstop.core.visits import Visits
from nextstop.models.base import Run
from nextstop.models.network_fitting import BATCH, Lessons, fit_network
from nextstop.models.signal_ranker import CANDIDATE_FLOORS, REQUEST_FLOORS, SHORTLIST
from nextstop.models.torch_setup import one_thread_each
from nextstop.signals.census import Census
from nextstop.signals.crowd import Crowd
from nextstop.signals.examples import make_examples, pose_questions

BLOCKS = 10
WIDTH = {False: 32, True: 24}  # candidates in an example, by whether returns are allowed
MOST_QUESTIONS = 120_000
MOST_BY_ONE_VISITOR = 1000
FEWEST_EXAMPLES = 200
MOST_STEPS = 2000
_CHUNK = 2000  # examples held in full precision at a time


def fit_networks(data: Dataset, run: Run) -> dict[bool, Bundle]:
    """Weights by whether returns are allowed, for each task that has enough examples."""
    visits, rng = data.visits, np.random.default_rng(run.seed)
    cuts = sorted(set(visits.cuts([block / BLOCKS for block in range(1, BLOCKS)])))
    blocks = np.searchsorted(cuts, visits.records["instant"], side="right") - 1
    asked = {revisits: _choose_visits(visits, blocks >= 0, revisits, rng) for revisits in (True, False)}
    questions = {revisits: pose_questions(visits, positions, revisits, rng) for revisits, positions in asked.items()}
    lessons = {revisits: _blank_lessons(len(positions), WIDTH[revisits]) for revisits, positions in asked.items()}
    census = Census(data.places)

    def teach(block: int) -> None:
        crowd = census.crowd(data.before(cuts[block]).visits)
        for revisits, positions in asked.items():
            start, end = np.searchsorted(blocks[positions], [block, block + 1])
            for at in range(start, end, _CHUNK):
                _write(lessons[revisits], at, crowd, visits, questions[revisits][at : min(at + _CHUNK, end)], revisits)

    def fit(revisits: bool) -> Bundle | None:
        taught = _without_blanks(lessons[revisits])
        if len(taught.request) < FEWEST_EXAMPLES:
            return None
        steps = min(MOST_STEPS, 50 + 4 * len(taught.request) // BATCH)
        stage = "Learning returns" if revisits else "Learning discoveries"
        weights = fit_network(taught, steps, run.seed, run.device, lambda done: run.progress(stage, done)).weights()
        run.progress(stage, 1.0)
        return weights

    with one_thread_each(run.device), ThreadPoolExecutor(2) as pool:
        for done, _ in enumerate(pool.map(teach, reversed(range(len(cuts)))), 1):
            run.progress("Describing past visits", done / len(cuts))
        fitted = dict(zip(asked, pool.map(fit, asked), strict=True))
    return {revisits: weights for revisits, weights in fitted.items() if weights}


def _choose_visits(visits: Visits, usable: Array, revisits: bool, rng: np.random.Generator) -> Ints:
    """Positions of the visits to learn from, earliest first. Where they are few, each is asked about twice."""
    later_visits = visits.starts[visits.records["user"] + 1] - np.arange(len(visits))
    usable = usable & (later_visits <= MOST_BY_ONE_VISITOR) & (revisits | visits.is_discovery)
    usable &= (visits.steps > 0) | (rng.random(len(visits)) < 0.15)  # first visits teach little but popularity
    positions = visits.time_order[usable[visits.time_order]]
    most = MOST_QUESTIONS
    if revisits:  # where hardly anyone returns, this task is a lesser twin of the other
        most = int(most * min(1.0, 0.2 + 4 * (1 - visits.is_discovery.sum() / max(len(visits), 1))))
    if len(positions) <= most:
        return np.repeat(positions, min(2, most // max(len(positions), 1)))
    recent_first = rng.exponential(size=len(positions)) / np.linspace(0.1, 1, len(positions)) ** 2
    return positions[np.sort(np.argsort(recent_first)[:most])]


def _blank_lessons(count: int, width: int) -> Lessons:
    return Lessons(
        np.empty((count, width, len(CANDIDATE_FLOORS)), np.float16),
        np.empty((count, len(REQUEST_FLOORS)), np.float32),
        np.full((count, width), -np.inf, np.float32),
    )


def _write(lessons: Lessons, at: int, crowd: Crowd, visits: Visits, questions: Array, revisits: bool) -> None:
    candidates, request, inclusion = make_examples(crowd, visits, questions, revisits, SHORTLIST, WIDTH[revisits])
    span = slice(at, at + len(request))
    candidates += CANDIDATE_FLOORS
    torch.from_numpy(lessons.candidates[span]).copy_(torch.from_numpy(np.log(candidates, out=candidates)))
    lessons.request[span] = np.log(request + REQUEST_FLOORS)
    lessons.offset[span] = -np.log(inclusion, where=inclusion > 0, out=np.full_like(inclusion, np.inf))


def _without_blanks(lessons: Lessons) -> Lessons:
    """Close the gaps left by questions that made no example, in place."""
    made = np.flatnonzero(lessons.offset[:, 0] > -np.inf)
    for array in lessons:
        for at in range(0, len(made), _CHUNK):
            array[at : min(at + _CHUNK, len(made))] = array[made[at : at + _CHUNK]]
    return Lessons(*(array[: len(made)] for array in lessons))
