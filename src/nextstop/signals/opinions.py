"""The signals of a rating: the place's reputation, and how the visitor has rated and written so far."""

from typing import NamedTuple

import numpy as np

from nextstop.core.arrays import Floats, Ints
from nextstop.core.moments import DAY
from nextstop.core.visits import Records
from nextstop.signals.compiled import kernel
from nextstop.signals.reputation import REPUTATION

LOOK_BACK = 60
# The columns, by name. A stored rater keeps these names, and goes on without any that is added later.
_PLACE_SIGNALS = """
    rating visitors surprise_of_late surprise_of_years surprise_of_regulars raters_generosity disagreement
    share_of_fives tone_gap recency category_rating
"""
_VISITOR_SIGNALS = """
    generosity generosity_of_late generosity_that_day generosity_that_year own_spread own_fives own_fours own_lows
    usual_rating usual_visitors rating_days has_rated ratings_given ratings_that_day last_stars last_surprise
    last_was_five share_written own_tone_gap
"""
_BETWEEN_SIGNALS = """
    surprise_here surprise_in_category surprise_at_like_rated rated_here rated_in_category rated_alike
    surprise_by_rating
"""
OPINION = (_PLACE_SIGNALS + _VISITOR_SIGNALS + _BETWEEN_SIGNALS).split()
_OF_PLACE, _OF_VISITOR, _BETWEEN = (
    len(names.split()) for names in (_PLACE_SIGNALS, _VISITOR_SIGNALS, _BETWEEN_SIGNALS)
)
WIDTH = len(OPINION)
GENEROSITY = _OF_PLACE  # the column of how far above places' means the visitor rates
_PRIOR_STRENGTH = 3.0  # ratings' weight on a visitor being like everyone
_TEXT_ALONE = 0.6  # the weight of a review without stars, against a rating's 1
_USUAL = 4.0


class Known(NamedTuple):
    """By place."""

    rating: Floats
    visitors: Floats
    category: Ints  # 0 is none
    reputation: Floats  # shorter than the others if places are newer than the model


@kernel
def opinion_signals(known: Known, history: Records, tones: Floats, places: Ints) -> Floats:
    """A row for each place. `tones` are the ratings that the last visits' texts suggest, and NaN without a text."""
    rows = np.zeros((len(places), WIDTH), np.float32)
    recent = history[-LOOK_BACK:]
    stars, weights, surprises = np.zeros((3, len(recent)), np.float32)
    written = tone_gaps = 0.0
    for i in range(len(recent)):
        at = len(tones) - len(recent) + i
        rating, tone = recent[i]["rating"], tones[at] if at >= 0 else np.nan
        if not np.isnan(rating):
            stars[i], weights[i] = rating, 1
            if not np.isnan(tone):
                written += 1
                tone_gaps += tone - rating
        elif not np.isnan(tone):
            stars[i], weights[i] = min(max(tone, 1), 5), _TEXT_ALONE
        surprises[i] = stars[i] - known.rating[recent[i]["place"]]
    visitor = np.zeros(_OF_VISITOR, np.float32)
    if weights.sum() > 0:
        _describe_visitor(visitor, known, recent, stars, weights, surprises)
        visitor[-2], visitor[-1] = written / weights.sum(), tone_gaps / (written + 1)
    for index, place in enumerate(places):
        row = rows[index]
        row[0], row[1] = known.rating[place], np.log1p(known.visitors[place])
        if place < len(known.reputation):
            for column in range(REPUTATION):
                row[2 + column] = known.reputation[place, column]
        for column in range(_OF_VISITOR):
            row[_OF_PLACE + column] = visitor[column]
        _describe_pair(row[-_BETWEEN:], known, recent, weights, surprises, place)
    return rows


@kernel
def _describe_visitor(
    out: Floats, known: Known, recent: Records, stars: Floats, weights: Floats, surprises: Floats
) -> None:
    last = np.flatnonzero(weights)[-1]
    total = weights.sum()
    fading = same_day = this_year = 0.0
    step = 1.0
    for i in range(last, -1, -1):
        weight, surprise, place = weights[i], surprises[i], recent[i]["place"]
        if weight == 0:
            continue
        days = abs(recent[last]["instant"] - recent[i]["instant"]) / DAY
        by_step, by_day, by_year = weight * step, weight * (days < 1), weight / (1 + days / 250)
        step *= 0.75
        fading, same_day, this_year = fading + by_step, same_day + by_day, this_year + by_year
        share = weight / total
        out[0] += weight * surprise / (total + _PRIOR_STRENGTH)
        out[1] += by_step * surprise
        out[2] += by_day * surprise
        out[3] += by_year * surprise
        out[4] += share * surprise * surprise
        out[5] += share * (stars[i] >= 4.5)
        out[6] += share * (3.5 <= stars[i] < 4.5)
        out[7] += share * (stars[i] < 2.5)
        out[8] += share * (known.rating[place] - _USUAL)
        out[9] += share * np.log1p(known.visitors[place])
        out[10] = max(out[10], days)
    out[1], out[2], out[3] = out[1] / (fading + 2), out[2] / (same_day + 2), out[3] / (this_year + 2)
    out[4], out[10] = np.sqrt(out[4]), np.log1p(out[10])
    out[11], out[12], out[13] = 1, np.log1p(total), np.log1p(same_day)
    out[14], out[15], out[16] = stars[last] - _USUAL, surprises[last], stars[last] >= 4.5


@kernel
def _describe_pair(out: Floats, known: Known, recent: Records, weights: Floats, surprises: Floats, place: int) -> None:
    """The visitor's surprises at this place, at others of its category, and at others rated like it."""
    here = kin = alike = 0.0
    category, rating = known.category[place], known.rating[place]
    for i in range(len(recent)):
        other, weight, surprise = recent[i]["place"], weights[i], surprises[i]
        if other == place:
            here += weight
            out[0] += weight * surprise
        if category and known.category[other] == category:
            kin += weight
            out[1] += weight * surprise
        closeness = weight / (1 + 8 * abs(known.rating[other] - rating))
        alike += closeness
        out[2] += closeness * surprise
    out[0], out[1], out[2] = out[0] / (here + 0.1), out[1] / (kin + 2), out[2] / (alike + 2)
    out[3], out[4], out[5] = min(here, 1), np.log1p(kin), np.log1p(alike)
    out[6] = out[2] * (rating - _USUAL)
