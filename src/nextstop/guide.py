"""The facade that users import. Whatever needs Polars or PyTorch is imported by the method that uses it."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from datetime import date, datetime
from functools import cached_property, partial
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, Literal, Self

from nextstop.core.arguments import checked_path
from nextstop.core.caller import OWNER, CallerView
from nextstop.core.errors import GuideError
from nextstop.core.feedback import Event, EventKind
from nextstop.core.progress import Progress, silent
from nextstop.core.suggestion import Suggestion
from nextstop.core.visits import Visit
from nextstop.importing.account import ImportAccount
from nextstop.importing.options import ImportOptions, Source
from nextstop.maintenance.migrations.upgrading import upgrade
from nextstop.maintenance.recording import log_imported, record_all
from nextstop.maintenance.removing import scrub_after
from nextstop.maintenance.summary import describe
from nextstop.models.base import Model
from nextstop.models.registry import ModelChoice
from nextstop.parallel.executors import Cluster
from nextstop.ranking.feedback import checked_event, checked_id
from nextstop.ranking.list_request import ListRequest, When, takes_fields_of
from nextstop.ranking.listing import Listing
from nextstop.ranking.similar import similar
from nextstop.serving.loaded_version import LoadedVersion
from nextstop.storage.checksums import CHECKED_ON_OPENING
from nextstop.storage.latest import Latest
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.saved_plans import PlanStore
from nextstop.storage.manifest import MANIFEST, Manifest, StoredModel
from nextstop.storage.snapshot import sound_manifest

if TYPE_CHECKING:
    import polars as pl

    from nextstop.experiments.offline.results import Evaluation
    from nextstop.geo.legs import Journey
    from nextstop.geo.routing import TravelMode
    from nextstop.live import Live
    from nextstop.maintenance.editor.editor import Editor
    from nextstop.maintenance.moderation import Moderation
    from nextstop.planning.destination import Destination
    from nextstop.planning.editing.saved import SavedPlans
    from nextstop.planning.itinerary import Itinerary
    from nextstop.serving.branding import Branding
    from nextstop.serving.directory import Place
    from nextstop.serving.rule_book import RuleBook
    from nextstop.serving.tile_service import TileService


class Guide(CallerView):
    """One destination in one folder. An open guide takes up what other processes import or train."""

    def __init__(self, path: str | os.PathLike[str], database: str | None = None) -> None:
        self._caller = OWNER  # whoever can open the folder can read all of it
        self.path = checked_path(path, GuideError).absolute()
        self.last_import: ImportAccount | None = None
        self.log = EventLog(self.path, database)
        upgrade(self.path, self.log)
        self._latest = Latest(self.path, partial(LoadedVersion.load, log=self.log))

    def __repr__(self) -> str:
        return f"Guide({str(self.path)!r})"

    @classmethod
    def create(
        cls,
        path: str | os.PathLike[str],
        places: Source | None = None,
        visits: Source | None = None,
        *,
        database: str | None = None,
        **options: Any,
    ) -> Self:
        """Make a guide from files or data frames. Takes the options of `add`."""
        guide = cls(path, database)
        if (guide.path / MANIFEST).exists():
            raise GuideError(f"There is already a guide at {path}. Use `Guide.open`, and `add` to import more.")
        guide.add(places, visits, **options)
        return guide

    @classmethod
    def open(cls, path: str | os.PathLike[str], database: str | None = None) -> Self:
        """`database` is the URL of a PostgreSQL database for the event log; by default NEXTSTOP_DATABASE, if set."""
        guide = cls(path, database)
        guide.log.check(sound_manifest(guide.path, CHECKED_ON_OPENING))
        return guide

    def close(self) -> None:
        """Write the lists that were noted, and let go of the database until it is next needed."""
        self.log.close()

    def loaded_version(self) -> LoadedVersion:
        """The current version, which never changes."""
        return self._latest.get()

    def keep_warm(self, warm: Callable[[LoadedVersion], object]) -> None:
        """For servers: later versions are loaded, and given to `warm`, in the background while this one answers."""
        self._latest.keep_warm(warm)

    @property
    def live(self) -> "Live":
        """Logged lists, learning from feedback, and experiments."""
        return self._live.seen_by(self.caller)

    @cached_property
    def _live(self) -> "Live":
        from nextstop.live import Live

        return Live(self.path, self.log, self.loaded_version, self.refresh, self._finish_erasures)

    @cached_property
    def editor(self) -> "Editor":
        """Editing places, each value's origin, and what most needs attention."""
        from nextstop.maintenance.editor.editor import Editor

        return Editor(self.path, self.log, self.loaded_version, self.refresh)

    @cached_property
    def rules(self) -> "RuleBook":
        """Leaving out, promoting and demoting places, and seeing what that does to a list."""
        from nextstop.serving.rule_book import RuleBook

        return RuleBook(self.path, self.log, self.loaded_version, self._live.recommender, self.refresh)

    @cached_property
    def moderation(self) -> "Moderation":
        """Approving anonymous text, discarding a burst of feedback, and making columns public."""
        from nextstop.maintenance.moderation import Moderation

        return Moderation(self.path, self.log, self.loaded_version, self.refresh)

    @cached_property
    def branding(self) -> "Branding":
        """The operator's title, logo, colour and links on the traveller's page."""
        from nextstop.serving.branding import Branding

        return Branding(self.log)

    @cached_property
    def map(self) -> "TileService":
        from nextstop.serving.tile_service import TileService

        return TileService(self.path, self.loaded_version)

    def add(
        self, places: Source | None = None, visits: Source | None = None, *, progress: Progress = silent, **options: Any
    ) -> ImportAccount:
        """Import more places or visits. `options` are the fields of `ImportOptions`, such as `timezone`."""
        from nextstop.maintenance.ingest import ingest

        checked, log = ImportOptions.of(options), self.log if (self.path / MANIFEST).exists() else None
        if log and not checked.dry_run:
            self.refresh(progress=progress)
        self.last_import = ingest(self.path, places, visits, checked, progress, log)
        if not checked.dry_run:
            log_imported(self.log, self.last_import)
        return self.last_import

    def export(
        self, folder: str | os.PathLike[str], format: Literal["csv", "parquet"] = "csv", *, overwrite: bool = False
    ) -> list[Path]:
        """Write the places and the visits into a folder. Importing them gives the same guide."""
        from nextstop.importing.exporting import export_tables
        from nextstop.maintenance.folding import current_tables

        return export_tables(current_tables(self.path, self.log), checked_path(folder), format, overwrite)

    def copy(self, path: str | os.PathLike[str]) -> None:
        """Copy the folder to a new one, as of one moment, even while other processes write to it."""
        from nextstop.storage.copying import copy_guide

        copy_guide(self.path, checked_path(path))

    def recommend_all(
        self, *, at: When = None, cluster: Cluster = None, progress: Progress = silent, **options: Any
    ) -> "pl.DataFrame":
        """What `recommend` gives each stored visitor, one row a suggestion. By default hours play no part.

        `options` are those of `recommend` that all can share, such as `k`, `categories`, `needs` and `revisits`.
        """
        from nextstop.serving.batch_lists import lists_for_everyone

        self.refresh(progress=progress)
        loaded, request = self._latest.get(), ListRequest.shared(at, options)
        return lists_for_everyone(loaded, request, progress, cluster, self.live.recommender(loaded))

    def prepare(
        self,
        path: str | os.PathLike[str],
        *,
        language: str | None = None,
        min_reviews: int = 0,
        progress: Progress = silent,
    ) -> dict[str, int]:
        """Make a new guide of the reviews in one language, by visitors with enough of them. Returns what was kept."""
        from nextstop.maintenance.preparing import prepare

        self.refresh(progress=progress)
        return prepare(self.path, checked_path(path), language, min_reviews, progress)

    def info(self) -> dict[str, Any]:
        """Counts, dates, the time zone and the models."""
        return describe(self.path, self.log)

    def models(self) -> list[dict[str, Any]]:
        """Every model trained so far, oldest first."""
        return Manifest.read(self.path).info()["models"]

    def train(
        self,
        model: ModelChoice | Sequence[ModelChoice] | None = None,
        *,
        seed: int | Sequence[int] = 0,
        activate: bool = False,
        device: str = "cpu",
        encoder: str | os.PathLike[str] | None = None,
        signals: Sequence[str] | None = None,
        cluster: Cluster = None,
        progress: Progress = silent,
    ) -> list[dict[str, Any]]:
        """Fit the default models, or one by name. That one becomes active with `activate`, or if its job has none.

        `encoder` turns text into vectors: a name, a folder or "none". The guide keeps it for later.
        `signals` are your own columns of the places, for the default ranker to learn from. It keeps those too.
        `cluster` is the address of a Dask scheduler, or any executor; by default the local cores do the work.
        """
        return self.train_all(
            [self],
            model,
            seed=seed,
            activate=activate,
            device=device,
            encoder=encoder,
            signals=signals,
            cluster=cluster,
            progress=progress,
        )[0]

    @staticmethod
    def train_all(
        guides: "Sequence[Guide]",
        model: ModelChoice | Sequence[ModelChoice] | None = None,
        *,
        seed: int | Sequence[int] = 0,
        progress: Progress = silent,
        **options: Any,
    ) -> list[list[dict[str, Any]]]:
        """Train several guides side by side. Takes the options of `train`, and returns each guide's new models."""
        from nextstop.maintenance.retiring import drop_old_models
        from nextstop.training.plan import train_guides

        for guide in guides:
            guide.refresh(progress=progress)
        trained = train_guides([guide.path for guide in guides], model, seed, progress=progress, **options)
        described = []
        for guide, models in zip(guides, trained, strict=True):
            new = {stored.id for stored in models}
            described.append([each for each in guide.models() if each["id"] in new])
            guide._finish_erasures()  # at once, since a later guide may fail
            drop_old_models(guide.path, guide.log, new)
        return described

    def activate(self, model: int | str) -> None:
        """Make an earlier model active again: by its id, or for each job the latest of a name."""
        from nextstop.training.activating import activate

        activate(self.path, model)

    def knows(self, user: str) -> bool:
        """Whether a visitor has any visits. One who has none is answered as a new visitor."""
        return len(self._latest.get().context(user).history) > 0

    @takes_fields_of(ListRequest)
    def recommend(self, request: ListRequest) -> list[Suggestion]:
        """Where to go next, best first. Asking changes nothing.

        `visited` follows the stored history of `user`, for this request only. With `at=None` the time is not
        known, so hours play no part. Wherever a place is asked for, its name will do.
        """
        loaded = self._latest.get()
        context = loaded.context_of(request, self.caller)
        return Listing(self._live.recommender(loaded), context, request, self.caller).suggestions()

    def similar(self, place: str, k: int = 10, *, lang: str | None = None) -> list[Suggestion]:
        """Places like a given one, by what they are and by the visitors that they share. Hours play no part."""
        loaded = self._latest.get()
        lookup = loaded.recommender.lookup.seen_by(self.caller)
        return lookup.localiser.suggestions(similar(loaded.recommender, loaded.context(), lookup.place(place), k), lang)

    def stars(
        self,
        places: Iterable[str],
        user: str | None = None,
        *,
        visited: Iterable[Visit | str] | None = None,
        at: When = None,
    ) -> list[float]:
        """The rating, from 1 to 5, that the visitor would give each place. What `visited` rated and wrote counts."""
        loaded = self._latest.get()
        recommender = loaded.recommender
        context = loaded.context(user, visited, at=at, caller=self.caller)
        return recommender.stars(context, recommender.lookup.seen_by(self.caller).places(places)).tolist()

    def route(
        self,
        start: str,
        end: str,
        stops: int = 5,
        *,
        user: str | None = None,
        visited: Iterable[Visit | str] | None = None,
    ) -> list[Suggestion]:
        """The likeliest trip of `stops` different places from one place to another, both included."""
        from nextstop.ranking.routes import route

        loaded = self._latest.get()
        context = loaded.context(user, visited, caller=self.caller)
        return route(loaded.recommender, loaded.router, context, start, end, stops, self.caller)

    def journey(
        self,
        start: str | tuple[float, float],
        end: str | tuple[float, float],
        *,
        at: datetime | str | None = None,
        by: datetime | str | None = None,
        mode: "TravelMode" = "walk",
        needs: Iterable[str] | None = None,
        hiking: bool = False,
    ) -> "Journey":
        """The earliest arrival from door to door, leaving `at` a time or now; or the latest way to arrive `by` one."""
        from nextstop.planning.door_to_door import JourneyRequest, journey

        return journey(JourneyRequest(start, end, at, by, mode, needs, hiking), self._destination())

    def plan(
        self,
        start: str | tuple[float, float],
        first_day: date | str,
        days: int = 1,
        *,
        save: bool = False,
        progress: Progress = silent,
        **options: Any,
    ) -> "Itinerary":
        """Days out within opening hours: by default on foot, from 09:00 to 18:00, and back to the start.

        `options` are the fields of `PlanRequest`, such as `user`, `must`, `until` and `bookmarks`.
        With `save` it becomes the plan of `user`, which `plans` changes and shares.
        """
        began = perf_counter()
        from nextstop.planning.planner import plan
        from nextstop.planning.request import PlanRequest

        options = {"start": start, "first_day": first_day, "days": days, **options}
        if save:
            return self.plans.make(options, began, progress)
        return plan(PlanRequest.of(options), self._destination(), began, progress).shown

    @property
    def plans(self) -> "SavedPlans":
        """Each visitor's saved plan: `get`, `edit`, `share` and more."""
        from nextstop.planning.editing.saved import SavedPlans

        return SavedPlans(self.log, self._destination)

    def save_plan(self, user: str, plan: dict[str, Any] | None, *, asked: float | None = None) -> None:
        """Keep one plan for a visitor, as JSON, unless erased since the Unix time `asked`. None removes it."""
        PlanStore(self.log).put(checked_id(user, "user"), plan, asked=asked)

    def saved_plan(self, user: str) -> dict[str, Any] | None:
        row = PlanStore(self.log).of(checked_id(user, "user"))
        return row.saved if row else None

    def _destination(self) -> "Destination":
        return self._latest.get().destination.seen_by(self.caller)

    def places(
        self,
        query: str | None = None,
        *,
        category: Iterable[str] | None = None,
        near: tuple[float, float] | str | None = None,
        limit: int = 20,
    ) -> "list[Place]":
        """Search the listed places by name."""
        return self._latest.get().directory.seen_by(self.caller).search(query, category, near, limit)

    def place(self, place_id: str) -> "Place":
        return self._latest.get().directory.seen_by(self.caller).place(place_id)

    def update_place(self, place_id: str, **fields: Any) -> None:
        """Edit fields of a place, or add one with a name. An edit outlasts every import. `editor` does more."""
        self.editor.put(place_id, fields)

    def revert_place(self, place_id: str, *fields: str) -> None:
        """Go back to what the sources say of a place, in some fields or in all."""
        self.editor.revert(place_id, *fields)

    def record(
        self,
        user: str,
        place_id: str,
        kind: EventKind = "visit",
        *,
        rating: float | None = None,
        text: str | None = None,
        time: When = None,
        list_id: str | None = None,
        event_id: str | None = None,
    ) -> bool:
        """Log a visit, view, click, save, booking or dismissal. It is on disk on return, and counts for them at once.

        A click with a rating or a text amends the latest visit to the place, or is a visit if there is none. An empty
        text removes the visit's. "retract" takes that visit back.
        Returns False, and changes nothing, if the visitor has sent this `event_id` before.
        """
        event = self._event(user, place_id, kind, rating, text, time, list_id, event_id)
        if self._latest.get().has_visit(event.user, event.event_id) or not self.log.append(event):
            return False
        scrub_after(self.log, self._latest.get().snapshot, [event])
        self.live.recorded()
        return True

    def record_all(self, events: Iterable[Mapping[str, Any]]) -> list[bool]:
        """Log many events, each a dict of the arguments of `record`. If one is refused, none is logged."""
        added = record_all(self.log, self._latest.get(), events, self._event)
        if any(added):
            self.live.recorded()
        return added

    def _event(
        self,
        user: str,
        place_id: str,
        kind: EventKind = "visit",
        rating: float | None = None,
        text: str | None = None,
        time: When = None,
        list_id: str | None = None,
        event_id: str | None = None,
    ) -> Event:
        loaded = self._latest.get()
        place = loaded.recommender.lookup.seen_by(self.caller).place(place_id)
        visit = Visit(loaded.snapshot.places.ids[place], None, rating, text)
        return checked_event(user, kind, visit, time, loaded.snapshot.zone, list_id, event_id)

    def history(self, user: str) -> dict[str, list[dict[str, Any]]]:
        """A visitor's `visits`, imported and logged, and their `events`, each earliest first."""
        from nextstop.serving.personal_data import personal_data

        return personal_data(self._latest.get().snapshot, self.log, checked_id(user, "user"))

    def forget(self, user: str, *, finish: bool = True) -> dict[str, int]:
        """Erase a visitor from the guide, its log and its models. An active model that holds them is fitted again.

        Without `finish`, the models and a large log's free space wait for the next `forget`, `train` or `live.upkeep`.
        """
        from nextstop.maintenance.erasure import erase_from_folder, erase_from_log

        erased = erase_from_log(self.path, self.log, user := checked_id(user, "user"))
        if not (finish and self._finish_erasures([user])):
            erase_from_folder(self.path, self.log, [user])
        return erased

    def _finish_erasures(self, users: Sequence[str] = ()) -> bool:
        from nextstop.maintenance.erasure import finish_erasures

        def refit(model: Model, stored: StoredModel) -> None:
            from nextstop.training.plan import fit_again

            fit_again(self.path, model, stored)

        return finish_erasures(self.path, self.log, refit, users)

    def refresh(self, urgent: bool = False, *, in_groups: bool = False, progress: Progress = silent) -> bool:
        """Fold the log into the tables and the crowd, so that it counts for everyone. Returns whether any was new.

        Anonymous visitors' feedback waits until ten visitors' can be folded together, and with `in_groups` everyone's.
        `urgent` is like that, and folds only if a visitor was erased or the operator has changed something.
        """
        manifest = Manifest.read(self.path)
        if not self.log.has_backlog(manifest.folded, urgent, after=manifest.folded_for(anonymous=True)):
            return False
        from nextstop.maintenance.folding import fold

        return fold(self.path, self.log, progress, named_wait=urgent or in_groups)

    def evaluate(
        self,
        task: str = "discover",
        models: Sequence[ModelChoice] | None = None,
        seeds: Sequence[int] = (0,),
        *,
        cluster: Cluster = None,
        progress: Progress = silent,
        **options: Any,
    ) -> "Evaluation":
        """Fit models afresh on the earlier visits and compare them on the later ones. No model is kept.

        `options` are the fields of `Protocol`, such as `split="validation"`.
        """
        from nextstop.experiments.offline.comparison import compare
        from nextstop.experiments.offline.study import Protocol

        self.refresh(progress=progress)
        return compare(self.path, task, models, seeds, Protocol.of(options), progress, cluster)
