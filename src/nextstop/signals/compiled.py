"""How every kernel is compiled: once, cached on disk, and without the GIL.

There is no `fastmath`: it rounds differently in fresh and in cached code, so one seed would give two models.
Sums of floats therefore do not vectorise, and hot loops run across candidates instead.
"""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast
from zlib import crc32

import numba
from numba.extending import register_jitable

Function = TypeVar("Function", bound=Callable[..., object])

_SOURCE = crc32(b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))))


def kernel(function: Function) -> Function:
    """A compiled function that Python calls."""
    # Numba notices changes to a kernel's own file only, and would keep stale copies of the kernels that it calls.
    function.__qualname__ += f"_{_SOURCE:08x}"
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


def step(function: Function) -> Function:
    """A function for kernels to call. Without an entry from Python it compiles in half the time."""
    return register_jitable(error_model="numpy", no_cfunc_wrapper=True)(function)
