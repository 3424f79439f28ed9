"""A job for the service's helper processes, which import it by name."""

import time

from nextstop.service.runtime.abandoning import stop_if_abandoned


def until_abandoned(mark):
    mark.touch()
    while True:
        stop_if_abandoned()
        time.sleep(0.01)
