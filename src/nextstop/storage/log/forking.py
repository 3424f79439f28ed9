"""A forked process must share neither its parent's connections nor a write that is under way."""

import os
from collections.abc import Iterable
from contextlib import ExitStack
from threading import Lock
from typing import Protocol
from weakref import WeakSet


class Forkable(Protocol):
    def turns(self) -> Iterable[Lock]:
        """The locks that its writers hold."""

    def start_afresh(self) -> None: ...


_watched: WeakSet[Forkable] = WeakSet()
_watching, _paused = Lock(), ExitStack()


def watch_forks(log: Forkable) -> None:
    with _watching:
        _watched.add(log)


def _pause() -> None:
    _paused.enter_context(_watching)
    for log in _watched:
        for turn in log.turns():
            _paused.enter_context(turn)


def _resume() -> None:
    _paused.pop_all().close()


def _start_afresh() -> None:
    _resume()
    for log in _watched:
        log.start_afresh()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(before=_pause, after_in_parent=_resume, after_in_child=_start_afresh)
