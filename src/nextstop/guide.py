"""The facade that users import. Whatever needs Polars or PyTorch is imported by the method that uses it."""

import os
from collections.abc import Iterable, Sequence
from datetime import date
from functools import cached_property
from pathlib import Path
from time import perf_counter
from typing import TYPE_CHECKING, Any, Literal, Self

from nextstop.core.errors import GuideError
from nextstop.core.progress import Progress, silent
from nextstop.core.suggestion import Suggestion
from nextstop.core.visits import Visit
from nextstop.importing.account import ImportAccount
from nextstop.importing.options import ImportOptions, Source
from nextstop.models.base import Run
from nextstop.models.registry import ModelChoice
from nextstop.ranking.recommender import Filters
from nextstop.ranking.request import When
from nextstop.storage.manifest import MANIFEST, Manifest
from nextstop.storage.snapshot import Latest, read_latest
from nextstop.training.edition import Edition

if TYPE_CHECKING:
    import polars as pl

    from nextstop.experiments.results import Evaluation
    from nextstop.planning.destination import Destination
    from nextstop.planning.itinerary import Itinerary


class Guide:
    """One destination in one folder. An open guide takes up what other processes import or train."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path).expanduser().absolute()
        self.last_import: ImportAccount | None = None
        self._latest = Latest(self.path, Edition.load)

    def __repr__(self) -> str:
        return f"Guide({str(self.path)!r})"

    @classmethod
    def create(
        cls, path: str | os.PathLike[str], places: Source | None = None, visits: Source | None = None, **options: Any
    ) -> Self:
        """Make a guide from files or data frames. Takes the options of `add`."""
        guide = cls(path)
        if (guide.path / MANIFEST).exists():
            raise GuideError(f"There is already a guide at {path}. Use `Guide.open`, and `add` to import more.")
        guide.add(places, visits, **options)
        return guide

    @classmethod
    def open(cls, path: str | os.PathLike[str]) -> Self:
        guide = cls(path)
        guide._latest.check()
        return guide

    def add(
        self, places: Source | None = None, visits: Source | None = None, *, progress: Progress = silent, **options: Any
    ) -> ImportAccount:
        """Import more places or visits. `options` are the fields of `ImportOptions`, such as `timezone`."""
        from nextstop.training.ingest import ingest

        self.last_import = ingest(self.path, places, visits, ImportOptions.of(options), progress)
        return self.last_import

    def export(
        self, folder: str | os.PathLike[str], format: Literal["csv", "parquet"] = "csv", *, overwrite: bool = False
    ) -> list[Path]:
        """Write the places and the visits into a folder. Importing them gives the same guide."""
        from nextstop.importing.exporting import export_tables

        tables = read_latest(self.path, lambda snapshot: snapshot.tables())
        return export_tables(tables, Path(folder).expanduser(), format, overwrite)

    def recommend_all(
        self,
        *,
        at: When = None,
        categories: Iterable[str] | None = None,
        revisits: bool = False,
        k: int = 10,
        progress: Progress = silent,
    ) -> "pl.DataFrame":
        """What `recommend` gives each stored visitor, one row a suggestion. By default hours play no part."""
        from nextstop.training.mailing import lists_for_everyone

        return lists_for_everyone(self._latest.get(), at, revisits, k, Filters(categories), progress)

    def prepare(
        self,
        path: str | os.PathLike[str],
        *,
        language: str | None = None,
        min_reviews: int = 0,
        progress: Progress = silent,
    ) -> dict[str, int]:
        """Make a new guide of the reviews in one language, by visitors with enough of them. Returns what was kept."""
        from nextstop.training.preparing import prepare

        return prepare(self.path, Path(path).expanduser(), language, min_reviews, progress)

    def info(self) -> dict[str, Any]:
        """Counts, dates, the time zone and the models."""
        return Manifest.read(self.path).info()

    def models(self) -> list[dict[str, Any]]:
        """Every model trained so far, oldest first."""
        return self.info()["models"]

    def train(
        self,
        model: ModelChoice | None = None,
        *,
        seed: int = 0,
        activate: bool = False,
        device: str = "cpu",
        encoder: str | os.PathLike[str] | None = None,
        progress: Progress = silent,
    ) -> list[dict[str, Any]]:
        """Fit the default models, or one by name. That one becomes active with `activate`, or if its job has none.

        `encoder` turns text into vectors: a name, a folder or "none". The guide keeps it for later.
        """
        from nextstop.training.fitting import train

        trained = {stored.id for stored in train(self.path, model, activate, Run(seed, device, progress), encoder)}
        return [stored for stored in self.models() if stored["id"] in trained]

    def activate(self, model: int | str) -> None:
        """Make an earlier model active again: by its id, or for each job the latest of a name."""
        from nextstop.training.fitting import activate

        activate(self.path, model)

    def knows(self, user: str) -> bool:
        """Whether a visitor has a stored history. One who has none is answered as a new visitor."""
        return len(self._latest.get().context(user).history) > 0

    def recommend(
        self,
        user: str | None = None,
        *,
        visited: Iterable[Visit | str] | None = None,
        near: tuple[float, float] | str | None = None,
        at: When = "now",
        like: str | None = None,
        categories: Iterable[str] | None = None,
        within_km: float | None = None,
        only: Iterable[str] | None = None,
        exclude: Iterable[str] | None = None,
        revisits: bool = False,
        k: int = 10,
    ) -> list[Suggestion]:
        """Where to go next, best first. Asking changes nothing.

        `visited` follows the stored history of `user`, for this request only. With `at=None` the time is not
        known, so hours play no part. Wherever a place is asked for, its name will do.
        """
        edition = self._latest.get()
        context = edition.context(user, visited, near, at, revisits)
        return edition.recommender.recommend(context, k, Filters(categories, within_km, only, exclude, like))

    def stars(
        self,
        places: Iterable[str],
        user: str | None = None,
        *,
        visited: Iterable[Visit | str] | None = None,
        at: When = None,
    ) -> list[float]:
        """The rating, from 1 to 5, that the visitor would give each place. What `visited` rated and wrote counts."""
        edition = self._latest.get()
        recommender = edition.recommender
        return recommender.stars(edition.context(user, visited, at=at), recommender.lookup.places(places)).tolist()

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

        edition = self._latest.get()
        return route(edition.recommender, edition.router, edition.context(user, visited), start, end, stops)

    def plan(
        self, start: str | tuple[float, float], first_day: date | str, days: int = 1, **options: Any
    ) -> "Itinerary":
        """Days out within opening hours: by default on foot, from 09:00 to 18:00, and back to the start.

        `options` are the fields of `PlanRequest`, such as `user`, `must`, `until` and `bookmarks`.
        """
        began = perf_counter()
        from nextstop.planning.planner import plan
        from nextstop.planning.request import PlanRequest

        request = PlanRequest.of({"start": start, "first_day": first_day, "days": days, **options})
        return plan(request, self._destination.get(), began)

    @cached_property
    def _destination(self) -> "Latest[Destination]":
        from nextstop.training.destination import load_destination

        return Latest(self.path, load_destination)

    def evaluate(
        self,
        task: str = "discover",
        models: Sequence[ModelChoice] | None = None,
        seeds: Sequence[int] = (0,),
        *,
        progress: Progress = silent,
        **options: Any,
    ) -> "Evaluation":
        """Fit models afresh on the earlier visits and compare them on the later ones. The guide does not change.

        `options` are the fields of `Protocol`, such as `split="validation"`.
        """
        from nextstop.experiments.comparison import compare
        from nextstop.experiments.study import Protocol

        return compare(self.path, task, models, seeds, Protocol.of(options), progress)
