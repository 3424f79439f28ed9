"""How every kernel is compiled: once, cached on disk, and without the GIL."""

from collections.abc import Callable
from pathlib import Path
from typing import TypeVar, cast
from zlib import crc32

import numba

Function = TypeVar("Function", bound=Callable[..., object])

_VECTOR_MATHS = {"reassoc", "contract", "arcp", "nsz"}  # not "nnan": a missing rating is NaN
_SOURCE = crc32(b"".join(file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py"))))


def kernel(function: Function) -> Function:
    # Numba notices changes to a kernel's own file only, and would keep stale copies of the kernels that it calls.
    function.__qualname__ += f"_{_SOURCE:08x}"
    return cast(Function, numba.njit(cache=True, nogil=True, fastmath=_VECTOR_MATHS, error_model="numpy")(function))
