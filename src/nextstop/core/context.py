"""What a model is told: one visitor's situation when it scores, and the past when it is fitted."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

from nextstop.core.arrays import Floats, Mask
from nextstop.core.moments import UNKNOWN, Moment
from nextstop.core.places import Places
from nextstop.core.text_vectors import TextVectors
from nextstop.core.visits import Records, Visits

UNTIMED = Moment(0.0, 0, UNKNOWN)
MOST_WRITTEN = 20


@dataclass(frozen=True, eq=False)
class Context:
    """One visitor's history, position and time."""

    history: Records  # oldest first, read-only
    at: Moment = UNTIMED
    near: tuple[float, float] | None = None  # a stated position; otherwise the visitor stands at the last visit
    revisits: bool = False
    user: int | None = None  # None for a visitor who is not stored
    text: TextVectors | None = None  # None in a guide without an encoder
    given_texts: tuple[str, ...] = ()  # of the last visits of the history, which are not stored yet
    dismissed: tuple[int, ...] = ()  # places that the visitor does not want to see
    interests: tuple[str, ...] = ()  # kinds of place that the visitor has picked

    @cached_property
    def written(self) -> Floats | None:
        """Review vectors of the last MOST_WRITTEN visits of the history, oldest first; zeros where there is no text."""
        if self.text is None:
            return None
        vectors = self.text.of_visits(self.history[-MOST_WRITTEN:])
        if any(given := self.given_texts[-MOST_WRITTEN:]):
            vectors[-len(given) :] = self.text.of_texts(given)
        return vectors


@dataclass(frozen=True, eq=False)
class Dataset:
    """All that a model may learn from."""

    places: Places
    visits: Visits
    text: TextVectors | None = None

    def where(self, keep: Mask) -> Self:
        return replace(self, visits=self.visits.where(keep))

    def before(self, instant: float) -> Self:
        return self.where(self.visits.records["instant"] < instant)
