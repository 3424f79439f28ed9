"""Processes on this machine as an executor. Neither they nor their copy of the data outlive the caller."""

import os
import signal
import tempfile
import time
import warnings
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import partial
from pathlib import Path
from threading import Thread

import psutil
from loky import ProcessPoolExecutor, cpu_count
from loky.backend import resource_tracker

from nextstop.parallel.executors import TaskExecutor
from nextstop.parallel.payloads import Mapped

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "NUMBA_NUM_THREADS"), "1")


def room_for_workers() -> int:
    """How many processes this machine's cores and free memory allow, judging a worker by this process."""
    return int(min(cpu_count(), psutil.virtual_memory().available // (2 * psutil.Process().memory_info().rss + 2**30)))


@contextmanager
def local_executor(size: int) -> Iterator[TaskExecutor]:
    """Loky's processes do not run the main script again, so that it needs no `__main__` guard."""
    warnings.filterwarnings("ignore", "A worker stopped while some jobs")  # one that grew; it is replaced
    with _private_folder() as folder:
        pool = ProcessPoolExecutor(size, initializer=_end_with, initargs=(os.getpid(),), env=_ONE_THREAD)
        try:
            yield TaskExecutor(pool, partial(Mapped.of, folder=folder), lambda: size)
        finally:
            pool.shutdown(kill_workers=True)


@contextmanager
def _private_folder() -> Iterator[Path]:
    """If this process is killed, loky's tracker removes the folder as soon as the workers have ended."""
    if hasattr(signal, "pthread_sigmask"):  # the tracker inherits the mask, and so survives a closed terminal
        before = signal.pthread_sigmask(signal.SIG_BLOCK, {signal.SIGHUP})
        try:
            resource_tracker.ensure_running()
        finally:
            signal.pthread_sigmask(signal.SIG_SETMASK, before)
    folder = tempfile.mkdtemp(prefix="nextstop-")  # readable by the owner alone
    resource_tracker.register(folder, "folder")
    try:
        yield Path(folder)
    finally:
        resource_tracker.maybe_unlink(folder, "folder")


def _end_with(caller: int) -> None:
    """An orphan would finish its task, and then wait for ever to hand in a large result."""

    def watch() -> None:
        with suppress(psutil.NoSuchProcess):
            process = psutil.Process(caller)
            while process.status() != psutil.STATUS_ZOMBIE:
                time.sleep(0.5)
        os._exit(1)

    Thread(target=watch, daemon=True).start()
