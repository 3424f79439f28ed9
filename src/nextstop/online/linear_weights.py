"""The actor's linear part, as Bayesian logistic regression: a few hundred choices teach it, where a head needs more."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from nextstop.core.arrays import Floats

DOUBTS = 15, 300  # choices' worth of belief that the ranker is right, for visitors unlike its own and like them


class Belief(NamedTuple):
    """The log likelihood of the choices so far, as a quadratic in the slopes."""

    curvature: Floats
    gradient: Floats  # at zero

    @property
    def doubt(self) -> float:
        """The one that makes those choices likeliest."""
        sizes, directions = np.linalg.eigh(self.curvature)
        along = self.gradient @ directions
        return max(DOUBTS, key=lambda doubt: (along**2 / (sizes + doubt) - np.log1p(sizes / doubt)).sum())

    @property
    def slopes(self) -> Floats:
        return np.linalg.solve(self._precision(self.doubt), self.gradient)

    def after(self, features: Floats, scores: Floats, worth: Floats) -> "Belief":
        """Features are choices × candidates × slopes, and candidate 0 was chosen. `scores` hold all but the slopes."""
        precision = self._precision(self._plus(features, scores, worth, self.slopes).doubt)
        flat = features.reshape(-1, features.shape[2])

        def loss(slopes: Floats) -> tuple[float, Floats]:
            chances = log_softmax(scores + (flat @ slopes).reshape(scores.shape), axis=1)
            misses = np.exp(chances)
            misses[:, 0] -= 1
            past = slopes @ (precision @ slopes / 2 - self.gradient)
            gradient = precision @ slopes - self.gradient + (worth[:, None] * misses).ravel() @ flat
            return past - worth @ chances[:, 0], gradient

        best = minimize(loss, self.slopes, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
        return self._plus(features, scores, worth, best)

    def _plus(self, features: Floats, scores: Floats, worth: Floats, slopes: Floats) -> "Belief":
        """With the quadratic that touches these choices' log likelihood at `slopes`."""
        chances = softmax(scores + features @ slopes, axis=1)
        unusual = features - chances[:, None] @ features
        gradient = worth @ unusual[:, 0]
        unusual *= np.sqrt(worth[:, None] * chances)[..., None]
        flat = unusual.reshape(-1, len(slopes))
        curvature = flat.T @ flat
        return Belief(self.curvature + curvature, self.gradient + gradient + curvature @ slopes)

    def _precision(self, doubt: float) -> Floats:
        return self.curvature + doubt * np.eye(len(self.gradient))
