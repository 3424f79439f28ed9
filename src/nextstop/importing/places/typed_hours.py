"""Opening hours as people type them, in OpenStreetMap's syntax."""

import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import takewhile
from typing import Any

from opening_hours import validate

from nextstop.importing.calendar_names import LANGUAGES
from nextstop.importing.places.hours_rules import MIDNIGHT, WEEKDAYS, HoursRule, Season, Span, season, span, written
from nextstop.importing.places.hours_words import DAY_CODES, MONTH_CODES, translated

_LONGEST = 1_000  # characters; OpenStreetMap itself allows 255
_TWELVE_HOUR_CLOCK = re.compile(r"\b(?:[7-9]|1[0-2]):\d\d ?- ?[3-9]:")  # 9:00-5:00 is valid OSM, for 20 hours
_ORDINALS = {"first": 1, "second": 2, "third": 3, "fourth": 4, "last": -1}
_DAY, _MONTH = (f"({'|'.join(codes)})" for codes in (DAY_CODES, MONTH_CODES))
_TIME = r"(\d\d?)(?:(?:[:.]| ?h ?)?(\d\d))? ?(?:([ap])m?|h)?"
_CLOSING = _TIME.replace(" ?h ?", r" ?h(?: (?!\d\d(?: ?h)? ?-))?")  # in "10-14 h 16-20 h", 16 is no minute
_DATE = r"(\d\d?)(?![\d:h]|\.\d| ?[aph]m?\b)"
_TOKENS = {
    kind: re.compile(pattern)
    for kind, pattern in {
        "from day to day": rf"{_DATE}\.? ?{_MONTH} ?- ?{_DATE}\.? ?{_MONTH}\b",
        "from month and day": rf"{_MONTH} {_DATE} ?- ?{_MONTH} {_DATE}",
        "day of month": rf"{_DATE}\.? ?{_MONTH}\b(?! ?-)",
        "month and day": rf"{_MONTH} {_DATE}(?! ?-)",
        "months": rf"{_MONTH}(?: ?- ?{_MONTH})?\b",
        "days": rf"{_DAY}(?: ?- ?{_DAY})?\b",
        "nth day": rf"({'|'.join(_ORDINALS)}) {_DAY}\b",
        "holidays": r"ph\b",
        "hours": rf"{_TIME} ?- ?{_CLOSING}(?![\w]|:\d)",
        "all day": r"(?:allday|24 ?/ ?7|24 ?h)\b",
        "until": rf"(?:until|-) ?{_TIME}(?![\w:]|\.\d| ?h? ?-)",
        "word": r"(closed|except|also|meal)\b",
        "gap": r"[\s,;:&/|.()+]+|-(?= ?(?:closed|\d))",
    }.items()
}
_NO_GAP, _COMMA, _SEMICOLON = range(3)


@dataclass
class _Run:
    """Neighbouring tokens of one kind: days, season, hours, until, closed, except, also or meal."""

    kind: str
    value: Any
    gap: int  # before it


def to_osm(text: str) -> str | None:
    """None unless every word is understood, and in one way only: half-read hours would be wrong ones."""
    if len(text) > _LONGEST:
        return None
    is_osm = validate(text) and not text.startswith('"')  # a bare comment tells no hours
    if is_osm and not _TWELVE_HOUR_CLOCK.search(text):
        return text
    readings = set()
    for language in LANGUAGES:
        with suppress(ValueError):
            runs = _runs(translated(text, language))
            hours = written(_rules(_without_meals(runs)), adding=any(run.kind == "meal" for run in runs))
            if language == "en" and not any(run.kind == "season" for run in runs):  # "Mar" may be a Tuesday
                return hours
            readings.add(hours)
    return readings.pop() if len(readings) == 1 else None


