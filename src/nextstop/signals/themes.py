"""What each place is about, from its own text and its reviews, as a short vector; and a visitor's taste in those."""

import numpy as np

from nextstop.core.arrays import Array, Bundle, Floats, Ints, Mask, steps_in_runs
from nextstop.core.text_vectors import NO_TEXT, TextVectors, blocks_of, unit
from nextstop.core.visits import Records, Visits
from nextstop.signals.compiled import step
from nextstop.signals.crowd import CrowdArrays
from nextstop.signals.situation import heaviest

DIMENSIONS = 32
WRITERS_IN_A_GROUP = 4
REVIEWS_PER_PLACE = 12 * WRITERS_IN_A_GROUP  # the latest
_PRIOR_STRENGTH = 2  # reviews at which they count half as much as they can
_SAMPLE = 4000  # places from which the main directions are found


def find_themes(of_places: Floats, text: TextVectors | None, reviewed: Records) -> Bundle:
    """`of_places` holds each place's own text as a centred unit vector."""
    size, width = of_places.shape
    content, usual_review = of_places, np.zeros(width, np.float32)
    if text is not None and len(reviewed):
        from nextstop.text.pooling import review_sums  # requests do without SciPy

        content, counts = review_sums(text, reviewed["place"], text.review_indices(reviewed), size)
        usual_review = content.sum(axis=0) / counts.sum()
        for sums, count, own in zip(*map(blocks_of, (content, counts, of_places)), strict=True):
            sums[:] = own + 1.5 * count / (count + _PRIOR_STRENGTH) * unit(sums - count * usual_review)
    sample = content[:: max(1, size // _SAMPLE)]
    basis = np.linalg.eigh(sample.T @ sample).eigenvectors[:, -DIMENSIONS:]
    arrays = {"themes": unit(content @ basis), "theme_basis": basis, "usual_review": usual_review @ basis}
    return {name: array.astype(np.float32) for name, array in arrays.items()}


def latest_reviewed(text: TextVectors | None, visits: Visits) -> Records:
    """The visits whose reviews go into themes."""
    if text is None:
        return visits.records[:0]
    return visits.records.take(visits.latest_by_place(shared_reviews(text, visits), REVIEWS_PER_PLACE))


def shared_reviews(text: TextVectors, visits: Visits) -> Mask:
    """The records whose text may shape other people's scores: a writer's first on a place, in whole groups of writers.

    So no score moves with one person's text, and comparing scores before and after does not tell what they wrote.
    """
    records = visits.records
    written = np.flatnonzero(text.review_indices(records) != NO_TEXT)
    pairs = records["user"][written].astype(np.int64) << 32 | records["place"][written]
    firsts = written[np.unique(pairs, return_index=True)[1]]
    arrival = text.keys[records["row"][firsts]]  # not their time, by which a backdated review would jump the queue
    firsts = firsts[np.lexsort((arrival, records["place"][firsts]))]
    place, shared = records["place"][firsts], np.zeros(len(visits), bool)
    shared[firsts] = steps_in_runs(place) < np.bincount(place)[place] // WRITERS_IN_A_GROUP * WRITERS_IN_A_GROUP
    return shared


@step
def add_themes(
    rows: Array, places: Ints, crowd: CrowdArrays, history: Records, written: Floats, known: Ints, weights: Floats
) -> None:
    """`written` holds the reviews of the last visits, as themes. Cosines are raised by 1."""
    themes, width = crowd.themes, crowd.themes.shape[1]
    liked, said, across = (
        np.zeros(width, np.float32),
        np.zeros(width, np.float32),
        np.empty((width, len(places)), np.float32),
    )
    for slot, place in enumerate(places):
        for d in range(width):
            across[d, slot] = themes[place, d]
    for steps in range(min(len(history), 100)):
        visit = history[-1 - steps]
        weight = np.float32((1.0 if np.isnan(visit["rating"]) else (visit["rating"] - 2.5) / 2) / (1 + steps / 30))
        for d in range(width):
            liked[d] += weight * themes[visit["place"], d]
        if steps < len(written) and written[-1 - steps, 0] != 0:
            for d in range(width):
                said[d] += weight * (written[-1 - steps, d] - crowd.usual_review[d])
    to_liked, to_said = _cosines(liked, across, 0.5), _cosines(said, across, 0.1)
    to_last = _cosines(themes[known[0]], across, 0.01)
    for slot in range(len(places)):
        row = rows[slot]
        row["theme_liked"], row["theme_written"] = 1 + to_liked[slot], 1 + to_said[slot]
        row["theme_of_last"] = 1 + to_last[slot]
    for favourite in heaviest(known, weights, 8)[0]:
        for slot, cosine in enumerate(_cosines(themes[favourite], across, 0.01)):
            if places[slot] != favourite:
                rows[slot]["theme_best"] = max(rows[slot]["theme_best"], cosine)


@step
def _cosines(vector: Floats, across: Floats, prior_strength: float) -> Floats:
    """To each column of `across`. Doubt draws those of a short vector, made from little, toward 0."""
    cosines, squared = np.zeros(across.shape[1], np.float32), prior_strength
    for value in vector:
        squared += value * value
    for d in range(len(vector)):
        weight = np.float32(vector[d] / np.sqrt(squared))
        for slot in range(len(cosines)):
            cosines[slot] += weight * across[d, slot]
    return cosines
