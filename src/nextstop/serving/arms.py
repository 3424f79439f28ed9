"""Which arm of the running experiment a visitor is in, and the recommender that serves it."""

import hashlib
import json
import logging
from contextlib import suppress
from threading import Lock
from time import monotonic
from typing import NamedTuple, cast

from nextstop.core.errors import NextstopError
from nextstop.models.base import Ranker
from nextstop.models.registry import make_model
from nextstop.ranking.recommender import Recommender
from nextstop.serving.loaded_version import LoadedVersion, load_model
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.polling import running_experiment
from nextstop.storage.manifest import Manifest, StoredModel
from nextstop.storage.snapshot import Snapshot

LIVE = "live"  # the arm of the ranker that was active at the start, with its live updates
UNTRAINED = "untrained"
LOOK_SECONDS = 1.0
_log = logging.getLogger("nextstop")


def base_of(manifest: Manifest) -> str:
    """What a live update belongs to: one trained ranker, under a name that a copy of the guide shares."""
    return ranker.part if (ranker := manifest.active_model("ranker")) else UNTRAINED


class Arm(NamedTuple):
    name: str
    model: int | None = None  # None for a rule
    part: str | None = None  # an id may mean another model on another replica; the name of its folder cannot

    def stored_in(self, manifest: Manifest) -> StoredModel | None:
        return next((model for model in manifest.models if model.part == self.part and manifest.can_use(model)), None)

    def is_available(self, manifest: Manifest) -> bool:
        return self.part in (None, UNTRAINED) or self.stored_in(manifest) is not None

    def is_the_usual(self, manifest: Manifest) -> bool:
        """Whether it is what visitors get outside an experiment. Format 1 did not store a live arm's ranker."""
        return self.name == LIVE and self.part in (None, base_of(manifest))

    def load(self, snapshot: Snapshot) -> Ranker:
        if stored := self.stored_in(snapshot.manifest):
            return cast(Ranker, load_model(snapshot, stored))
        return cast(Ranker, make_model("blend" if self.name == LIVE else self.name, "ranker")[1])


class Assignment(NamedTuple):
    experiment: int
    arm: int
    model: int | None
    recommender: Recommender
    base: str | None  # of its live updates; None for an arm that does not learn


def arm_of(user: str, salt: str, arms: int) -> int:
    """Each experiment has a salt of its own, so its split says nothing of the next, and no visitor can foresee it."""
    digest = hashlib.blake2b(user.encode(errors="surrogatepass"), key=salt.encode(), digest_size=8).digest()
    return int.from_bytes(digest) % arms


class _Followed(NamedTuple):
    row: tuple[int, str, str]
    loaded: LoadedVersion
    assignments: list[Assignment]  # none if this replica cannot serve every arm


class Arms:
    """Follows the experiment in the log."""

    def __init__(self, log: EventLog) -> None:
        self._log = log
        self._lock = Lock()
        self._next_look = 0.0
        self._row: tuple[int, str, str] | None = None
        self._followed: _Followed | None = None
        self._rankers: dict[Arm, Ranker] = {}
        self._complaint = ""  # the last one, which each new version of the guide would repeat

    def assign(self, user: str | None, loaded: LoadedVersion) -> Assignment | None:
        """None when the visitor takes no part. So it is while another thread loads a new experiment's models."""
        if user is None:
            return None
        followed = self.follow(loaded)
        if followed is None or not followed.assignments:
            return None
        return followed.assignments[arm_of(user, followed.row[1], len(followed.assignments))]

    def follow(self, loaded: LoadedVersion, now: bool = False) -> _Followed | None:
        """In an outage of the log, what was last heard goes on."""
        followed = self._followed
        now = now or (followed is not None and followed.loaded is not loaded)
        if not (now or monotonic() >= self._next_look) or not self._lock.acquire(blocking=now):
            return followed
        try:
            self._next_look = monotonic() + LOOK_SECONDS
            with suppress(NextstopError):
                self._row = running_experiment(self._log)
            if self._row is None:
                self._followed, self._rankers = None, {}
            elif self._followed is None or self._followed[:2] != (self._row, loaded):
                self._followed = _Followed(self._row, loaded, self._assignments(self._row, loaded))
            return self._followed
        finally:
            self._lock.release()

    def _assignments(self, row: tuple[int, str, str], loaded: LoadedVersion) -> list[Assignment]:
        """A replica that lacks one arm serves none, so that the arms still see the same visitors at the same times."""
        experiment, arms = row[0], [Arm(**arm) for arm in json.loads(row[2])]
        manifest = loaded.snapshot.manifest
        try:
            if missing := [arm for arm in arms if not arm.is_available(manifest)]:
                raise LookupError(f"model {missing[0].model} is not in this guide")
            known, others = self._rankers, [arm for arm in arms if not arm.is_the_usual(manifest)]
            self._rankers = {arm: known[arm] if arm in known else arm.load(loaded.snapshot) for arm in others}
        except Exception as error:  # a user's own model may raise anything as it loads
            complaint = f"Every visitor gets the active model, not an arm of experiment {experiment}: {error}."
            if complaint != self._complaint:
                _log.warning(complaint)
            self._complaint = complaint
            return []
        self._complaint = ""
        return [
            Assignment(experiment, at, manifest.active.get("ranker"), loaded.recommender, base_of(manifest))
            if arm.is_the_usual(manifest)
            else Assignment(
                experiment,
                at,
                arm.model,
                loaded.recommender.with_ranker(self._rankers[arm]),
                arm.part if arm.name == LIVE else None,
            )
            for at, arm in enumerate(arms)
        ]
