"""A Dask cluster as an executor."""

import asyncio
import warnings
from collections.abc import Iterator
from concurrent.futures import CancelledError, ThreadPoolExecutor
from contextlib import contextmanager
from importlib.metadata import version
from typing import Any

from nextstop.core.extras import import_extra
from nextstop.core.open_files import allow_many_files
from nextstop.parallel.executors import ClusterError, TaskExecutor, check_version, own_version
from nextstop.parallel.payloads import Sealed

CONNECT_SECONDS, WORKER_SECONDS = 5, 30


@contextmanager
def dask_executor(address: str) -> Iterator[TaskExecutor]:
    distributed = import_extra("distributed", "cluster")
    try:
        _greet(distributed, address)
        client = distributed.Client(address, set_as_default=False)
    except Exception as error:  # another kind of server's answer can fail in any way
        raise ClusterError(
            f"No Dask scheduler answers at {address} ({str(error) or 'no reply'}). "
            "Check the address, or leave it out to work on this machine."
        ) from error

    lost = ClusterError(f"The scheduler at {address} was lost. Run the command again.")

    def size() -> int:
        try:
            client.wait_for_workers(1, timeout=WORKER_SECONDS)
            return len(client.nthreads())
        except TimeoutError:
            raise ClusterError(f"The cluster has no workers. Start some with `dask worker {address}`.") from None
        except OSError as error:  # elsewhere it could be a task's own
            raise lost from error

    # Not scattered: the scheduler keeps a task's arguments, and can hand them out again when a worker dies.
    def deliver(value: object) -> object:
        return client.submit(Sealed, Sealed.of(value).packed, pure=False)

    warnings.filterwarnings("ignore", "Sending large graph")
    allow_many_files()
    with client:
        try:
            size()
            _check_versions(client)
            yield TaskExecutor(client.get_executor(pure=False), deliver, size)
        except distributed.KilledWorker as error:
            raise ClusterError("A task killed every worker that took it up. Give the workers more memory.") from error
        except (CancelledError, distributed.comm.CommClosedError, distributed.client.ClosedClientError) as error:
            raise lost from error


def _greet(distributed: Any, address: str) -> None:
    """A client would wait for ever on a server that accepts the connection and says nothing."""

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
