"""When a guide learns from its feedback, and one round of it from start to end.

`reactions` reads what visitors did from the log, `examples` describes it as the frozen ranker saw it, `trainer` learns
from that and judges the result, and `updates` stores it for every process to serve.
"""

import time
from typing import NamedTuple

import numpy as np

from nextstop.core.voices import SMALLEST_GROUP, is_a_group
from nextstop.online.updates import FEWEST_EXAMPLES, Updates
from nextstop.serving.arms import base_of
from nextstop.serving.loaded_version import LoadedVersion
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.polling import events_after, id_before_latest, senders_after
from nextstop.storage.snapshot import Snapshot

FEWEST_EVENTS = 200  # between two rounds
MOST_SCANNED = 100_000  # events that a round looks through, the latest
QUIET_SECONDS = 600  # no event waits longer for a round in a service, however few there are
_SHARE = 0.01  # of the stored visits: a refresh takes time in proportion to them, so each event pays about the same
_LEASE_SECONDS = 300
_TOO_LITTLE = f"There is too little new feedback: a round needs {FEWEST_EXAMPLES} choices by {SMALLEST_GROUP} visitors."
_FIXED = "The active ranker is a rule or a baseline, and learns through the crowd alone. Activate default or trace."
_BUSY = "Another process is learning, or the operator has just changed something."
_PAUSED = "Learning is paused after a rollback."


def events_between_rounds(stored_visits: int, trained_visits: int) -> int:
    """The first feedback after a training teaches most, so rounds start up to ten times as close and then double."""
    usual = int(_SHARE * stored_visits)
    return max(FEWEST_EVENTS, usual // 10, min(usual, stored_visits - trained_visits))


class _Waiting(NamedTuple):
    through: int  # the last id counted
    events: int = 0
    since: float = float("inf")  # when the first came


class RoundSchedule:
    """Counts from this process's last round, and not from the last fold, which an erasure may bring forward."""

    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._waiting: _Waiting | None = None

    def is_due(self, snapshot: Snapshot, by_time: bool) -> bool:
        waiting = self._waiting or _Waiting(snapshot.manifest.folded_for(anonymous=False))
        ranker = snapshot.manifest.active_model("ranker")
        enough = events_between_rounds(len(snapshot.visits), ranker.visits if ranker else 0)
        if newer := events_after(self._log, waiting.through, enough):
            events, through, since = newer
            waiting = _Waiting(through, waiting.events + events, min(waiting.since, since))
        self._waiting = waiting
        return waiting.events >= enough or (by_time and waiting.since < time.time() - QUIET_SECONDS)

    def begin(self) -> None:
        """A round that fails is not tried again until the next is due."""
        self._waiting = _Waiting(self._log.newest())


def learn(log: EventLog, updates: Updates, loaded: LoadedVersion, asked: bool) -> int | str:
    """The id of the new update, or why there is none. A round that was `asked` for ends the pause after a rollback."""
    base = base_of(loaded.snapshot.manifest)
    checkpoint = updates.checkpoint(base)
    if checkpoint.paused_until and not asked:
        return _PAUSED
    ranker = loaded.snapshot.manifest.active_model("ranker")  # what it was trained on can teach it nothing
    after = max(checkpoint.through, ranker.folded if ranker else 0, id_before_latest(log, log.newest(), MOST_SCANNED))
    if not is_a_group(senders_after(log, after)):
        return _TOO_LITTLE
    if not _has_features(loaded):
        return _FIXED
    from nextstop.online.reactions import read_feedback  # a process that only answers does without these
    from nextstop.online.trainer import learn_round

    log.flush()
    with log.lease("learner", _LEASE_SECONDS) as held:  # one learner among all processes and replicas
        if not held or updates.checkpoint(base) != checkpoint:
            return _BUSY
        began, through = time.time(), log.newest()
        recommender, reactions = read_feedback(log, loaded, id_before_latest(log, after, MOST_SCANNED), after, through)
        done = learn_round(recommender.with_actor(updates.actor(base, now=True)), reactions, updates.state(checkpoint))
        if done is None:
            return _TOO_LITTLE
        return updates.add(base, checkpoint, through, began, done) or _BUSY


def _has_features(loaded: LoadedVersion) -> bool:
    contexts = (loaded.context(revisits=revisits) for revisits in (False, True))
    return any(loaded.recommender.score_places(context, np.zeros(1, np.int64)).features for context in contexts)
