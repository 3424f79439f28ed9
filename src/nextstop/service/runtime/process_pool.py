"""Long jobs, done in processes beside a worker. In a thread they would hold the interpreter's lock against lists."""

import asyncio
from collections import Counter
from collections.abc import Callable, Hashable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import nullcontext, suppress
from typing import Any, TypeVar
from weakref import WeakValueDictionary

from fastapi import HTTPException

from nextstop.service.runtime.processes import SPAWN, leave, settle

Result = TypeVar("Result")
MOST_WAITING, MOST_FOR_ONE = 32, 4
_NICENESS = 5
_SOON = {"Retry-After": "2"}


class ProcessPool:
    """Processes are started when first needed."""

    def __init__(self, what: str, processes: int) -> None:
        self._what, self._processes = what, processes
        self._pool: ProcessPoolExecutor | None = None
        self._warming: Future[object] | None = None
        self._waiting: Counter[Hashable] = Counter()
        self._turns: WeakValueDictionary[Hashable, asyncio.Lock] = WeakValueDictionary()

    def warm(self, job: Callable[..., object], *arguments: Any) -> None:
        """Unless one has started, start a process with a job whose outcome nobody needs."""
        if self._pool is None:
            self._warming = self._started().submit(job, *arguments)

    async def run(self, asker: Hashable | None, job: Callable[..., Result], *arguments: Any) -> Result:
        """An `asker` has one job running at a time. The operator, who is None, has a queue that no one else fills."""
        if asker is not None and self._waiting[asker] >= MOST_FOR_ONE:
            raise HTTPException(429, f"You have {MOST_FOR_ONE} {self._what} under way. Wait for one to end.", _SOON)
        if (self._waiting[None] if asker is None else self._waiting.total()) >= MOST_WAITING:
            raise HTTPException(429, f"Too many {self._what} are waiting. Try again in a moment.", _SOON)
        self._waiting[asker] += 1
        try:
            async with nullcontext() if asker is None else self._turns.setdefault(asker, asyncio.Lock()):
                try:
                    return await self._submitted(job, arguments)
                except BrokenExecutor:  # a process was killed, perhaps long ago; every job can be done twice
                    return await self._submitted(job, arguments)
        except BrokenExecutor:
            raise HTTPException(503, f"The process for {self._what} was killed. Try again.", _SOON) from None
        finally:
            self._waiting -= Counter([asker])

    async def _submitted(self, job: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
        if self._warming and not self._warming.done():  # sooner than starting a second process
            with suppress(Exception):
                await asyncio.wrap_future(self._warming)
        pool = self._started()
        try:
            return await asyncio.wrap_future(pool.submit(job, *arguments))
        except BrokenExecutor:
            if self._pool is pool:
                self._pool = None
            raise

    def _started(self) -> ProcessPoolExecutor:
        self._pool = self._pool or ProcessPoolExecutor(self._processes, SPAWN, settle, (leave, _NICENESS))
        return self._pool

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)
