"""Names for the kinds of array that cross package borders."""

from collections.abc import Iterable
from typing import Any, TypeAlias, TypeVar

import numpy as np
from numpy.typing import NDArray

Array: TypeAlias = NDArray[Any]
Ints: TypeAlias = NDArray[np.integer[Any]]
Floats: TypeAlias = NDArray[np.floating[Any]]
Mask: TypeAlias = NDArray[np.bool_]
Bundle: TypeAlias = dict[str, Array]

AnyArray = TypeVar("AnyArray", bound=Array)


def frozen(array: AnyArray) -> AnyArray:
    """Mark an array read-only, like a mapped file's, so that Numba compiles one version of a kernel for both."""
    array.flags.writeable = False
    return array


def opens_run(values: Ints) -> Mask:
    """Whether each value differs from the one before it."""
    opens = np.ones(len(values), bool)
    opens[1:] = values[1:] != values[:-1]
    return opens


def steps_in_runs(values: Ints) -> Ints:
    """For each value, how many equal ones stand straight before it."""
    position = np.arange(len(values))
    return position - np.maximum.accumulate(position * opens_run(values))


def distinct(ascending: Ints) -> Ints:
    """Of sorted values, which `np.unique` would sort or hash again."""
    return ascending[opens_run(ascending)]


def or_none(values: Floats) -> list[float | None]:
    """As a list, with None for NaN."""
    return [value if value == value else None for value in values.tolist()]


def nested(prefix: str, bundle: Bundle) -> Bundle:
    return {f"{prefix}.{name}": array for name, array in bundle.items()}


def within(prefix: str, bundle: Bundle) -> Bundle:
    """Undo `nested`."""
    return {name.removeprefix(f"{prefix}."): array for name, array in bundle.items() if name.startswith(f"{prefix}.")}


def packed_names(names: Iterable[str]) -> Array:
    """Names without spaces, as an array that can be stored beside what they name."""
    return np.frombuffer(" ".join(names).encode(), np.uint8)


def unpacked_names(packed: Array) -> list[str]:
    return packed.tobytes().decode().split()
