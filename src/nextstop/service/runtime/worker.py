"""A process that answers requests."""

import asyncio
import gc
import signal
import socket
import sys
from contextlib import suppress
from functools import partial
from ipaddress import ip_address
from multiprocessing.connection import Connection
from threading import Timer

import uvicorn
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from nextstop.core.errors import NextstopError
from nextstop.service.app import build_app
from nextstop.service.http.limits import HEAD_BYTES
from nextstop.service.runtime import jobs
from nextstop.service.runtime.counters import Counters
from nextstop.service.runtime.processes import leave, settle
from nextstop.service.settings import ServiceSettings
from nextstop.service.state import Service

_GRACE_SECONDS = 10  # for requests under way when it is told to stop
_SWITCH_SECONDS = 0.0002  # a list gives up the interpreter's lock many times, and by default would wait 5 ms for each
_KEEP_ALIVE_SECONDS = 75  # longer than proxies keep an idle connection, so that none is closed under a request


def run(
    settings: ServiceSettings,
    keys: dict[str, str],
    listener: socket.socket,
    counters: Counters,
    number: int,
    parent: Connection,
) -> None:
    """Tells `parent` None once it answers, or why it cannot."""
    server: _Server | None = None
    settle(lambda: server.stop() if server else leave())
    try:
        service = Service(settings, keys, counters, number)
    except NextstopError as error:
        parent.send(str(error))
        sys.exit(2)
    config = uvicorn.Config(
        build_app(service, ip_address(listener.getsockname()[0]).is_loopback),
        http=_Protocol,
        lifespan="off",
        ws="none",
        log_config=None,
        log_level="error",
        access_log=False,
        server_header=False,
        forwarded_allow_ips=list(settings.trust_proxies),
        timeout_keep_alive=_KEEP_ALIVE_SECONDS,
        timeout_graceful_shutdown=_GRACE_SECONDS,
    )
    sys.setswitchinterval(_SWITCH_SECONDS)
    gc.freeze()  # or each full collection would walk all of Numba, and stall a tenth of a second
    server = _Server(config, service, parent)
    signal.signal(signal.SIGTERM, server.handle_exit)  # uvicorn raises it again at the end, which must not kill
    server.run([listener])


class _Protocol(HttpToolsProtocol):
    """By itself, httptools would keep reading a header until memory ran out."""

    _head = 0  # bytes since the headers ended or the body grew

    def data_received(self, data: bytes) -> None:
        self._head += len(data)
        super().data_received(data)
        if self._head > HEAD_BYTES and not self.transport.is_closing():
            self.send_400_response(f"The headers are over {HEAD_BYTES:,} bytes, which is the limit.")

    def on_headers_complete(self) -> None:
        self._head = 0
        super().on_headers_complete()

    def on_body(self, body: bytes) -> None:
        self._head = 0
        super().on_body(body)


class _Server(uvicorn.Server):
    def __init__(self, config: uvicorn.Config, service: Service, parent: Connection) -> None:
        super().__init__(config)
        self._service, self._parent = service, parent

    async def startup(self, sockets: list[socket.socket] | None = None) -> None:
        await super().startup(sockets)
        warm = partial(self._service.plans.warm, jobs.warm_planner, self._service.settings)
        self._warming = asyncio.get_running_loop().call_later(1, warm)  # once the first page has loaded
        with suppress(BrokenPipeError):
            self._parent.send(None)

    async def shutdown(self, sockets: list[socket.socket] | None = None) -> None:
        self._warming.cancel()
        await super().shutdown(sockets)
        self._service.close()

    def stop(self) -> None:
        """With no parent to kill it if it hangs."""
        self.should_exit = True
        backstop = Timer(2 * _GRACE_SECONDS, leave)
        backstop.daemon = True
        backstop.start()
