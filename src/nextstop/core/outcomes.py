"""What came of each suggestion. The live learner, the activity figures and the experiments all go by this."""

from bisect import insort
from collections import defaultdict, deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple

from nextstop.core.feedback import EventKind

UNRATED = 3.0  # the middle of the scale, and the same for every arm, which a model's expected stars would not be
_MOST_REJECTED = 100  # lists that one dismissal reaches back over; unbounded, a flood of undoing would be quadratic


class Logged(NamedTuple):
    """An event, with what the log knows of the list that it names."""

    id: int
    user: str
    place_id: str
    kind: EventKind
    rating: float | None
    text: str | None  # its first character only
    instant: float
    has_clock: bool
    received: float
    list_id: str | None
    position: int | None = None  # from 0; None unless the list is the visitor's own and holds the place
    shown: float | None = None  # when the list was

    @property
    def is_opinion(self) -> bool:
        return self.kind == "click" and (self.rating is not None or self.text is not None)


@dataclass(slots=True)
class Outcome:
    """What stands of a visitor's events about one place on one list, or on none, after corrections and undoing."""

    first: Logged  # it names the list
    interest: list[Logged] = field(default_factory=list)  # views, clicks, saves and bookings
    visit: Logged | None = None  # or the opinion that was the first word of a visit
    rated: Logged | None = None  # the event with the latest rating
    dismissal: Logged | None = None
    rejected: bool = False  # by that dismissal, or by one on a later list

    @property
    def choice(self) -> Logged | None:
        """The event that chose the place. A dismissal cancels interest but not a visit, and a view chooses nothing."""
        if self.visit or self.rejected:
            return self.visit
        return next((event for event in self.interest if event.kind != "view"), None)

    @property
    def rating(self) -> float | None:
        return self.rated.rating if self.rated else None


def outcomes_of(events: Iterable[Logged]) -> list[Outcome]:
    """From one visitor's events, in order of arrival."""
    places: dict[str, _AtOnePlace] = defaultdict(_AtOnePlace)
    for event in events:
        places[event.place_id].add(event)
    return [outcome for place in places.values() for outcome in place.outcomes]


def choices_by_list(outcomes: Iterable[Outcome]) -> dict[tuple[str, float], dict[int, float]]:
    """By a list's id and time, the stars of each position that was chosen. A place is chosen once from a list."""
    lists: dict[tuple[str, float], dict[int, float]] = defaultdict(dict)
    for outcome in outcomes:
        named = outcome.first
        if named.list_id and named.shown is not None and named.position is not None and outcome.choice:
            stars = lists[named.list_id, named.shown]
            stars[named.position] = outcome.rating or stars.get(named.position, UNRATED)
    return lists


def list_metrics(stars: Mapping[int, float], k: int) -> tuple[float, float, float]:
    """The click rate, Ave-Rating@K and MRR@K of one list, from the stars of each position that was chosen."""
    if not (chosen := [position for position in stars if position < k]):
        return 0.0, 0.0, 0.0
    return 1.0, sum(stars[position] for position in chosen) / len(chosen), 1 / (1 + min(chosen))


class _AtOnePlace:
    def __init__(self) -> None:
        self.outcomes: list[Outcome] = []
        self._by_list: dict[str | None, Outcome] = {}
        self._visited: list[tuple[float, int, Outcome]] = []  # by the time of the visit, as in a history
        self._open: deque[Outcome] = deque(maxlen=_MOST_REJECTED)  # those that a dismissal would reject
        self._rejected: list[Outcome] = []  # by the dismissal in force

    def add(self, event: Logged) -> None:
        if event.kind == "retract":
            self._retract()
        elif event.kind == "dismiss":
            self._dismiss(event)
        elif event.is_opinion and self._visited:
            self._amend(event)
        elif event.kind == "visit" or event.rating is not None or event.text:
            self._visit(event)
        elif event.kind == "view":
            self._outcome(event).interest.append(event)
        elif event.kind == "click" and event.list_id is None and self._rejected:
            self._undo_dismissal()
        elif not event.is_opinion:
            self._chosen(self._outcome(event)).interest.append(event)

    def _retract(self) -> None:
        if self._visited:
            outcome = self._visited.pop()[2]
            outcome.visit = outcome.rated = None

    def _dismiss(self, event: Logged) -> None:
        own = self._outcome(event)
        own.dismissal = event
        for outcome in (*self._open, own):
            outcome.rejected = True
        self._rejected += [*self._open, own]
        self._open.clear()

    def _undo_dismissal(self) -> None:
        for outcome in self._rejected:
            outcome.dismissal, outcome.rejected = None, False
        self._open += self._rejected
        self._rejected = []

    def _amend(self, event: Logged) -> None:
        amended = [self._visited[-1][2]]
        if event.list_id not in (None, amended[0].first.list_id):  # it is a click on that other list, too
            amended.append(self._chosen(self._outcome(event)))
            amended[1].interest.append(event)
        if event.rating is not None:
            for outcome in amended:
                outcome.rated = event

    def _visit(self, event: Logged) -> None:
        outcome = self._outcome(event)
        outcome = self._chosen(self._begin(event) if outcome.visit else outcome)
        outcome.visit, outcome.rated = event, event if event.rating is not None else outcome.rated
        insort(self._visited, (event.instant, event.id, outcome))

    def _chosen(self, outcome: Outcome) -> Outcome:
        if outcome.rejected:
            outcome.dismissal, outcome.rejected = None, False
            self._open.append(outcome)
        self._rejected = []
        return outcome

    def _outcome(self, event: Logged) -> Outcome:
        """That of the event's list. An event that names none goes on from the latest."""
        if event.list_id is None and self.outcomes:
            return self.outcomes[-1]
        return self._by_list.get(event.list_id) or self._begin(event)

    def _begin(self, event: Logged) -> Outcome:
        outcome = self._by_list[event.list_id] = Outcome(event)
        self.outcomes.append(outcome)
        self._open.append(outcome)
        return outcome
