"""All signals for some candidates in one context. Training, evaluation and requests all come through here."""

from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.core.context import Context
from nextstop.core.moments import CLOCK, UNKNOWN
from nextstop.core.visits import Records
from nextstop.signals.catalog import CANDIDATE, CANDIDATE_ROW, REQUEST, REQUEST_ROW
from nextstop.signals.clock import local
from nextstop.signals.compiled import kernel
from nextstop.signals.crowd import NOWHERE, Crowd, CrowdArrays
from nextstop.signals.fit import add_distance, add_moves, add_own_area, add_rhythm, add_similar, add_taste
from nextstop.signals.own import add_own_intervals, add_own_order, add_own_visits, time_of
from nextstop.signals.request import add_past, on_circle
from nextstop.signals.situation import (
    LOOK_BACK,
    Situation,
    footprint,
    has_moved,
    is_somewhere,
    situation_of,
    standing_at,
)
from nextstop.signals.slots import empty_table, entry_of, slot_of
from nextstop.signals.themes import add_themes


class Signals(NamedTuple):
    candidates: Floats  # places × CANDIDATE
    request: Floats  # REQUEST


def compute_features(crowd: Crowd, context: Context, places: Ints) -> Signals:
    signals = Signals(np.zeros((len(places), len(CANDIDATE)), np.float32), np.zeros(len(REQUEST), np.float32))
    written = context.written if crowd.has_reviews else None
    fill_signals(
        *signals, crowd.arrays, context.history, crowd.as_themes(written), situation_of(crowd, context), places
    )
    return signals


@kernel
def fill_signals(
    candidates: Floats,
    request: Floats,
    crowd: CrowdArrays,
    history: Records,
    written: Floats,
    situation: Situation,
    places: Ints,
) -> None:
    """`candidates` and `request` must come zeroed."""
    history = history[-LOOK_BACK:]
    rows, asked = candidates.reshape(-1).view(CANDIDATE_ROW), request.view(REQUEST_ROW)
    table = empty_table(32 * len(places), len(crowd.appeal))
    for slot, place in enumerate(places):
        table[entry_of(table, places, place)] = slot
        for column in range(crowd.facts.shape[1]):
            candidates[slot, column] = crowd.facts[place, column]

    now = local(situation.instant, situation.offset, situation.precision, crowd.precision[0])
    last = time_of(history[-1], now) if len(history) else local(0.0, 0, UNKNOWN, now.finest)
    here = standing_at(crowd, history, situation)
    asked[0]["timed"], asked[0]["clocked"], asked[0]["weekend"] = now.dated, now.clocked, now.dated and now.weekend
    asked[0]["hour_sine"], asked[0]["hour_cosine"] = on_circle(now)
    moved = has_moved(crowd, history, situation)
    asked[0]["placed"], asked[0]["moved"] = is_somewhere(here), moved
    # The visitor is out and about: they state a position, or their last visit is more than a review's date.
    asked[0]["underway"] = situation.x < NOWHERE / 2 or (len(history) > 0 and history[-1]["precision"] == CLOCK)
    add_distance(rows, places, crowd, here)
    add_rhythm(rows, places, crowd, now, last)
    if len(history):
        known, weights, which = footprint(history, len(crowd.appeal))
        add_past(asked, crowd, history, known, which, now)
        if moved:  # the time since the last visit is no longer time in which to have travelled
            asked[0]["gap_days"] = asked[0]["next_day"] = 0
        else:
            add_own_area(rows, places, crowd, known, weights)
            add_moves(rows, table, places, crowd, history, now)
        add_similar(rows, table, places, crowd, known, weights)
        add_taste(rows, places, crowd, history, known, now)
        add_themes(rows, places, crowd, history, written, known, weights)
        slots = np.empty(len(history), np.int64)
        for i in range(len(history)):
            slots[i] = slot_of(table, places, history[i]["place"])
        if slots.max() >= 0:  # when discovering, no candidate is known, and this work is spared
            add_own_visits(rows, slots, history, now)
            add_own_intervals(rows, slots, history, now)
            if not moved:
                add_own_order(rows, slots, which, crowd, history, now)
