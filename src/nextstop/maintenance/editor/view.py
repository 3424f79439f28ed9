"""A guide's places as the operator sees them: with each value's origin, the edits and their history."""

import json
from functools import cached_property
from typing import Any

import polars as pl
from rapidfuzz import fuzz, process

from nextstop.core.arguments import is_id
from nextstop.core.errors import RequestError
from nextstop.core.moments import utc_text
from nextstop.core.wording import some
from nextstop.importing.columns import ATTRIBUTE_HEADERS, plain
from nextstop.places import edits as keys
from nextstop.places.edits import BY_KEY, Edit, by_place, in_force
from nextstop.places.layers import EDITED, FIELDS, aliases, open_doubts, retired, stacked, top_values
from nextstop.places.lookup import folded
from nextstop.storage.tables import ERASED, IS_HOME, Tables

# `extra` keeps a table's own spelling of these beside what was read from it.
_READ_AS_ATTRIBUTES = {plain(header) for headers in ATTRIBUTE_HEADERS.values() for header in headers.split()}


class PlacesView:
    def __init__(self, tables: Tables) -> None:
        self.tables, self.ids, self.names = tables, tables.places["place_id"], tables.places["name"]
        self.history = by_place(tables.edits)
        self.edits = {place: in_force(edits) for place, edits in self.history.items()}
        self.survivors = {
            own: place for alias, place in tables.aliases.iter_rows() if (own := self._own_row(alias)) is not None
        }

    def find(self, place_id: str, follow: bool = True) -> int | None:
        """By any id that it has had. With `follow`, a merged place's id means the place that it went into."""
        own = self._own_row(place_id)
        own = aliases(self.tables.sources, self.ids).get(place_id) if own is None else own
        return self.survivors.get(own, own) if follow and own is not None else own

    def place(self, id_or_name: object, follow: bool = True) -> int:
        if not is_id(id_or_name):
            raise RequestError(f"A place is given by its id or name, not as {id_or_name!r}.")
        if (place := self.find(text := str(id_or_name), follow)) is not None:
            return place
        called = [row for row, name in enumerate(self._folded_names) if name == folded(text)]
        called = [row for row in called if self.state(row) not in ("merged", "deleted")] or called
        if len(called) > 1:
            raise RequestError(
                f"{len(called)} places are called {text!r}. Give one id: {some(self.ids[called].to_list())}."
            )
        if not called:
            raise RequestError(
                f"This guide has no place {text[:80]!r}. {self.did_you_mean(text) or 'Check its spelling.'}"
            )
        return called[0]

    def did_you_mean(self, text: str) -> str | None:
        for column in (self.ids.str.to_lowercase().to_list(), self._folded_names):
            near = process.extract(folded(text[:200]), column, scorer=fuzz.ratio, score_cutoff=75, limit=3)
            if rows := [row for _, score, row in near if score == near[0][1]]:
                return f"Did you mean {' or '.join(f'{self.ids[row]!r} ({self.names[row]})' for row in rows)}?"
        return None

    def state(self, place: int) -> str:
        """The first that holds of merged, deleted, retired, closed, hidden and shown."""
        holds = {
            "merged": place in self.survivors,
            "deleted": self.edits.get(place, {}).get(keys.DELETED),
            "retired": place in self._retired and self.tables.places["closed"][place],
            "closed": self.tables.places["closed"][place],
            "hidden": not self._listed[place],
        }
        return next((state for state, is_so in holds.items() if is_so), "shown")

    def brief(self, place: int) -> dict[str, Any]:
        row = self.tables.places.select("place_id", "name", "category", "address", "lat", "lon").row(place, named=True)
        return row | {"state": self.state(place)}

    def unlisted_matches(self, query: str, limit: int) -> list[int]:
        """Those that the travellers' search does not find. Private homes answer to their ids alone."""
        words, rows = folded(query).split(), (~self._listed & ~self._is_home).arg_true()
        found = [row for row in rows if all(word in self._folded_names[row] for word in words)]
        own = self.find(query, follow=False)
        return list(dict.fromkeys(found if own is None else [own, *found]))[:limit]

    def details(self, place: int) -> dict[str, Any]:
        edit, values = self.edits.get(place, {}), self.tables.places.row(place, named=True)
        rows = stacked(self.tables.sources, self.survivors).filter(place=place)
        said, origins = (next(iter(top_values(rows, of).to_dicts()), {}) for of in (None, "source"))
        if edit.get(keys.CLOSURES):  # these are listed apart
            values["opening_hours"] = edit.get("opening_hours", said.get("opening_hours"))
        fields = {
            name: _field(values[name], EDITED if name in edit else origins.get(name), said.get(name))
            for name in FIELDS
            if name not in BY_KEY
        }
        doubt = self.doubts.get(place)
        return self.brief(place) | {
            "fields": fields,
            **{name: _by_key(name, values[name], said.get(name), rows, edit) for name in BY_KEY},
            "closures": edit.get(keys.CLOSURES) or [],
            "merged_into": self.brief(self.survivors[place]) if place in self.survivors else None,
            "merged": [self.brief(each) for each, into in self.survivors.items() if into == place],
            "may_be": None if doubt is None else self.brief(doubt),
            "sources": rows.select("source", "state", id="place_id").to_dicts(),
            "history": self.edits_of(place),
        }

    def edits_of(self, place: int | None = None, limit: int = 100) -> list[dict[str, Any]]:
        """Newest first."""
        edits = self.tables.edits if place is None else self.tables.edits.filter(place=place)
        return [
            {"place_id": self.ids[row], "name": self.names[row]} | _told(json.loads(fields))
            for row, fields in edits.tail(limit).reverse().iter_rows()
        ]

    @cached_property
    def doubts(self) -> dict[int, int]:
        return open_doubts(self.tables.sources.filter(pl.col("state").is_null()), self.edits, self.ids)

    @cached_property
    def images(self) -> set[str]:
        """With those of merged places, which come back when the merge is reverted."""
        edited = (edit["image"] for edit in self.edits.values() if edit.get("image"))
        return {*edited, *self.tables.places["image"].drop_nulls()}

    @cached_property
    def own_columns(self) -> set[str]:
        extras = self.tables.places["extra"].drop_nulls()
        return set(extras.str.extract_all(r'"[^"\\]+": ').explode().drop_nulls().unique().str.slice(1).str.head(-3))

    def _own_row(self, place_id: str) -> int | None:
        return None if place_id.startswith(ERASED) else self._rows.get(place_id)

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {place_id: row for row, place_id in enumerate(self.ids)}

    @cached_property
    def _folded_names(self) -> list[str]:
        return [folded(name or "") for name in self.names]

    @cached_property
    def _is_home(self) -> pl.Series:
        return self.tables.places.select(IS_HOME).to_series()

    @cached_property
    def _listed(self) -> pl.Series:
        return self.tables.places["listed"].fill_null(~self._is_home)

    @cached_property
    def _retired(self) -> set[int]:
        return set(retired(stacked(self.tables.sources, self.survivors)))


