"""All that one worker holds between requests."""

import asyncio
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from functools import partial
from multiprocessing import active_children
from typing import TypeVar

from nextstop.core.errors import UnavailableError
from nextstop.service.http.keys import Keys
from nextstop.service.http.limits import Rates
from nextstop.service.runtime.counters import Counters
from nextstop.service.runtime.erasures import ErasureQueue, rewrite_guide
from nextstop.service.runtime.process_pool import ProcessPool
from nextstop.service.served import Served, open_for_serving, warm_up
from nextstop.service.settings import ServiceSettings

Result = TypeVar("Result")
_WRITERS, _MOST_WRITES = 32, 1_000  # those that write at once share a commit
_READERS = 2  # one works while the other waits for the database; more mostly fight over Python's lock
_PLANS_AT_ONCE = 2  # so that a short plan need not wait for a long one


class Service:
    def __init__(self, settings: ServiceSettings, keys: dict[str, str], counters: Counters, worker: int) -> None:
        self.settings, self.counters, self.worker = settings, counters, worker
        self.guides = {
            name: Served(name, number, open_for_serving(folder, settings), Keys(name, keys[name]))
            for number, (name, folder) in enumerate(settings.folders().items())
        }
        for served in self.guides.values():
            warm_up(served.guide)
        self._writers = ThreadPoolExecutor(_WRITERS, "writer")
        self._writes = 0
        self._readers = ThreadPoolExecutor(_READERS, "reader") if settings.database_url else None
        self.endpoints = {"other": 0}  # the counters's rows, by the endpoint's name
        self.rates = Rates(settings.rate_factor)
        self.plans = ProcessPool("plans", _PLANS_AT_ONCE, drops_abandoned=True)
        self.changes = ProcessPool("changes", 1)
        self._erasing = ProcessPool("erasures", 1)  # so that the operator's changes do not queue behind them
        self.erasures = {
            name: ErasureQueue(partial(self._erasing.run, None, rewrite_guide, served.guide.path, settings.database))
            for name, served in self.guides.items()
        }

    async def quickly(self, read: Callable[[], Result]) -> Result:
        """On the event loop, unless the log is on a server, which the loop must not wait for."""
        return await _run(self._readers, read) if self._readers else read()

    async def writing(self, write: Callable[[], Result]) -> Result:
        """In threads of their own, so that writes which wait for a slow disk leave the others to lists."""
        if self._writes >= _MOST_WRITES:
            raise UnavailableError(f"{_MOST_WRITES:,} writes are waiting for the event log.")
        self._writes += 1
        try:
            return await _run(self._writers, write)
        finally:
            self._writes -= 1

    def close(self) -> None:
        for served in self.guides.values():
            served.guide.close()
        for child in active_children():  # no request waits for them any more
            child.kill()
        for pool in (self.plans, self.changes, self._erasing):
            pool.close()


def _run(threads: ThreadPoolExecutor, work: Callable[[], Result]) -> asyncio.Future[Result]:
    return asyncio.get_running_loop().run_in_executor(threads, copy_context().run, work)
