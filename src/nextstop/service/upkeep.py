"""The process that learns from feedback and rebuilds the crowd, when requests leave it the time."""

import signal
import sys
from time import monotonic, sleep

from nextstop.core.errors import NextstopError
from nextstop.service.processes import leave, logger, settle
from nextstop.service.settings import Settings

_NICENESS = 10
_FIRST_SECONDS, _EVERY_SECONDS, _MOST_SECONDS = 3, 1, 30
_RESTING = 9  # times as long as it worked, so that a busy guide spends about a tenth of a core on it


def run(settings: Settings) -> None:
    settle(leave, _NICENESS)
    signal.signal(signal.SIGTERM, lambda *_: sys.exit())  # unwinding gives the learner's lease back
    sleep(_FIRST_SECONDS)
    from nextstop.service.served import open_for_serving  # only now, at a low priority

    guides = {name: open_for_serving(folder, settings) for name, folder in settings.folders().items()}
    complaints: dict[str, str] = {}
    while True:
        began = monotonic()
        for name, guide in guides.items():
            try:
                guide.live.upkeep()
                complaints.pop(name, None)
            except NextstopError as error:
                if complaints.get(name) != str(error):
                    logger.warning("Learning and refreshing %s must wait. %s", name, error)
                complaints[name] = str(error)
        sleep(min(max(_EVERY_SECONDS, _RESTING * (monotonic() - began)), _MOST_SECONDS))
