"""Which held-out visits are asked about. Every row that is not is counted, with the reason."""

from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Ints, Mask
from nextstop.core.moments import DAY
from nextstop.core.visits import Visits


class Cases(NamedTuple):
    positions: Ints  # in the visits' records, earliest first
    left_out: dict[str, int]


def ranking_rules(visits: Visits, revisits: bool) -> dict[str, Mask]:
    """Reasons to leave a visit out, each with the visits that it applies to."""
    rules = {"a visitor's first visit": visits.steps == 0}
    if revisits:
        return rules | {"over 24 hours after the visit before": visits.gaps > DAY}
    return rules | {"a return": ~visits.is_discovery}


def published_rules(visits: Visits, train: Mask, revisits: bool) -> dict[str, Mask]:
    """The next-visit literature's protocol: the last visit of each trip, for visitors and places seen in training."""
    records = visits.records
    rules = ranking_rules(visits, revisits)
    if revisits and (records["trip"] >= 0).any():
        first, last = np.zeros((2, len(visits)), bool)
        first[np.unique(records["trip"], return_index=True)[1]] = True
        last[len(visits) - 1 - np.unique(records["trip"][::-1], return_index=True)[1]] = True
        train = train & ~first  # the protocol counts only the visits that its models are trained to predict
        rules = {
            "not the last visit of a trip": ~last | (records["trip"] < 0),
            "a visitor not seen in training": ~np.isin(records["user"], records["user"][train]),
        }
    return rules | unseen_places(visits, train)


def unseen_places(visits: Visits, train: Mask) -> dict[str, Mask]:
    places = visits.records["place"]
    return {"a place not seen in training": ~np.isin(places, places[train])}


def evenly_spaced(count: int, most: int) -> Ints:
    """Positions among `count` things, from the first to the last: all of them, or `most`."""
    return np.linspace(0, count - 1, min(count, most)).round().astype(int)


def choose_cases(visits: Visits, held_out: Mask, rules: dict[str, Mask], most: int) -> Cases:
    """Beyond `most` cases, evenly spaced ones are kept."""
    left_out = {}
    for reason, applies in rules.items():
        left_out[reason] = int(np.count_nonzero(held_out & applies))
        held_out = held_out & ~applies
    positions = visits.time_order[held_out[visits.time_order]]
    left_out[f"beyond the limit of {most:,} cases"] = max(0, len(positions) - most)
    kept = evenly_spaced(len(positions), most)
    return Cases(positions[kept], {reason: rows for reason, rows in left_out.items() if rows})
