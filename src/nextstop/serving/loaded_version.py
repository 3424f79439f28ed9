"""One published version of a guide, loaded and ready to answer. A request holds one from start to end."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import TYPE_CHECKING, Self, cast

from safetensors import SafetensorError

from nextstop.core.arguments import several
from nextstop.core.arrays import Bundle
from nextstop.core.caller import STRANGER, Caller
from nextstop.core.context import Context, Dataset
from nextstop.models.base import Model, Ranker, Rater, Run
from nextstop.models.rankers.blend import Blend
from nextstop.models.rankers.default.ranker import DefaultRanker
from nextstop.models.raters.default import MeansRater
from nextstop.models.registry import make_model
from nextstop.models.trips.base import Router
from nextstop.models.trips.routers import CountingRouter
from nextstop.ranking.list_request import ListRequest, When
from nextstop.ranking.recommender import Recommender
from nextstop.ranking.request import build_context
from nextstop.ranking.rules import Rule
from nextstop.serving.stored_text import stored_matcher, stored_text
from nextstop.signals.crowd import Crowd
from nextstop.storage.bundles import load_weights
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.manifest import PARTS, StoredModel
from nextstop.storage.snapshot import Snapshot

if TYPE_CHECKING:
    from nextstop.planning.destination import Destination
    from nextstop.serving.directory import Directory

WEIGHTS = "weights.safetensors"


@dataclass(frozen=True, eq=False)
class LoadedVersion:
    snapshot: Snapshot
    recommender: Recommender
    models: dict[str, Model]  # the active one for each job that has one
    log: EventLog | None  # without it, histories are the stored ones
    _streets: Bundle | None  # mapped now, like the next: by the first plan, a newer version may have removed them
    _transit: Bundle | None
    _stays: Bundle

    @classmethod
    def load(cls, snapshot: Snapshot, log: EventLog | None = None) -> Self:
        if log:
            log.follow(snapshot.manifest)
        crowd = Crowd.from_bundle(snapshot.bundle("crowd"))
        models = {job: _active_model(snapshot, job) for job in snapshot.manifest.active}
        ranker = cast(Ranker, models.get("ranker") or Blend())
        rater = cast(Rater, models.get("rater") or MeansRater()) if snapshot.manifest.summary["ratings"] else None
        text = stored_text(snapshot)
        rules, public = tuple(map(Rule.of, snapshot.manifest.rules)), tuple(snapshot.manifest.public_columns)
        matcher = stored_matcher(snapshot, text)
        recommender = Recommender(
            snapshot.places, snapshot.zone, crowd, ranker, rater, text, matcher, None, rules, public
        )
        stays = snapshot.bundle("tables", "stays")
        streets, transit = map(snapshot.optional_bundle, ("streets", "transit"))
        return cls(snapshot, recommender, models, log, streets, transit, stays)

    @cached_property
    def destination(self) -> "Destination":
        from nextstop.geo.streets.network import Streets
        from nextstop.geo.transit.timetable import Transit
        from nextstop.planning.destination import Destination

        streets = Streets(self._streets) if self._streets else None
        transit = Transit(self._transit) if self._transit else None
        return Destination(self.recommender, self.context, streets, transit, self._stays["minutes"])

    @cached_property
    def directory(self) -> "Directory":
        from nextstop.serving.directory import Directory

        return Directory(self.recommender)

    @cached_property
    def router(self) -> Router:
        if "router" in self.models:
            return cast(Router, self.models["router"])
        router = CountingRouter()
        router.fit(dataset_of(self.snapshot), Run())
        return router

    def context(
        self,
        user: object = None,
        visited: object = None,
        near: object = None,
        at: When = None,
        revisits: bool = False,
        caller: Caller = STRANGER,
    ) -> Context:
        lookup = self.recommender.lookup.seen_by(caller)
        return build_context(self.snapshot, lookup, user, visited, near, at, revisits, self.recommender.text, self.log)

    def context_of(self, request: ListRequest, caller: Caller = STRANGER) -> Context:
        context = self.context(request.user, request.visited, request.near, request.at, request.revisits, caller)
        return replace(context, interests=tuple(map(str, several(request.interests)))) if request.interests else context

    def has_visit(self, user: str, visit_id: str) -> bool:
        """Among the stored ones."""
        snapshot = self.snapshot
        if not snapshot.has_visit(snapshot.users.find(user), visit_id):
            return False
        return not (self.log and self.log.news(user, snapshot.manifest.folded, insist=True).erased)


def dataset_of(snapshot: Snapshot) -> Dataset:
    return Dataset(snapshot.places, snapshot.visits, stored_text(snapshot))


def _active_model(snapshot: Snapshot, job: str) -> Model:
    stored = snapshot.manifest.active_model(job)
    if stored is None:
        raise ValueError(f"the active {job} is not among its models")
    return load_model(snapshot, stored)


def load_model(snapshot: Snapshot, stored: StoredModel) -> Model:
    _, model = make_model(stored.name, stored.job)
    try:
        model.load(load_weights(snapshot.guide / PARTS / stored.part / WEIGHTS))
    except SafetensorError as error:
        raise ValueError(f"{PARTS}/{stored.part}/{WEIGHTS}: {error}") from error
    if isinstance(model, DefaultRanker):
        model.read_places(snapshot.places)
    return model
