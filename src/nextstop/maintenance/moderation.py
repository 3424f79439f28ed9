"""The operator's say in what reaches other travellers: anonymous text, bursts of feedback, and columns."""

import json
import time
from collections.abc import Callable, Iterable
from datetime import datetime
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from nextstop.core.arguments import several
from nextstop.core.attributes import TRAVELLERS_COLUMNS
from nextstop.core.errors import RequestError
from nextstop.core.moments import DAY, Moment, utc_text
from nextstop.core.voices import voice_of
from nextstop.core.wording import some
from nextstop.maintenance.folding import current_tables, with_text_ids
from nextstop.ranking.list_request import When
from nextstop.ranking.request import checked_time
from nextstop.serving.loaded_version import LoadedVersion
from nextstop.storage.log import decisions
from nextstop.storage.log.decisions import Burst, Decisions
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.manifest import Manifest

_Names: TypeAlias = Iterable[str] | str | None
_STATES = {"waiting": None, "approved": True, "rejected": False}


class Moderation:
    """Reached as `guide.moderation`. A decision holds at once here, and on other replicas when they refresh."""

    def __init__(
        self, guide: Path, log: EventLog, loaded: Callable[[], LoadedVersion], refresh: Callable[..., object]
    ) -> None:
        self._guide, self._log, self._loaded_version, self._refresh = guide, log, loaded, refresh

    def texts(self, state: str = "waiting") -> list[dict[str, Any]]:
        """What anonymous travellers wrote, newest first: "waiting", "approved" or "rejected".

        Only text that could count for others waits, so none of a flood or a discarded burst.
        """
        if state not in _STATES:
            raise RequestError(f"`state` is one of {', '.join(_STATES)}, not {repr(state)[:80]}.")
        verdicts = Decisions.of(self._log).texts if self._log.exists() else {}
        written = self._written() if state != "waiting" else self._written().filter("counted")
        rows = written.select("id", "place_id", "name", "text", "rating", "time").reverse().to_dicts()
        return [row for row in rows if verdicts.get(row["id"]) == _STATES[state]]

    def approve(self, ids: Iterable[str] | str) -> None:
        """Let these texts count for others, once their visits do. A text that is changed later waits again."""
        self._decide(ids, approved=True)

    def reject(self, ids: Iterable[str] | str) -> None:
        """Keep these texts private, or make approved ones private again. Their authors still see them."""
        self._decide(ids, approved=False)

    def discard(
        self, since: When, until: When = None, *, place: str | None = None, named: bool = False, dry_run: bool = False
    ) -> dict[str, Any]:
        """Stop the anonymous feedback that arrived between two times, by default until now, from counting for others.

        `place` narrows it to one place, and `named` widens it to all visitors. Each keeps their own history.
        """
        loaded = self._loaded_version()
        place_id = None if place is None else loaded.snapshot.places.ids[loaded.recommender.lookup.place(place)]
        last = time.time() if until is None else min(time.time(), self._instant(until, "until", DAY))
        burst = Burst(self._instant(since, "since"), last, place_id, bool(named))
        if burst.since > burst.until:
            raise RequestError("`since` must be before `until`, and in the past. Times are local to the guide.")
        found = self._described(None, burst)
        if found["events"] and not dry_run:
            found["id"] = decisions.discard(self._log, burst)
            self._refresh(urgent=True)
        return found

    def discarded(self) -> list[dict[str, Any]]:
        """The bursts that are discarded, newest first."""
        bursts = decisions.discarded_bursts(self._log) if self._log.exists() else {}
        return [self._described(number, bursts[number]) for number in sorted(bursts, reverse=True)]

    def restore(self, burst: int) -> None:
        """Let a discarded burst count again."""
        if not (self._log.exists() and decisions.restore(self._log, burst)):
            raise RequestError(f"No burst {burst} is discarded, so nothing was changed.")
        self._refresh(urgent=True)

    def columns(self) -> dict[str, list[str]]:
        """The operator's own keys of places' `extra`: which callers without the key get, and which they do not."""
        extras = set(self._loaded_version().snapshot.places.extras) - {""}
        own = {key for extra in extras for key in json.loads(extra)} - TRAVELLERS_COLUMNS
        public = Manifest.read(self._guide).public_columns
        return {"public": public, "private": sorted(own.difference(public))}

    def set_columns(self, public: _Names = None, private: _Names = None) -> dict[str, list[str]]:
        """Make some keys of `extra` public, and some private again. Returns `columns()`."""
        self._refresh(urgent=True)
        shown, hidden, known = set(several(public)), set(several(private)), self.columns()
        if unknown := (shown | hidden).difference(TRAVELLERS_COLUMNS, *known.values()):
            columns = some([*known["public"], *known["private"]], 20) or "none"
            raise RequestError(f"No place has the column {some(sorted(map(str, unknown)))}. They have {columns}.")
        if fixed := hidden & TRAVELLERS_COLUMNS:
            raise RequestError(f"{some(sorted(fixed))} is for travellers. Keep private values in another column.")
        decisions.decide_columns(self._log, sorted(shown.union(known["public"]) - hidden - TRAVELLERS_COLUMNS))
        self._refresh(urgent=True)
        return self.columns()

    def _decide(self, ids: Iterable[str] | str, approved: bool) -> None:
        authors = dict(self._written().select("id", "user_id").iter_rows())
        wanted = list(map(str, several(ids)))
        if unknown := [each for each in wanted if each not in authors]:
            raise RequestError(f"There is no text {some(unknown)}. Its author may have changed it: list them again.")
        decisions.decide_texts(self._log, {each: authors[each] for each in wanted}, approved)
        self._refresh(urgent=True)

    def _written(self) -> pl.DataFrame:
        tables = current_tables(self._guide, self._log)
        written = with_text_ids(tables, self._log.identity)
        return written.with_columns(
            counted=tables.counted.gather(written["row"]),
            name=tables.places["name"].gather(written["place"]),
            time=pl.coalesce("received", "instant").dt.to_string("%Y-%m-%dT%H:%M:%S+00:00"),
        ).unique("id", keep="last", maintain_order=True)

    def _instant(self, when: When, name: str, of_a_date: float = 0) -> float:
        zone = self._loaded_version().snapshot.zone
        if (stated := checked_time(when, zone, name)) is None:
            raise RequestError(f"`{name}` must be a time, such as 2027-04-03T14:00.")
        return Moment.of(stated, zone).instant + (0 if isinstance(stated, datetime) else of_a_date)

    def _described(self, number: int | None, burst: Burst) -> dict[str, Any]:
        counts = decisions.events_by_visitor(self._log, burst) if self._log.exists() else {}
        return {
            "id": number,
            "since": utc_text(burst.since),
            "until": utc_text(burst.until),
            "place_id": burst.place_id,
            "named": burst.named,
            "events": sum(counts.values()),
            "visitors": len(counts),
            "voices": len(set(map(voice_of, counts))),
        }
