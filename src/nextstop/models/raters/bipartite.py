"""`bipartite`: weighted projection of the graph of visitors and places.

A visitor's weight flows to their places in proportion to their ratings, and on to those places' other visitors in the
same way. The stars expected are the visitor's mean, plus how far above their own means those others rated the place.
"""

import numpy as np
from scipy.sparse import csr_array, vstack

from nextstop.core.arrays import Bundle, Floats, Ints
from nextstop.core.context import Context, Dataset
from nextstop.models.base import Rater, Run
from nextstop.signals.crowd import Crowd

LOOK_BACK = 200  # of each visitor's ratings
MOST_LINKS = 500  # from each place
_BLOCK = 500


class Bipartite(Rater):
    """The other visitors are summed out in fitting, which leaves links from place to place."""

    reads_text = False

    def __init__(self) -> None:
        self._links = csr_array((0, 0))

    def fit(self, data: Dataset, run: Run) -> None:
        rated = data.visits.where(~np.isnan(data.visits.records["rating"]))
        records = rated.records.compress(np.diff(rated.starts)[rated.records["user"]] - rated.steps <= LOOK_BACK)
        user, place, stars = (np.ascontiguousarray(records[name]) for name in ("user", "place", "rating"))
        size = len(data.places)
        above_mean = stars - np.bincount(user, stars)[user] / np.bincount(user)[user]
        to_visitors = csr_array((stars / np.bincount(place, stars)[place], (place, user)), (size, rated.users))
        opinions = csr_array((above_mean, (user, place)), (rated.users, size))
        blocks = []
        for start in range(0, size, _BLOCK):
            run.progress("Fitting stars", start / size)
            blocks.append(_strongest(to_visitors[start : start + _BLOCK] @ opinions))
        run.progress("Fitting stars", 1.0)
        self._links = vstack(blocks, format="csr")

    def save(self) -> Bundle:
        return {"weights": self._links.data, "to": self._links.indices, "starts": self._links.indptr}

    def load(self, arrays: Bundle) -> None:
        size = len(arrays["starts"]) - 1
        self._links = csr_array((arrays["weights"], arrays["to"], arrays["starts"]), (size, size))

    def stars(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        history = context.history[~np.isnan(context.history["rating"])][-LOOK_BACK:]
        if not len(history):  # nothing flows from a visitor without ratings
            return np.clip(crowd.facts["rating"][places], 1, 5)
        stars, known = history["rating"], history["place"] < self._links.shape[0]
        shifts = (stars[known] / stars.sum()) @ self._links[history["place"][known]]
        return np.clip(stars.mean() + np.append(shifts, 0).take(places, mode="clip"), 1, 5)


def _strongest(links: csr_array) -> csr_array:
    for row in np.flatnonzero(np.diff(links.indptr) > MOST_LINKS):
        weights = links.data[links.indptr[row] : links.indptr[row + 1]]
        weights[np.argsort(np.abs(weights))[:-MOST_LINKS]] = 0
    links.eliminate_zeros()
    return links
