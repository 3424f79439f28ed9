"""The default rater: the place's mean and the visitor's generosity, corrected by a small network."""

import numpy as np

from nextstop.core.arrays import Bundle, Floats, Ints, frozen
from nextstop.core.context import Context, Dataset
from nextstop.models.base import Rater, Run
from nextstop.signals.compiled import kernel
from nextstop.signals.crowd import Crowd
from nextstop.signals.opinions import GENEROSITY, WIDTH, Known, opinion_signals
from nextstop.signals.reputation import REPUTATION

_NO_TONES = np.zeros(0, np.float32)


class MeansRater(Rater):
    """The rule alone, which is a network without hidden units. It answers in a guide that is not trained."""

    reads_text = False

    def __init__(self) -> None:
        shapes = {
            "reputation": (0, REPUTATION),
            "tone": (0,),
            "first": (WIDTH + 1, 0),
            "second": (1,),
            "range": (2, WIDTH),
        }
        self._weights: Bundle = {name: frozen(np.zeros(shape, np.float32)) for name, shape in shapes.items()}

    def stars(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        weights, facts, tones = self._weights, crowd.facts, _NO_TONES
        if len(weights["tone"]) and len(context.history) and (written := context.written) is not None:
            tones = tones_of(written, weights["tone"])
        known = Known(facts["rating"], facts["visitors"], crowd.arrays.category, weights["reputation"])
        signals = opinion_signals(known, context.history, tones, places.astype(np.int64, copy=False))
        return expected_stars(signals, weights["range"], weights["first"], weights["second"])


class DefaultRater(MeansRater):
    reads_text = True

    def fit(self, data: Dataset, run: Run) -> None:
        from nextstop.models.default_rater_fitting import fit_weights  # requests do without PyTorch

        self.load(self._weights | fit_weights(data, run))

    def save(self) -> Bundle:
        return self._weights

    def load(self, arrays: Bundle) -> None:
        self._weights = {name: frozen(np.array(array, np.float32, order="C")) for name, array in arrays.items()}


@kernel
def tones_of(vectors: Floats, tone: Floats) -> Floats:
    """The rating that each text suggests; NaN for no text. The last of `tone` is the intercept."""
    tones = np.empty(len(vectors), np.float32)
    for index in range(len(vectors)):
        total = length = np.float32(0)
        for dimension in range(vectors.shape[1]):
            total += vectors[index, dimension] * tone[dimension]
            length += abs(vectors[index, dimension])
        tones[index] = total + tone[-1] if length > 0 else np.nan
    return tones


@kernel
def expected_stars(signals: Floats, bounds: Floats, first: Floats, second: Floats) -> Floats:
    """Each layer's last row is its bias. A signal beyond any seen in training counts as the nearest one seen."""
    stars, hidden = np.empty(len(signals)), np.empty(first.shape[1], np.float32)
    for index, row in enumerate(signals):
        for unit in range(len(hidden)):
            hidden[unit] = first[WIDTH, unit]
        for column in range(WIDTH):
            value = min(max(row[column], bounds[0, column]), bounds[1, column])
            for unit in range(len(hidden)):
                hidden[unit] += value * first[column, unit]
        correction = second[-1]
        for unit in range(len(hidden)):
            correction += max(hidden[unit], np.float32(0)) * second[unit]
        stars[index] = min(max(row[0] + row[GENEROSITY] + correction, 1), 5)
    return stars
