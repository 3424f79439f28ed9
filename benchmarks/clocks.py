"""Timing calls and commands, and writing the times down."""

import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable

MOST_RUNS = 300


def once(work: Callable[[], object]) -> float:
    began = time.perf_counter()
    work()
    return time.perf_counter() - began


def usual(timed: Callable[[], float], seconds: float = 0.5, least: int = 3) -> float:
    """The median of as many runs as fit in about `seconds`, after one that does not count."""
    timed()
    runs, deadline = [], time.perf_counter() + seconds
    while len(runs) < least or (len(runs) < MOST_RUNS and time.perf_counter() < deadline):
        runs.append(timed())
    return statistics.median(runs)


def python(*arguments: object, executable: str = sys.executable) -> str:
    """What a new process prints."""
    done = subprocess.run([executable, *map(str, arguments)], capture_output=True, text=True)
    if done.returncode:
        sys.exit(f"{' '.join(done.args)} failed:\n{done.stderr}")
    return done.stdout


def command(*arguments: object) -> str:
    return python("-m", "nextstop", *arguments)


def figure(number: float) -> str:
    """Two significant digits, or all before the point."""
    return f"{number:,.0f}" if number >= 9.95 else f"{number:#.2g}"


def duration(seconds: float) -> str:
    return f"{figure(seconds)} s" if seconds >= 0.0995 else f"{figure(1000 * seconds)} ms"


def print_table(title: str, header: list[str], rows: Iterable[list[str]], words: int = 1) -> None:
    """In Markdown. The first columns hold `words`, and the rest numbers."""
    print(f"## {title}\n\n| {' | '.join(header)} |\n|{'---|' * words}{'--:|' * (len(header) - words)}")
    print(*(f"| {' | '.join(row)} |" for row in rows), "", sep="\n", flush=True)
