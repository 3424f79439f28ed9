"""Each visitor's saved plan: its revisions, the operations on it, and the link that shares it."""

import inspect
import secrets
import time
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from datetime import datetime
from functools import cached_property
from typing import Any, Literal, TypeAlias

from nextstop.core.errors import ConflictError, NoPlanError, RequestError
from nextstop.core.progress import Progress, silent
from nextstop.messages import Why
from nextstop.places.localising import checked_language
from nextstop.planning.destination import Destination
from nextstop.planning.editing import following, operations
from nextstop.planning.editing.changes import changes_between
from nextstop.planning.editing.document import Document, Json, Workings, document_from, request_as_json, spares_of
from nextstop.planning.editing.draft import PlanDraft, Refusal
from nextstop.planning.editing.sharing import as_shared
from nextstop.planning.exports.calendar import to_ics
from nextstop.planning.exports.formats import writer_of
from nextstop.planning.itinerary import Itinerary
from nextstop.planning.outings import moment_of
from nextstop.planning.planner import plan
from nextstop.planning.reading import in_language, itinerary_from
from nextstop.planning.request import PlanRequest
from nextstop.ranking.feedback import checked_id
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.saved_plans import PlanRow, PlanStore

Operation: TypeAlias = Literal[
    "remove", "swap", "add", "move", "reorder", "pin", "unpin", "stay", "hours",
    "done", "not_done", "missed", "go_on", "replan", "undo", "redo",
]  # fmt: skip
_OPERATIONS: dict[str, Callable[..., None]] = {
    **{name: getattr(operations, name) for name in ("remove", "swap", "add", "move", "reorder", "pin", "unpin")},
    **{name: getattr(operations, name) for name in ("stay", "hours")},
    **{name: getattr(following, name) for name in ("done", "not_done", "missed", "go_on", "replan")},
}
_STEPS = ("undo", "redo")
_ATTEMPTS = 5  # for a change that names no revision, while others keep getting in first


@dataclass(frozen=True)
class SavedPlan:
    """One revision of a visitor's plan. After an operation, it also tells what that did."""

    document: Document = field(repr=False)
    workings: Workings = field(repr=False, compare=False)
    revision: int
    link: str | None = None  # the secret by which companions see it
    applied: bool = True  # False if the operation could not be done, and nothing changed
    changes: list[Why] = field(default_factory=list)
    problems: list[Why] = field(default_factory=list)  # what could not be done, and what had to give way

    @cached_property
    def plan(self) -> Itinerary:
        return itinerary_from(self.document.plan)

    @property
    def request(self) -> Json:
        """What was asked for, with the operations' wishes added."""
        return self.document.request

    def to_dict(self) -> Json:
        told = {name: getattr(self, name) for name in ("revision", "link", "applied", "changes", "problems")}
        steps = {"can_undo": bool(self.workings.undo), "can_redo": bool(self.workings.redo)}
        return {"request": self.request, "plan": self.document.plan, **told, **steps}

    def export(self, form: str) -> bytes:
        """As `Itinerary.export`. A calendar's events keep their ids from one revision to the next."""
        if (writer := writer_of(form)) is to_ics:
            return to_ics(self.document.plan, self.workings.trip, self.workings.sequences)
        return writer(self.document.plan)


