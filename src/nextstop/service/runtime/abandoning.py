"""How a job in a helper process learns that its caller has gone. A worker sets a flag in memory that they share."""

from collections.abc import Callable
from typing import Any, TypeVar

from nextstop.service.runtime.processes import leave, settle

Result = TypeVar("Result")
_NICENESS = 5
_flags: Any = [False]  # one for each job that may run at a time
_slot = 0  # that of this process's job


class AbandonedError(Exception):
    """Nobody waits for the job any more."""


def begin(flags: Any) -> None:
    global _flags
    _flags = flags
    settle(leave, _NICENESS)


def run_in_slot(slot: int, job: Callable[..., Result], *arguments: Any) -> Result:
    global _slot
    _slot = slot
    return job(*arguments)


def stop_if_abandoned(*_: object) -> None:
    """Give it to long work as its `progress`."""
    if _flags[_slot]:
        raise AbandonedError
