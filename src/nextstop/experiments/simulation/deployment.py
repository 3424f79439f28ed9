"""One recommender, frozen or learning, in front of one simulated audience. It all stays in memory."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Bundle, Floats, frozen
from nextstop.core.context import Context
from nextstop.core.moments import CLOCK, DAY, HOUR, Moment
from nextstop.core.outcomes import list_metrics
from nextstop.core.visits import RECORD, Records, Visits
from nextstop.models.rankers.actor import Actor
from nextstop.online.examples import Reaction
from nextstop.online.learner import events_between_rounds
from nextstop.online.trainer import learn_round
from nextstop.ranking.exploring import USUAL_SHARE, Draw
from nextstop.ranking.recommender import Recommender
from nextstop.serving.loaded_version import LoadedVersion
from nextstop.signals.aggregator import Aggregator
from nextstop.storage.snapshot import Snapshot, read_latest
from nextstop.synthetic.audience import Audience

LISTS = 8  # shown to each visitor
DAYS = 30  # over which the visitors come, after the guide's last visit
_FIRST_HOUR, _HOURS_APART = 10.0, 1.25
_NO_REVIEW = np.iinfo(np.int64).max  # a key beyond every stored visit's


class Learning(NamedTuple):
    crowd: bool
    actor: bool


FROZEN, LIVE = Learning(False, False), Learning(True, True)


def audience_of(loaded: LoadedVersion, visitors: int, seed: int) -> Audience:
    snapshot, past = loaded.snapshot, loaded.recommender.crowd.facts["visitors"]
    places = read_latest(snapshot.guide, Snapshot.tables).places  # a fold may have removed this version's tables
    plain = places.select("category", "lat", "lon")  # importance is told to the models, so it must not decide fame
    return Audience.draw(plain.head(len(snapshot.places)), past, snapshot.places.public, visitors, seed)


class Deployment:
    def __init__(
        self, recommender: Recommender, visits: Visits, learning: Learning, k: int, audience: Audience
    ) -> None:
        self._recommender, self._learning, self._k, self._audience = recommender, learning, k, audience
        self._draw = Draw(USUAL_SHARE * learning.actor, np.random.default_rng(audience.seed).random)
        self._stored, self._users = visits.records[visits.time_order], visits.users
        latest = self._stored[-1] if len(visits) else np.zeros((), RECORD)
        self._offset = int(latest["offset"])
        self._first_day = (float(latest["instant"]) + self._offset) // DAY + 1
        self._waiting: list[Records] = []
        self._reactions: list[Reaction] = []
        self._state: Bundle = {}
        self.verdicts: list[bool] = []

    def meet(self) -> Floats:
        """Each visitor's mean of the online metrics, in order of arrival."""
        count, trained = len(self._audience.party.theme), len(self._stored)
        figures = []
        for number in range(count):
            figures.append(self._day_out(number, self._first_day + number * DAYS // count))
            enough = events_between_rounds(len(self._stored), trained)
            if any(self._learning) and sum(map(len, self._waiting)) >= enough:
                self._keep_up(self._users + count)
        known = np.isfinite(figures)
        with np.errstate(invalid="ignore"):
            return np.nansum(figures, axis=1) / known.sum(axis=1)

    def _day_out(self, number: int, day: float) -> Floats:
        recommender, visitor = self._recommender, self._audience.visitor(number)
        figures = np.tile([0, 0, 0, np.nan], (LISTS, 1))  # the online metrics of each list
        history = self._visit(np.empty(0, RECORD), number, visitor.at, self._moment(day, _FIRST_HOUR - 1), np.nan)
        refused = np.zeros(len(recommender.places), bool)
        for turn in range(LISTS):
            hour = _FIRST_HOUR + turn * _HOURS_APART
            context = Context(history, self._moment(day, hour), text=recommender.text)
            if not (eligible := recommender.eligible(context) & ~refused).any():
                continue
            places, scoring = recommender.score_shortlist(context, eligible, self._k)
            shown = places[self._draw(scoring.scores, self._k)]
            km = recommender.distances(context, shown)
            figures[turn, -1] = known.mean() if len(known := km[km >= 0]) else np.nan
            if (choice := visitor.choose(shown, hour)) is None:
                refused[shown] = True  # as in the paper, the next list is a new one
                continue
            position, stars, told = choice
            figures[turn, :-1] = list_metrics({position: stars}, self._k)
            rating = stars if told else np.nan
            self._reactions.append(Reaction(number, context, visitor.at, True, rating, shown))
            history = self._visit(history, number, visitor.at, context.at, rating)
            refused[:] = False
        self._waiting.append(history)
        return figures

    def _moment(self, day: float, hour: float) -> Moment:
        return Moment(day * DAY + hour * HOUR - self._offset, self._offset, CLOCK)

    def _visit(self, history: Records, number: int, place: int, at: Moment, rating: float) -> Records:
        longer = np.empty(len(history) + 1, RECORD)
        longer[:-1] = history
        longer[-1] = at.instant, -1, self._users + number, place, -1, at.offset, rating, at.precision
        return frozen(longer)

    def _keep_up(self, users: int) -> None:
        """As a guide does: learn while the crowd knows nothing of the feedback, and then count it in."""
        recommender, actor = self._recommender, self._recommender.actor
        if self._learning.actor and (done := learn_round(recommender, self._reactions, self._state)):
            self._state, actor = done.state, Actor(done.actor) if done.accepted else actor
            self.verdicts.append(done.accepted)
        self._stored = np.concatenate([self._stored, *self._waiting])
        self._stored["row"] = np.arange(len(self._stored))
        self._waiting, self._reactions = [], []
        if self._learning.crowd:
            if text := recommender.text:
                unread = len(self._stored) - len(text.keys)
                text = replace(text, keys=np.pad(text.keys.astype(np.int64), (0, unread), constant_values=_NO_REVIEW))
            crowd = Aggregator(recommender.places, text).crowd(Visits.of(self._stored, users))
            recommender = replace(recommender, crowd=crowd)
        self._recommender = recommender.with_actor(actor)
