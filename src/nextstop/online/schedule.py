"""When a guide learns from its feedback and counts it into the crowd."""

import time
from typing import NamedTuple

from nextstop.storage.log.event_log import EventLog
from nextstop.storage.snapshot import Snapshot

FEWEST_EVENTS = 200
FEWEST_EXAMPLES, FEWEST_VISITORS = 60, 10  # in a round; with fewer, the feedback waits for more
MOST_SCANNED = 100_000  # events that a round looks through, the latest
QUIET_SECONDS = 600  # no event waits longer in a service, however few there are
_SHARE = 0.01  # of the stored visits: a refresh takes time in proportion to them, so each event pays about the same
_NEWER = """
    SELECT count(*), max(id), min(received)
    FROM (SELECT id, received FROM {log}events WHERE id > ? ORDER BY id LIMIT ?) AS newer
"""


def events_between_rounds(stored_visits: int, trained_visits: int) -> int:
    """The first feedback after a training teaches most, so rounds start up to ten times as close and then double."""
    usual = int(_SHARE * stored_visits)
    return max(FEWEST_EVENTS, usual // 10, min(usual, stored_visits - trained_visits))


def scanned_after(log: EventLog, through: int) -> int:
    """The id after which come the MOST_SCANNED events up to `through`. Ids rise, but not one by one."""
    sql = "SELECT id FROM {log}events WHERE id <= ? ORDER BY id DESC LIMIT 1 OFFSET ?"
    return next((before for (before,) in log.query(sql, (through, MOST_SCANNED))), 0)


class _Waiting(NamedTuple):
    through: int  # the last id counted
    events: int = 0
    since: float = float("inf")  # when the first came


class RoundSchedule:
    """Counts from this process's last round. Erasures fold the log early, and would put the learner off for ever."""

    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._waiting: _Waiting | None = None

    def is_due(self, snapshot: Snapshot, by_time: bool) -> bool:
        waiting = self._waiting or _Waiting(snapshot.manifest.folded)
        ranker = snapshot.manifest.active_model("ranker")
        enough = events_between_rounds(len(snapshot.visits), ranker.visits if ranker else 0)
        for events, through, since in self._log.query(_NEWER, (waiting.through, enough)):
            if events:
                waiting = _Waiting(through, waiting.events + events, min(waiting.since, since))
        self._waiting = waiting
        return waiting.events >= enough or (by_time and waiting.since < time.time() - QUIET_SECONDS)

    def begin(self) -> None:
        """A round that fails is not tried again until the next is due."""
        self._waiting = _Waiting(self._log.newest())
