"""The one learner among all of a guide's processes and replicas."""

import time

import numpy as np

from nextstop.online.schedule import FEWEST_EXAMPLES, FEWEST_VISITORS, scanned_after
from nextstop.online.updates import Updates, base_of
from nextstop.serving.loaded_version import LoadedVersion
from nextstop.storage.log.event_log import EventLog

_LEASE_SECONDS = 300
_TOO_LITTLE = (
    f"There is too little new feedback: a round needs {FEWEST_EXAMPLES} choices by {FEWEST_VISITORS} visitors."
)
_FIXED = "The active ranker is a rule or a baseline, and learns through the crowd alone. Activate default or trace."
_BUSY = "Another process is learning, or has just rolled back."
_PAUSED = "Learning is paused after a rollback."
_VISITORS = 'SELECT count(DISTINCT "user") FROM {log}events WHERE id > ?'


def learn(log: EventLog, updates: Updates, loaded: LoadedVersion, asked: bool) -> int | str:
    """The id of the new update, or why there is none. A round that was `asked` for ends the pause after a rollback."""
    base = base_of(loaded.snapshot.manifest)
    checkpoint = updates.checkpoint(base)
    if checkpoint.paused and not asked:
        return _PAUSED
    ranker = loaded.snapshot.manifest.active_model("ranker")  # what it was trained on can teach it nothing
    after = max(checkpoint.through, ranker.folded if ranker else 0, scanned_after(log, log.newest()))
    if sum(count for (count,) in log.query(_VISITORS, (after,))) < FEWEST_VISITORS:
        return _TOO_LITTLE  # and PyTorch was not loaded to find that out
    if not _has_features(loaded):
        return _FIXED
    from nextstop.online.feedback import read_feedback
    from nextstop.online.rounds import learn_round

    log.flush()
    with log.lease("learner", _LEASE_SECONDS) as held:
        if not held or updates.checkpoint(base) != checkpoint:
            return _BUSY
        began, through = time.time(), log.newest()
        recommender, reactions = read_feedback(log, loaded, after, through)
        done = learn_round(recommender.with_actor(updates.actor(base, now=True)), reactions, updates.state(checkpoint))
        if done is None:
            return _TOO_LITTLE
        return updates.add(base, checkpoint, through, began, done) or _BUSY


def _has_features(loaded: LoadedVersion) -> bool:
    contexts = (loaded.context(revisits=revisits) for revisits in (False, True))
    return any(loaded.recommender.score_places(context, np.zeros(1, np.int64)).features for context in contexts)
