"""Keeping up with a guide that other processes change."""

import logging
from collections.abc import Callable
from pathlib import Path
from threading import Event, Lock, Thread
from time import monotonic, sleep
from typing import Generic, TypeVar

from nextstop.storage.manifest import MANIFEST, file_version
from nextstop.storage.snapshot import Snapshot, read_latest

Result = TypeVar("Result")
_PATIENCE_SECONDS, _RETRY_SECONDS = 0.5, 5


class Latest(Generic[Result]):
    """What `load` makes of a guide's current version, made again whenever the manifest has been replaced."""

    def __init__(self, guide: Path, load: Callable[[Snapshot], Result]) -> None:
        self._guide, self._load = guide, load
        self._manifest = str(guide / MANIFEST)
        self._held: tuple[object, Result] | None = None
        self._warm: Callable[[Result], object] | None = None
        self._starting = Lock()
        self._loading: tuple[Event, float] | None = None  # the load under way, and until when callers wait for it

    def get(self) -> Result:
        held = self._held
        version = file_version(self._manifest) or (held and held[0])  # what is mapped still answers
        if held is None or (held[0] != version and self._warm is None):
            held = self._held = version, read_latest(self._guide, self._load)
        elif held[0] != version and self._warm:
            self._catch_up(self._warm)
            held = self._held or held
        return held[1]

    def keep_warm(self, warm: Callable[[Result], object]) -> None:
        """Apply `warm` now, and to each later version in the background. One that is slow or fails to load does not
        hold callers up: the version before it answers meanwhile."""
        warm(self.get())
        self._warm = warm

    def _catch_up(self, warm: Callable[[Result], object]) -> None:
        deadline = monotonic() + _PATIENCE_SECONDS
        for _ in range(2):  # a load that was under way may be of a version that had been replaced before this call
            with self._starting:
                version, loading = file_version(self._manifest), self._loading
                if self._held and version in (None, self._held[0]):
                    return
                if loading is None:
                    loading = self._loading = Event(), deadline
                    arguments = version, warm, loading[0]
                    Thread(target=self._take_up, args=arguments, name="nextstop loader", daemon=True).start()
            loaded, until = loading
            loaded.wait(min(until, deadline) - monotonic())

    def _take_up(self, version: object, warm: Callable[[Result], object], loaded: Event) -> None:
        try:
            warm(new := read_latest(self._guide, self._load))
        except Exception as error:
            logging.getLogger("nextstop").error("The version before still answers. %s", error)
            loaded.set()
            sleep(_RETRY_SECONDS)
        else:
            self._held = version, new
        finally:
            self._loading = None
            loaded.set()
