"""Editing places. An edit goes into the log, lies on top of every source, and can be reverted."""

import hashlib
import os
import re
import time
from collections.abc import Callable
from dataclasses import replace
from datetime import date, datetime
from pathlib import Path
from typing import Any

from rapidfuzz.distance import DamerauLevenshtein

from nextstop.core.arguments import check_number, checked_path
from nextstop.core.errors import RequestError
from nextstop.core.wording import counted, some
from nextstop.importing.places.editing import likely_field
from nextstop.importing.places.sources import made_up_id
from nextstop.maintenance.editor.checking import checked_edit
from nextstop.maintenance.editor.todo import Task, place_tasks
from nextstop.maintenance.editor.view import PlacesView
from nextstop.maintenance.editor.week import week_of
from nextstop.maintenance.moderation import Moderation
from nextstop.places import edits as keys
from nextstop.places.edits import Edit
from nextstop.places.layers import FIELDS, with_closures
from nextstop.ranking.feedback import checked_id
from nextstop.serving.loaded_version import LoadedVersion
from nextstop.serving.unmet import Unmet
from nextstop.signals.crowd import Crowd
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.places import drop_photo, keep_photo
from nextstop.storage.snapshot import Snapshot, read_latest

PHOTOS = "photos/"  # an uploaded photo's `image` is this and its name, relative to the guide's address
Details = dict[str, Any]
_REVERTIBLE = (*FIELDS, keys.CLOSURES, keys.DELETED, keys.MERGED_INTO, keys.DISTINCT_FROM)
_TOGETHER = {"lat": ("lat", "lon"), "lon": ("lat", "lon"), "image": ("image", "image_credit")}


