"""Rules of days, seasons and spans of time, written in OpenStreetMap's syntax."""

from collections.abc import Iterable
from dataclasses import dataclass
from datetime import date, timedelta
from itertools import groupby
from typing import TypeAlias

from nextstop.importing.places.hours_words import DAY_CODES, MONTH_CODES

Span: TypeAlias = tuple[int, int]  # minutes from midnight; the second is the smaller where it runs past midnight
Season: TypeAlias = frozenset[int]  # days of a leap year, from 0
Week: TypeAlias = dict[str, list[Span]]  # by day: Mo to Su, PH, or such as Th[1] for a month's first Thursday

WEEKDAYS = tuple(code.title() for code in DAY_CODES)
MIDNIGHT = 24 * 60
_NEW_YEAR, _YEAR = date(2000, 1, 1), range(366)


@dataclass
class HoursRule:
    days: list[str] | None = None
    spans: list[Span] | None = None  # empty for "closed"
    until: int | None = None  # in place of spans: a closing time other than the usual one
    season: Season | None = None


def span(opens: int, closes: int) -> Span:
    if opens >= MIDNIGHT or closes > MIDNIGHT:
        raise ValueError("no time of day")
    return opens, closes or MIDNIGHT


def season(first: tuple[int, int | None], last: tuple[int, int | None]) -> Season:
    """From one (month, day) to another, over New Year if need be. Without its day, all of a month counts."""

    def number(month: int, day: int) -> int:
        return (date(2000 + (month - 1) // 12, (month - 1) % 12 + 1, day) - _NEW_YEAR).days

    start, end = number(first[0], first[1] or 1), number(last[0], last[1]) if last[1] else number(last[0] + 1, 1) - 1
    return frozenset((start + step) % len(_YEAR) for step in range((end - start) % len(_YEAR) + 1))


def written(rules: list[HoursRule], adding: bool) -> str | None:
    """A later rule replaces an earlier one's hours, unless `adding`. Being closed overrules both."""
    closures = [rule for rule in rules if rule.spans == [] and rule.season and not set(rule.days or ()) & {*WEEKDAYS}]
    rules = [rule for rule in rules if rule not in closures]
    periods: dict[tuple[bool, ...], list[int]] = {}
    for day in _YEAR if any(rule.season for rule in rules) else [0]:
        periods.setdefault(tuple(not rule.season or day in rule.season for rule in rules), []).append(day)
    seasons: dict[tuple[str, ...], list[int]] = {}
    for holding, days in periods.items():
        week = _week([rule for rule, holds in zip(rules, holding, strict=True) if holds], adding)
        seasons.setdefault(_lines(week), []).extend(days)
    all_year = len(seasons) == 1 and not all(rule.season for rule in rules if rule.spans)
    lines = [line if all_year else _in_season(line, _dates(days)) for week, days in seasons.items() for line in week]
    if not lines:
        return None
    lines += [f"; {_dates(rule.season or ())} {','.join(rule.days or ())}".rstrip() + " off" for rule in closures]
    return "".join(lines)[2:]


def weekly(week: dict[int, list[Span]]) -> str | None:
    """Days count from Monday, as 0; those that are missing are closed."""
    return "".join(_lines({WEEKDAYS[day]: spans for day, spans in week.items()}))[2:] or None


def _week(rules: list[HoursRule], adding: bool) -> Week:
    week: Week = {}
    for rule in rules:
        for day in rule.days or WEEKDAYS:
            earlier = week.get(day, [])
            if rule.until is not None:
                if usual := earlier or week.get(day[:2]):
                    week[day] = [*usual[:-1], span(usual[-1][0], rule.until)]
                elif week:
                    raise ValueError("a closing time on a day that has no opening")
            elif rule.spans and adding:
                week[day] = _united([*earlier, *rule.spans])
            elif rule.spans:  # "Mon 9-12, Mon 14-18" adds hours; "daily 9-18, Sun 10-14" replaces them
                adds = all(opens < closes <= rule.spans[0][0] for opens, closes in earlier)
                week[day] = [*earlier, *rule.spans] if adds else rule.spans
    return week | {day: [] for rule in rules if rule.spans == [] for day in rule.days or WEEKDAYS}


def _united(spans: list[Span]) -> list[Span]:
    united: list[Span] = []
    for opens, closes in sorted((opens, closes + MIDNIGHT * (closes <= opens)) for opens, closes in spans):
        if united and opens <= united[-1][1]:
            opens, closes = united[-1][0], max(closes, united.pop()[1])
        united.append((opens, closes))
    return [(opens, closes - MIDNIGHT * (closes > MIDNIGHT)) for opens, closes in united]


def _lines(week: Week) -> tuple[str, ...]:
    """Each after its separator. A semicolon would cancel the hours that the night before runs into a day."""
    separator = ", " if any(closes <= opens for spans in week.values() for opens, closes in spans) else "; "
    lines = []
    for spans, run in groupby(WEEKDAYS, week.get):
        if spans:
            days = list(run)
            lines.append(f"{separator}{days[0] if len(days) == 1 else f'{days[0]}-{days[-1]}'} {_times(spans)}")
    if any(week.values()):
        lines += [f"; {day} {_times(spans)}" for day, spans in week.items() if day not in WEEKDAYS]
    return tuple(lines)


def _in_season(line: str, dates: str) -> str:
    return f"{line[:2]}{dates} {line[2:]}"


def _times(spans: list[Span]) -> str:
    return ",".join("-".join(f"{minutes // 60:02}:{minutes % 60:02}" for minutes in each) for each in spans) or "off"


def _dates(days: Iterable[int]) -> str:
    """Such as `Apr-May,Oct` or `Nov 15-Mar 01`."""
    days = set(days)
    starts = sorted(day for day in days if (day - 1) % len(_YEAR) not in days) or [0]
    ranges = []
    for start in starts:
        length = next((step for step in _YEAR if (start + step) % len(_YEAR) not in days), len(_YEAR))
        first, last = (_NEW_YEAR + timedelta(day % len(_YEAR)) for day in (start, start + length - 1))
        ranges.append((first, last))
    whole_months = all(first.day == (last + timedelta(1)).day == 1 for first, last in ranges)

    def name(day: date) -> str:
        return MONTH_CODES[day.month - 1].title() + ("" if whole_months else f" {day.day:02}")

    return ",".join("-".join(dict.fromkeys(map(name, ends))) for ends in ranges)
