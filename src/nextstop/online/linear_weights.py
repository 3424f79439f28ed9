"""The actor's linear part, as Bayesian logistic regression: a few hundred choices teach it, where a head needs more."""

from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from nextstop.core.arrays import Floats

PRIOR_STRENGTHS = (
    15,
    300,
)  # choices' worth of belief that the ranker is right, for visitors unlike its own and like them


class Belief(NamedTuple):
    """The log likelihood of the choices so far, as a quadratic in the slopes."""

    curvature: Floats
    gradient: Floats  # at zero

    @property
    def prior_strength(self) -> float:
        """The one that makes those choices likeliest."""
        sizes, directions = np.linalg.eigh(self.curvature)
        along = self.gradient @ directions
        return max(
            PRIOR_STRENGTHS,
            key=lambda prior_strength: (along**2 / (sizes + prior_strength) - np.log1p(sizes / prior_strength)).sum(),
        )

    @property
    def linear_weights(self) -> Floats:
        return np.linalg.solve(self._precision(self.prior_strength), self.gradient)

    def after(self, features: Floats, scores: Floats, worth: Floats) -> "Belief":
        """Features are choices × candidates × slopes, and candidate 0 was chosen. `scores` hold all but the slopes."""
        precision = self._precision(self._plus(features, scores, worth, self.linear_weights).prior_strength)
        flat = features.reshape(-1, features.shape[2])

        def loss(linear_weights: Floats) -> tuple[float, Floats]:
            chances = log_softmax(scores + (flat @ linear_weights).reshape(scores.shape), axis=1)
            misses = np.exp(chances)
            misses[:, 0] -= 1
            past = linear_weights @ (precision @ linear_weights / 2 - self.gradient)
            gradient = precision @ linear_weights - self.gradient + (worth[:, None] * misses).ravel() @ flat
            return past - worth @ chances[:, 0], gradient

        best = minimize(loss, self.linear_weights, jac=True, method="L-BFGS-B", options={"maxiter": 100}).x
        return self._plus(features, scores, worth, best)

    def _plus(self, features: Floats, scores: Floats, worth: Floats, linear_weights: Floats) -> "Belief":
        """With the quadratic that touches these choices' log likelihood at `linear_weights`."""
        chances = softmax(scores + features @ linear_weights, axis=1)
        unusual = features - chances[:, None] @ features
        gradient = worth @ unusual[:, 0]
        unusual *= np.sqrt(worth[:, None] * chances)[..., None]
        flat = unusual.reshape(-1, len(linear_weights))
        curvature = flat.T @ flat
        return Belief(self.curvature + curvature, self.gradient + gradient + curvature @ linear_weights)

    def _precision(self, prior_strength: float) -> Floats:
        return self.curvature + prior_strength * np.eye(len(self.gradient))
