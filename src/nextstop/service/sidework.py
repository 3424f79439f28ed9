"""Long jobs, done in processes beside a worker. In a thread they would hold the interpreter's lock against lists."""

import asyncio
from collections import Counter
from collections.abc import Callable, Hashable
from concurrent.futures import BrokenExecutor, ProcessPoolExecutor
from typing import Any, TypeVar

from fastapi import HTTPException

from nextstop.service.processes import SPAWN, leave, settle

Result = TypeVar("Result")
MOST_WAITING, MOST_FOR_ONE = 32, 4
_NICENESS = 5
_SOON = {"Retry-After": "2"}


class Sidework:
    """Processes are started when first needed."""

    def __init__(self, what: str, processes: int) -> None:
        self._what, self._processes = what, processes
        self._pool: ProcessPoolExecutor | None = None
        self._waiting: Counter[Hashable] = Counter()

    async def run(self, asker: Hashable | None, job: Callable[..., Result], *arguments: Any) -> Result:
        """No `asker` but the operator, who is None, can fill the queue alone."""
        if asker is not None and self._waiting[asker] >= MOST_FOR_ONE:
            raise HTTPException(429, f"You have {MOST_FOR_ONE} {self._what} under way. Wait for one to end.", _SOON)
        if self._waiting.total() >= MOST_WAITING:
            raise HTTPException(429, f"Too many {self._what} are waiting. Try again in a moment.", _SOON)
        self._waiting[asker] += 1
        try:
            try:
                return await self._submitted(job, arguments)
            except BrokenExecutor:  # a process was killed, perhaps long ago; every job can be done twice
                return await self._submitted(job, arguments)
        except BrokenExecutor:
            raise HTTPException(503, f"The process for {self._what} was killed. Try again.", _SOON) from None
        finally:
            self._waiting -= Counter([asker])

    async def _submitted(self, job: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
        pool = self._pool = self._pool or ProcessPoolExecutor(self._processes, SPAWN, settle, (leave, _NICENESS))
        try:
            return await asyncio.wrap_future(pool.submit(job, *arguments))
        except BrokenExecutor:
            if self._pool is pool:
                self._pool = None
            raise

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(wait=False, cancel_futures=True)
