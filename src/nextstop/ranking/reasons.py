"""Reasons in a traveller's words. One is given where it raised the score, is strong, and sets a place apart."""

import numpy as np

from nextstop.core.arrays import Array, Floats, Ints
from nextstop.core.context import Context
from nextstop.core.moments import DAY, UNKNOWN
from nextstop.core.places import Places
from nextstop.messages import Why, say
from nextstop.models.base import Evidence
from nextstop.signals.catalog import CANDIDATE, CANDIDATE_ROW, Reason
from nextstop.signals.clock import month_of
from nextstop.signals.compiled import kernel, step
from nextstop.signals.crowd import Crowd
from nextstop.signals.selection import largest

MOST_REASONS = 3
# Behind any reason drawn from the crowd: three others, and whoever asks, who may be among them under no name.
FEWEST_VISITORS = 4
_NEAR_KM = 10
_OFTEN = 0.1  # of the moves from a place
_LEAST_CREDIT, _LEAST_SHARE = 1e-3, 0.2  # in log odds; and of the credit of the first reason given
_SHARE_OF_LIST, _FEWEST_SHARING = 0.3, 3  # how many places of a list may give the same reason
_REASONS = len(Reason)
_NAMES = {reason.value: reason.name for reason in Reason}  # far quicker to match than the members
_DISTANCE, _VISITORS, _IMPORTANCE, _WRITTEN = map(
    [signal.name for signal in CANDIDATE].index, ("distance_km", "visitors", "importance", "theme_written")
)
_PLAIN = {
    Reason.TOGETHER: "together",
    Reason.OWN_HOUR: "own_hour",
    Reason.OWN_AREA: "own_area",
    Reason.RATED: "well_rated",
    Reason.HOUR: "usual_hour",
    Reason.SEASON: "in_season",
}


