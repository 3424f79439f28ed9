"""Long jobs, done in processes beside a worker. In a thread they would hold the interpreter's lock against lists."""

import asyncio
from collections.abc import Awaitable, Callable, Hashable
from concurrent.futures import BrokenExecutor, Future, ProcessPoolExecutor
from contextlib import suppress
from dataclasses import dataclass, field
from itertools import count
from typing import Any, NamedTuple, TypeVar

from fastapi import HTTPException

from nextstop.service.runtime import abandoning
from nextstop.service.runtime.processes import SPAWN

Result = TypeVar("Result")
MOST_WAITING, MOST_FOR_AN_ADDRESS, MOST_FOR_ONE = 128, 32, 4
_SOON = {"Retry-After": "2"}


class Asker(NamedTuple):
    network: Hashable  # an address, or an IPv6 subscriber's addresses
    user: str | None = None


@dataclass(eq=False)
class _Ticket:
    asker: Asker | None  # None is the operator
    called: asyncio.Event = field(default_factory=asyncio.Event)
    slot: int | None = None  # while it runs
    is_abandoned: bool = False

    @property
    def network(self) -> Hashable:
        return self.asker[:1] if self.asker else None


class ProcessPool:
    """Addresses take turns, and a visitor has one job running at a time. Processes are started when first needed."""

    def __init__(self, what: str, processes: int, drops_abandoned: bool = False) -> None:
        self._what, self._processes, self._drops_abandoned = what, processes, drops_abandoned
        self._pool: ProcessPoolExecutor | None = None
        self._warming: Future[object] | None = None
        self._tickets: list[_Ticket] = []  # waiting and running, in order of arrival
        self._last_turn: dict[Hashable, int] = {}  # of each network that has a ticket
        self._turns = count(1)
        self._abandoned = SPAWN.RawArray("b", processes)

    def warm(self, job: Callable[..., object], *arguments: Any) -> None:
        """Unless one has started, start a process with a job whose outcome nobody needs."""
        if self._pool is None:
            self._warming = self._started().submit(job, *arguments)

    async def run(
        self,
        asker: Asker | None,
        job: Callable[..., Result],
        *arguments: Any,
        gone: Callable[[], Awaitable[None]] | None = None,
    ) -> Result:
        """`gone` returns when the caller has hung up. The operator, who is None, has a queue that no one else fills."""
        self._check_room(asker)
        ticket = _Ticket(asker)
        self._tickets.append(ticket)
        watch = asyncio.create_task(self._watch(ticket, gone)) if gone and self._drops_abandoned else None
        try:
            self._call_next()
            await ticket.called.wait()
            try:
                return await self._submitted(ticket, job, arguments)
            except BrokenExecutor:  # a process was killed, perhaps long ago; every job can be done twice
                return await self._submitted(ticket, job, arguments)
        except BrokenExecutor:
            raise HTTPException(503, f"The process for {self._what} was killed. Try again.", _SOON) from None
        except abandoning.AbandonedError:
            raise HTTPException(400, "The caller hung up.") from None
        finally:
            if watch:
                watch.cancel()
            self._tickets.remove(ticket)
            if all(other.network != ticket.network for other in self._tickets):
                self._last_turn.pop(ticket.network, None)
            self._call_next()

    def close(self) -> None:
        if self._pool:
            self._pool.shutdown(cancel_futures=True)

    def _check_room(self, asker: Asker | None) -> None:
        askers = [ticket.asker for ticket in self._tickets]
        if asker and askers.count(asker) >= MOST_FOR_ONE:
            raise HTTPException(429, f"You have {MOST_FOR_ONE} {self._what} under way. Wait for one to end.", _SOON)
        nearby = sum(ticket.network == (asker[:1] if asker else None) for ticket in self._tickets)
        if nearby >= MOST_FOR_AN_ADDRESS or (asker and len(askers) >= MOST_WAITING):
            raise HTTPException(429, f"Too many {self._what} are waiting. Try again in a moment.", _SOON)

    def _call_next(self) -> None:
        """Give each free slot to the address that has gone longest without a turn."""
        for slot in set(range(self._processes)) - {ticket.slot for ticket in self._tickets}:
            busy = {ticket.asker for ticket in self._tickets if ticket.asker and ticket.slot is not None}
            if ready := [each for each in self._tickets if not each.called.is_set() and each.asker not in busy]:
                ticket = min(ready, key=lambda each: self._last_turn.get(each.network, 0))
                ticket.slot, self._abandoned[slot] = slot, False
                self._last_turn[ticket.network] = next(self._turns)
                ticket.called.set()

    async def _watch(self, ticket: _Ticket, gone: Callable[[], Awaitable[None]]) -> None:
        await gone()
        ticket.is_abandoned = True
        ticket.called.set()
        if ticket.slot is not None:
            self._abandoned[ticket.slot] = True

    async def _submitted(self, ticket: _Ticket, job: Callable[..., Result], arguments: tuple[Any, ...]) -> Result:
        if ticket.slot is not None and self._warming and not self._warming.done():
            with suppress(Exception):  # waiting is quicker than starting a second process
                await asyncio.wrap_future(self._warming)
        if ticket.slot is None or ticket.is_abandoned:
            raise abandoning.AbandonedError
        pool = self._started()
        try:
            return await asyncio.wrap_future(pool.submit(abandoning.run_in_slot, ticket.slot, job, *arguments))
        except BrokenExecutor:
            if self._pool is pool:
                self._pool = None
            raise

    def _started(self) -> ProcessPoolExecutor:
        self._pool = self._pool or ProcessPoolExecutor(self._processes, SPAWN, abandoning.begin, (self._abandoned,))
        return self._pool
