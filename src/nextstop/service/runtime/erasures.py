"""Erasures over HTTP. Each is logged at once, and those that arrive together share one rewrite of the guide."""

import asyncio
from collections.abc import Awaitable, Callable
from contextlib import closing
from dataclasses import dataclass, field
from pathlib import Path

from nextstop.maintenance.erasure import erase_from_folder
from nextstop.storage.log.event_log import EventLog


@dataclass
class _Batch:
    users: set[str] = field(default_factory=set)
    is_done: bool = False


class ErasureQueue:
    """Of one guide, in one worker."""

    def __init__(self, rewrite: Callable[[set[str]], Awaitable[object]]) -> None:
        self._rewrite, self._waiting, self._turn = rewrite, _Batch(), asyncio.Lock()

    async def rewritten_without(self, user: str) -> None:
        """For a visitor whose tombstone is in the log."""
        batch = self._waiting
        batch.users.add(user)
        async with self._turn:
            if batch is self._waiting:
                self._waiting = _Batch()
            if not batch.is_done:
                await self._rewrite(batch.users)
                batch.is_done = True


def rewrite_guide(folder: Path, database: str | None, users: set[str]) -> None:
    """In a helper process."""
    with closing(EventLog(folder, database)) as log:
        log.newest()  # opens it, which may need the guide's lock
        erase_from_folder(folder, log, users)
