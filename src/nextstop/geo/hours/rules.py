"""Reading opening hours, and what they make of one day."""

import re
from contextlib import suppress
from datetime import date, datetime, time, timedelta
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple
from zoneinfo import ZoneInfo

from opening_hours import OpeningHours, State

from nextstop.geo.hours.holidays import Holidays

CLOSED, UNKNOWN_HOURS, OPEN = 0, 1, 2
DAY_MINUTES = 1440


class Span(NamedTuple):
    start: float  # minutes on the local clock since midnight
    end: float
    state: int


UNKNOWN_DAY = [Span(0, DAY_MINUTES, UNKNOWN_HOURS)]
_LONGEST = 2_000  # characters; OpenStreetMap itself allows 255
_COMMA = re.compile(r"\s*,\s*")
_END_OF_A_RULE = re.compile(r'(:\d\d|24/7|[+)"]|sunrise|sunset|dawn|dusk|off|closed|open|unknown)$')
_A_TIME = re.compile(r"\d\d?:\d\d|\(|sunrise|sunset|dawn|dusk")
_MAYBE_LONGER = re.compile(r"(- ?\d\d?:\d\d)\+")
_OPEN_END = re.compile(r"(:\d\d|sunrise|sunset|dawn|dusk|\))\+(?!\d)")
_COMMENT = re.compile(r'"[^"]*"')
_BETWEEN_RULES = re.compile(r";|\|\||, ")
_WEEKDAYS = ("Mo", "Tu", "We", "Th", "Fr", "Sa", "Su")
_DAY = rf"(?:{'|'.join(_WEEKDAYS)})"
_OFFSET = r"[+-] ?\d+ days?"
_HOLIDAY = re.compile(rf"\b(PH|SH)\b(?: ({_OFFSET}))?")
_SOME_DAYS = rf"{_DAY}(?:-{_DAY}|\[[\d,-]+\](?: {_OFFSET})?)?"
# Holidays, and after a space the weekdays on which alone they count: `PH Mo` is a holiday that falls on a Monday.
_HOLIDAYS = re.compile(
    rf"{_COMMENT.pattern}|(?P<holidays>{_HOLIDAY.pattern}(?:,{_HOLIDAY.pattern})*)"
    rf"(?: (?P<weekdays>{_SOME_DAYS}(?:,{_SOME_DAYS})*))?"
)
_WEEKDAYS_FIRST = re.compile(rf"\b({_SOME_DAYS}(?:,{_SOME_DAYS})*) ([PS]H)\b")
# The library panics on a span that ends after midnight and yet before it starts, which only the sun's times can.
_OVERFLOWING = re.compile(
    r"(sunrise|sunset|dawn|dusk) *[+-] *(0?[6-9]|[1-9]\d):"
    r"|(sunset|dusk)( *[+-] *[\d:]+ *\))? *- *(\(? *(sunset|dusk)|24:(?!00)|2[5-9]:|[34]\d:)"
)


class Hours(NamedTuple):
    text: str
    zone: ZoneInfo
    position: tuple[float, float] | None  # where the text names the sun
    holidays: Holidays | None  # where it names any


def read_hours(
    text: str, zone: ZoneInfo, position: tuple[float, float] | None, region: str | None = None
) -> Hours | None:
    """None if unreadable. Sunrise needs the position, and so do holidays in a zone that is no country's."""
    if len(text) > _LONGEST or text.startswith('"') or _OVERFLOWING.search(text):
        return None
    text = _WEEKDAYS_FIRST.sub(r"\2 \1", _MAYBE_LONGER.sub(r"\1", _COMMA.sub(_as_meant, text)))
    rules = _BETWEEN_RULES.split(_COMMENT.sub("", text).strip("; "))
    if text not in ("off", "closed") and all(rule.strip().endswith((" off", " closed")) for rule in rules):
        text = f"24/7 unknown; {text}"  # "Mo off" says nothing of Tuesday
    sunlit = any(word in text for word in ("sun", "dawn", "dusk"))
    holidays = Holidays.of(zone, position, region) if _HOLIDAY.search(text) else None
    with suppress(Exception):  # the parser's own error classes cannot be imported
        _parsed(text, zone, position if sunlit else None)
        return Hours(text, zone, position if sunlit else None, holidays)
    return None


