"""Telling when figures lack lists that the log no longer keeps."""

import time

from sqlalchemy import func, select

from nextstop.core.moments import DAY, utc_text
from nextstop.storage.log.event_log import LIST_DAYS, EventLog
from nextstop.storage.log.schema import lists

_FULL = 0.99  # of the most lists that a log keeps; erasures leave gaps


def expired_before(log: EventLog, since: float) -> str | None:
    """The time up to which lists have expired, if any from `since` on may have."""
    ends = func.min(lists.c.time), func.min(lists.c.id), func.max(lists.c.id)
    with log.reading() as connection:
        oldest, first, last = (connection.scalar(select(end)) for end in ends)  # one by one, so that each uses an index
    now = time.time()
    if oldest is not None and last - first + 1 >= _FULL * log.database.most_lists:
        horizon = oldest
    else:
        horizon = min(now - LIST_DAYS * DAY, oldest or now)
    return utc_text(horizon) if since < horizon else None
