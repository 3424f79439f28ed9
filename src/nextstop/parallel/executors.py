"""Who can do batch work: processes on this machine, a Dask cluster, or any other `Executor`."""

from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from typing import Any, TypeAlias

from nextstop.core.errors import NextstopError

Cluster: TypeAlias = str | Executor | None


class ClusterError(NextstopError):
    """A cluster cannot be reached, or cannot do the work."""


@dataclass(frozen=True)
class TaskExecutor:
    executor: Executor
    deliver: Callable[[object], Any]  # makes of a value an argument that reaches tasks as its `Payload`
    size: Callable[[], int]  # how many tasks it can take at once just now; raises if it has no workers


@cache
def own_version() -> str:
    return version("nextstop")


def check_version(who: str, found: object, wanted: str) -> None:
    if found != wanted:
        has = f"runs nextstop {found}" if isinstance(found, str) else "does not have nextstop"
        raise ClusterError(f"{who} {has}, and this is {wanted}. Install the same version there.")
