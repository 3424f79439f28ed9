"""Local time inside kernels, and how alike two times are."""

from typing import Any, NamedTuple

import numpy as np

from nextstop.core.moments import CLOCK, DAY, HOUR, UNKNOWN
from nextstop.signals.compiled import step

THURSDAY = 3  # 1 January 1970, with Monday as 0
_DAYS_IN_4800_MONTHS = 146_097


class Local(NamedTuple):
    dated: bool
    clocked: bool
    day: int
    hour: float
    weekday: int
    weekend: bool
    finest: int  # the crowd's precision


@step
def local(instant: float, offset: int, precision: int, crowd_precision: int) -> Local:
    """A crowd that knows dates alone has nothing to say about hours, so they are dropped."""
    day = int(np.floor((instant + offset) / DAY))
    weekday = (day + THURSDAY) % 7
    clocked = precision == CLOCK and crowd_precision == CLOCK
    return Local(
        precision != UNKNOWN,
        clocked,
        day,
        (instant + offset - day * DAY) / HOUR,
        weekday,
        weekday >= 5,
        crowd_precision,
    )


@step
def days_between(earlier: Local, later: Local) -> float:
    hours = later.hour - earlier.hour if earlier.clocked and later.clocked else 0.0
    return max(later.day - earlier.day + hours / 24, 0.0)


@step
def month_of(day: Any) -> Any:
    """Of one day or an array of them. Right to within two days, which is enough for a season."""
    return (day * 4800 + 2400) // _DAYS_IN_4800_MONTHS % 12


@step
def bell(distance: float) -> float:
    """1 at 0, a quarter at 1, and much cheaper than a Gaussian."""
    return 1 / (1 + distance * distance) ** 2


@step
def hour_likeness(a: Local, b: Local, width_hours: float) -> float:
    if not (a.clocked and b.clocked):
        return 0.0
    apart = abs(a.hour - b.hour)
    return bell(min(apart, 24 - apart) / width_hours)


@step
def gap_likeness(a_days: float, b_days: float) -> float:
    """By the ratio of the gaps, so that minutes matter in a short one and hours in a long one."""
    return bell(4 * (a_days - b_days) / (a_days + b_days + 0.005))
