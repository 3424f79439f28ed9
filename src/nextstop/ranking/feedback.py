"""Feedback as it is given, checked and turned into an event."""

import time
import uuid
from typing import cast, get_args
from zoneinfo import ZoneInfo

import numpy as np

from nextstop.core.arguments import is_id
from nextstop.core.errors import RequestError
from nextstop.core.feedback import LONGEST_ID, LONGEST_TEXT, Event, EventKind, check_spelling, is_loggable
from nextstop.core.moments import CLOCK, DAY, Moment
from nextstop.core.visits import Visit
from nextstop.ranking.list_request import When
from nextstop.ranking.request import checked_rating, checked_text, checked_time

MOST_DAYS_AHEAD = 366


def checked_id(given: object, name: str) -> str:
    if not is_id(given) or not (text := str(given)).strip() or not is_loggable(text):
        raise RequestError(f"`{name}` must be an id of 1 to {LONGEST_ID} characters, not {repr(given)[:80]}.")
    check_spelling(text, name)
    return text


def checked_event(
    user: object, kind: object, visit: Visit, when: When, zone: ZoneInfo, list_id: object, event_id: object
) -> Event:
    if kind not in get_args(EventKind):
        raise RequestError(f"`kind` is one of {', '.join(get_args(EventKind))}, not {repr(kind)[:80]}.")
    rating, text = checked_rating(visit), checked_text(visit).replace("\0", " ").strip()
    if len(text) > LONGEST_TEXT:
        raise RequestError(f"`text` has {len(text):,} characters, and the limit is {LONGEST_TEXT:,}. Shorten it.")
    if kind not in ("visit", "click") and (text or not np.isnan(rating)):
        raise RequestError(f'"{kind}" takes no rating or text. Record those with the kind "click" or "visit".')
    now, stated = time.time(), checked_time(when, zone, "time")
    moment = Moment.of(stated, zone) if stated else Moment(round(now, 6), 0, CLOCK)
    if moment.instant > now + MOST_DAYS_AHEAD * DAY:
        raise RequestError(f"`time` is {stated}, more than a year from now. Give the time of the {kind}, or none.")
    return Event(
        checked_id(user, "user"),
        str(uuid.uuid4()) if event_id is None else checked_id(event_id, "event_id"),
        visit.place_id,
        cast(EventKind, kind),
        None if np.isnan(rating) else rating,
        text if text or (kind == "click" and isinstance(visit.text, str)) else None,
        moment.instant,
        moment.precision == CLOCK,
        now,
        None if list_id is None else checked_id(list_id, "list_id"),
    )
