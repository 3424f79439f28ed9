"""Values on their way to other processes. One that many tasks read is packed once, and opened once by each worker."""

import mmap
import pickle
import tempfile
import weakref
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property, lru_cache
from pathlib import Path
from typing import Any, Protocol, Self

import cloudpickle  # unlike pickle, it can carry a class that was defined in a script or a notebook

_ALIGNMENT = 64


class Payload(Protocol):
    @property
    def value(self) -> Any: ...


class Sealed:
    """For any machine: the value travels whole."""

    def __init__(self, packed: bytes) -> None:
        self.packed = packed

    @classmethod
    def of(cls, value: object) -> Self:
        return cls(cloudpickle.dumps(value))

    def __reduce__(self) -> tuple[type[Self], tuple[bytes]]:
        return type(self), (self.packed,)

    @cached_property
    def value(self) -> Any:
        return pickle.loads(self.packed)


@dataclass(frozen=True)
class Mapped:
    """For this machine: the value lies in a file, and all workers share one copy of its arrays."""

    file: str
    spans: tuple[tuple[int, int], ...]  # of the pickle, then of each array

    @classmethod
    def of(cls, value: object, folder: Path) -> Self:
        arrays: list[pickle.PickleBuffer] = []
        packed, spans = cloudpickle.dumps(value, buffer_callback=arrays.append), []
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as file:
            for piece in (packed, *(array.raw() for array in arrays)):
                file.write(bytes(-file.tell() % _ALIGNMENT))
                start = file.tell()
                spans.append((start, start + file.write(piece)))
        payload = cls(file.name, tuple(spans))
        weakref.finalize(payload, _remove, Path(file.name))  # an executor holds a task's arguments until it is done
        return payload

    @property
    def value(self) -> Any:
        return _open_mapped(self)


def _remove(file: Path) -> None:
    with suppress(OSError):  # it went with its folder, or on Windows is still mapped
        file.unlink()


@lru_cache(maxsize=1)
def _open_mapped(payload: Mapped) -> Any:
    with Path(payload.file).open("rb") as file:
        # Copied on writing, so that an array that was writable still is.
        whole = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
    packed, *arrays = (whole[start:end] for start, end in payload.spans)
    return pickle.loads(packed, buffers=arrays)
