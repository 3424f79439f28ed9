"""Batch work as plain functions, run here or by an executor. A task changes nothing, so it can safely run twice."""

import logging
import os
import time
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Executor, Future, wait
from contextlib import ExitStack, contextmanager
from itertools import chain
from threading import Lock
from typing import TYPE_CHECKING, Any, TypeAlias, TypeVar

from nextstop.core.errors import RequestError
from nextstop.core.progress import Progress, silent
from nextstop.parallel.executors import Cluster, ClusterError, TaskExecutor, check_version, own_version

if TYPE_CHECKING:
    from nextstop.parallel.payloads import Payload

Common = TypeVar("Common")
Item = TypeVar("Item")
Result = TypeVar("Result")
Task: TypeAlias = Callable[[Common, Item, Progress], Result]

WORTH_WORKERS = 15.0  # seconds of work left
_AHEAD = 3  # tasks handed out for each worker
_PATIENCE = 5.0  # seconds between looks at whether any worker is left
_ONE_AT_A_TIME = Lock()  # PyTorch's seed and thread count belong to the whole process
_log = logging.getLogger("nextstop")


@contextmanager
def open_executor(cluster: Cluster) -> Iterator[TaskExecutor | None]:
    """None stands for this machine, whose workers are started only for work that turns out to be long."""
    if cluster is None:
        yield None
    elif isinstance(cluster, Executor):
        from nextstop.parallel.payloads import Sealed

        yield TaskExecutor(cluster, Sealed.of, lambda: os.cpu_count() or 1)
    elif isinstance(cluster, str) and cluster.strip():
        from nextstop.parallel.dask_cluster import dask_executor

        with dask_executor(cluster.strip()) as runner:
            yield runner
    else:
        raise RequestError(f"`cluster` is a Dask scheduler's address, such as tcp://127.0.0.1:8786, not {cluster!r}.")


def map_tasks(
    runner: TaskExecutor | None,
    task: Task[Common, Item, Result],
    jobs: Iterable[tuple[Common, Item]],
    count: int,
    progress: Progress = silent,
    processes: bool = True,
) -> Generator[Result, None, None]:
    """The results of `count` jobs, in order. Jobs are drawn as workers need them.

    Neighbouring jobs with the same `Common` object have it sent once. Without an executor, jobs run in this process
    until one shows that the rest are worth starting `processes` for. Only those done here report their `progress`.
    """
    jobs = iter(jobs)
    if runner:
        yield from _hand_out(runner, task, jobs, deque())
        return
    for done, job in enumerate(jobs, 1):
        began, left = time.perf_counter(), count - done
        result = task(*job, progress)
        is_long = processes and (time.perf_counter() - began) * left > WORTH_WORKERS
        yield result
        if not is_long:
            continue
        from nextstop.parallel.local_pool import local_executor, room_for_workers

        if (size := min(left, room_for_workers())) > 1:
            unfinished: deque[tuple[Common, Item]] = deque()
            with ExitStack() as stack:
                try:
                    workers = stack.enter_context(local_executor(size))
                except (OSError, NotImplementedError) as error:  # no temporary folder, or no semaphores
                    _log.info("Cannot start workers (%r), so this process does the rest.", error)
                else:
                    yield from _hand_out(workers, task, jobs, unfinished, may_give_up=True)
            yield from (task(*job, progress) for job in chain(unfinished, jobs))


def _hand_out(
    runner: TaskExecutor,
    task: Task[Common, Item, Result],
    jobs: Iterator[tuple[Common, Item]],
    unfinished: deque[tuple[Common, Item]],
    may_give_up: bool = False,
) -> Iterator[Result]:
    """Workers may fail where this process would not: short of memory, or with a model that cannot be sent."""
    from nextstop.parallel.payloads import Sealed

    futures: deque[Future[Result]] = deque()
    sent: tuple[Common, Any] | None = None
    room = _AHEAD * runner.size()
    try:
        while True:
            job = next(jobs, None) if len(futures) < room else None
            if job is None and not futures:
                return
            try:
                if job is not None:
                    unfinished.append(job)
                    if sent is None or sent[0] is not job[0]:
                        sent = job[0], runner.deliver(job[0])
                    futures.append(runner.executor.submit(_perform, own_version(), sent[1], Sealed.of((task, job[1]))))
                    continue
                while not wait([futures[0]], _PATIENCE).done:
                    room = _AHEAD * runner.size()
                result = futures.popleft().result()
            except Exception as error:
                if not may_give_up:
                    raise
                _log.info("The workers failed (%r), so this process does the rest.", error)
                return
            unfinished.popleft()
            yield result
    finally:
        for future in () if may_give_up else futures:
            future.cancel()


def _perform(wanted_version: str, common: "Payload", job: "Payload") -> Any:
    check_version("A worker", own_version(), wanted_version)  # it may have joined since the first check
    with _ONE_AT_A_TIME:
        try:
            (task, item), value = job.value, common.value
        except (ImportError, AttributeError) as error:
            raise ClusterError(f"A worker cannot load its task: {error}. Install that on every worker.") from error
        return task(value, item, silent)