def _field(value: object, origin: str | None, said: object) -> dict[str, Any]:
    """`beneath` is what reverting an edit would bring back."""
    return {"value": value, "origin": origin, "beneath": said if origin == EDITED else None}


def _by_key(name: str, value: str | None, said: str | None, rows: pl.DataFrame, edit: Edit) -> dict[str, Any]:
    values, beneath, edited = json.loads(value or "{}"), json.loads(said or "{}"), edit.get(name, {})
    stated = rows.sort("rank", maintain_order=True).select("source", name).drop_nulls().iter_rows()
    origins = {key: source for source, text in stated for key in json.loads(text)} | dict.fromkeys(edited, EDITED)
    shown = (key for key in sorted({*values, *edited}) if name != "extra" or plain(key) not in _READ_AS_ATTRIBUTES)
    return {key: _field(values.get(key), origins.get(key), beneath.get(key)) for key in shown}


def _told(edit: Edit) -> dict[str, Any]:
    changes = edit | {name: json.loads(edit[name] or "{}") for name in BY_KEY if name in edit}
    when = changes.pop(keys.TIME, None)
    if extra := {key: value for key, value in changes.pop("extra", {}).items() if key not in changes}:
        changes["extra"] = extra
    return {"time": when and utc_text(when), "changes": changes}
