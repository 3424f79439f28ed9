"""Who can do batch work: processes on this machine, a Dask cluster, or any other `Executor`."""

import os
import tempfile
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError, Executor, ThreadPoolExecutor
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, TypeAlias

from nextstop.core.errors import NextstopError, RequestError
from nextstop.core.extras import import_extra

Cluster: TypeAlias = str | Executor | None
CONNECT_SECONDS, WORKER_SECONDS = 5, 30
_IDLE_SECONDS = 30  # so that no worker outlives a caller that was killed
_THREAD_LIMITS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS", "NUMBA_NUM_THREADS")


class ClusterError(NextstopError):
    """A cluster cannot be reached, or cannot do the work."""


@dataclass(frozen=True)
class Crew:
    executor: Executor
    deliver: Callable[[object], Any]  # makes of a value an argument that reaches tasks as its `Parcel`
    size: Callable[[], int]  # how many tasks it can take at once just now; raises if it has no workers


def room_for_workers() -> int:
    """How many processes this machine's cores and free memory allow, judging a worker by this process."""
    import psutil
    from loky import cpu_count

    return int(min(cpu_count(), psutil.virtual_memory().available // (2 * psutil.Process().memory_info().rss + 2**30)))


@contextmanager
def local_crew(size: int) -> Iterator[Crew]:
    """Loky's processes do not run the main script again, so that it needs no `__main__` guard."""
    from loky import ProcessPoolExecutor
    from loky.backend import resource_tracker

    from nextstop.core.parcels import Mapped

    warnings.filterwarnings("ignore", "A worker stopped while some jobs")  # one that idled or grew; it is replaced
    folder = tempfile.mkdtemp(prefix="nextstop-")  # readable by the owner alone
    resource_tracker.register(folder, "folder")  # removes it even if this process is killed
    pool = ProcessPoolExecutor(size, timeout=_IDLE_SECONDS, env=dict.fromkeys(_THREAD_LIMITS, "1"))
    try:
        yield Crew(pool, partial(Mapped.of, folder=Path(folder)), lambda: size)
    finally:
        pool.shutdown(kill_workers=True)
        resource_tracker.maybe_unlink(folder, "folder")


@contextmanager
def hired(cluster: Cluster) -> Iterator[Crew | None]:
    """None stands for this machine, whose workers are started only for work that turns out to be long."""
    if cluster is None:
        yield None
    elif isinstance(cluster, Executor):
        from nextstop.core.parcels import Sealed

        yield Crew(cluster, Sealed.of, lambda: os.cpu_count() or 1)
    elif isinstance(cluster, str) and cluster.strip():
        with _dask_crew(cluster.strip()) as crew:
            yield crew
    else:
        raise RequestError(f"`cluster` is a Dask scheduler's address, such as tcp://127.0.0.1:8786, not {cluster!r}.")


@cache
def own_version() -> str:
    return version("nextstop")


def check_version(who: str, found: object, wanted: str) -> None:
    if found != wanted:
        has = f"runs nextstop {found}" if isinstance(found, str) else "does not have nextstop"
        raise ClusterError(f"{who} {has}, and this is {wanted}. Install the same version there.")


@contextmanager
def _dask_crew(address: str) -> Iterator[Crew]:
    from nextstop.core.parcels import Sealed

    distributed = import_extra("distributed", "cluster")
    try:
        _greet(distributed, address)
        client = distributed.Client(address, set_as_default=False)
    except Exception as error:  # another kind of server's answer can fail in any way
        raise ClusterError(
            f"No Dask scheduler answers at {address} ({str(error) or 'no reply'}). "
            "Check the address, or leave it out to work on this machine."
        ) from error

    def size() -> int:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
        except TimeoutError:
            raise ClusterError(f"The cluster has no workers. Start some with `dask worker {address}`.") from None
        return len(client.nthreads())

    # Not scattered: the scheduler keeps a task's arguments, and can hand them out again when a worker dies.
    def deliver(value: object) -> object:
        return client.submit(Sealed, Sealed.of(value).packed, pure=False)

    warnings.filterwarnings("ignore", "Sending large graph")
    allow_many_files()
    with client:
        try:
            size()
            _check_versions(client)
            yield Crew(client.get_executor(pure=False), deliver, size)
        except distributed.KilledWorker as error:
            raise ClusterError("A task killed every worker that took it up. Give the workers more memory.") from error
        except (CancelledError, distributed.comm.CommClosedError) as error:
            raise ClusterError(f"The scheduler at {address} was lost. Run the command again.") from error


def _greet(distributed: Any, address: str) -> None:
    """A client would wait for ever on a server that accepts the connection and says nothing."""
    import asyncio

    async def greet() -> None:
        settings = distributed.Security().get_connection_args("client")
        async with distributed.rpc(address, connection_args=settings) as scheduler:
            await asyncio.wait_for(scheduler.ncores(), CONNECT_SECONDS)

    with ThreadPoolExecutor(1) as thread:  # a notebook's own thread has an event loop already
        thread.submit(asyncio.run, greet()).result()


def _check_versions(client: Any) -> None:
    # `version` is of the standard library, so that a machine without nextstop can answer too.
    found = {f"The worker at {at}": it for at, it in client.run(version, "nextstop", on_error="return").items()}
    try:
        found["The scheduler"] = client.run_on_scheduler(version, "nextstop")
    except ImportError as error:
        found["The scheduler"] = error
    for who, it in found.items():
        check_version(who, it, own_version())


def allow_many_files() -> None:
    """An open guide holds some seventy mapped files, and the usual limit is 1,024."""
    with suppress(ImportError, ValueError):  # not on Windows; macOS may refuse
        import resource

        most = resource.getrlimit(resource.RLIMIT_NOFILE)[1]
        resource.setrlimit(resource.RLIMIT_NOFILE, (most, most))
