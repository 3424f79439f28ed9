"""Reading a round's feedback from the log, each piece in the situation that it was given in."""

from collections import Counter
from collections.abc import Callable
from dataclasses import replace
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from sqlalchemy import Connection, Row, bindparam, select

from nextstop.core.arrays import Ints
from nextstop.core.context import Context
from nextstop.core.moments import CLOCK, DATE, Moment, offset_at
from nextstop.core.visits import Records
from nextstop.online.examples import Reaction
from nextstop.online.schedule import scanned_after
from nextstop.ranking.recommender import Recommender
from nextstop.serving.loaded_version import LoadedVersion
from nextstop.signals.aggregator import Aggregator
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.log.schema import events, lists

MOST_EVENTS, MOST_BY_ONE_VISITOR = 5000, 50  # in a round, the latest
MOST_RECOUNTED = 2_000_000  # stored visits; in a larger guide, feedback that the crowd holds already is passed over
_ONE_SITTING = 120  # seconds
_OWN_LISTS = select(*lists.c["list_id", "request", "places"]).where(lists.c.user == bindparam("user"))
_NAMED_LIST = _OWN_LISTS.where(lists.c.list_id == bindparam("list_id"))
_LATEST_LISTS = _OWN_LISTS.where(lists.c.time <= bindparam("received")).order_by(lists.c.id.desc()).limit(3)

Logged: TypeAlias = Row[*tuple[Any, ...]]
Said: TypeAlias = list[Logged]  # one visitor's events about one place, in order of arrival


class Feedback(NamedTuple):
    recommender: Recommender  # its crowd holds none of the reactions
    reactions: list[Reaction]


def read_feedback(log: EventLog, loaded: LoadedVersion, after: int, through: int) -> Feedback:
    long_ago = scanned_after(log, after)
    with log.reading() as connection:
        said = _latest(connection, after, through)
        users = list(dict.fromkeys(each[0].user for each in said))
        earlier = events.c.id.between(long_ago, after) & events.c.user.in_(users)
        repeated = {tuple(row) for row in connection.execute(select(*events.c["user", "place_id"]).where(earlier))}
        offered = [_lists_before(connection, each) for each in said]
    snapshot, find = loaded.snapshot, loaded.snapshot.places.ids.find
    visitors = {user: (number, loaded.context(user)) for number, user in enumerate(users)}
    reactions, counted = [], []
    for each, offers in zip(said, offered, strict=True):
        user, place_id = each[0].user, each[0].place_id
        number, whole = visitors[user]
        if (place := find(place_id)) is None or _is_recalled(whole.history, each):
            continue
        if (joined := _with_lists(_situation(loaded, whole, place, each), each, offers, find)) is None:
            continue
        context, shown, passed = joined
        later = whole.history["row"][len(context.history) :]
        if len(stored := later[later >= 0]) and len(snapshot.visits) > MOST_RECOUNTED:
            continue
        counted.append(stored)
        rating = next((event.rating for event in reversed(each) if event.rating is not None), np.nan)
        first = (user, place_id) not in repeated
        repeated.add((user, place_id))
        reactions.append(Reaction(number, context, place, each[-1].kind != "dismiss", rating, shown, first, passed))
    return Feedback(_unaware(loaded, np.concatenate([np.zeros(0, np.int64), *counted])), reactions)


def _latest(connection: Connection, after: int, through: int) -> list[Said]:
    """Earliest first. Each visit stands by itself, with the clicks and opinions around it."""
    columns = events.c["user", "place_id", "kind", "rating", "instant", "has_clock", "received", "list_id"]
    query = select(*columns, events.c.text.is_not(None).label("wrote")).where(events.c.id.between(after + 1, through))
    kept: list[Logged] = []
    by_visitor: Counter[str] = Counter()
    for event in connection.execute(query.order_by(events.c.id.desc())):
        by_visitor[event.user] += 1
        if by_visitor[event.user] <= MOST_BY_ONE_VISITOR and len(kept) < MOST_EVENTS:
            kept.append(event)
    groups: list[Said] = []
    latest: dict[tuple[str, str], Said] = {}
    for event in reversed(kept):
        said = latest.get(key := (event.user, event.place_id))
        if event.kind == "retract":
            latest.pop(key, []).clear()
            continue
        if said is None or (event.kind == "visit" and any(earlier.kind == "visit" for earlier in said)):
            said = latest[key] = []
            groups.append(said)
        said.append(event)
    return [said for said in groups if said]


