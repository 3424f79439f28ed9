"""A relay on 127.0.0.1 in front of the test database, to take it away and bring it back."""

import socket
import socketserver
import threading
from contextlib import contextmanager, suppress
from multiprocessing.connection import wait  # unlike `select`, it takes descriptors above 1,023
from urllib.parse import urlsplit


class Relay(socketserver.ThreadingTCPServer):
    daemon_threads = True
    state = "up"  # or "down", which drops connections, or "hung", which keeps them open and passes nothing on


class _Passing(socketserver.BaseRequestHandler):
    def handle(self):
        with suppress(OSError), socket.create_connection(self.server.target) as upstream:
            other = {self.request: upstream, upstream: self.request}
            for end in other:
                end.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
            while self.server.state != "down":
                for end in wait(list(other), 0.02):
                    data, state = end.recv(65536), self.server.state
                    if not data or state == "down":
                        return
                    if state == "up":
                        other[end].sendall(data)


@contextmanager
def relayed(url):
    """Yields the relay, whose `url` leads to the same database."""
    address = urlsplit(url)
    with Relay(("127.0.0.1", 0), _Passing) as relay:
        relay.target = address.hostname, address.port or 5432
        credentials = "".join(address.netloc.rpartition("@")[:2])
        relay.url = address._replace(netloc=f"{credentials}127.0.0.1:{relay.server_address[1]}").geturl()
        threading.Thread(target=relay.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield relay
        finally:
            relay.state = "down"
            relay.shutdown()