def explain(
    places: Places, crowd: Crowd, context: Context, chosen: Ints, evidence: Evidence, as_list: bool = False
) -> list[list[Why]]:
    """In a list, which is read as a whole, each reason goes only to the few places of which it is most true."""
    last = int(context.history["place"][-1]) if len(context.history) else -1
    placed = context.near is not None or (last >= 0 and bool(places.located[last]))
    at, signals = context.at, evidence.signals
    month = -1 if at.precision == UNKNOWN else month_of(int((at.instant + at.offset) // DAY))
    chosen, credit = np.asarray(chosen, np.int64), evidence.credit.astype(np.float32)
    sharing = max(_FEWEST_SHARING, round(_SHARE_OF_LIST * len(chosen))) if as_list else len(chosen)
    situation = last, placed, context.near is not None, month
    given = _given(signals, credit, chosen, crowd.witnesses, crowd.leads_category, situation, sharing)

    def words(reason: int, position: int, place: int) -> Why:
        match _NAMES[reason]:
            case "NEAR":
                return say("near", km=round(signals.item(position, _DISTANCE), 2))
            case "POPULAR" if crowd.leads_category[place]:
                return say("most_visited", category=places.categories[places.category.item(place)])
            case "POPULAR":
                return popularity(signals.item(position, _VISITORS))
            case "NOTABLE":
                return renown(signals[position, _IMPORTANCE])
            case "FOLLOWS":
                return say("follows", place=places.label(last))
            case "OWN_ORDER":
                return say("own_order", place=places.label(last))
            case "HABIT":
                return say("habit", count=max(1, int(np.count_nonzero(context.history["place"] == place))))
            case "TASTE":
                return say("taste", category=places.categories[places.category.item(place)])
        return say("fits_reviews" if signals[position, _WRITTEN] >= 1.3 else "similar")

    reasons: list[list[Why]] = [[] for _ in range(len(chosen))]
    for reason, position, place in given.tolist():
        reasons[position].append(say(code) if (code := _PLAIN.get(reason)) else words(reason, position, place))
    return reasons


def popularity(visitors: float) -> Why:
    return say("popular", visitors=round(visitors))


def renown(importance: float) -> Why:
    return say("major_sight" if importance >= 0.6 else "notable")


@kernel
def _given(
    signals: Floats,
    credit: Floats,
    chosen: Ints,
    witnesses: Ints,
    leads_category: Array,
    situation: tuple[int, bool, bool, int],
    sharing: int,
) -> Ints:
    """A row for each reason to give, in order: the reason, the position in `chosen`, and the place."""
    rows = np.ascontiguousarray(signals).reshape(-1).view(CANDIDATE_ROW)
    strengths = _strengths(rows, chosen, witnesses, *situation)
    _merge_twins(credit, strengths, rows)
    given, count = np.empty((len(chosen) * MOST_REASONS, 3), np.int64), 0
    for position, reasons in enumerate(_choose(credit, strengths, leads_category[chosen], sharing)):
        for reason in reasons:
            given[count, 0], given[count, 1], given[count, 2] = reason, position, chosen[position]
            count += reason >= 0
    return given[:count]


@step
def _strengths(rows: Array, chosen: Ints, witnesses: Ints, last: int, placed: bool, stated: bool, month: int) -> Floats:
    """Places × Reason: how true each is of the place, or 0 where the signals would not bear its words out."""
    strengths = np.zeros((len(rows), _REASONS), np.float32)
    for position, place in enumerate(chosen):
        row, of = rows[position], strengths[position]
        if placed and row["located"] and (place != last or stated) and row["distance_km"] < _NEAR_KM:
            of[Reason.NEAR.value] = _NEAR_KM - row["distance_km"]
        if row["moves"] >= FEWEST_VISITORS and row["move_chance"] >= _OFTEN:
            of[Reason.FOLLOWS.value] = row["move_chance"]
        if row["shared_visitors"] >= FEWEST_VISITORS:
            of[Reason.TOGETHER.value] = row["like_history"]
        of[Reason.HABIT.value] = row["visits"]
        of[Reason.OWN_ORDER.value] = row["after_last"] * (place != last)
        of[Reason.OWN_HOUR.value] = row["at_hour"] * (row["at_hour"] >= 1.5)
        of[Reason.OWN_AREA.value] = row["on_street"] * (row["nearest_known_km"] < 0.8)
        of[Reason.TASTE.value] = max(row["category_places"] - (row["visits"] > 0), 0)
        if row["theme_written"] >= 1.3:
            of[Reason.THEME.value] = row["theme_written"]
        elif row["theme_liked"] >= 1.3 and not row["visits"]:
            of[Reason.THEME.value] = row["theme_liked"]
        if row["visitors"] >= FEWEST_VISITORS and max(row["fame"], row["fame_this_quarter"]) >= 1:
            of[Reason.POPULAR.value] = row["visitors"]
        of[Reason.NOTABLE.value] = row["importance"] * (row["importance"] >= 0.3)
        if row["rating"] >= 4 and row["raters"] >= FEWEST_VISITORS:
            of[Reason.RATED.value] = row["rating"]
        if row["hour_lift"] >= 1.5 and row["visitors_at_hour"] >= FEWEST_VISITORS:
            of[Reason.HOUR.value] = row["hour_lift"]
        if month >= 0 and row["month_lift"] >= 1.3 and witnesses[place, month] >= FEWEST_VISITORS:
            of[Reason.SEASON.value] = row["month_lift"]
    return strengths


@step
def _merge_twins(credit: Floats, strengths: Floats, rows: Array) -> None:
    """Where two reasons say the same, the plainer takes the credit of both."""
    for position, row in enumerate(rows):
        of = credit[position]
        if row["nearest_known_km"] > 0.9 * row["distance_km"]:  # the place that it is close to is the last one
            of[Reason.NEAR.value], of[Reason.OWN_AREA.value] = of[Reason.NEAR.value] + of[Reason.OWN_AREA.value], 0
        if strengths[position, Reason.FOLLOWS.value] and min(of[Reason.FOLLOWS.value], of[Reason.TOGETHER.value]) > 0:
            of[Reason.FOLLOWS.value] += of[Reason.TOGETHER.value]
            of[Reason.TOGETHER.value] = 0


@step
def _choose(credit: Floats, strengths: Floats, leads_category: Array, sharing: int) -> Ints:
    """Places × MOST_REASONS, by credit, and then -1. A reason goes to the `sharing` places where it is strongest."""
    allowed, earned = np.zeros_like(credit), np.empty(len(credit), np.float32)
    for reason in range(_REASONS):
        claims = 0
        for position in range(len(credit)):
            earned[position] = strengths[position, reason] * (credit[position, reason] >= _LEAST_CREDIT)
            # These words differ from place to place, so they tell places apart by themselves.
            differs = reason == Reason.HABIT.value or (reason == Reason.POPULAR.value and leads_category[position])
            if differs and earned[position] > 0:
                allowed[position, reason], earned[position] = credit[position, reason], 0
            claims += earned[position] > 0
        if claims:
            for position in largest(earned, min(claims, sharing)):
                allowed[position, reason] = credit[position, reason]
    given = np.full((len(credit), MOST_REASONS), -1)
    for position, credits in enumerate(allowed):
        least = max(_LEAST_CREDIT, _LEAST_SHARE * credits.max())
        for slot in range(MOST_REASONS):
            if credits.max() >= least:
                given[position, slot] = credits.argmax()
                credits[given[position, slot]] = 0
    _fill_gaps(given, credit, strengths, sharing + sharing // 3)
    return given


@step
def _fill_gaps(given: Ints, credit: Floats, strengths: Floats, most: int) -> None:
    """A place without a reason gets its best that fewer than `most` places give, or its distance, which is its own."""
    counts = np.zeros(_REASONS + 1, np.int64)  # the last for empty slots
    for stated in given.reshape(-1):
        counts[stated] += 1
    for position in range(len(given)):
        if given[position, 0] < 0:
            best = _LEAST_CREDIT
            for reason in range(_REASONS):
                has_room = counts[reason] < most or reason == Reason.NEAR.value
                if has_room and strengths[position, reason] > 0 and credit[position, reason] >= best:
                    given[position, 0], best = reason, credit[position, reason]
            counts[given[position, 0]] += 1
