"""What a visitor's events do to their stored visits. Requests and folding both go by this."""

from bisect import insort
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple, Self
from weakref import WeakKeyDictionary

import numpy as np

from nextstop.core.arrays import frozen
from nextstop.core.feedback import REMOVED, Event
from nextstop.core.ids import Ids
from nextstop.core.moments import CLOCK, DATE, offset_at
from nextstop.core.text_vectors import TextVectors, readable
from nextstop.core.visits import RECORD, Records
from nextstop.core.voices import is_anonymous
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.tombstones import visit_name
from nextstop.storage.snapshot import Snapshot

_MOST_TEXTS = 100  # of the latest visits; no model reads more
_MOST_TWINS = 20  # logged visits to one place in one second that are told apart
_LONG = 50  # events not yet folded; from this many on, a history is kept and only added to


class Past(NamedTuple):
    """A visitor's stored visits with their later events."""

    user: int | None  # None for a visitor who is not stored
    history: Records
    texts: Sequence[str] = ()  # of the last visits, back to the first whose text is not stored
    dismissed: Sequence[str] = ()
    through: int = 0  # the id of the last event in it


_kept: WeakKeyDictionary[Snapshot, dict[str, Past]] = WeakKeyDictionary()


def logged_past(snapshot: Snapshot, log: EventLog, name: str, text: TextVectors | None) -> Past:
    kept = _kept.setdefault(snapshot, {})
    past = kept.get(name)
    after = past.through if past else snapshot.manifest.folded_for(is_anonymous(name))
    news = log.news(name, snapshot.manifest.folded, after=after)
    if past is None or past.through < news.erased:
        kept.pop(name, None)
        user = None if news.erased else snapshot.users.find(name)
        past = Past(user, snapshot.histories.history(user))
    if news.visits:
        changes = Changes(past.history).apply(snapshot, past.user, news.visits)
        past = Past(past.user, *changes.history(snapshot, text, past.texts), through=news.through)
        if name in kept or len(news.visits) >= _LONG:
            kept[name] = past
    return past._replace(dismissed=news.dismissed) if news.dismissed else past


class Target(NamedTuple):
    """The visit that a retraction or an opinion was about."""

    event: Event
    instant: float = 0
    twins: int = 0  # how many visits the visitor had there in that second; 0 if there was no visit
    made_by: str | int = -1  # the id of the event that added it, or else its row in the visits table


@dataclass
class Changes:
    stored: Records
    added: list[tuple[int, Event]] = field(default_factory=list)  # each with its place
    amended: dict[int, Event] = field(default_factory=dict)  # by position in `stored`
    retracted: set[int] = field(default_factory=set)  # likewise
    targets: list[Target] = field(default_factory=list)
    _by_name: dict[str, list[int]] = field(default_factory=dict)  # positions in `stored`, once a removal asks

    @classmethod
    def of(cls, snapshot: Snapshot, user: int | None, events: Sequence[Event], places: Ids | None = None) -> Self:
        return cls(snapshot.histories.history(user)).apply(snapshot, user, events, places)

    def apply(self, snapshot: Snapshot, user: int | None, events: Sequence[Event], places: Ids | None = None) -> Self:
        """`events` are visits, opinions and retractions, in order of arrival. Those at unknown places wait."""
        find = (places or snapshot.places.ids).find
        added: dict[int, list[tuple[float, int]]] = defaultdict(list)  # at each place: instants and positions, sorted
        for event in events:
            if event.kind == REMOVED:
                self._remove(snapshot, event)
            if (place := find(event.place_id)) is None or snapshot.has_visit(user, event.event_id):
                continue
            is_change = event.kind != "visit" and self._change(place, event, added[place])
            if not is_change and (event.kind == "visit" or event.rating or event.text):
                insort(added[place], (event.instant, len(self.added)))
                self.added.append((place, event))
        self.added = [self.added[at] for at in sorted(at for visits in added.values() for _, at in visits)]
        return self

    def history(
        self, snapshot: Snapshot, text: TextVectors | None, written: Sequence[str]
    ) -> tuple[Records, list[str]]:
        """The visits in time order, and the texts of the last ones. `written` are those of the last of `stored`."""
        stored, zone = len(self.stored), snapshot.zone
        records = np.empty(stored + len(self.added), RECORD)
        records[:stored] = self.stored
        records[stored:] = [
            (
                event.instant,
                -1,
                -1,
                place,
                -1,
                offset_at(event.instant, zone),
                event.rating or np.nan,
                _precision(event),
            )
            for place, event in self.added
        ]
        texts = {at: words for at, words in enumerate(written, stored - len(written)) if words}
        texts |= {stored + at: event.text for at, (_, event) in enumerate(self.added) if event.text}
        for position, opinion in self.amended.items():
            records["rating"][position] = opinion.rating or records["rating"][position]
            if opinion.text is not None:
                texts[position] = opinion.text
        order = np.argsort(records["instant"], kind="stable")
        if self.retracted:
            order = order[~np.isin(order, list(self.retracted))]
        last = order[-_MOST_TEXTS:].tolist() if texts else []
        last = last[next((at for at, position in enumerate(last) if position in texts), len(last)) :]
        known = (
            [text.texts[index] for index in text.review_indices(records[last])] if text and last else [""] * len(last)
        )
        return frozen(records.take(order)), [readable(texts.get(at, old)) for at, old in zip(last, known, strict=True)]

    def _remove(self, snapshot: Snapshot, removal: Event) -> None:
        """It names a visit, and which of its twins. These tables may never have had it."""
        name, _, twins = (removal.text or "").partition(" ")
        ids, named = snapshot.places.ids, partial(visit_name, snapshot.manifest.identity, removal.user)
        if not self._by_name:
            for at, (place, instant) in enumerate(self.stored[["place", "instant"]].tolist()):
                self._by_name.setdefault(named(ids[place], instant), []).append(at)
        standing = [at for at in self._by_name.get(name, ()) if at not in self.retracted]
        self.retracted.update(standing[int(twins) - 1 :][:1])

    def _change(self, place: int, event: Event, added: list[tuple[float, int]]) -> bool:
        """Retract the latest visit to a place, or put an opinion on it. False if there is none."""
        stored = [at for at in np.flatnonzero(self.stored["place"] == place).tolist() if at not in self.retracted]
        instants = [*self.stored["instant"][stored].tolist(), *(instant for instant, _ in added[-_MOST_TWINS:])]
        latest = max(instants, default=0)
        target = Target(event, latest, sum(round(each) == round(latest) for each in instants))
        if added and (not stored or added[-1][0] >= self.stored["instant"][stored[-1]]):
            at = (added.pop() if event.kind == "retract" else added[-1])[1]
            self.targets.append(target._replace(made_by=self.added[at][1].event_id))
            self.added[at] = place, _with_opinion(self.added[at][1], event)
            return True
        self.targets.append(target._replace(made_by=int(self.stored["row"][stored[-1]])) if stored else target)
        if not stored:
            return False
        if event.kind == "retract":
            self.retracted.add(stored[-1])
        else:
            self.amended[stored[-1]] = _with_opinion(self.amended.get(stored[-1], event), event)
        return True


def _precision(event: Event) -> int:
    return CLOCK if event.has_clock else DATE


def _with_opinion(visit: Event, opinion: Event) -> Event:
    return visit._replace(
        rating=opinion.rating or visit.rating, text=visit.text if opinion.text is None else opinion.text
    )
