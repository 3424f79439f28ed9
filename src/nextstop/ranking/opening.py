"""Which places are open for a visitor who sets out at the time of the request."""

import numpy as np

from nextstop.core.arrays import Mask
from nextstop.core.context import Context
from nextstop.core.moments import CLOCK, DAY, HOUR
from nextstop.geo.hours import CLOSED
from nextstop.geo.hours.opening_times import OpeningTimes
from nextstop.signals.crowd import HOURLY_VISITORS, Crowd

_FEWEST_AT_THE_HOUR = 3  # visitors who came at about this hour, for a place's assumed hours to give way
_SAME_TIME_OF_DAY = 3 * HOUR


def busy_hours(times: OpeningTimes, crowd: Crowd) -> Mask:
    """Hours of the day × places without stated hours: whether people come then."""
    visitors = crowd.arrays.rhythm[:, HOURLY_VISITORS : HOURLY_VISITORS + 24]
    return np.ascontiguousarray((visitors >= _FEWEST_AT_THE_HOUR).T & times.unstated)


def open_places(times: OpeningTimes, busy: Mask, context: Context, here: tuple[float, float] | None) -> Mask:
    """A place without hours has those of its kind, unless visits show that it is open at this time of day."""
    at, history = context.at, context.history
    if at.precision != CLOCK:
        return times.states(at) != CLOSED
    second = (at.instant + at.offset) % DAY
    is_open = times.open_on_arrival(at, here) | busy[int(second // HOUR)]
    if context.revisits and len(history):
        apart = np.abs((history["instant"] + history["offset"] - second + DAY / 2) % DAY - DAY / 2)
        own = history["place"][(apart <= _SAME_TIME_OF_DAY) | (history["precision"] != CLOCK)]
        is_open[own] |= times.unstated[own]
    return is_open
