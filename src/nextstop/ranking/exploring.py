"""Now and then the end of a list goes to a runner-up, so that feedback can teach about places that just miss it."""

from collections.abc import Callable

from nextstop.core.arrays import Floats, Ints
from nextstop.ranking.recommender import best_first

USUAL_SHARE = 0.1  # of the lists
UNTOUCHED = 3  # positions at the top, so a list this short never explores
RUNNERS_UP = 20


class Draw:
    """Chooses one list, and keeps for each position the probability that its place was put there."""

    def __init__(self, share: float, random: Callable[[], float]) -> None:
        self.share, self.random = share, random
        self.explored = False
        self.probabilities: list[float] = []

    def __call__(self, scores: Floats, k: int) -> Ints:
        self.probabilities = [1.0] * min(k, len(scores))
        runners_up = min(RUNNERS_UP, len(scores) - k)
        if k <= UNTOUCHED or runners_up <= 0:
            return best_first(scores, k)
        if self.random() >= self.share:
            self.probabilities[-1] = 1 - self.share
            return best_first(scores, k)
        self.explored, self.probabilities[-1] = True, self.share / runners_up
        order = best_first(scores, k + runners_up)
        order[k - 1] = order[k + int(self.random() * runners_up)]
        return order[:k]
