"""The learner's updates, kept in the log so that every worker and replica serves the same one."""

import time
import zlib
from contextlib import suppress
from typing import Any, NamedTuple

from safetensors.numpy import load, save

from nextstop.core.arrays import Array, Bundle, nested, within
from nextstop.core.errors import RequestError, UnavailableError
from nextstop.core.moments import DAY, utc_text
from nextstop.models.rankers.actor import Actor
from nextstop.models.signal_names import ANY_PLACE_NAMES, REQUEST_NAMES, Alignment, signal_names, without_names
from nextstop.serving.arms import base_of
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.polling import ACCEPTED, REJECTED, ROLLBACK, last_update, live_update, update_weights
from nextstop.storage.manifest import Manifest

FEWEST_EXAMPLES = 60  # in a round; with fewer, the feedback waits for more
PAUSE_SECONDS = DAY  # after a rollback
LOOK_SECONDS = 1.0
_RENAMED = {"slopes": "linear_weights", "pulls": "item_biases", "fatigue": "position_bias"}  # since format 1
# By the end of an array's name: the axes along which features lie. A ranker's own features follow the signals.
_BY_REQUEST = {"actor.of_state": [0], "of_state.weight": [1], "critic.value.0.weight": [1]}
_BY_PLACE = {
    "actor.of_action": [0],
    "actor.linear_weights": [1],
    "of_action.weight": [1],
    "curvatures": [1, 2],
    "gradients": [1],
}


class Round(NamedTuple):
    """What the learner made of some feedback."""

    accepted: bool
    report: dict[str, Any]
    actor: Bundle  # as it was judged
    state: Bundle  # for the next round; it has learned from the held-back feedback too


class Checkpoint(NamedTuple):
    """Where the learner of one ranker left off."""

    update: int | None = None
    through: int = 0  # the last event that it read
    paused_until: str | None = None


class Updates:
    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._held: dict[str, tuple[Actor | None, float]] = {}  # by base: its actor, and when to look again

    def actor(self, base: str, now: bool = False) -> Actor | None:
        """The live one. The log is asked once a second, and in an outage the last answer stands."""
        actor, until = self._held.get(base, (None, 0.0))
        if not now and time.monotonic() < until:
            return actor
        with suppress(UnavailableError):
            live = live_update(self._log, base)
            if live != (actor and actor.update):
                weights = within("actor", self._weights(live))
                actor = Actor(weights, live) if weights else None
        other = [each for each in self._held.items() if each[0] != base][-1:]  # an experiment's arm may keep a second
        self._held = dict([*other, (base, (actor, time.monotonic() + LOOK_SECONDS))])
        return actor

    def checkpoint(self, base: str) -> Checkpoint:
        if (last := last_update(self._log, base)) is None:
            return Checkpoint()
        update, through, verdict, when = last
        is_paused = verdict == ROLLBACK and time.time() < when + PAUSE_SECONDS
        return Checkpoint(update, through, utc_text(when + PAUSE_SECONDS) if is_paused else None)

    def state(self, checkpoint: Checkpoint) -> Bundle:
        return within("state", self._weights(checkpoint.update))

    def add(self, base: str, after: Checkpoint, through: int, began: float, done: Round) -> int | None:
        """None if the operator, or a learner whose lease had lapsed, came in between.

        It is dated from before it read anything, so that an erasure during the round counts as a later one.
        """
        from nextstop.storage.log.updates import StoredUpdate, add_update

        weights = _packed(nested("actor", done.actor) | nested("state", done.state))
        update = StoredUpdate(began, base, ACCEPTED if done.accepted else REJECTED, through, done.report, weights)
        return add_update(self._log, update, after.update)

    def roll_back(self, base: str, update: int | None) -> dict[str, Any]:
        """The learner starts again from the update before, and never reads the feedback that came until now."""
        from nextstop.storage.log.updates import roll_back

        if (update := update or live_update(self._log, base)) is None:
            raise RequestError("No update is live, so the ranker is as it was trained. `learn` lists updates.")
        if not (self._log.exists() and roll_back(self._log, base, update)):
            raise RequestError(f"Update {update} is no longer the one in use, so nothing was changed.")
        paused_until = self.checkpoint(base).paused_until
        return {"rolled_back": update, "live": live_update(self._log, base), "paused_until": paused_until}

    def listed(self, manifest: Manifest) -> list[dict[str, Any]]:
        """Newest first. The rollback whose pause is in force has `paused_until`."""
        if not self._log.exists():
            return []
        from nextstop.storage.log.updates import all_updates

        base, models = base_of(manifest), {model.part: model.id for model in manifest.models}
        live, checkpoint = live_update(self._log, base), self.checkpoint(base)
        return [
            {
                "id": id,
                "time": utc_text(update.time),
                "model": models.get(update.base),
                "verdict": update.verdict,
                "live": id == live,
                "paused_until": checkpoint.paused_until if id == checkpoint.update else None,
            }
            | (update.report or {})
            for id, update in all_updates(self._log).items()
        ]

    def _weights(self, update: int | None) -> Bundle:
        weights = update_weights(self._log, update) if update else None
        return _unpacked(weights) if weights else {}


def _packed(weights: Bundle) -> bytes:
    """With the names of the signals. In a large guide, nearly every place's totals are zero, so they compress."""
    return zlib.compress(save(weights | signal_names(request=REQUEST_NAMES, any_place=ANY_PLACE_NAMES)), level=1)


def _unpacked(blob: bytes) -> Bundle:
    """For today's signals."""
    stored = load(zlib.decompress(blob))
    request, place = Alignment.of(stored, "request", REQUEST_NAMES), Alignment.of(stored, "any_place", ANY_PLACE_NAMES)
    weights = {}
    for old_name, array in without_names(stored).items():
        name = ".".join(_RENAMED.get(word, word) for word in old_name.split("."))
        weights[name] = _aligned(name, _aligned(name, array, request, _BY_REQUEST), place, _BY_PLACE)
    for name, alignment in (("state.scales.states", request), ("state.scales.actions", place)):
        if name in weights:  # a new signal is left unscaled
            weights[name] = alignment.apply(weights[name], axis=1)
            weights[name][1, weights[name][1] == 0] = 1
    return weights


def _aligned(name: str, array: Array, alignment: Alignment, axes: dict[str, list[int]]) -> Array:
    for axis in next((axes[ending] for ending in axes if name.endswith(ending)), []):
        array = alignment.apply(array, axis)
    return array