def _runs(text: str) -> list[_Run]:
    runs: list[_Run] = []
    for token in _tokens(text):
        last = runs[-1] if runs else None
        joins = token.kind == "hours" or (token.kind in ("days", "season") and token.gap < _SEMICOLON)
        if last and last.kind == token.kind and joins:
            last.value = last.value | token.value if token.kind == "season" else last.value + token.value
        else:
            runs.append(token)
    return runs


def _tokens(text: str) -> Iterator[_Run]:
    position, gap = 0, _SEMICOLON
    while position < len(text):
        matches = ((kind, pattern.match(text, position)) for kind, pattern in _TOKENS.items())
        kind, found = next(((kind, found) for kind, found in matches if found), ("", None))
        if not found:
            raise ValueError("an unknown word")
        position = found.end()
        if kind == "gap":
            gap = max(gap, _SEMICOLON if set(found[0]) & set(";|.") else _COMMA if "," in found[0] else _NO_GAP)
        else:
            yield _Run(*_meaning(kind, found), gap)
            gap = _NO_GAP


def _meaning(kind: str, found: re.Match[str]) -> tuple[str, Any]:
    parts = found.groups()
    match kind:
        case "days":
            first, last = DAY_CODES.index(parts[0]), DAY_CODES.index(parts[1] or parts[0])
            return "days", [WEEKDAYS[(first + step) % 7] for step in range((last - first) % 7 + 1)]
        case "nth day":
            return "days", [f"{parts[1].title()}[{_ORDINALS[parts[0]]}]"]
        case "holidays":
            return "days", ["PH"]
        case "hours":
            mark = "h" if "h" in found[0] else None
            return "hours", [_span(*parts[:2], parts[2] or mark, *parts[3:5], parts[5] or mark)]
        case "all day":
            return "hours", [(0, MIDNIGHT)]
        case "until":
            if not parts[2] and int(parts[0]) < 13:
                raise ValueError("morning or evening")
            return "until", _span("11", None, "a", *parts)[1]
        case "word":
            return parts[0], None
    months = [MONTH_CODES.index(part) + 1 for part in parts if part in MONTH_CODES]
    days: list[int | None] = [int(part) for part in parts if part and part.isdigit()]
    return "season", season((months[0], days[0] if days else None), (months[-1], days[-1] if days else None))


def _without_meals(runs: list[_Run]) -> list[_Run]:
    """Times of meals that follow the hours of the place itself, with no days of their own, lie within those."""
    kinds = [run.kind for run in runs]
    if "meal" in kinds and "hours" in kinds[: (first := kinds.index("meal"))]:
        are_within = set(kinds[first:]) == {"meal", "hours"} and runs[first].gap == _SEMICOLON
        runs = runs[:first] if are_within else runs
    kept: list[_Run] = []
    for before, run in zip([None, *runs], runs, strict=False):
        if before and before.kind == "meal":
            run = replace(run, gap=max(run.gap, before.gap))
        if kept and kept[-1].kind == run.kind == "hours":
            kept[-1] = replace(kept[-1], value=kept[-1].value + run.value)
        elif run.kind != "meal":
            kept.append(run)
    return kept


