"""Writing many things in one transaction, since each transaction waits for the disk."""

import atexit
import logging
import time
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import Future
from functools import partial
from threading import Lock, Thread
from typing import Generic, TypeVar

from nextstop.core.errors import UnavailableError

Item = TypeVar("Item")
Result = TypeVar("Result")
MOST_WAITING = 20_000
_BATCH, _PAUSE = 1000, 0.25  # seconds
_log = logging.getLogger("nextstop")


class GroupCommit(Generic[Item, Result]):
    """Each caller waits for its own item. Those who arrive during a write share the next one."""

    def __init__(self, write: Callable[[Sequence[Item]], Sequence[Result]]) -> None:
        self._write, self.turn = write, Lock()
        self._waiting: deque[tuple[Item, Future[Result]]] = deque()

    def submit(self, item: Item) -> Result:
        outcome: Future[Result] = Future()
        self._waiting.append((item, outcome))
        with self.turn:
            if not outcome.done():
                items, outcomes = zip(*_taken(self._waiting, len(self._waiting)), strict=True)
                try:
                    for each, result in zip(outcomes, self._write(items), strict=True):
                        each.set_result(result)
                except BaseException as error:
                    for each in outcomes:
                        each.set_exception(error)
        return outcome.result()


class WriteBehind(Generic[Item]):
    """Nobody waits. A thread writes for as long as there is something to write; in an outage the oldest items go."""

    def __init__(self, write: Callable[[Sequence[Item]], None], what: str) -> None:
        self._write, self._what = write, what
        self._waiting: deque[Item] = deque(maxlen=MOST_WAITING)
        self._running, self.turn = Lock(), Lock()
        self.dropped = 0

    def add(self, item: Item) -> None:
        self.dropped += len(self._waiting) == MOST_WAITING
        self._waiting.append(item)
        if self._running.acquire(blocking=False):
            at_exit = atexit.register(partial(self.try_flush))  # unequal to the last thread's, which may be ending
            Thread(target=self._run, args=(at_exit,), name=f"nextstop {self._what}", daemon=True).start()

    def flush(self) -> None:
        with self.turn:
            for _ in range(0, len(self._waiting), _BATCH):
                batch = _taken(self._waiting, _BATCH)
                try:
                    self._write(batch)
                except UnavailableError:
                    room = MOST_WAITING - len(self._waiting)
                    self.dropped += max(len(batch) - room, 0)
                    self._waiting.extendleft(batch[::-1][:room])
                    raise

    def try_flush(self, quietly: bool = False) -> bool:
        try:
            self.flush()
        except Exception as error:
            if not quietly:
                _log.warning("Cannot log %s. %s", self._what, error)
            return False
        return True

    def discard(self) -> None:
        self._waiting.clear()

    def _run(self, at_exit: Callable[[], object]) -> None:
        working = True
        while True:
            time.sleep(_PAUSE if working else 4 * _PAUSE)
            working = self.try_flush(quietly=not working)
            self._running.release()
            if not self._waiting or not self._running.acquire(blocking=False):
                break
        atexit.unregister(at_exit)


def _taken(waiting: deque[Item], most: int) -> list[Item]:
    return [waiting.popleft() for _ in range(min(most, len(waiting)))]
