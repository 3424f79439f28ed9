"""Every signal: its name, the reason that it stands for, and the floor added before its logarithm is taken.

A signal is a quantity that is never negative, in its natural unit, so that a reason can quote it.
"""

from enum import IntEnum
from typing import NamedTuple

import numpy as np


class Reason(IntEnum):
    NEAR = 0
    FOLLOWS = 1
    TOGETHER = 2
    HABIT = 3
    OWN_ORDER = 4
    OWN_HOUR = 5
    OWN_AREA = 6
    TASTE = 7
    POPULAR = 8
    NOTABLE = 9
    RATED = 10
    HOUR = 11
    SEASON = 12
    THEME = 13


class Signal(NamedTuple):
    name: str
    floor: float
    reason: Reason | None = None


def _signals(reason: Reason | None, **floors: float) -> list[Signal]:
    return [Signal(name, floor, reason) for name, floor in floors.items()]


# The same for every visitor. A "lift" is a ratio to what is usual, so it keeps its meaning as the crowd grows.
# A "shrunk" signal says little until several visitors bear it out.
PLACE = [
    *_signals(Reason.POPULAR, visitors=0.5, fame=0.02, fame_this_year=0.02, fame_this_quarter=0.02, fame_lately=0.02),
    *_signals(Reason.POPULAR, fame_as_first_stop=0.02, shrunk_fame=1e-3),
    *_signals(Reason.NOTABLE, importance=0.1),
    *_signals(Reason.RATED, rating=1, raters=1),
    *_signals(None, onward_km=0.05, inward_km=0.05, quick_onward=0.05, quick_inward=0.05),
    *_signals(None, visits_per_visitor=0.1, age_days=10, idle_days=3, places_around=1, located=1),
    *_signals(
        None, unvisited=1, expected_fame=0.02, fame_around=0.02, category_fame=0.01, category_loyalty=0.1, repeats=0.02
    ),
]
# Between the visitor's situation and any candidate.
FIT = [
    *_signals(Reason.NEAR, distance_km=0.03, distance_rank=1),
    *_signals(Reason.OWN_AREA, previous_km=0.1, base_km=0.1, nearest_known_km=0.03, on_street=1e-3, in_quarter=1e-3),
    *_signals(Reason.FOLLOWS, moves=0.3, move_chance=1e-3, moves_back=1e-3, recent_moves=1e-3),
    *_signals(Reason.FOLLOWS, shrunk_move_chance=0.01),
    *_signals(Reason.TOGETHER, with_last=1e-3, with_trip=1e-3, like_last=0.01, like_history=3e-3, like_best=0.01),
    *_signals(Reason.TOGETHER, shared_visitors=1, shrunk_likeness=0.01),
    *_signals(Reason.TASTE, category_visits=0.3, category_places=0.3, category_at_hour=0.2),
    *_signals(None, category_after=0.05, own_category_after=0.3, same_category=1, category_on_trip=0.5),
    *_signals(Reason.THEME, theme_liked=1, theme_written=1, theme_of_last=1, theme_best=1),
    *_signals(Reason.HOUR, hour_lift=0.05, weekday_lift=0.05, later_lift=0.05, visitors_at_hour=1),
    *_signals(Reason.SEASON, month_lift=0.05),
]
# From the visitor's own visits to the candidate, so all zero for a new place.
OWN = [
    *_signals(Reason.HABIT, visits=0.3, days=0.3, visits_3d=0.02, visits_14d=0.05, visits_60d=0.1, visits_of_late=0.02),
    *_signals(Reason.HABIT, days_since=0.1, steps_since=0.5, known_days=1, on_trip=0.5, on_day=0.5, is_last=1),
    *_signals(Reason.HABIT, on_like_trips=0.05),
    *_signals(
        Reason.OWN_HOUR, at_hour=0.05, about_hour=0.1, at_hour_of_late=0.03, on_weekday=0.3, at_weekday_hour=0.05
    ),
    *_signals(Reason.OWN_HOUR, after_like_hour=0.05, later_in_day=0.1, after_like_day=0.1, after_like_gap=0.05),
    *_signals(Reason.OWN_ORDER, after_last=0.2, after_last_of_late=0.03, after_last_two=0.3, after_last_at_hour=0.05),
    *_signals(Reason.OWN_ORDER, after_last_like_gap=0.05, soon_after_last=0.1, before_last=0.3, after_category=0.2),
    *_signals(Reason.OWN_ORDER, after_nearby=0.1, best_match=0.01, best_timed_match=0.01, after_last_hour_now=0.05),
    *_signals(Reason.OWN_HOUR, day_start=0.1, at_minute=0.03),
    *_signals(None, mid_trip=0.3, twice_a_day=0.3, like_wait=0.05, like_steps=0.05, like_lag=0.05),
]
# The same for every candidate.
REQUEST = [
    *_signals(None, history=1, known_places=1, new_of_late=0.05, trip_steps=1, trip_days=0.02, previous_gap_days=0.003),
    *_signals(None, timed=1, clocked=1, gap_days=0.001, hour_sine=2, hour_cosine=2, weekend=1, next_day=1),
    *_signals(None, last_sine=2, last_cosine=2, last_weekend=1, last_visits=0.5, last_onward=0.5, last_onward_new=0.5),
    *_signals(None, last_fame=0.02, last_loyalty=0.1, last_repeats=0.02, last_rating=1, mean_fame=0.02),
    *_signals(None, last_onward_km=0.05, last_quick_onward=0.05, last_places_around=1),
    *_signals(None, placed=1, moved=1, underway=1, last_step_km=0.1, usual_step_km=0.1),
]
CANDIDATE = PLACE + FIT + OWN


def _record(signals: list[Signal]) -> np.dtype[np.void]:
    return np.dtype([(signal.name, np.float32) for signal in signals], align=True)


PLACE_ROW, CANDIDATE_ROW, REQUEST_ROW = _record(PLACE), _record(CANDIDATE), _record(REQUEST)
