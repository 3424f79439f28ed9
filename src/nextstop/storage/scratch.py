"""Temporary folders for visitors' data. One that a killed process left behind is removed by the next."""

import atexit
import os
import shutil
import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import cache
from pathlib import Path

from filelock import FileLock

_IN_USE = "in-use.lock"


@contextmanager
def scratch_folder(parent: Path, prefix: str) -> Iterator[Path]:
    """Only its owner can read it."""
    remove_abandoned(parent, prefix)
    folder, maker = Path(tempfile.mkdtemp(prefix=prefix, dir=parent)), os.getpid()
    try:
        with FileLock(folder / _IN_USE, thread_local=False):
            (content := folder / "content").mkdir()
            yield content
    finally:
        if os.getpid() == maker:  # and not a fork of it
            shutil.rmtree(folder, ignore_errors=True)


def remove_abandoned(parent: Path, prefix: str) -> None:
    for folder in parent.iterdir():
        if folder.name.startswith(prefix):
            with suppress(OSError):  # it is in use, or someone else's
                if (folder / "content").exists():
                    with FileLock(folder / _IN_USE, blocking=False):
                        shutil.rmtree(folder)


@cache
def process_scratch() -> Path:
    """A folder that lasts as long as this process."""
    stack = ExitStack()
    atexit.register(stack.close)
    return stack.enter_context(scratch_folder(Path(tempfile.gettempdir()), "nextstop-scratch-"))
