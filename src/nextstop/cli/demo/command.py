"""`nextstop demo`."""

import os
import secrets
import shlex
import shutil
import signal
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated

from cyclopts import Parameter

from nextstop.cli.arguments import Json
from nextstop.cli.browser import open_page
from nextstop.cli.demo.processes import build
from nextstop.cli.output import print_text, showing_progress
from nextstop.core.arguments import checked_path
from nextstop.core.errors import GuideError
from nextstop.service.http.keys import KEY_VARIABLE
from nextstop.service.runtime import supervisor
from nextstop.service.runtime.listening import PortInUseError
from nextstop.service.settings import ServiceSettings
from nextstop.storage.manifest import Manifest

_NO_TERMINAL = "There is no terminal to stop a server from, so none was started. For the map: nextstop demo --serve"


def run(
    *,
    serve: Annotated[bool | None, Parameter(negative="--no-serve", negative_none=())] = None,
    browser: Annotated[bool, Parameter(negative="--no-browser")] = True,
    port: int = ServiceSettings.port,
    keep: Path | None = None,
    json: Json = False,
) -> None:
    """Try it on central Helsinki, with simulated visitors.

    Args:
        serve: Serve the map until Ctrl-C, or only print sample answers. By default it serves when run from a terminal.
        browser: Open the map in a browser.
        port: The port to serve on. If it is taken, any that is free.
        keep: Keep the guide in this folder, to ask it your own questions.
    """
    unattended = serve is None and not any(map(os.isatty, range(3)))
    keep = keep and checked_path(keep)
    _check_free(keep)
    with _apart() as scratch:
        folder = scratch / "helsinki"
        settings = ServiceSettings((keep or folder,), port=port)
        print("Making a guide to Helsinki. The first run takes about half a minute, to compile.", file=sys.stderr)
        with showing_progress() as progress:
            build(folder, progress)
        if keep:
            _keep(folder, keep)
        if json:
            _print_samples(folder, as_json=True)
            return
        info = Manifest.read(folder).info()
        counts = "{places:,} places, {visits:,} visits by {users:,} simulated visitors".format_map(info)
        print_text(f"Central Helsinki: {counts}.")
        if unattended or serve is False:
            _print_samples(folder, as_json=False)
        print_text(f"\n{info['notice']}")
        if keep:
            print_text(f"Ask your own: nextstop next {shlex.quote(str(keep))} --visited Ateneum --at any")
        else:
            print_text("To ask your own questions, keep the guide: nextstop demo --keep helsinki")
        if unattended:
            print_text(_NO_TERMINAL)
        elif serve is not False:
            _serve(settings, partial(_announce, browser))


@contextmanager
def _apart() -> Iterator[Path]:
    """A folder and a key of its own, and never the operator's database. Being told to stop unwinds as Ctrl-C does."""
    environment = dict(os.environ)
    os.environ.pop("NEXTSTOP_DATABASE", None)
    os.environ[KEY_VARIABLE] = secrets.token_hex(12)
    stops = [stop for stop in signal.Signals if stop.name in ("SIGINT", "SIGTERM", "SIGHUP")]  # Windows has no SIGHUP
    stops = [stop for stop in stops if stop.name != "SIGHUP" or signal.getsignal(stop) != signal.SIG_IGN]  # nohup
    handlers = {stop: signal.signal(stop, signal.default_int_handler) for stop in stops}
    scratch = TemporaryDirectory(prefix="nextstop-demo-", ignore_cleanup_errors=True)
    try:
        yield Path(scratch.name)
    finally:
        for stop in stops:
            signal.signal(stop, signal.SIG_IGN)  # a second Ctrl-C would leave half the folder
        scratch.cleanup()
        for stop, handler in handlers.items():
            signal.signal(stop, handler)
        del os.environ[KEY_VARIABLE]
        os.environ.update(environment)


def _check_free(keep: Path | None) -> None:
    if keep and keep.exists() and (not keep.is_dir() or any(keep.iterdir())):
        raise GuideError(f"There is already something at {keep}. Name a new or empty folder.")


def _keep(folder: Path, keep: Path) -> None:
    """Whole or not at all, so that a demo which is cut short leaves nothing in the way of the next."""
    _check_free(keep)  # something may have been put there meanwhile
    with ExitStack() as undo:
        for copy in (keep / entry.name for entry in folder.iterdir()):
            undo.callback(_remove, copy)
        try:
            shutil.copytree(folder, keep, dirs_exist_ok=True)
        except OSError as error:
            raise GuideError(f"Cannot write to {keep}: {error.strerror or error}. Name another folder.") from error
        undo.pop_all()


def _remove(path: Path) -> None:
    with suppress(OSError):
        shutil.rmtree(path) if path.is_dir() else path.unlink()


def _print_samples(folder: Path, as_json: bool) -> None:
    from nextstop.cli.demo.samples import print_samples  # a demo that serves loads no model itself

    print_samples(folder, as_json)


def _serve(settings: ServiceSettings, ready: Callable[[str], None]) -> None:
    try:
        supervisor.serve(settings, ready)
    except PortInUseError:
        supervisor.serve(ServiceSettings(settings.guides, port=0), ready)


def _announce(browser: bool, address: str) -> None:
    print_text(f"\nThe map:             {address}")
    print_text(f"The operator's page: {address}/operator  (key: {os.environ[KEY_VARIABLE]})")
    print_text("Ctrl-C stops it.")
    sys.stdout.flush()
    if browser:
        open_page(address)
