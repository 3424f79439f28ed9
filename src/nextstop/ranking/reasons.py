"""Reasons in a traveller's words. One is given only if it raised the score and the signals bear it out."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Ints
from nextstop.core.context import Context
from nextstop.core.moments import DAY, UNKNOWN
from nextstop.core.places import Places
from nextstop.messages import Why, say
from nextstop.models.base import Evidence
from nextstop.signals.catalog import CANDIDATE, Reason
from nextstop.signals.clock import month_of
from nextstop.signals.crowd import WRITERS, Crowd

MOST_REASONS = 3
# Behind any reason drawn from the crowd: three others, and whoever asks, who may be among them under no name.
FEWEST_VISITORS = 4
_NEAR_KM = 10
_LEAST_SHARE = 0.2  # of the credit of the first reason given


class _Quoted(NamedTuple):
    """The signals that wordings read, as Python's own numbers, which are several times quicker than NumPy's."""

    located: float
    distance_km: float
    moves: float
    shared_visitors: float
    visits: float
    after_last: float
    at_hour: float
    on_street: float
    nearest_known_km: float
    category_places: float
    theme_written: float
    theme_liked: float
    visitors: float
    fame: float
    fame_this_quarter: float
    importance: float
    rating: float
    raters: float
    hour_lift: float
    visitors_at_hour: float
    month_lift: float


_COLUMNS = np.array([[signal.name for signal in CANDIDATE].index(name) for name in _Quoted._fields])


def explain(places: Places, crowd: Crowd, context: Context, chosen: Ints, evidence: Evidence) -> list[list[Why]]:
    wording = _Wording(places, crowd, context)
    rows, orders = (
        map(_Quoted._make, evidence.signals.take(_COLUMNS, axis=1).tolist()),
        (-evidence.credit).argsort().tolist(),
    )
    lists = []
    for place, row, credits, order in zip(chosen.tolist(), rows, evidence.credit.tolist(), orders, strict=True):
        reasons: list[Why] = []
        least = 1e-3
        for reason in order:
            if credits[reason] < least:
                break
            if words := _WORDINGS[reason](wording, row, place):
                least = least if reasons else max(least, credits[reason] * _LEAST_SHARE)
                reasons.append(words)
                if len(reasons) == MOST_REASONS:
                    break
        lists.append(reasons)
    return lists


def popularity(visitors: float) -> Why:
    return say("popular", visitors=round(visitors))


def renown(importance: float) -> Why:
    return say("major_sight" if importance >= 0.6 else "notable")


class _Wording:
    """Each method words one reason, or gives None where the signals would not bear the words out."""

    def __init__(self, places: Places, crowd: Crowd, context: Context) -> None:
        self._places, self._witnesses, self._context = places, crowd.witnesses, context
        self._last = last = int(context.history["place"][-1]) if len(context.history) else None
        self._last_name = "" if last is None else places.label(last)
        self._placed = context.near is not None or (last is not None and places.located[last])

    def near(self, row: _Quoted, place: int) -> Why | None:
        if not (self._placed and row.located) or (place == self._last and not self._context.near):
            return None
        return say("near", km=round(row.distance_km, 2)) if row.distance_km < _NEAR_KM else None

    def follows(self, row: _Quoted, place: int) -> Why | None:
        return say("follows", place=self._last_name) if row.moves >= FEWEST_VISITORS else None

    def together(self, row: _Quoted, place: int) -> Why | None:
        return say("together") if row.shared_visitors >= FEWEST_VISITORS else None

    def habit(self, row: _Quoted, place: int) -> Why | None:
        if not row.visits:
            return None
        return say("habit", count=max(1, int(np.count_nonzero(self._context.history["place"] == place))))

    def own_order(self, row: _Quoted, place: int) -> Why | None:
        if place == self._last or not row.after_last:
            return None
        return say("own_order", place=self._last_name)

    def own_hour(self, row: _Quoted, place: int) -> Why | None:
        return say("own_hour") if row.at_hour >= 1.5 else None

    def own_area(self, row: _Quoted, place: int) -> Why | None:
        return say("own_area") if row.on_street and row.nearest_known_km < 0.8 else None

    def taste(self, row: _Quoted, place: int) -> Why | None:
        if row.category_places <= bool(row.visits):
            return None
        return say("taste", category=self._places.categories[self._places.category[place]])

    def theme(self, row: _Quoted, place: int) -> Why | None:
        if 0 < self._witnesses[place, WRITERS] < FEWEST_VISITORS:  # without reviews, the place's own text speaks
            return None
        if row.theme_written >= 1.3:
            return say("fits_reviews")
        return say("similar") if row.theme_liked >= 1.3 and not row.visits else None

    def popular(self, row: _Quoted, place: int) -> Why | None:
        if row.visitors < FEWEST_VISITORS or (row.fame < 1 and row.fame_this_quarter < 1):
            return None
        return popularity(row.visitors)

    def notable(self, row: _Quoted, place: int) -> Why | None:
        return renown(row.importance) if row.importance >= 0.3 else None

    def rated(self, row: _Quoted, place: int) -> Why | None:
        return say("well_rated") if row.rating >= 4 and row.raters >= FEWEST_VISITORS else None

    def hour(self, row: _Quoted, place: int) -> Why | None:
        if row.hour_lift < 1.5 or row.visitors_at_hour < FEWEST_VISITORS:
            return None
        return say("usual_hour")

    def season(self, row: _Quoted, place: int) -> Why | None:
        at = self._context.at
        if at.precision == UNKNOWN or row.month_lift < 1.3:
            return None
        month = month_of(int((at.instant + at.offset) // DAY))
        return say("in_season") if self._witnesses[place, month] >= FEWEST_VISITORS else None


_WORDINGS: list[Callable[[_Wording, _Quoted, int], Why | None]] = [
    getattr(_Wording, reason.name.lower()) for reason in Reason
]