def _is_recalled(history: Records, said: Said) -> bool:
    """Visits that are dated as they arrive, on each other's heels, are a past being typed in. Their times are false."""
    first = said[0]
    if first.kind != "visit" or _list_id(said) or abs(first.received - first.instant) > _ONE_SITTING:
        return False
    return len(np.unique(history["place"][abs(history["instant"] - first.instant) < _ONE_SITTING])) > 1


def _lists_before(connection: Connection, said: Said) -> list[Logged]:
    """The visitor's own: the list that the events name, and then the latest."""
    asked = {"user": said[0].user, "received": said[0].received, "list_id": _list_id(said)}
    named = connection.execute(_NAMED_LIST, asked) if asked["list_id"] else ()
    return [*named, *connection.execute(_LATEST_LISTS, asked)]


def _list_id(said: Said) -> str | None:
    return next((event.list_id for event in said if event.list_id), None)


def _with_lists(
    context: Context, said: Said, offers: list[Logged], find: Callable[[str], int | None]
) -> tuple[Context, Ints | None, list[int]] | None:
    """The list that the place came from, if any, and those passed over. Lists since the visit before count unnamed.

    None if that list, or the named one, followed more than the log holds: the ranker would be blamed for the rest.
    """

    def places(rows: list[Logged]) -> list[int]:
        return [place for row in rows for listed in row.places if (place := find(listed)) is not None]

    offers = [row for row in offers if row.list_id == _list_id(said) or row.request["history"] == len(context.history)]
    for at, row in enumerate(offers):
        is_source = said[0].place_id in row.places
        if row.request.get("partial") and (is_source or row.list_id == _list_id(said)):
            return None
        if is_source:
            return _as_asked(context, row.request), np.array(places([row])), places(offers[:at])
    return context, None, places(offers)


def _situation(loaded: LoadedVersion, whole: Context, place: int, said: Said) -> Context:
    """Just before the first of the events, or before the earlier visit that they give an opinion of."""
    history, first = whole.history, said[0]
    at = Moment(first.instant, offset_at(first.instant, loaded.snapshot.zone), CLOCK if first.has_clock else DATE)
    length = int(np.searchsorted(history["instant"], at.instant + 1e-3))
    if (own := _own_visit(history, place, said)) is not None and own < length:
        record = history[own]
        length, at = own, Moment(float(record["instant"]), int(record["offset"]), int(record["precision"]))
    return replace(_shortened(whole, length), at=at, dismissed=())


def _own_visit(history: Records, place: int, said: Said) -> int | None:
    """Where in the history the first visit is that these events made or amended."""
    own = np.flatnonzero(history["place"] == place)
    for event in said:
        if event.kind == "visit":
            own = own[history["instant"][own] > event.instant - 1e-3][:1]
        elif event.rating is not None or event.wrote:
            own = own[: max(1, np.count_nonzero(history["instant"][own] < event.instant + 1e-3))]
        else:
            continue
        return int(own[-1]) if len(own) else None
    return None


def _as_asked(context: Context, request: dict[str, Any]) -> Context:
    context = _shortened(context, min(request["history"], len(context.history)))
    near = tuple(request["near"]) if request["near"] else None
    return replace(context, at=Moment(*request["at"]), near=near, revisits=request["revisits"])


def _shortened(context: Context, length: int) -> Context:
    texts = context.given_texts[: max(0, len(context.given_texts) - (len(context.history) - length))]
    return replace(context, history=context.history[:length], given_texts=texts)


def _unaware(loaded: LoadedVersion, rows: Ints) -> Recommender:
    """A crowd that had counted a visit would give it away, and the learner would trust popularity too much."""
    recommender, visits = loaded.recommender, loaded.snapshot.visits
    if not len(rows):
        return recommender
    others = visits.where(~np.isin(visits.records["row"], rows))
    return replace(recommender, crowd=Aggregator(recommender.places, recommender.text).crowd(others))
