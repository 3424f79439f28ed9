"""What a model is told: one visitor's situation when it scores, and the past when it is fitted."""

from dataclasses import dataclass, replace
from typing import Self

from nextstop.core.arrays import Floats, Mask
from nextstop.core.moments import UNKNOWN, Moment
from nextstop.core.places import Places
from nextstop.core.text_vectors import TextVectors
from nextstop.core.visits import Records, Visits

UNTIMED = Moment(0.0, 0, UNKNOWN)


@dataclass(frozen=True, eq=False)
class Context:
    """One visitor's history, position and time."""

    history: Records  # oldest first, read-only
    at: Moment = UNTIMED
    near: tuple[float, float] | None = None  # a stated position; otherwise the visitor stands at the last visit
    revisits: bool = False
    user: int | None = None  # None for a visitor who is not stored
    written: Floats | None = None  # review vectors of the last visits of the history; zeros where there is no text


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
