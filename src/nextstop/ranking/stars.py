"""Asking a rater, and holding it to its contract."""

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.core.context import Context
from nextstop.core.errors import NextstopError, RequestError
from nextstop.models.base import Rater
from nextstop.signals.crowd import Crowd

NO_RATINGS = "This guide has no ratings, so it cannot tell stars. Import visits with a `rating` column."


def expected_stars(rater: Rater | None, crowd: Crowd, context: Context, places: Ints | list[int]) -> Floats:
    if rater is None:
        raise RequestError(NO_RATINGS)
    if not len(places):
        return np.zeros(0)
    places = np.asarray(places, np.int64)
    stars = np.asarray(rater.stars(crowd, context, places), np.float64)
    if stars.shape != places.shape or not 1 <= stars.min() <= stars.max() <= 5:
        raise NextstopError(f"{type(rater).__name__}.stars must give one number from 1 to 5 for each place.")
    return stars
