"""What each place is about, from its own text and its reviews, as a short vector; and a visitor's taste in those."""

import numpy as np
from scipy import sparse

from nextstop.core.arrays import Array, Bundle, Floats, Ints
from nextstop.core.text_vectors import NO_TEXT, TextVectors, unit
from nextstop.core.visits import Records, Visits
from nextstop.signals.compiled import kernel
from nextstop.signals.crowd import CrowdArrays
from nextstop.signals.situation import heaviest

DIMENSIONS = 32
REVIEWS_PER_PLACE = 50  # the latest
_DOUBT = 2  # reviews at which they count half as much as they can
_SAMPLE = 4000  # places from which the main directions are found


def find_themes(of_places: Floats, text: TextVectors | None, visits: Visits) -> Bundle:
    """`of_places` holds each place's own text as a centred unit vector."""
    size, width = of_places.shape
    content, usual_review = of_places, np.zeros(width, np.float32)
    if text is not None and (reviews := _latest_reviews(text, visits, size)).nnz:
        used = np.unique(reviews.indices)
        sums, counts = reviews[:, used] @ text.vectors.take(used), reviews.sum(axis=1)[:, None]
        usual_review = sums.sum(axis=0) / counts.sum()
        content = of_places + 1.5 * counts / (counts + _DOUBT) * unit(sums - counts * usual_review)
    sample = content[:: max(1, size // _SAMPLE)]
    basis = np.linalg.eigh(sample.T @ sample).eigenvectors[:, -DIMENSIONS:]
    arrays = {"themes": unit(content @ basis), "theme_basis": basis, "usual_review": usual_review @ basis}
    return {name: array.astype(np.float32) for name, array in arrays.items()}


def _latest_reviews(text: TextVectors, visits: Visits, places: int) -> sparse.csr_array:
    """Places × texts."""
    newest_first = visits.time_order[::-1]
    texts, place = text.review_indices(visits.records)[newest_first], visits.records["place"][newest_first]
    texts, place = texts[texts != NO_TEXT], place[texts != NO_TEXT]
    order = np.argsort(place, kind="stable")
    kept = order[np.arange(len(order)) - np.searchsorted(place[order], place[order]) < REVIEWS_PER_PLACE]
    return sparse.csr_array((np.ones(len(kept), np.float32), (place[kept], texts[kept])), (places, len(text.texts)))


@kernel
def _dot(a: Floats, b: Floats) -> np.float32:
    total = np.float32(0)
    for i in range(len(a)):
        total += a[i] * b[i]
    return total


@kernel
def add_themes(
    rows: Array, places: Ints, crowd: CrowdArrays, history: Records, written: Floats, known: Ints, weights: Floats
) -> None:
    """`written` holds the reviews of the last visits, in the space of the themes. Cosines are raised by 1."""
    themes = crowd.themes
    liked, said = np.zeros(themes.shape[1], np.float32), np.zeros(themes.shape[1], np.float32)
    for steps in range(min(len(history), 100)):
        visit = history[-1 - steps]
        weight = (1.0 if np.isnan(visit["rating"]) else (visit["rating"] - 2.5) / 2) / (1 + steps / 30)
        for d in range(len(liked)):
            liked[d] += weight * themes[visit["place"], d]
        if steps < len(written) and _dot(written[-1 - steps], written[-1 - steps]) > 0:
            for d in range(len(said)):
                said[d] += weight * (written[-1 - steps, d] - crowd.usual_review[d])
    liked_scale, said_scale = 1 / np.sqrt(_dot(liked, liked) + 0.5), 1 / np.sqrt(_dot(said, said) + 0.1)
    favourites, _ = heaviest(known, weights, 12)
    for slot, place in enumerate(places):
        row, theme = rows[slot], themes[place]
        row["theme_liked"] = 1 + liked_scale * _dot(liked, theme)
        row["theme_written"] = 1 + said_scale * _dot(said, theme)
        row["theme_of_last"] = max(0, 1 + _dot(themes[known[0]], theme))
        for favourite in favourites:
            if favourite != place:
                row["theme_best"] = max(row["theme_best"], _dot(themes[favourite], theme))
