"""When a guide learns from its feedback and counts it into the crowd."""

import time

from nextstop.storage.log.event_log import EventLog
from nextstop.storage.snapshot import Snapshot

FEWEST_EVENTS = 200
FEWEST_LESSONS, FEWEST_VISITORS = 60, 10  # in a round; with fewer, the feedback waits for more
MOST_SCANNED = 100_000  # events that a round looks through, the latest
QUIET_SECONDS = 600  # no event waits longer in a service, however few there are
_SHARE = 0.01  # of the stored visits: a refresh takes time in proportion to them, so each event pays about the same


def events_between_rounds(stored_visits: int) -> int:
    return max(FEWEST_EVENTS, int(_SHARE * stored_visits))


class Schedule:
    def __init__(self, log: EventLog) -> None:
        self._log = log
        # Not simply what is folded: erasures fold the log early, and would put the learner off for ever.
        self._last_begun: int | None = None

    def is_due(self, snapshot: Snapshot) -> bool:
        return self._log.newest() - self._since(snapshot) >= events_between_rounds(len(snapshot.visits))

    def is_overdue(self, snapshot: Snapshot) -> bool:
        oldest = self._log.query(
            "SELECT received FROM {log}events WHERE id > ? ORDER BY id LIMIT 1", (self._since(snapshot),)
        )
        return any(received < time.time() - QUIET_SECONDS for (received,) in oldest)

    def begin(self) -> None:
        """A round that fails is not tried again until the next is due."""
        self._last_begun = self._log.newest()

    def _since(self, snapshot: Snapshot) -> int:
        if self._last_begun is None:
            self._last_begun = snapshot.manifest.folded
        return self._last_begun
