"""The parent process: it starts the workers and the upkeep, replaces any that dies, and stops them all."""

import os
import signal
import socket
from collections.abc import Callable
from contextlib import ExitStack
from functools import partial
from importlib import import_module
from multiprocessing.connection import wait
from multiprocessing.process import BaseProcess
from pathlib import Path
from time import monotonic, sleep
from typing import Any

from nextstop.core.errors import NextstopError, RequestError
from nextstop.core.open_files import allow_many_files
from nextstop.service.http.keys import operator_key
from nextstop.service.runtime.counters import Counters
from nextstop.service.runtime.listening import address_of, listen
from nextstop.service.runtime.processes import SPAWN, logger, start_child
from nextstop.service.settings import ServiceSettings
from nextstop.storage.manifest import Manifest

_STOPPING_SECONDS = 15
_BREATHER_SECONDS = 1  # before a replacement, lest one that cannot start spin


def serve(settings: ServiceSettings, ready: Callable[[str], object] = print) -> None:
    """Serve until Ctrl-C or SIGTERM. `ready` is given the address once every worker is warm. For the main thread."""
    allow_many_files()  # each guide maps some 70, in every process
    _refuse_shared_logs(settings)
    keys = {name: operator_key(folder) for name, folder in settings.folders().items()}
    children: list[BaseProcess] = []
    with ExitStack() as stack:
        listeners = listen(settings.host, settings.port, settings.workers)
        for listener in listeners:
            stack.enter_context(listener)
        for stop in (signal.SIGINT, signal.SIGTERM):
            stack.callback(signal.signal, stop, signal.signal(stop, signal.default_int_handler))
        stack.callback(_stop, children)
        try:
            _supervise(settings, keys, listeners, children, ready)
        except KeyboardInterrupt:
            return


def _refuse_shared_logs(settings: ServiceSettings) -> None:
    """On a database server a guide and its copy have one log, so each would take up the other's feedback and edits."""
    first_of: dict[str, Path] = {}
    for folder in settings.folders().values():
        first = first_of.setdefault(Manifest.read(folder).identity, folder)
        if settings.database_url and not first.samefile(folder):
            raise RequestError(
                f"{folder} is a copy of {first}, so on one database they would share one event log: feedback, edits "
                "and erasures would count in both. Serve one of them. For a guide of its own, `export` the tables "
                "and import them into a new folder."
            )


def _supervise(
    settings: ServiceSettings,
    keys: dict[str, str],
    listeners: list[socket.socket],
    children: list[BaseProcess],
    ready: Callable[[str], object],
) -> None:
    counters, (reports, reporting) = Counters.shared(settings.workers, list(keys)), SPAWN.Pipe(duplex=False)
    starters = [
        partial(_start, "worker", settings, keys, listener, counters, number, reporting)
        for number, listener in enumerate(listeners)
    ]
    children += [start() for start in starters]
    for _ in listeners:
        if reports not in wait([reports, *(child.sentinel for child in children)]):
            raise NextstopError("A worker ended as it started. The cause is above, or else it ran out of memory.")
        if failure := reports.recv():
            raise NextstopError(failure)
    starters.append(partial(_start, "upkeep", settings))
    children.append(starters[-1]())
    ready(address_of(listeners[0]))
    while True:
        if reports in wait([reports, *(child.sentinel for child in children)]) and (failure := reports.recv()):
            logger.error("%s", failure)
        for number, child in enumerate(children):
            if not child.is_alive():
                sleep(_BREATHER_SECONDS)
                logger.error("The %s process ended with status %s. Replacing it.", child.name, child.exitcode)
                children[number] = starters[number]()


def _start(module: str, *arguments: Any) -> BaseProcess:
    return start_child(module, _run, module, *arguments)


def _run(module: str, *arguments: Any) -> None:
    """Imported in the child alone, so that the parent stays small and starts quickly."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    for threads in ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS"):  # the cores are shared out by process
        os.environ.setdefault(threads, "1")
    import_module(f"nextstop.service.runtime.{module}").run(*arguments)


def _stop(children: list[BaseProcess]) -> None:
    """A second Ctrl-C cuts the wait short."""
    deadline = monotonic() + _STOPPING_SECONDS
    try:
        for child in children:
            child.terminate()
        for child in children:
            child.join(max(0, deadline - monotonic()))
    finally:
        for child in children:
            child.kill()
            child.join()
