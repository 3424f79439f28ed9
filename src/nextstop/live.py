"""A guide in front of real visitors: lists that are logged, learning from what comes of them, and experiments."""

import logging
import random
import secrets
import time
from collections.abc import Callable, Sequence
from pathlib import Path
from threading import Lock
from typing import TYPE_CHECKING, Any, NamedTuple
from weakref import WeakKeyDictionary

from nextstop.core.arguments import check_number
from nextstop.core.caller import CallerView
from nextstop.core.feedback import ShownList
from nextstop.core.progress import Progress, silent
from nextstop.core.suggestion import Suggestion
from nextstop.models.registry import ModelChoice
from nextstop.online.learner import RoundSchedule, learn
from nextstop.online.updates import Updates
from nextstop.ranking.exploring import USUAL_SHARE, Draw
from nextstop.ranking.list_request import ListRequest, takes_fields_of
from nextstop.ranking.listing import Listing
from nextstop.ranking.newcomers import share_with_newcomers
from nextstop.ranking.recommender import Recommender
from nextstop.serving.arms import Arms, base_of
from nextstop.serving.loaded_version import LoadedVersion
from nextstop.serving.unmet import Unmet
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.manifest import Manifest

if TYPE_CHECKING:
    from nextstop.experiments.simulation.results import Simulation

SIMULATED_KS, SIMULATED_VISITORS = (10, 20), 2000
_FINISH_SECONDS = 60, 6 * 3600  # the least and the most between two finishings of erasures


class Offer(NamedTuple):
    list_id: str  # feedback names it, to say which list it answers
    suggestions: list[Suggestion]
    probabilities: list[float]  # of each place being put at its position


