"""What a model is. It only scores: it never filters, cuts to k or sees outside ids."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, ClassVar, NamedTuple, Self

import numpy as np

from nextstop.core.arrays import Bundle, Floats, Ints
from nextstop.core.context import Context, Dataset
from nextstop.core.errors import RequestError
from nextstop.core.progress import Progress, silent
from nextstop.signals.catalog import Reason
from nextstop.signals.crowd import Crowd
from nextstop.signals.features import compute_features

if TYPE_CHECKING:
    from nextstop.models.settings import Settings


@dataclass(frozen=True)
class Run:
    """How to fit."""

    seed: int = 0
    device: str = "cpu"
    progress: Progress = silent

    def __post_init__(self) -> None:
        if not isinstance(self.seed, int | np.integer) or not 0 <= self.seed < 2**32:
            raise RequestError(f"The seed must be a whole number from 0 to {2**32 - 1}, not {self.seed!r}.")
        if self.device not in ("cpu", "cuda"):
            raise RequestError(f"The device must be 'cpu' or 'cuda', not {self.device!r}.")


class Model:
    """A model is made without arguments, and then either fitted or loaded. Places may be newer than it is."""

    job: ClassVar[str]
    reads_text: ClassVar[bool] = True  # False spares a guide from being encoded for this model alone
    # False if it keeps nothing of any one visitor, such as their vector, words or trips. It then outlasts an erasure.
    holds_visitors: ClassVar[bool] = True
    settings: "Settings | None" = None  # a model that has some gives its defaults here, and saves them

    def with_settings(self, **changes: object) -> Self:
        """Change settings before fitting, as in `Trace().with_settings(gamma=0)`."""
        if self.settings is None:
            raise RequestError(f"{type(self).__name__} has no settings. Leave out {', '.join(changes)}.")
        self.settings = self.settings.changed(changes)
        return self

    def fit(self, data: Dataset, run: Run) -> None:
        """Learn from `data`; a rule has nothing to learn."""

    def save(self) -> Bundle:
        return {}

    def load(self, arrays: Bundle) -> None:
        """Take back what `save` gave."""


class Evidence(NamedTuple):
    credit: Floats  # places × Reason: how far each raised the score
    signals: Floats  # places × CANDIDATE, for the reasons to quote


class Features(NamedTuple):
    """What a frozen ranker saw, for the live actor and critic to read."""

    state: Floats
    actions: Floats  # places × features


class Scoring(NamedTuple):
    scores: Floats
    evidence: Callable[[Ints], Evidence]  # for some positions in `scores`
    per_star: float = 0.0  # what each star that the visitor is expected to give adds to a score
    features: Callable[[Ints], Features] | None = None  # of a ranker that learns live; its scores are log odds
    steered: Floats | None = None  # what the visitor's stars, dismissals and interests have added to each score


class Ranker(Model, ABC):
    job = "ranker"
    reason: ClassVar[Reason | None] = None  # of a ranker that always has the same one

    def shortlist(self, context: Context) -> int | None:
        """How many of the likeliest places to score; None for every eligible place."""
        return None

    @abstractmethod
    def score(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        """One finite number for each place; higher is likelier to be visited next."""

    def score_in_detail(self, crowd: Crowd, context: Context, places: Ints) -> Scoring:
        """The scores, and what raised them."""

        def evidence(positions: Ints) -> Evidence:
            credit = np.zeros((len(positions), len(Reason)))
            if self.reason is not None:
                credit[:, self.reason] = 1
            return Evidence(credit, compute_features(crowd, context, places[positions]).candidates)

        return Scoring(self.score(crowd, context, places), evidence)


class Rater(Model, ABC):
    job = "rater"

    @abstractmethod
    def stars(self, crowd: Crowd, context: Context, places: Ints) -> Floats:
        """The rating, from 1 to 5, that this visitor would give each place."""
