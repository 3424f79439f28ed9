"""A request's arguments, checked and turned into a context. This is the one place where a history is built."""

import re
from datetime import date, datetime
from numbers import Real
from time import time
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np

from nextstop.core.arguments import is_id, several
from nextstop.core.arrays import frozen
from nextstop.core.context import Context
from nextstop.core.errors import RequestError
from nextstop.core.feedback import check_spelling, is_loggable
from nextstop.core.moments import CLOCK, HOUR, UNKNOWN, Moment, local_time
from nextstop.core.places import Places
from nextstop.core.text_vectors import TextVectors, readable
from nextstop.core.visits import RECORD, Records, Visit
from nextstop.places.lookup import Lookup
from nextstop.ranking.history import Past, logged_past
from nextstop.ranking.list_request import When
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.snapshot import Snapshot

MOST_VISITED = 50_000
_YEARS = range(1800, 2200)
_NUMBERS = re.compile(r"[-+(.\de\s]*,[-+).,\de\s]*")  # meant as a position, if perhaps wrongly typed


def build_context(
    snapshot: Snapshot,
    lookup: Lookup,
    user: object,
    visited: object,
    near: object,
    at: When,
    revisits: bool = False,
    text: TextVectors | None = None,
    log: EventLog | None = None,
) -> Context:
    """The history is the stored visits with the later events, in time order, and then `visited`."""
    if user is not None and not is_id(user):
        raise RequestError(f"`user` is a visitor's id, as text, not {user!r}.")
    if isinstance(user, str):
        check_spelling(user, "user")
    if revisits not in (True, False):
        raise RequestError(f"`revisits` is True or False, not {revisits!r}.")
    if log and user is not None and is_loggable(str(user)):
        past = logged_past(snapshot, log, str(user), text)
    else:
        number = None if user is None else snapshot.users.find(str(user))
        past = Past(number, snapshot.histories.history(number))
    moment = Moment.of(checked_time(at, snapshot.zone, "at"), snapshot.zone)
    history, texts = past.history, list(past.texts)
    if given := [visit if isinstance(visit, Visit) else Visit(visit) for visit in several(visited)]:
        history = _followed_by(history, given, lookup, snapshot.zone, moment)
        texts += (readable(checked_text(visit)) for visit in given)
    dismissed = tuple(place for place in map(snapshot.places.ids.find, past.dismissed) if place is not None)
    position = position_of(near, lookup, snapshot.places)
    return Context(history, moment, position, bool(revisits), past.user, text, tuple(texts), dismissed)


def checked_time(when: object, zone: ZoneInfo, name: str) -> date | None:
    """A date, or a time on the guide's clock. "now", "any" (not known) and ISO 8601 text will do too."""
    if when is None or when == "any":
        return None
    if isinstance(when, str):
        text = when.strip()
        kind = datetime if len(text) > 10 else date
        try:
            when = datetime.fromtimestamp(time(), zone) if text == "now" else kind.fromisoformat(text)
        except ValueError:
            raise RequestError(f"`{name}` is {text[:60]!r}. Write it as 2027-04-03 or 2027-04-03T14:00.") from None
    if not isinstance(when, date) or when.year not in _YEARS:
        raise RequestError(f"`{name}` must be a date or a datetime from {_YEARS[0]} to {_YEARS[-1]}, not {when!r}.")
    return local_time(when, zone) if isinstance(when, datetime) else when


def position_of(near: object, lookup: Lookup, places: Places) -> tuple[float, float] | None:
    """A position, or that of a place given by its id or name."""
    if not isinstance(near, str) or _NUMBERS.fullmatch(near):
        return checked_position(near)
    try:
        place = lookup.place(near)
    except RequestError as error:
        raise RequestError(f"{error} Or give a latitude and a longitude, such as (35.01, 135.77).") from None
    if not places.located[place]:
        raise RequestError(f"The position of {near!r} is not known. Give a latitude and a longitude.")
    return float(places.lat[place]), float(places.lon[place])


def checked_position(near: Any) -> tuple[float, float] | None:
    if near is None:
        return None
    try:
        lat, lon = map(float, near.strip("() ").split(",") if isinstance(near, str) else near)
    except (TypeError, ValueError):
        raise RequestError(
            f"A position is a latitude and a longitude, such as (35.01, 135.77), not {near!r}."
        ) from None
    if not (abs(lat) <= 90 and abs(lon) <= 180):
        raise RequestError(f"({lat}, {lon}) is not on the globe. Give the latitude first, then the longitude.")
    return None if lat == lon == 0 else (lat, lon)


def _followed_by(stored: Records, given: list[Visit], lookup: Lookup, zone: ZoneInfo, at: Moment) -> Records:
    if len(given) > MOST_VISITED:
        raise RequestError(f"`visited` holds {len(given):,} visits, and the limit is {MOST_VISITED:,}. Import them.")
    latest = float(stored["instant"][-1]) if len(stored) else -np.inf
    rows = []
    for remaining, visit in zip(range(len(given), 0, -1), given, strict=True):
        moment = Moment.of(checked_time(visit.time, zone, "time"), zone)
        if moment.precision == UNKNOWN:  # visits without a time are taken to be an hour apart, just before the request
            if at.precision == UNKNOWN:
                moment = at._replace(instant=latest + HOUR if latest > -np.inf else 0.0)
            else:
                earlier = remaining * HOUR if at.precision == CLOCK else 0  # a date stands at its first instant
                moment = at._replace(instant=max(latest, at.instant - earlier))
        latest = moment.instant
        place = lookup.place(visit.place_id)
        rows.append((moment.instant, -1, -1, place, -1, moment.offset, checked_rating(visit), moment.precision))
    history = np.empty(len(stored) + len(rows), RECORD)
    history[: len(stored)], history[len(stored) :] = stored, rows
    return frozen(history)


def checked_text(visit: Visit) -> str:
    text: object = visit.text
    if isinstance(text, str):
        return text.encode(errors="replace").decode()  # half of a surrogate pair is no text
    if text is None or (isinstance(text, float) and np.isnan(text)):  # NaN passes, as "no text"
        return ""
    raise RequestError(f"The text of {visit.place_id!r} must be a string, not {text!r}.")


def checked_rating(visit: Visit) -> float:
    rating: object = visit.rating
    if rating is None:
        return np.nan
    # NaN passes, as "no rating". True, meant as a thumb up, would be one star.
    if rating is True or not isinstance(rating, Real) or float(rating) < 1 or float(rating) > 5:
        raise RequestError(f"The rating of {visit.place_id!r} must be from 1 to 5, not {rating!r}.")
    return float(rating)