class SavedPlans:
    def __init__(self, log: EventLog, destination: Callable[[], Destination]) -> None:
        self._store, self._destination = PlanStore(log), destination

    def get(self, user: str, lang: str | None = None) -> SavedPlan | None:
        saved = self._opened(self._store.of(checked_id(user, "user")))
        return saved and self._in_language(saved, lang)

    def make(self, options: Json, began: float, progress: Progress = silent) -> Itinerary:
        """Plan with the options of `Guide.plan`, and make that the plan of their `user`."""
        asked, request = time.time(), PlanRequest.of(options)
        if request.user is None:
            raise RequestError("`save` keeps the plan for a visitor. Say which, as `user`.")
        user, planned = checked_id(request.user, "user"), plan(request, self._destination(), began, progress)
        given = {name: getattr(request, "from_" if name == "from" else name) for name in options}
        kept = request_as_json(given) | {"first_day": str(planned.itinerary.days[0].date)}
        self._replace(user, Document(kept, planned.itinerary.to_dict(), spares_of(planned.offered)), asked)
        return planned.shown

    def edit(
        self,
        user: str,
        operation: Operation,
        stop: str | None = None,
        *,
        revision: int | None = None,
        now: datetime | str = "now",
        lang: str | None = None,
        progress: Progress = silent,
        **arguments: Any,
    ) -> SavedPlan:
        """Apply one operation, and store the result as the next revision.

        With `revision`, raises `ConflictError` if the plan has changed since. Stops begun before `now` are the past.
        """
        checked_language(lang)
        arguments = _checked(operation, arguments | ({} if stop is None else {"stop": stop}), progress)
        return self._in_language(self._edited(checked_id(user, "user"), operation, arguments, revision, now), lang)

    def delete(self, user: str) -> None:
        """With its earlier revisions and its link."""
        self._store.put(checked_id(user, "user"), None)

    def share(self, user: str) -> str:
        """The secret by which `shared` shows the plan, until it is withdrawn or the plan is another trip's."""
        saved = self.required(user := checked_id(user, "user"))
        if not saved.workings.sequences:  # so that its calendar's ids are settled
            self._stored(user, saved, saved.document, None)
        if (link := self._store.share(user, secrets.token_urlsafe(16))) is None:
            raise _no_plan()
        return link

    def unshare(self, user: str) -> None:
        self._store.share(checked_id(user, "user"), None)

    def shared(self, link: str, lang: str | None = None) -> SavedPlan:
        """The plan as a companion sees it."""
        if (saved := self._opened(self._store.by_link(checked_id(link, "link")))) is None:
            raise NoPlanError("No plan is shared by this link. It was withdrawn, or is not whole. Ask for a new one.")
        workings = Workings(saved.workings.trip, sequences=saved.workings.sequences)
        document = as_shared(saved.document, self._destination().places)
        return self._in_language(SavedPlan(document, workings, saved.revision), lang)

    def adopt(self, user: str, link: str, lang: str | None = None) -> SavedPlan:
        """Make a copy of a shared plan the visitor's own. `undo` brings back the one that they had."""
        asked = time.time()
        self._replace(user, self.shared(link).document, asked)
        return self.required(user, lang)

    def required(self, user: str, lang: str | None = None) -> SavedPlan:
        """As `get`, but raises `NoPlanError` if there is none."""
        if (saved := self.get(user, lang)) is None:
            raise _no_plan()
        return saved

    def _edited(self, user: str, operation: str, arguments: Json, revision: int | None, now: object) -> SavedPlan:
        destination, asked = self._destination(), time.time()
        moment = moment_of(now, "now", destination.zone).replace(second=0, microsecond=0)
        for _ in range(_ATTEMPTS):
            saved = self.required(user)
            if revision is not None and revision != saved.revision:
                break
            old, workings = saved.document, saved.workings
            try:
                new, problems = _changed(saved, operation, arguments, PlanDraft(old, user, destination, moment))
            except Refusal as refusal:
                return SavedPlan(old, workings, saved.revision, saved.link, False, [], [refusal.why])
            if operation not in _STEPS:
                if new[:2] == old[:2]:
                    return SavedPlan(old, workings, saved.revision, saved.link, problems=problems)
                workings.note_change(old, new)
            if stored := self._stored(user, saved, new, asked):
                changes = changes_between(old.plan, new.plan, problems)
                return SavedPlan(new, workings, stored.revision, stored.link, True, changes, problems)
        raise ConflictError("The plan has changed since that revision. Get it again, and repeat the change.")

    def _in_language(self, saved: SavedPlan, lang: str | None) -> SavedPlan:
        if lang is None:
            return saved
        localiser = self._destination().recommender.lookup.localiser
        changes, problems = localiser.plain([saved.changes, saved.problems], lang)
        document = saved.document._replace(plan=in_language(saved.document.plan, lang, localiser))
        return replace(saved, document=document, changes=changes, problems=problems)

    def _opened(self, row: PlanRow | None) -> SavedPlan | None:
        if row is None or row.saved is None:
            return None
        if row.workings is None:
            return SavedPlan(document_from(row.saved, self._destination()), Workings(trip=""), row.revision, row.link)
        workings = Workings.of(row.workings)
        document = Document(row.saved["request"], row.saved["plan"], workings.spares)
        return SavedPlan(document, workings, row.revision, row.link)

    def _replace(self, user: str, document: Document, asked: float) -> None:
        user = checked_id(user, "user")
        for _ in range(_ATTEMPTS):
            row = self._store.of(user)
            try:
                saved = self._opened(row)
            except RequestError:  # `save_plan` takes any JSON
                saved = None
            if saved:
                saved.workings.note_change(saved.document, document)
            if self._stored(user, saved, document, asked, row.revision if row else 0):
                return
        raise ConflictError("The plan is being changed elsewhere. Try again.")

    def _stored(
        self, user: str, old: SavedPlan | None, new: Document, asked: float | None, revision: int = 0
    ) -> PlanRow | None:
        """None if another change got in first."""
        workings, revision = (old.workings, old.revision) if old else (Workings(), revision)
        same_trip = old is not None and bool(_dates(old.document) & _dates(new))
        if not same_trip or not workings.trip:
            workings.trip = Workings().trip
        workings.note_events(old.document if old and workings.sequences else None, new, revision + 1)
        workings.spares = new.spares
        saved = {"request": new.request, "plan": new.plan}
        return self._store.put(user, saved, workings.stored(), revision=revision, keep_link=same_trip, asked=asked)


