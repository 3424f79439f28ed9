"""A round's feedback from the log: each choice or dismissal, in the situation that it was made in."""

from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import Any, NamedTuple

import numpy as np

from nextstop.core.arrays import Ints
from nextstop.core.context import Context
from nextstop.core.moments import CLOCK, DATE, Moment, offset_at
from nextstop.core.outcomes import Logged, Outcome
from nextstop.core.visits import Records
from nextstop.core.voices import voice_of
from nextstop.online.examples import Reaction
from nextstop.ranking.recommender import Recommender
from nextstop.serving.loaded_version import LoadedVersion
from nextstop.signals.aggregator import Aggregator
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.feedback import OwnList, answered_between, lists_before, outcomes_between

MOST_REACTIONS, MOST_BY_ONE_VOICE = 5000, 50  # in a round, the latest
MOST_RECOUNTED = 2_000_000  # stored visits; in a larger guide, feedback that the crowd holds already is passed over
_ONE_SITTING = 120  # seconds


class Feedback(NamedTuple):
    recommender: Recommender  # its crowd holds none of the reactions
    reactions: list[Reaction]


def read_feedback(log: EventLog, loaded: LoadedVersion, earliest: int, after: int, through: int) -> Feedback:
    """What the events between the ids `after` and `through` have decided, in the light of those since `earliest`."""
    decided = _latest(outcomes_between(log, earliest, after, through), after)
    repeated = {(voice_of(user), place) for user, place in answered_between(log, earliest, after)}
    snapshot, find = loaded.snapshot, loaded.snapshot.places.ids.find
    contexts = {user: loaded.context(user) for user in {start.user for start, _ in decided}}
    voices: dict[str, int] = {}
    reactions, counted = [], []
    for (start, outcome), offers in zip(decided, lists_before(log, [start for start, _ in decided]), strict=True):
        whole, voice = contexts[start.user], voice_of(start.user)
        if (place := find(start.place_id)) is None or _is_typed_from_memory(whole.history, start):
            continue
        situation = _situation(loaded, whole, place, start, outcome.visit)
        if (joined := _with_lists(situation, start, offers, find)) is None:
            continue
        context, shown, passed = joined
        later = whole.history["row"][len(context.history) :]
        if len(stored := later[later >= 0]) and len(snapshot.visits) > MOST_RECOUNTED:
            continue
        counted.append(stored)
        is_first = (voice, start.place_id) not in repeated
        repeated.add((voice, start.place_id))
        number, chosen = voices.setdefault(voice, len(voices)), outcome.choice is not None
        rating = outcome.rating if chosen and outcome.rating else np.nan
        reactions.append(Reaction(number, context, place, chosen, rating, shown, is_first, passed))
    return Feedback(_without_visits(loaded, np.concatenate([np.zeros(0, np.int64), *counted])), reactions)


def _latest(outcomes: Iterator[Outcome], after: int) -> list[tuple[Logged, Outcome]]:
    """Those that an event since `after` decided, earliest first, each with its first such event and its list's id."""
    decided = []
    for outcome in outcomes:
        if (deciding := outcome.choice or outcome.dismissal) and deciding.id > after:
            start = min((event for event in (*outcome.interest, deciding) if event.id > after), key=lambda e: e.id)
            decided.append((start._replace(list_id=outcome.first.list_id), outcome))
    kept = []
    by_voice: Counter[str] = Counter()
    for start, outcome in sorted(decided, key=lambda each: -each[0].id):
        by_voice[voice := voice_of(start.user)] += 1
        if by_voice[voice] <= MOST_BY_ONE_VOICE:
            kept.append((start, outcome))
    return kept[:MOST_REACTIONS][::-1]


def _is_typed_from_memory(history: Records, start: Logged) -> bool:
    """Someone who adds last year's five museums in a minute gives them all today's time. That teaches nothing true."""
    if start.kind != "visit" or start.list_id or abs(start.received - start.instant) > _ONE_SITTING:
        return False
    return len(np.unique(history["place"][abs(history["instant"] - start.instant) < _ONE_SITTING])) > 1


def _situation(loaded: LoadedVersion, whole: Context, place: int, start: Logged, visit: Logged | None) -> Context:
    """Just before `start`, or before the visit itself if that was earlier."""
    history = whole.history
    at = Moment(start.instant, offset_at(start.instant, loaded.snapshot.zone), CLOCK if start.has_clock else DATE)
    length = int(np.searchsorted(history["instant"], at.instant + 1e-3))
    if visit and (own := _position_of(visit, history, place)) is not None and own < length:
        record = history[own]
        length, at = own, Moment(float(record["instant"]), int(record["offset"]), int(record["precision"]))
    return replace(_shortened(whole, length), at=at, dismissed=())


def _position_of(visit: Logged, history: Records, place: int) -> int | None:
    """In the history. An opinion is about the latest visit before it."""
    own = np.flatnonzero(history["place"] == place)
    if visit.is_opinion:
        own = own[: max(1, np.count_nonzero(history["instant"][own] < visit.instant + 1e-3))]
    else:
        own = own[history["instant"][own] > visit.instant - 1e-3][:1]
    return int(own[-1]) if len(own) else None


def _with_lists(
    context: Context, start: Logged, offers: list[OwnList], find: Callable[[str], int | None]
) -> tuple[Context, Ints | None, list[int]] | None:
    """The list that the place came from, if any, and the places of the other lists since the visit before.

    None if the list was asked for with something that the log does not hold, such as a wish: the ranker would be
    blamed for what the wish did.
    """

    def places(rows: list[OwnList]) -> list[int]:
        return [place for row in rows for listed in row.places if (place := find(listed)) is not None]

    offers = [row for row in offers if row.list_id == start.list_id or row.request["history"] == len(context.history)]
    for at, row in enumerate(offers):
        is_source = start.place_id in row.places
        if row.request.get("partial") and (is_source or row.list_id == start.list_id):
            return None
        if is_source:
            return _as_asked(context, row.request), np.array(places([row])), places(offers[:at])
    return context, None, places(offers)


def _as_asked(context: Context, request: dict[str, Any]) -> Context:
    context = _shortened(context, min(request["history"], len(context.history)))
    near = tuple(request["near"]) if request["near"] else None
    return replace(context, at=Moment(*request["at"]), near=near, revisits=request["revisits"])


def _shortened(context: Context, length: int) -> Context:
    texts = context.given_texts[: max(0, len(context.given_texts) - (len(context.history) - length))]
    return replace(context, history=context.history[:length], given_texts=texts)


def _without_visits(loaded: LoadedVersion, rows: Ints) -> Recommender:
    """A crowd that had counted a visit would give it away, and the learner would trust popularity too much."""
    recommender, visits = loaded.recommender, loaded.snapshot.visits
    if not len(rows):
        return recommender
    others = visits.where(~np.isin(visits.records["row"], rows))
    return replace(recommender, crowd=Aggregator(recommender.places, recommender.text).crowd(others))
