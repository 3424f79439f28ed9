"""A real `nextstop serve`, on a free port of this machine."""

import os
import re
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory
from time import monotonic, sleep
from urllib.parse import quote

import httpx
import psutil

KEY = "a-key-that-only-tests-use"


def eventually(condition, seconds=180):
    """The first true value that `condition` gives. The limit is for hangs: a busy machine starves the upkeep."""
    deadline = monotonic() + seconds
    while not (value := condition()):
        assert monotonic() < deadline, f"still not so after {seconds} seconds"
        sleep(0.05)
    return value


class Server:
    def __init__(self, process, log, name, key):
        self.process, self._log, self._clients = process, log, []
        eventually(lambda: "/operator" in self.output or process.poll() is not None, 300)
        assert process.poll() is None, self.output
        self.url, self.name = re.search(r"http://\S+", self.output)[0], name
        self.operator = self.client(key)

    @property
    def output(self):
        return self._log.read_text()

    def client(self, bearer=None, guide=None, **options):
        """Its paths are relative to a guide: the first, unless another is named."""
        headers = options.pop("headers", {}) | ({"Authorization": f"Bearer {bearer}"} if bearer else {})
        base = f"{self.url}/v1/guides/{quote(guide or self.name, safe='')}/"
        options = {"timeout": 120, "trust_env": False, "verify": False} | options  # loading certificates is slow
        self._clients.append(httpx.Client(base_url=base, headers=headers, **options))
        return self._clients[-1]

    def visitor(self, guide=None):
        """A client with a session's cookie. Its id is `.user`."""
        client = self.client(guide=guide)
        client.user = client.post("session").raise_for_status().json()["user"]
        return client

    def family(self):
        parent = psutil.Process(self.process.pid)
        return [parent, *parent.children(recursive=True)]

    def workers(self):
        children = psutil.Process(self.process.pid).children()  # a helper has its worker's sockets for an instant too
        listening = [p for p in children if any(c.status == psutil.CONN_LISTEN for c in p.net_connections())]
        return sorted(listening, key=lambda process: process.pid)

    def close(self):
        for client in self._clients:
            client.close()


@contextmanager
def serving(guide, *arguments, key=KEY, env=None, port=0):
    """`arguments` follow the guide on the command line. With `key=None` the server makes its own."""
    command = [sys.executable, "-m", "nextstop", "serve", *map(str, [guide, *arguments, "--port", port])]
    environment = os.environ | {"NEXTSTOP_API_KEY": key or ""} | (env or {})
    with TemporaryDirectory() as folder, (log := Path(folder) / "output").open("w") as output:
        process = subprocess.Popen(command, stdout=output, stderr=output, env=environment)
        try:
            server = Server(process, log, Path(guide).name, key)
            yield server
            server.close()
        finally:
            process.terminate()
            process.wait(60)
            print(log.read_text(), file=sys.stderr)  # pytest shows it when a test fails
