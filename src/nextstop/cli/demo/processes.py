"""The processes that make the demo's guide. A first run is mostly compiling, which two can share and Ctrl-C cannot
interrupt. So the command itself only waits for them, and kills them if it is stopped."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from importlib import import_module
from multiprocessing.connection import Connection
from multiprocessing.process import BaseProcess
from pathlib import Path

from nextstop.cli.app import collect_less
from nextstop.core.errors import NextstopError
from nextstop.core.progress import Progress
from nextstop.service.runtime.processes import SPAWN, leave, settle, start_child


def build(folder: Path, progress: Progress) -> None:
    """Nothing is written outside `folder`'s parent."""
    (reports, reporting), (rehearsed, rehearsing) = SPAWN.Pipe(duplex=False), SPAWN.Pipe(duplex=False)
    with (
        _child("rehearse", folder.with_name("rehearsal"), rehearsing),
        _child("make", folder, reporting, rehearsed) as maker,
    ):
        with reports, suppress(EOFError):
            while True:
                progress(*reports.recv())
        maker.join()
    if maker.exitcode:
        raise NextstopError("The demo's guide could not be made. The cause is above, or else memory ran out.")


@contextmanager
def _child(job: str, folder: Path, *pipes: Connection) -> Iterator[BaseProcess]:
    """The `pipes` become the child's alone, so that they close when it ends."""
    child = start_child(job, _run, job, folder, *pipes)
    try:
        for pipe in pipes:
            pipe.close()
        yield child
    finally:
        child.kill()
        child.join()


def _run(job: str, folder: Path, *pipes: Connection) -> None:
    settle(leave)
    collect_less()
    tempfile.tempdir = str(folder.parent)
    getattr(import_module("nextstop.cli.demo.jobs"), job)(folder, *pipes)  # the parent stays small
