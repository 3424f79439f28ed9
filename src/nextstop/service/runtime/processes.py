"""What the service's child processes have in common."""

import logging
import multiprocessing
import os
import re
import signal
import sys
import traceback
from collections.abc import Callable
from multiprocessing.process import BaseProcess
from threading import Thread

SPAWN = multiprocessing.get_context("spawn")  # forking a process that has threads is not safe
logger = logging.getLogger("nextstop.service")


def start_child(name: str, target: Callable[..., object], *arguments: object) -> BaseProcess:
    """For the main thread."""
    child = SPAWN.Process(target=target, args=arguments, name=name)
    handler = signal.signal(signal.SIGINT, signal.SIG_IGN)  # inherited, or Ctrl-C would break the child's start-up
    # The first child starts Python's tracker, which would warn as it clears up after any that was killed.
    sys.warnoptions.append("ignore:::multiprocessing.resource_tracker")
    try:
        child.start()
    finally:
        sys.warnoptions.pop()
        signal.signal(signal.SIGINT, handler)
    return child


def settle(orphaned: Callable[[], object], niceness: int = 0) -> None:
    """Begin life as a child. `orphaned` is called when the parent is gone, even if it was killed outright."""
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C reaches the whole group, and the parent decides
    logging.basicConfig(format="%(asctime)s %(levelname)s %(message)s")
    logger.setLevel(logging.INFO)
    if niceness and hasattr(os, "nice"):
        os.nice(niceness)

    def watch() -> None:
        if parent := multiprocessing.parent_process():
            parent.join()
            orphaned()

    Thread(target=watch, name="parent watch", daemon=True).start()


def log_fault(error: Exception) -> None:
    """Where it happened, but not its message, which may quote a visitor's id or position."""
    own = traceback.format_tb(error.__traceback__, limit=-10)
    remote = getattr(error.__cause__, "tb", "")  # of a job in another process, as text
    logger.error("%s\n%s", type(error).__name__, "".join(own + re.findall(r'^  File ".*\n', remote, re.MULTILINE)))


def leave() -> None:
    """End at once. Every writer leaves a guide whole when it is killed."""
    os._exit(1)