@lru_cache(maxsize=50_000)
def _parsed(text: str, zone: ZoneInfo | None = None, position: tuple[float, float] | None = None) -> OpeningHours:
    return OpeningHours(text, zone, None, position, auto_country=False)


def _as_meant(comma: re.Match[str]) -> str:
    """To the parser a comma with a space begins a rule, so that `Tu, Fr 10:00-18:00` would be open all Tuesday."""
    before, after = comma.string[max(0, comma.start() - 8) : comma.start()], comma.string[comma.end() :]
    if _END_OF_A_RULE.search(before):
        return "," if _A_TIME.match(after) else ", "
    return " " if _A_TIME.match(after) else ","


def spans_on(hours: Hours | None, day: date) -> list[Span]:
    """The parts of a local day in which a place is not known to be closed.

    If the day may or may not be a holiday, the likelier answer counts, and what the other would close is unknown.
    """
    if hours is None:
        return UNKNOWN_DAY
    if hours.holidays is None:
        return _spans(hours, hours.text, day)
    likelier, other = (_on_weekdays(hours.text, hours.holidays, day, answer) for answer in (0, 1))
    spans = _spans(hours, likelier, day)
    return spans if other == likelier else _confirmed(spans, _spans(hours, other, day))


def assumed(spans: list[Span], usual: tuple[float, float]) -> list[Span]:
    """An opening that is not known and runs to either midnight, cut to the usual hours of such a place."""
    cut = (
        span
        if span.state == OPEN or (span.start > 0 and span.end < DAY_MINUTES)
        else span._replace(start=max(span.start, 60 * usual[0]), end=min(span.end, 60 * usual[1]))
        for span in spans
    )
    return [span for span in cut if span.start < span.end]


def _on_weekdays(text: str, holidays: Holidays, day: date, answer: int) -> str:
    """The text for one day, with holidays replaced by weekdays, since the library's own calendar has the wrong dates.

    Only this day and the one before, whose hours may pass midnight, matter. So a third stands for "never".
    """

    def is_holiday(on: date, kind: str, offset: str) -> bool:
        on -= timedelta(days=max(-366, min(366, int(offset.replace(" ", "").rstrip("days") or 0))))
        return (holidays.public(on) if kind == "PH" else holidays.school(on)).value[answer]

    def replaced(found: re.Match[str]) -> str:
        if found["holidays"] is None:
            return found[0]
        days = [
            on
            for on in (day - timedelta(days=1), day)
            if any(is_holiday(on, *each) for each in _HOLIDAY.findall(found["holidays"]))
            and (not found["weekdays"] or _parsed(found["weekdays"]).is_open(datetime.combine(on, time(12))))
        ]
        return ",".join(_WEEKDAYS[on.weekday()] for on in days or [day + timedelta(days=3)])

    return _HOLIDAYS.sub(replaced, text)


def _spans(hours: Hours, text: str, day: date) -> list[Span]:
    midnight = datetime.combine(day, time())
    comments_cast_doubt = (
        'open "' not in text
    )  # as in `Mo-Fr "by appointment"`, but not in `Mo-Fr open "ring the bell"`
    open_ended = _OPEN_END.search(text)  # as in `18:00+`

    def minutes(moment: datetime | None) -> float:
        return DAY_MINUTES if moment is None else (moment.replace(tzinfo=None) - midnight).total_seconds() / 60

    spans, rules = [], _parsed(text, hours.zone, hours.position)
    for start, end, state, comment in rules.intervals(midnight, midnight + timedelta(days=1)):
        if state != State.CLOSED:
            doubtful = (comment and comments_cast_doubt) or (open_ended and minutes(end) >= DAY_MINUTES)
            spans.append(Span(minutes(start), minutes(end), UNKNOWN_HOURS if doubtful or state != State.OPEN else OPEN))
    return spans


def _confirmed(spans: list[Span], others: list[Span]) -> list[Span]:
    """`spans`, known to be open only where `others` are too."""
    parts = []
    for start, end, state in spans:
        edges = sorted({start, end, *(edge for other in others for edge in other[:2] if start < edge < end)})
        for first, last in pairwise(edges):
            agreed = any(other.state == OPEN and other.start <= first and last <= other.end for other in others)
            parts.append(Span(first, last, state if agreed else UNKNOWN_HOURS))
    return parts