def _changed(saved: SavedPlan, operation: str, arguments: Json, draft: PlanDraft) -> tuple[Document, list[Why]]:
    if operation in _STEPS:
        if (document := saved.workings.stepped(saved.document, back=operation == "undo")) is None:
            raise Refusal(f"nothing_to_{operation}")
        return document, []
    _OPERATIONS[operation](draft, **arguments)
    return draft.document, draft.problems


def _checked(operation: str, given: Json, progress: Progress) -> Json:
    """The arguments by the names that the operation's function has for them."""
    if not isinstance(operation, str) or operation not in (*_OPERATIONS, *_STEPS):
        raise RequestError(f"{operation!r} is no operation. There are: {', '.join([*_OPERATIONS, *_STEPS])}.")
    arguments = {"from_" if name == "from" else name: value for name, value in given.items() if value is not None}
    if operation == "add" and "stop" in arguments:
        arguments.setdefault("place", arguments.pop("stop"))
    parameters = dict(inspect.signature(_OPERATIONS[operation]).parameters) if operation in _OPERATIONS else {}
    known = {name: each for name, each in parameters.items() if name not in ("draft", "progress")}
    takes = ", ".join(f"`{name.rstrip('_')}`" for name in known) or "no arguments"
    if unknown := [name for name in arguments if name not in known]:
        raise RequestError(f"{operation} takes {takes}, and not `{unknown[0].rstrip('_')}`.")
    if missing := [name for name, each in known.items() if each.default is each.empty and name not in arguments]:
        raise RequestError(f"{operation} needs `{missing[0]}`.")
    return arguments | ({"progress": progress} if "progress" in parameters else {})


def _dates(document: Document) -> set[str]:
    return {day["date"] for day in document.plan["days"]}


def _no_plan() -> NoPlanError:
    return NoPlanError("This visitor has no saved plan. Make one with `save` first.")
