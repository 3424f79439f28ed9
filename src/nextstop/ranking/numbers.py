"""The check of a number in a request."""

from numbers import Integral, Real
from typing import Any

from nextstop.core.errors import RequestError


def check_number(value: Any, name: str, least: float, most: float, whole: bool = False) -> None:
    is_number: bool = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not is_number or not least <= value <= most:
        raise RequestError(f"`{name}` must be a {'whole ' * whole}number from {least} to {most:,}, not {value!r}.")
