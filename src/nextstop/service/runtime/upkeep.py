"""The process that learns from feedback and rebuilds the crowd, when requests leave it the time."""

import math
import signal
import sys
from collections.abc import Iterable
from contextlib import suppress
from threading import Thread
from time import monotonic, sleep
from typing import TYPE_CHECKING

from nextstop.core.errors import NextstopError
from nextstop.service.runtime.processes import leave, log_fault, logger, settle
from nextstop.service.settings import ServiceSettings
from nextstop.storage.manifest import Manifest

if TYPE_CHECKING:
    from nextstop.guide import Guide

_NICENESS = 10
_FIRST_SECONDS, _EVERY_SECONDS, _MOST_SECONDS = 3, 1, 30
_DAY_SECONDS = 86_400
_RESTING = 9  # times as long as it worked, so that a busy guide spends about a tenth of a core on it


def run(settings: ServiceSettings) -> None:
    settle(leave, _NICENESS)
    sleep(_FIRST_SECONDS)
    from nextstop.service.runtime.building import watch
    from nextstop.service.served import open_for_serving  # only now, at a low priority

    guides = {name: open_for_serving(folder, settings) for name, folder in settings.folders().items()}
    signal.signal(signal.SIGTERM, lambda *_: stop(guides.values()))
    Thread(target=watch, args=(guides, settings), name="building", daemon=True).start()
    complaints: dict[str, str] = {}
    warned = -math.inf
    while True:
        if (began := monotonic()) > warned + _DAY_SECONDS:
            warned = began
            warn_of_timetables(guides)
        keep_up(guides, complaints)
        sound = [guide for name, guide in guides.items() if name not in complaints]
        rest(sound, min(_RESTING * (monotonic() - began), _MOST_SECONDS))


def rest(guides: "list[Guide]", seconds: float) -> None:
    """An edit of a place on another replica ends the rest. Only the operator can make one."""
    from nextstop.storage.log.places import has_new_edits

    until = monotonic() + seconds
    sleep(_EVERY_SECONDS)
    while monotonic() < until:
        with suppress(NextstopError):  # the next round reports it
            if any(has_new_edits(guide.log, Manifest.read(guide.path).folded) for guide in guides):
                return
        sleep(_EVERY_SECONDS)


def stop(guides: "Iterable[Guide]") -> None:
    """Unwind only to give the learner's lease back: an import under way may swallow the exit, or print it."""
    if any(guide.log.leases for guide in guides):
        sys.exit()
    leave()


def warn_of_timetables(guides: "dict[str, Guide]") -> None:
    from nextstop.maintenance.summary import timetables
    from nextstop.storage.snapshot import read_latest

    for name, guide in guides.items():
        with suppress(NextstopError):  # `keep_up` tells of a guide that cannot be read
            for feed in read_latest(guide.path, timetables):
                if feed["warning"]:
                    logger.warning("In %s: %s", name, feed["warning"])


def keep_up(guides: "dict[str, Guide]", complaints: dict[str, str]) -> None:
    """One guide's trouble holds up no other, and is logged once for as long as it lasts."""
    for name, guide in guides.items():
        try:
            guide.live.upkeep()
            complaints.pop(name, None)
        except Exception as error:
            is_foreseen = isinstance(error, NextstopError)
            complaint = str(error) if is_foreseen else "It failed, as follows."
            if complaints.get(name) != complaint:
                logger.warning("Learning and refreshing %s must wait. %s", name, complaint)
                if not is_foreseen:
                    log_fault(error)
            complaints[name] = complaint