def _rules(runs: list[_Run]) -> list[HoursRule]:
    """Days stand before their hours or after them. A season heads the rules that follow it, or ends one rule."""
    rules: list[HoursRule] = []
    heading: Season | None = None
    for position, run in enumerate(runs):
        later = runs[position + 1 :]
        rule = rules[-1] if rules else HoursRule([], [])
        is_told = rule.spans is not None or rule.until is not None
        if run.kind == "season":
            ends_the_rule = is_told and run.gap < _SEMICOLON and not _phrase(later)
            if rules and (ends_the_rule or (rule.spans == [] and rule.days is None and run.gap == _NO_GAP)):
                if rule.season and rule.spans:
                    raise ValueError("a season within a season")
                rule.season = run.value
            elif _phrase(later) == ["closed"]:
                rules.append(HoursRule(season=run.value))
            elif is_told and run.gap == _NO_GAP and heading is None and rules:
                raise ValueError("a season between two rules")
            else:
                heading = run.value
                rules.append(HoursRule(season=heading))
        elif run.kind == "days":
            heads_the_next = run.gap > _NO_GAP and _phrase(later) not in ([], ["season"])
            if rule.days is None and not (is_told and heads_the_next):
                rule.days = run.value
            else:
                rules.append(HoursRule(run.value, season=heading))
        elif run.kind == "also":
            rules.append(replace(rule, days=None))
        else:
            if run.kind == "except" and rule.spans == [] and rules:
                raise ValueError("an exception to being closed")
            if is_told or run.kind == "except":
                is_last_word = (
                    run.kind == "closed" and run.gap == _SEMICOLON and all(each.kind != "season" for each in later)
                )
                rules.append(rule := HoursRule(season=None if is_last_word else heading))
            if run.kind == "until":
                rule.until = run.value
            else:
                rule.spans = run.value or []
    return _with_days(rules)


def _phrase(runs: list[_Run]) -> list[str]:
    """The kinds of the runs up to the next comma."""
    return [run.kind for run in takewhile(lambda run: run.gap == _NO_GAP, runs)]


def _with_days(rules: list[HoursRule]) -> list[HoursRule]:
    """Hours with no days take those that stood alone ("daily except Monday 10-17"), or the other season's."""
    complete: list[HoursRule] = []
    days, are_used = None, True
    for rule in rules:
        if rule.spans is None and rule.until is None:
            if not are_used or rule.days is None:
                raise ValueError("days without hours")
            days, are_used = rule.days, False
            continue
        if rule.days is None and rule.spans:
            earlier = [each for each in complete if each.spans]
            if any(each.season == rule.season or each.days != earlier[0].days for each in earlier):
                raise ValueError("hours without days")
            rule.days, are_used = earlier[0].days if earlier and are_used else days, True
        elif rule.days is None and not rule.season:
            raise ValueError("closed, but not when")
        complete.append(rule)
    if not are_used:
        raise ValueError("days without hours")
    return complete


def _span(*parts: str | None) -> Span:
    (opens, opens_half), (closes, closes_half) = _minutes(*parts[:3]), _minutes(*parts[3:])
    if "h" in (opens_half, closes_half):  # the mark of a 24-hour clock, or of none in "9-5h"
        if opens < closes:
            return span(opens, closes)
        opens_half = closes_half = None
    noon = 12 * 60

    def in_half(minutes: int, half: str) -> int:
        if minutes >= 13 * 60:
            raise ValueError("no hour of a 12-hour clock")
        return minutes % noon + noon * (half == "p")

    if closes_half:
        closes = in_half(closes, closes_half)
        if opens_half or opens < 13 * 60:  # "5-11pm" and "11-2pm": the shorter reading
            readings = [in_half(opens, half) for half in opens_half or "ap"]
            opens = min(readings, key=lambda reading: (closes - reading - 1) % (2 * noon))
    elif opens_half:
        opens = in_half(opens, opens_half)
        if closes < 13 * 60:
            closes = min((in_half(closes, half) for half in "ap"), key=lambda end: (end - opens - 1) % (2 * noon))
    elif max(opens, closes) < 13 * 60 and not any(str(hour).startswith("0") for hour in (parts[0], parts[3])):
        if opens >= 7 * 60 and 3 * 60 <= closes <= opens:  # "9-5"
            closes += noon
        elif not (7 * 60 <= opens < closes and closes >= noon):  # "6-10" is breakfast or dinner
            raise ValueError("morning or evening")
    return span(opens, closes)


def _minutes(hour: str | None, minute: str | None, half: str | None) -> tuple[int, str | None]:
    if int(minute or 0) >= 60:
        raise ValueError("no minute")
    return int(hour or 0) * 60 + int(minute or 0), half
