"""Learning what the operator's columns add to the network's scores: a conditional logit for each, in turn."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax

from nextstop.core.arrays import Floats, Ints
from nextstop.core.visits import Records
from nextstop.models.rankers.default.columns import RECENT_VISITS, Column, Values

_PRIOR_SPREAD = 0.5  # of an effect, in log odds


def fit_columns(values: Values, scores: Floats, places: Ints, histories: Ints, records: Records) -> list[Column]:
    """The columns that explain more than chance would, by the Bayesian information criterion.

    `scores` and `places` are examples × candidates, the place visited first. An example's row of `histories` holds the
    start and the end of its history in `records`.
    """
    recent = histories[:, 1:] - np.arange(1, RECENT_VISITS + 1)
    visited, present = records["place"][recent.clip(0)], recent >= histories[:, :1]
    kept = []
    for name, cells in values.items():
        column = Column.unfitted(name, cells)
        bins, width = column.bins(cells), len(column.effects)
        by_bin = np.zeros((len(places), width))
        np.add.at(by_bin, (np.arange(len(places))[:, None], bins[visited]), present)
        recent_visits = np.take_along_axis(by_bin, bins[places], axis=1)
        column, gain = _fit(column, scores, bins[places], recent_visits)
        if gain > width * np.log(len(scores)) / 2:
            kept.append(column)
            scores = scores + column.scores(bins[places], recent_visits)
    return kept


def _fit(column: Column, scores: Floats, bins: Ints, recent_visits: Floats) -> tuple[Column, float]:
    """Also gives the gain in log likelihood."""
    leaning, width = np.log1p(recent_visits) * (bins > 0), len(column.effects)

    def loss(weights: Floats) -> tuple[float, Floats]:
        chances = log_softmax(scores + weights[bins] + weights[-1] * leaning, axis=1)
        errors = np.exp(chances)
        errors[:, 0] -= 1
        slope = np.append(np.bincount(bins.ravel(), errors.ravel(), width), (errors * leaning).sum())
        return weights @ weights / (2 * _PRIOR_SPREAD**2) - chances[:, 0].sum(), slope + weights / _PRIOR_SPREAD**2

    start = np.zeros(width + 1)
    found = minimize(loss, start, jac=True, method="L-BFGS-B", options={"ftol": 1e-6})
    return column._replace(effects=found.x[:-1].tolist(), affinity=float(found.x[-1])), loss(start)[0] - found.fun
