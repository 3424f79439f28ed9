"""Checks of numbers: one in a request, and the scores that a model gives."""

from numbers import Integral, Real
from typing import Any

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.core.errors import NextstopError, RequestError


def check_number(value: Any, name: str, least: float, most: float, whole: bool = False) -> None:
    is_number: bool = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not is_number or not least <= value <= most:
        raise RequestError(f"`{name}` must be a {'whole ' * whole}number from {least} to {most:,}, not {value!r}.")


def checked_scores(model: object, given: Floats, places: Ints) -> Floats:
    scores = np.asarray(given, np.float64)
    if scores.shape != places.shape or not np.isfinite(scores).all():
        raise NextstopError(f"{type(model).__name__}.score must give one finite number for each place.")
    return scores
