"""How every kernel is compiled: once, cached on disk, and without the GIL."""

from collections.abc import Callable
from typing import TypeVar, cast

import numba

Function = TypeVar("Function", bound=Callable[..., object])

_VECTOR_MATHS = {"reassoc", "contract", "arcp", "nsz"}  # not "nnan": a missing rating is NaN


def kernel(function: Function) -> Function:
    return cast(Function, numba.njit(cache=True, nogil=True, fastmath=_VECTOR_MATHS, error_model="numpy")(function))
