"""Every feature through each interface, on a small, a middling and a large guide, beside peers: docs/speed.md's tables.

    python benchmarks/everything.py DATA --peer PYTHON

DATA holds formats/yelp-2022, cities/nyc, cities/italy and orienteering.
"""

import argparse
import os
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import everything_peers as peers
from clocks import command, duration, once, print_table, python, usual
from everything_features import LISTS, Feature, Files, Subject, features, sources
from service_lists import serving, settled

LIBRARY, COMMAND, HTTP = "Library", "Command line", "HTTP"
IMPORTING, READY = "Python importing the libraries of `next`", "and Numba getting ready"
_IMPORTS = "import cyclopts, numba, numpy, rich.table, safetensors"
# Numba imports its other half, and SciPy, before it runs any kernel, even one from its cache.
_READY = f"{_IMPORTS}; from numba.core.registry import cpu_target; cpu_target.target_context.refresh()"
LARGE = 1_000_000  # visits

Times = dict[str, dict[str, float]]  # by interface, then by feature


def note(text: str) -> None:
    print(time.strftime("%X"), text, file=sys.stderr, flush=True)


def seconds(feature: Feature, work: Callable[[], object], least: int) -> float:
    def timed() -> float:
        feature.before()
        return once(work)

    return timed() if feature.is_long else usual(timed, least=least)


@contextmanager
def requesting(subject: Subject) -> Iterator[Callable[..., object]]:
    with serving(subject.path) as server:
        settled(server)
        yield lambda method, path, body=None: server.operator.request(
            method, server.url + path if path.startswith("/") else path, json=body
        ).raise_for_status()


def measure(subject: Subject, whole: bool) -> Times:
    times: Times = {LIBRARY: {}, COMMAND: {}, HTTP: {}}
    is_hurried = subject.info["visits"] > LARGE and not whole
    least = 1 if is_hurried else 3
    for name, code in ((IMPORTING, _IMPORTS), (READY, _READY)):
        times[COMMAND][name] = usual(partial(once, partial(python, "-c", code)), least=5)
    for feature in features(subject):
        if is_hurried and feature.name == LISTS:
            continue
        note(f"  {feature.name}")
        if feature.command:
            times[COMMAND][feature.name] = seconds(feature, lambda ask=feature.command: command(*ask()), least)
        if not (is_hurried and feature.is_long and feature.command):
            times[LIBRARY][feature.name] = seconds(feature, feature.library, least)
    note("  over HTTP")
    with requesting(subject) as request:
        times[HTTP]["a request that does nothing"] = usual(partial(once, partial(request, "GET", "/healthz")))
        for feature in features(subject):
            if feature.http:
                times[HTTP][feature.name] = seconds(feature, lambda ask=feature.http: request(*ask()), least)
    return times


def beside_peers(name: str, subject: Subject, times: Times, peer: str | None, epochs: int) -> Iterator[list[str]]:
    library, commands = times[LIBRARY], times[COMMAND]
    yield from peers.plain_read(name, subject, library["import"])
    if peer and name == "New York":
        yield from peers.sasrec(name, subject, peer, epochs, commands["import"] + commands["train"], library["next"])
    if "stars" in library:
        yield from peers.svd(name, subject, library)


def warm_up(files: Files) -> None:
    """Load the libraries, fetch the encoder and compile the kernels, as happens once after installing."""
    with TemporaryDirectory() as folder:
        subject = Subject(files, Path(folder))
        for feature in features(subject):
            feature.library()
        subject.guide.close()


def print_times(interface: str, guides: dict[str, Times]) -> None:
    def cell(times: dict[str, float], name: str) -> str:
        if name not in times:
            return ""
        is_short_command = interface == COMMAND and times[name] < 10 * times[READY]
        return duration(times[name]) + (f" ({times[name] / times[READY]:.1f})" if is_short_command else "")

    names = dict.fromkeys(name for times in guides.values() for name in times[interface])
    rows = ([name, *(cell(times[interface], name) for times in guides.values())] for name in names)
    print_table(interface, ["", *guides], rows)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("data", type=Path)
    parser.add_argument("--guides", nargs="+", choices=sources(Path()), default=sources(Path()))
    parser.add_argument("--peer", metavar="PYTHON", help="of an environment with benchmarks/peers.txt installed")
    parser.add_argument("--epochs", type=int, default=3, help="of SASRec's 30 that are run; the rest is scaled")
    parser.add_argument("--whole", action="store_true", help="treat a large guide as the others, which takes long")
    options = parser.parse_args()
    os.environ.pop("PYTHONDONTWRITEBYTECODE", None)  # an installed package has its bytecode
    os.environ.pop("NEXTSTOP_DATABASE", None)  # or generated events would go to a real log
    files, guides, sizes, compared = sources(options.data), {}, [], []
    warm_up(files["Philadelphia"])
    for name in options.guides:
        note(name)
        with TemporaryDirectory() as folder:
            subject = Subject(files[name], Path(folder))
            sizes.append([name, *(f"{subject.info[what]:,}" for what in ("places", "visits", "users"))])
            guides[name] = measure(subject, options.whole)
            note("  peers")
            compared += beside_peers(name, subject, guides[name], options.peer, options.epochs)
            subject.guide.close()
    compared += peers.solver(options.data / "orienteering")
    print_table("Guides", ["", "places", "visits", "visitors"], sizes)
    for interface in (LIBRARY, COMMAND, HTTP):
        print_times(interface, guides)
    peers.print_beside_peers(compared)


if __name__ == "__main__":
    main()