class Live(CallerView):
    """Reached as `guide.live`."""

    def __init__(
        self,
        guide: Path,
        log: EventLog,
        loaded: Callable[[], LoadedVersion],
        refresh: Callable[..., object],
        finish_erasures: Callable[[], bool],
    ) -> None:
        self.automatic = True  # False: `record` leaves learning and refreshing to `upkeep`
        self._guide, self._log, self._loaded_version, self._refresh = guide, log, loaded, refresh
        self._updates, self._arms, self._schedule = Updates(log), Arms(log), RoundSchedule(log)
        self._exploration, self._unmet = USUAL_SHARE, Unmet(log)
        self._steered: WeakKeyDictionary[Recommender, Recommender] = WeakKeyDictionary()  # twins with their actors
        self._keeping_up = Lock()
        self._finish_erasures, self._next_finish = finish_erasures, 0.0

    @property
    def exploration(self) -> float:
        """The share of offers whose last place is a runner-up. With 0, `offer` gives the list of `recommend`."""
        return self._exploration

    @exploration.setter
    def exploration(self, share: float) -> None:
        check_number(share, "exploration", 0, 1)
        self._exploration = float(share)

    def recommender(self, loaded: LoadedVersion) -> Recommender:
        """The loaded version's, with the live update."""
        return self._with_update(loaded.recommender, base_of(loaded.snapshot.manifest))

    @takes_fields_of(ListRequest)
    def offer(self, request: ListRequest) -> Offer:
        """`recommend`, from the visitor's arm of any experiment, with a little exploration, and logged."""
        asked = time.time()  # before the history is read, so that an erasure from now on covers the list
        began, loaded = time.perf_counter(), self._loaded_version()
        request = request.settled()
        context = loaded.context_of(request, self.caller)
        user = None if request.user is None else str(request.user)
        arm = self._arms.assign(user, loaded)
        if arm:
            recommender, model = self._with_update(arm.recommender, arm.base), arm.model
        else:
            recommender, model = self.recommender(loaded), loaded.snapshot.manifest.active.get("ranker")
        draw = Draw(self._exploration, random.random)
        listing = Listing(recommender, context, request, self.caller)
        suggestions = listing.suggestions(draw)
        if draw.explored:
            share_with_newcomers(listing, suggestions, draw)
        if listing.wish:
            self._unmet.note(listing.wish, user)
        situation = {
            "at": context.at[:],
            "near": context.near,
            "revisits": context.revisits,
            "history": len(context.history),
        }
        # None of these is logged, so the learner cannot tell why these places were shown.
        is_promoting = listing.has_promotions and any(
            why["code"] == "promoted" for each in suggestions for why in each.why
        )
        if request.visited or request.like or request.offset or is_promoting:
            situation["partial"] = True
        shown = ShownList(
            secrets.token_hex(12),
            user,
            asked,
            model,
            recommender.actor.update if recommender.actor else None,
            arm.experiment if arm else None,
            arm.arm if arm else None,
            situation,
            1000 * (time.perf_counter() - began),
            [place.place_id for place in suggestions],
            draw.probabilities,
            [place.distance_km for place in suggestions],
        )
        self._log.note_list(shown)
        return Offer(shown.list_id, suggestions, list(draw.probabilities))

    def unmet_wishes(self) -> list[dict[str, Any]]:
        """What several visitors wished for in `offer` and no place matches, the commonest first."""
        return self._unmet.commonest(self._loaded_version().recommender)

    def upkeep(self) -> None:
        """Do what is due, by count or by time. It costs little when nothing is, and any number of processes may.

        Feedback reaches others only in groups, so that nobody can be read off a service's numbers.
        """
        loaded = self._loaded_version()
        self._arms.follow(loaded)
        if self._schedule.is_due(loaded.snapshot, by_time=True):
            self._keep_up(in_groups=True)
        else:
            self._refresh(urgent=True)
        if (began := time.monotonic()) >= self._next_finish and self._finish_erasures():
            rest = 100 * (time.monotonic() - began)  # it may fit a model again, and keep writers waiting
            self._next_finish = began + min(max(rest, _FINISH_SECONDS[0]), _FINISH_SECONDS[1])

    def recorded(self) -> None:
        """Called by `record`. Its event is safe by now, so a fault here is logged and not raised."""
        try:
            if self.automatic and self._schedule.is_due(self._loaded_version().snapshot, by_time=False):
                self._keep_up(in_groups=False)
        except Exception:
            logging.getLogger("nextstop").exception("The feedback is recorded, but learning from it has to wait.")

    def learn(self) -> dict[str, Any]:
        """Run a round now. Returns its row of `updates`, or the verdict "skipped" with a reason."""
        outcome = self._learn(asked=True)
        if isinstance(outcome, str):
            return {"verdict": "skipped", "reason": outcome}
        dropped = {"verdict": "skipped", "reason": "The update was deleted at once, together with its model."}
        return next((update for update in self.updates() if update["id"] == outcome), dropped)

    def updates(self) -> list[dict[str, Any]]:
        """The learner's rounds and the rollbacks, newest first."""
        return self._updates.listed(Manifest.read(self._guide))

    def roll_back(self, update: int | None = None) -> dict[str, Any]:
        """Withdraw the live update, unless `update` names another. No round runs by itself for a day, until `learn`."""
        if update is not None:
            check_number(update, "update", 1, 2**31 - 1, whole=True)
        base = base_of(Manifest.read(self._guide))  # a server's loaded version may still have the ranker before
        outcome = self._updates.roll_back(base, update)
        self._updates.actor(base, now=True)
        return outcome

    def simulate(
        self,
        models: Sequence[ModelChoice] | None = None,
        seeds: Sequence[int] = (0,),
        *,
        ks: Sequence[int] = SIMULATED_KS,
        visitors: int = SIMULATED_VISITORS,
        progress: Progress = silent,
    ) -> "Simulation":
        """Show lists to simulated visitors, from each ranker frozen and learning live. The guide does not change."""
        from nextstop.experiments.simulation.simulate import simulate

        return simulate(self._loaded_version(), models, seeds, ks, visitors, progress)

    def start_experiment(self, models: Sequence[int | str]) -> dict[str, Any]:
        """Split visitors between stored rankers, each named by id or name; "live" is what the guide serves now."""
        from nextstop.experiments.online.running import start

        started = start(self._log, Manifest.read(self._guide), models)
        self._arms.follow(self._loaded_version(), now=True)
        return started

    def stop_experiment(self, experiment: int | None = None) -> dict[str, Any]:
        """Stop the one that is running, unless `experiment` names another."""
        from nextstop.experiments.online.running import stop

        stopped = stop(self._log, experiment)
        self._arms.follow(self._loaded_version(), now=True)
        return stopped

    def experiments(self) -> list[dict[str, Any]]:
        """Every one so far, newest first, without its results."""
        from nextstop.experiments.online.running import listed

        return listed(self._log)

    def experiment_report(self, k: int = 10, experiment: int | None = None) -> dict[str, Any] | None:
        """Of the latest experiment, or one by its id. None before the first."""
        from nextstop.experiments.online.report import report

        return report(self._log, Manifest.read(self._guide), k, experiment)

    def activity(self, hours: float = 24) -> dict[str, Any]:
        from nextstop.experiments.online.activity import activity

        return activity(self._log, self._loaded_version().snapshot, hours)

    def _with_update(self, plain: Recommender, base: str | None) -> Recommender:
        if base is None or (actor := self._updates.actor(base)) is None:
            return plain
        steered = self._steered.get(plain)
        if steered is None or steered.actor is not actor:
            steered = self._steered[plain] = plain.with_actor(actor)
        return steered

    def _keep_up(self, in_groups: bool) -> None:
        """The learner goes first, while the crowd knows nothing of the feedback."""
        if not self._keeping_up.acquire(blocking=False):
            return
        try:
            self._schedule.begin()
            try:
                self._learn(asked=False)
            finally:
                self._refresh(in_groups=in_groups)
        finally:
            self._keeping_up.release()

    def _learn(self, asked: bool) -> int | str:
        loaded = self._loaded_version()
        outcome = learn(self._log, self._updates, loaded, asked)
        self._updates.actor(base_of(loaded.snapshot.manifest), now=True)
        return outcome
