"""The REQUEST signals: what kind of moment this is, whatever the candidate."""

import numpy as np

from nextstop.core.arrays import Array, Ints
from nextstop.core.visits import Records
from nextstop.signals.catalog import PLACE_ROW
from nextstop.signals.clock import Local, days_between
from nextstop.signals.compiled import step
from nextstop.signals.crowd import CrowdArrays
from nextstop.signals.own import time_of, trip_start
from nextstop.signals.situation import km_if_known, point_of


@step
def on_circle(time: Local) -> tuple[float, float]:
    """The sine and cosine of the hour, raised by 1 to keep them from being negative."""
    angle = time.hour * np.pi / 12
    return (1 + np.sin(angle), 1 + np.cos(angle)) if time.clocked else (1.0, 1.0)


@step
def add_past(request: Array, crowd: CrowdArrays, history: Records, known: Ints, which: Ints, now: Local) -> None:
    row, facts = request[0], crowd.facts.reshape(-1).view(PLACE_ROW)
    last_place, last, trip = history[-1]["place"], time_of(history[-1], now), trip_start(history, now)
    row["history"], row["known_places"] = len(history), len(known)
    row["trip_steps"], row["trip_days"] = len(history) - trip, days_between(time_of(history[trip], now), last)
    if now.dated:
        row["gap_days"], row["next_day"] = days_between(last, now), now.day > last.day
    row["last_sine"], row["last_cosine"] = on_circle(last)
    row["last_weekend"] = last.dated and last.weekend
    row["last_fame"], row["last_loyalty"] = facts[last_place]["fame"], facts[last_place]["visits_per_visitor"]
    row["last_repeats"], row["last_places_around"] = facts[last_place]["repeats"], facts[last_place]["places_around"]
    row["last_onward_km"], row["last_quick_onward"] = facts[last_place]["onward_km"], facts[last_place]["quick_onward"]
    row["last_rating"] = 4.0 if np.isnan(history[-1]["rating"]) else history[-1]["rating"]
    for place in known:
        row["mean_fame"] += np.sqrt(facts[place]["fame"]) / len(known)
    seen, weights = np.zeros(len(known), np.bool_), 0.0
    for i in range(len(history)):
        place, weight = history[i]["place"], 1 / (1 + (len(history) - 1 - i) / 15) ** 2
        new, seen[which[i]] = not seen[which[i]], True
        weights += weight
        row["new_of_late"] += weight * new
        row["last_visits"] += place == last_place
        if i > 0:
            origin = history[i - 1]["place"]
            row["last_onward"] += origin == last_place and not new
            row["last_onward_new"] += origin == last_place and new
            row["last_step_km"] = km_if_known(point_of(crowd, origin), point_of(crowd, place))
            row["usual_step_km"] += weight * np.sqrt(row["last_step_km"])
    row["new_of_late"] /= weights
    row["usual_step_km"] = (row["usual_step_km"] / weights) ** 2
    if len(history) > 1:
        row["previous_gap_days"] = days_between(time_of(history[-2], now), last)