class Editor:
    """Reached as `guide.editor`. An edit holds at once here, and on other replicas when they refresh.

    A place is given by its id or its name. Each edit returns the place's `details`.
    """

    def __init__(
        self, guide: Path, log: EventLog, loaded: Callable[[], LoadedVersion], refresh: Callable[..., object]
    ) -> None:
        self._guide, self._log, self._loaded_version, self._refresh = guide, log, loaded, refresh
        self._kept: tuple[str, PlacesView] | None = None

    def search(self, query: str, limit: int = 20) -> list[dict[str, Any]]:
        """Like `guide.places`, but with the hidden, deleted and merged ones too, each with its `state`."""
        view, found = self._view(), self._loaded_version().directory.search(query, limit=limit)
        listed = [place for each in found if (place := view.find(each.place_id)) is not None]
        unlisted = view.unlisted_matches(query, limit) if query.strip() else []
        return [view.brief(place) for place in dict.fromkeys([*listed[: max(1, limit - len(unlisted))], *unlisted])][
            :limit
        ]

    def details(self, place: str) -> Details:
        """Each field with its `value` and `origin`, and the place's state, closures, sources and history."""
        view = self._view()
        return view.details(view.place(place, follow=False))

    def history(self, place: str | None = None, limit: int = 100) -> list[dict[str, Any]]:
        """The edits of one place or of all, newest first."""
        check_number(limit, "limit", 1, 100_000, whole=True)
        view = self._view()
        return view.edits_of(None if place is None else view.place(place, follow=False), limit)

    def check_hours(self, text: str, first_day: date | str | None = None, place: str | None = None) -> dict[str, Any]:
        """How typed hours are understood, and seven days from today or `first_day`, less any closures of `place`."""
        loaded = self._loaded_version()
        zone, centre = loaded.snapshot.zone, loaded.directory.overview()["centre"]
        first = _date(first_day, "first_day") if first_day else datetime.now(zone).date()
        closures = self.details(place)["closures"] if place else []
        return week_of(str(text), closures, first, zone, centre and tuple(centre))

    def todo(self, limit: int = 50) -> list[Task]:
        """What most needs attention, weightiest first. Each has a `task`, a `text`, and the places concerned."""
        check_number(limit, "limit", 1, 100_000, whole=True)
        self._refresh(urgent=True)
        view, places, crowd = read_latest(self._guide, lambda at: (self._view_of(at), at.places, at.bundle("crowd")))
        tasks = [*place_tasks(view, places, Crowd.from_bundle(crowd).arrays.appeal), *self._heard()]
        tasks = sorted(tasks, key=lambda task: -task["weight"])[:limit]
        return [
            task | {role: None if task.get(role) is None else view.brief(task[role]) for role in ("place", "other")}
            for task in tasks
        ]

    def change(self, place: str, /, **fields: Any) -> Details:
        """Set fields, or empty them with None. A field that is no column goes into `extra`."""
        view = self._view()
        row = view.place(place)
        if fields.get("place_id", view.ids[row]) != view.ids[row]:
            raise RequestError("A place's id cannot change. Add a place with the new id, and merge this one into it.")
        return self._edit(view.ids[row], checked_edit(view, fields, row))

    def add(self, name: str, /, *, place_id: str | None = None, **fields: Any) -> Details:
        """A new place. With `opening_date` and `end_date`, an event that is offered only on those days."""
        view = self._view()
        edit = checked_edit(view, fields | {"name": name})
        if not edit["name"]:
            raise RequestError("A new place needs a name.")
        place_id = made_up_id(edit["name"], edit.get("lat"), edit.get("lon")) if place_id is None else place_id
        if (place := view.find(place_id := checked_id(place_id, "place_id"), follow=False)) is not None:
            if view.state(place) != "deleted":
                raise RequestError(f"The guide has {view.names[place]!r} already, as {place_id!r}. Change that one.")
            edit = {keys.REVERT: []} | edit
        return self._edit(place_id, edit)

    def put(self, place_id: str, fields: dict[str, Any]) -> Details:
        """What `guide.update_place` does: change the place with this id, or add it if it comes with a name."""
        view, place_id = self._view(), checked_id(place_id, "place_id")
        if (place := view.find(place_id)) is not None:
            return self._edit(view.ids[place], checked_edit(view, fields, place))
        if len(called := view.tables.places.filter(name=place_id)):
            raise RequestError(f"{place_id!r} is a place's name. Give its id: {some(called['place_id'].to_list())}.")
        located = view.tables.places.drop_nulls("lat")["place_id"]
        near_misses = (DamerauLevenshtein.distance(place_id, each, score_cutoff=1) == 1 for each in located)
        is_slip = len(place_id) > 4 and "lat" not in fields and any(near_misses)
        if is_slip or not fields.get("name"):
            guess = view.did_you_mean(place_id) or "Check its spelling."
            raise RequestError(f"This guide has no place {place_id!r}. {guess} A new one needs a name, and a position.")
        return self._edit(place_id, checked_edit(view, fields))

    def close(self, place: str, first_day: date | str, last_day: date | str) -> Details:
        """Close it between two days, both included: as 2026-11-01, or as 11-01 for every year."""
        days = [str(day) for day in (first_day, last_day)]
        if all(re.fullmatch(r"\d\d-\d\d", day) for day in days):
            days = [_date(f"2000-{day}", "A day of every year").isoformat()[5:] for day in days]
        elif (days := [_date(day, "A day").isoformat() for day in (first_day, last_day)]) != sorted(days):
            raise RequestError(f"The closure ends on {days[1]}, before it begins on {days[0]}.")
        view = self._view()
        row = view.place(place)
        closures = [each for each in view.edits.get(row, {}).get(keys.CLOSURES, ()) if each != days]
        if len(with_closures(None, closures)) > 900:
            raise RequestError("This place has too many closures. Revert `closures`, and add those still to come.")
        return self._edit(view.ids[row], {keys.CLOSURES: [*closures, days]})

    def hide(self, place: str) -> Details:
        """Keep it from travellers who have not been there. Reverting `listed` shows it again."""
        return self.change(place, listed=False)

    def delete(self, place: str) -> Details:
        """Take it out of the guide, whatever later imports say. Visitors keep their visits to it."""
        view = self._view()
        return self._edit(view.ids[view.place(place)], {keys.DELETED: True})

    def merge(self, place: str, into: str) -> Details:
        """Make two places one. `into` takes the visits, the id's meaning, and what it lacks of the sources' fields."""
        view = self._view()
        absorbed, survivor = view.place(place), view.place(into)
        if absorbed == survivor:
            raise RequestError(f"Those are one place already, {view.ids[survivor]!r}.")
        if view.state(survivor) == "deleted":
            raise RequestError(f"{view.ids[survivor]!r} is deleted. Revert that first, or merge the other way.")
        return self._edit(view.ids[absorbed], {keys.MERGED_INTO: view.ids[survivor]}, shown=view.ids[survivor])

    def keep_apart(self, place: str, other: str) -> Details:
        """Say that two places which look alike are different ones."""
        view = self._view()
        return self._edit(view.ids[view.place(place)], {keys.DISTINCT_FROM: [view.ids[view.place(other)]]})

    def mark_checked(self, place: str) -> Details:
        """Take what the last import changed in a place off the to-do list."""
        view = self._view()
        return self._edit(view.ids[view.place(place)], {keys.CHECKED: True})

    def revert(self, place: str, *fields: str) -> Details:
        """Go back to what the sources say, in some fields or in all. A place that only edits made is deleted."""
        view = self._view()
        row = view.place(place, follow=False)
        known = {*_REVERTIBLE, *view.own_columns, *view.edits.get(row, {}).get("extra", ())}
        for name in fields:
            if name not in known and not str(name).startswith(("names.", "extra.")):
                meant = likely_field(str(name), known)
                mend = f"Did you mean {meant!r}?" if meant else "Check its spelling."
                raise RequestError(f"Places have no field {str(name)[:80]!r}. {mend}")
        names = {each for name in fields for each in _TOGETHER.get(name, (name,))}
        if view.tables.sources["place"].index_of(row) is None:
            if "name" in names:
                raise RequestError("No source has this place, so it would have no name. Delete it instead.")
            if not names:
                undone = [key for key in (keys.DELETED, keys.MERGED_INTO) if view.edits.get(row, {}).get(key)]
                return self._edit(view.ids[row], {keys.REVERT: undone} if undone else {keys.DELETED: True})
        return self._edit(view.ids[row], {keys.REVERT: sorted(names)})

    def set_photo(self, place: str, photo: bytes | str | os.PathLike[str], credit: str) -> Details:
        """Store a JPEG, PNG or WebP file, smaller and without its metadata. `credit` is shown beside it."""
        from nextstop.maintenance.editor.photos import MOST_BYTES, reencoded

        view = self._view()
        row, edit = view.place(place), checked_edit(view, {"image_credit": credit})
        if not edit["image_credit"]:
            raise RequestError("A photo needs its credit: who took it, and its licence if it has one.")
        if not isinstance(photo, bytes):
            try:
                with checked_path(photo).open("rb") as file:
                    photo = file.read(MOST_BYTES + 1)
            except OSError as error:
                raise RequestError(f"Cannot read {photo!s}: {error.strerror}. Check its path.") from error
        name = f"{hashlib.sha256(data := reencoded(photo)).hexdigest()[:32]}.jpg"
        keep_photo(self._log, name, data)
        return self._edit(view.ids[row], {"image": PHOTOS + name, "image_credit": edit["image_credit"]})

    def _heard(self) -> list[Task]:
        """What travellers have sent."""
        waiting = len(Moderation(self._guide, self._log, self._loaded_version, self._refresh).texts())
        text = f"{counted(waiting, 'text')} by travellers, waiting for approval"
        tasks: list[Task] = [{"task": "texts", "weight": 0.7, "text": text}] if waiting else []
        for unmet in Unmet(self._log).commonest(self._loaded_version().recommender):
            text = f"Nothing matches {unmet['wish']!r}, wished for {counted(unmet['times'], 'time')}"
            tasks.append(
                {"task": "wish", "weight": round(0.8 * unmet["times"] / (unmet["times"] + 3), 3), "text": text}
            )
        return tasks

    def _view(self) -> PlacesView:
        self._refresh(urgent=True)
        return read_latest(self._guide, self._view_of)

    def _view_of(self, snapshot: Snapshot) -> PlacesView:
        """Kept while the tables stay the same, since a search asks at every letter."""
        kept, part = self._kept, snapshot.manifest.parts["tables"]
        if kept is None or kept[0] != part:
            tables = snapshot.tables()
            kept = self._kept = (
                part,
                PlacesView(replace(tables, users=tables.users.clear(), visits=tables.visits.clear())),
            )
        return kept[1]

    def _edit(self, place_id: str, edit: Edit, shown: str | None = None) -> Details:
        if edit:
            in_use = self._view().images
            self._log.change_place(place_id, edit | {keys.TIME: time.time()})
            for image in in_use - self._view().images:  # or one that was taken down could still be fetched
                if image.startswith(PHOTOS):
                    drop_photo(self._log, image.removeprefix(PHOTOS))
        return self.details(shown or place_id)


def _date(given: date | str, name: str) -> date:
    try:
        return date.fromisoformat(str(given))
    except ValueError:
        mend = "Write 2026-11-01, or both days as 11-01 for every year."
        raise RequestError(f"{name} cannot be {str(given).removeprefix('2000-')[:80]!r}. {mend}") from None
