"""The default rater: the place's mean and the visitor's generosity, corrected by a small network."""

import numpy as np

from nextstop.core.arrays import Bundle, Floats, Ints, frozen
from nextstop.core.context import Context, Dataset
from nextstop.models.base import Rater, Run
from nextstop.models.nn.layers import layer
from nextstop.models.raters.formulas import by_rule, tones_of
from nextstop.models.signal_names import Alignment, signal_names, without_names
from nextstop.signals.compiled import kernel
from nextstop.signals.crowd import Crowd
from nextstop.signals.opinions import OPINION, Known, opinion_signals
from nextstop.signals.reputation import REPUTATION

_NO_TONES = np.zeros(0, np.float32)
_NO_REPUTATIONS = frozen(np.zeros((0, REPUTATION), np.float32))


class MeansRater(Rater):
    """The rule alone. It answers in a guide that is not trained."""

    reads_text = holds_visitors = False

    def stars(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        return by_rule(_signals(crowd, context, places, _NO_REPUTATIONS, _NO_TONES)).clip(1, 5)


class DefaultRater(Rater):
    """It does without the tone of texts, or the network, where there was too little to learn them from."""

    holds_visitors = False

    def __init__(self) -> None:
        self._weights: Bundle = {}

    def fit(self, data: Dataset, run: Run) -> None:
        from nextstop.models.raters.default_fitting import fit_weights  # requests do without PyTorch

        self.load(fit_weights(data, run) | signal_names(opinion=OPINION))

    def save(self) -> Bundle:
        return self._weights | signal_names(opinion=OPINION)

    def load(self, arrays: Bundle) -> None:
        weights, opinion = without_names(arrays), Alignment.of(arrays, "opinion", OPINION)
        weights |= {name: opinion.apply(weights[name]) for name in ("low", "high", "layers.0") if name in weights}
        self._weights = {name: frozen(np.array(array, np.float32, order="C")) for name, array in weights.items()}

    def stars(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        weights, tones = self._weights, _NO_TONES
        if "tone" in weights and len(context.history) and (written := context.written) is not None:
            tones = tones_of(written, weights["tone"])
        signals = _signals(crowd, context, places, weights.get("reputation", _NO_REPUTATIONS), tones)
        if "layers.0" not in weights:
            return by_rule(signals).clip(1, 5)
        hidden = layer(_as_seen(signals, weights["low"], weights["high"]), weights["layers.0"], weights["biases.0"])
        hidden = layer(hidden, weights["layers.1"], weights["biases.1"])
        return _corrected(signals, hidden.dot(weights["layers.2"]), weights["biases.2"])


def _signals(crowd: Crowd, context: Context, places: Ints, reputation: Floats, tones: Floats) -> Floats:
    known = Known(crowd.facts["rating"], crowd.facts["visitors"], crowd.arrays.category, reputation)
    return opinion_signals(known, context.history, tones, places.astype(np.int64, copy=False))


@kernel
def _as_seen(signals: Floats, low: Floats, high: Floats) -> Floats:
    """A signal beyond any seen in training counts as the nearest one seen."""
    seen = np.empty_like(signals)
    for row in range(len(signals)):
        for column in range(len(low)):
            seen[row, column] = min(max(signals[row, column], low[column]), high[column])
    return seen


@kernel
def _corrected(signals: Floats, corrections: Floats, bias: Floats) -> Floats:
    stars = by_rule(signals)
    for row in range(len(stars)):
        stars[row] = min(max(stars[row] + (corrections[row, 0] + bias[0]), 1), 5)
    return stars
