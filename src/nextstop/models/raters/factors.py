"""Baselines that factorise the table of ratings, fitted by Surprise: `mf`, `svd`, `svdpp` and `nmf`.

Only the places' side is kept. A visitor's side is solved from the history at each request, so a new visitor, or a
rating given a moment ago, counts as it does for every other rater.
"""

from abc import abstractmethod
from types import ModuleType
from typing import Any, ClassVar

import numpy as np

from nextstop.core.arrays import Bundle, Floats, Ints
from nextstop.core.context import Context, Dataset
from nextstop.core.extras import import_extra
from nextstop.models.base import Rater, Run
from nextstop.signals.crowd import Crowd

LOOK_BACK = 100
_BIAS_PRIOR_STRENGTH, _FACTOR_PRIOR_STRENGTH = 3.0, 30.0  # the ridge on a visitor's bias and factors


class Factors(Rater):
    """Every table has a last row for places without ratings."""

    reads_text = False
    biased: ClassVar[bool] = True

    def __init__(self) -> None:
        self._arrays: Bundle = {}

    @abstractmethod
    def algorithm(self, surprise: ModuleType, mean: float, seed: int) -> Any: ...

    def fit(self, data: Dataset, run: Run) -> None:
        surprise = import_extra("surprise", "baselines")
        records = data.visits.records.compress(~np.isnan(data.visits.records["rating"]))
        columns = (records[name].tolist() for name in ("user", "place", "rating", "instant"))
        ratings = surprise.Dataset(surprise.Reader()).construct_trainset(list(zip(*columns, strict=True)))
        run.progress("Fitting stars", 0.0)
        fitted = self.algorithm(surprise, ratings.global_mean, int(run.seed)).fit(ratings)
        run.progress("Fitting stars", 1.0)
        rated = [ratings.to_raw_iid(place) for place in ratings.all_items()]

        def by_place(values: Floats, otherwise: float) -> Floats:
            table = np.full((len(data.places) + 1, *values.shape[1:]), otherwise, np.float32)
            table[rated] = values
            return table

        biases = np.asarray(fitted.bi) + ratings.global_mean if self.biased else np.zeros(len(rated))
        self._arrays = {
            "base": by_place(biases, ratings.global_mean),
            "factors": by_place(np.asarray(fitted.qi), 0),
            "usual_visitor": np.asarray(fitted.pu).mean(axis=0),
        }
        if not self.biased:  # the mean of the visitors' factors need not give the mean rating
            usual, factors = self._arrays["usual_visitor"], self._arrays["factors"]
            usual *= ratings.global_mean / (factors @ usual)[records["place"]].mean()
        if hasattr(fitted, "yj"):
            self._arrays["implicit"] = by_place(np.asarray(fitted.yj), 0)

    def save(self) -> Bundle:
        return self._arrays

    def load(self, arrays: Bundle) -> None:
        self._arrays = arrays

    def stars(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        history = context.history[~np.isnan(context.history["rating"])][-LOOK_BACK:]
        both, known = np.concatenate((history["place"], places)), len(history)
        base, factors = (self._arrays[name].take(both, axis=0, mode="clip") for name in ("base", "factors"))
        visitor = self._arrays["usual_visitor"]
        if known and "implicit" in self._arrays:
            visitor = (
                visitor + self._arrays["implicit"].take(both[:known], axis=0, mode="clip").sum(axis=0) / known**0.5
            )
        expected = base + factors @ visitor
        # Ridge regression in its dual form, which is as large as the history.
        likeness = factors @ factors[:known].T / _FACTOR_PRIOR_STRENGTH + self.biased / _BIAS_PRIOR_STRENGTH
        coefficients = np.linalg.solve(likeness[:known] + np.eye(known), history["rating"] - expected[:known])
        return np.clip(expected[known:] + likeness[known:] @ coefficients, 1, 5)


class Mf(Factors):
    """Without biases. It starts from the mean rating, or places with few ratings would stay near no stars."""

    biased = False

    def algorithm(self, surprise: ModuleType, mean: float, seed: int) -> Any:
        return surprise.SVD(10, biased=False, init_mean=(mean / 10) ** 0.5, init_std_dev=0.02, random_state=seed)


class Svd(Factors):
    def algorithm(self, surprise: ModuleType, mean: float, seed: int) -> Any:
        return surprise.SVD(random_state=seed)


class SvdPlusPlus(Factors):
    def algorithm(self, surprise: ModuleType, mean: float, seed: int) -> Any:
        return surprise.SVDpp(random_state=seed, cache_ratings=True)


class Nmf(Factors):
    biased = False

    def algorithm(self, surprise: ModuleType, mean: float, seed: int) -> Any:
        return surprise.NMF(random_state=seed)
