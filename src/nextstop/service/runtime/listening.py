"""The sockets that workers accept connections from."""

import errno
import socket
import sys

from nextstop.core.errors import RequestError

_BACKLOG = 2048


class PortInUseError(RequestError):
    """Another program listens there."""


def listen(host: str, port: int, workers: int) -> list[socket.socket]:
    """One for each worker. On Linux they are distinct, or else one worker would take most lasting connections."""
    try:
        family, _, _, _, address = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)[0]
        first = socket.create_server(address, family=family, backlog=_BACKLOG)  # alone, to notice another server
        if workers == 1 or sys.platform != "linux":
            return [first] * workers
        with first:
            address = first.getsockname()
        return [socket.create_server(address, family=family, backlog=_BACKLOG, reuse_port=True) for _ in range(workers)]
    except (OSError, UnicodeError) as error:
        if getattr(error, "errno", None) == errno.EADDRINUSE:
            mend = "Stop the program that has it, or choose another with --port."
            raise PortInUseError(f"Port {port} of {host} is in use. {mend}") from None
        raise RequestError(f"Cannot listen on {host}, port {port}: {error}. Check --host and --port.") from None


def address_of(listener: socket.socket) -> str:
    """Where a browser on this machine finds the service."""
    host, port = listener.getsockname()[:2]
    host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
    return f"http://[{host}]:{port}" if ":" in host else f"http://{host}:{port}"
