"""Training examples: past visits, each among negatives from its shortlist, as the crowd before its block saw them."""

from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Array, Floats, Ints
from nextstop.core.context import MOST_WRITTEN, Dataset
from nextstop.core.moments import CLOCK, DAY, HOUR, UNKNOWN
from nextstop.core.visits import Records, Visits
from nextstop.signals.catalog import CANDIDATE, REQUEST
from nextstop.signals.compiled import kernel, step
from nextstop.signals.crowd import NOWHERE, Crowd, CrowdArrays, Regions
from nextstop.signals.features import fill_signals
from nextstop.signals.selection import largest
from nextstop.signals.shortlist import allowed_places, likeliest
from nextstop.signals.situation import Situation, point_of

QUERY = np.dtype(
    [
        ("instant", np.float64),
        ("begin", np.int64),  # the history is records[begin:end]
        ("end", np.int64),
        ("offset", np.int64),
        ("precision", np.int64),
        ("standing", np.int64),  # a place whose position the visitor states, or -1
        ("answer", np.int64),
        ("seed", np.int64),
    ]
)
_TIMED, _TIMED_AFTER_A_PAUSE = 0.5, 0.9
_ASKED_EARLY = 0.15
_STATES_POSITION = 0.15
_OUTING = 3 * HOUR  # visits closer in time than this are taken to be made on one outing


class Examples(NamedTuple):
    candidates: Floats  # examples × width × CANDIDATE; the place visited comes first
    request: Floats  # examples × REQUEST
    inclusion: Floats  # examples × width: each candidate's chance of being drawn as a negative; 0 for padding
    places: Ints  # examples × width
    histories: Ints  # examples × 2: the start and the end of each one's history in the records


def make_queries(visits: Visits, positions: Ints, revisits: bool, rng: np.random.Generator) -> Array:
    """Turn visits into the requests that might have led to them, with the variety that real requests have."""
    records, gaps = visits.records.take(positions), visits.gaps[positions]
    queries = np.zeros(len(positions), QUERY)
    queries["begin"], queries["end"] = visits.starts[records["user"]], positions
    queries["answer"], queries["offset"] = records["place"], records["offset"]
    queries["seed"] = rng.integers(2**31, size=len(positions))
    timed, early, lead, states, recall = rng.random((5, len(positions)))

    # With returns allowed and no time given, "next" means next on this outing.
    timed_share = np.where(revisits & (gaps > DAY), _TIMED_AFTER_A_PAUSE, _TIMED)
    queries["precision"] = np.where(timed < timed_share, records["precision"], UNKNOWN)
    # People ask before they set off, often while still at the last place: a short gap is not "here again".
    asks_early = (early < _ASKED_EARLY) & (records["precision"] == CLOCK) & (gaps < _OUTING)
    queries["instant"] = records["instant"] - np.where(asks_early, gaps, 0) * (1 - lead**3)

    # A stated position comes with a history that stops some visits earlier, or with none.
    stating = (states < _STATES_POSITION) & (gaps < _OUTING)
    queries["standing"] = np.where(stating, visits.records["place"][positions - 1], -1)
    forgotten = np.where(recall < 0.25, positions, rng.geometric(0.25, len(positions)))
    queries["end"] = np.maximum(positions - stating * forgotten, queries["begin"])
    return queries


def make_examples(crowd: Crowd, data: Dataset, queries: Array, revisits: bool, shortlist: int, width: int) -> Examples:
    """A query whose answer is not on its shortlist teaches nothing about ordering that list, and is left out."""
    examples = Examples(
        np.zeros((len(queries), width, len(CANDIDATE)), np.float32),
        np.zeros((len(queries), len(REQUEST)), np.float32),
        np.zeros((len(queries), width), np.float32),
        np.zeros((len(queries), width), np.int32),
        np.zeros((len(queries), 2), np.int64),
    )
    records, reviewed, written = data.visits.records, np.zeros(0, np.int64), None
    if data.text is not None and crowd.has_reviews:
        latest = queries["end"][:, None] - np.arange(1, MOST_WRITTEN + 1)
        reviewed = np.unique(latest[latest >= queries["begin"][:, None]])
        written = data.text.of_visits(records.take(reviewed))
    spans = np.searchsorted(reviewed, [np.maximum(queries["begin"], queries["end"] - MOST_WRITTEN), queries["end"]])
    made = _fill(
        *examples, crowd.arrays, crowd.regions, records, crowd.as_themes(written), spans, queries, revisits, shortlist
    )
    return Examples._make(array[:made] for array in examples)


@kernel
def _fill(
    candidates: Floats,
    request: Floats,
    inclusion: Floats,
    drawn: Ints,
    histories: Ints,
    crowd: CrowdArrays,
    regions: Regions,
    records: Records,
    written: Floats,
    spans: Ints,
    queries: Array,
    revisits: bool,
    shortlist: int,
) -> int:
    made = 0
    for number, query in enumerate(queries):
        history, answer = records[query["begin"] : query["end"]], query["answer"]
        x = y = z = NOWHERE
        if query["standing"] >= 0:
            x, y, z = point_of(crowd, query["standing"])  # type: ignore[assignment]
        situation = Situation(query["instant"], query["offset"], query["precision"], x, y, z)
        allowed = allowed_places(crowd.public, crowd.closed, history, revisits)
        listed, chances = likeliest(crowd, regions, history, situation, allowed, shortlist)
        places = _draw(listed, chances, answer, query["seed"], inclusion[made])
        if len(places) > 1:
            reviews = written[spans[0, number] : spans[1, number]]
            fill_signals(candidates[made, : len(places)], request[made], crowd, history, reviews, situation, places)
            for slot, place in enumerate(places):
                drawn[made, slot] = place
            histories[made, 0], histories[made, 1] = query["begin"], query["end"]
            made += 1
    return made


@step
def _draw(listed: Ints, chances: Floats, answer: int, seed: int, inclusion: Floats) -> Ints:
    """The answer and a priority sample of its negatives, in which the likelier ones are drawn more often."""
    priority, state, found = np.zeros(len(listed), np.float32), seed, -1
    for i, place in enumerate(listed):
        state = (state * 48271 + 1) % 2147483647  # seeding NumPy's generator would cost more than the whole draw
        found = i if place == answer else found
        priority[i] = (place != answer) * chances[i] ** 0.75 * 2147483647 / (state + 1)
    drawn = largest(priority, len(inclusion) if found >= 0 else 0)
    places = np.empty(min(len(drawn) + 1, len(inclusion)), np.int64)
    weakest, threshold = -1, 0.0
    if len(drawn) == len(inclusion):
        for i in drawn:
            if weakest < 0 or priority[i] < threshold:
                weakest, threshold = i, priority[i]
    places[0], filled = found, 1
    for i in drawn:
        if i != weakest:
            places[filled] = i
            filled += 1
    for slot, i in enumerate(places if found >= 0 else places[:0]):
        places[slot], inclusion[slot] = listed[i], min(1.0, chances[i] ** 0.75 / threshold) if threshold > 0 else 1.0
    return places
