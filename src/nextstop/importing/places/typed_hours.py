"""Opening hours as people type them, in OpenStreetMap's syntax."""

import re
import unicodedata
from itertools import groupby
from typing import TypeAlias

from opening_hours import validate

Span: TypeAlias = tuple[int, int]  # minutes from midnight; the second is the smaller where it runs past midnight

DAYS = ("monday", "tuesday", "wednesday", "thursday", "friday", "saturday", "sunday")
_LONGEST = 1_000  # characters; OpenStreetMap itself allows 255
_WHOLE_DAY = (0, 24 * 60)
_DAY_NAMES = {name[:size]: day for day, name in enumerate(DAYS) for size in (2, 3, 4, 5, 9)} | {"weds": 2}
_DAY = "(?:" + "|".join(sorted(_DAY_NAMES, key=len, reverse=True)) + ")"
_TIME = r"(\d\d?)(?:[:.h]?(\d\d))? ?(?:([ap])m?|h)?"
_TOKEN = re.compile(
    rf"(?P<days>\b({_DAY})s?\b(?: ?- ?({_DAY})s?\b)?)|(?P<span>{_TIME} ?- ?{_TIME})(?![\w:])"
    r"|(?P<always>\b24 ?(?:hours|hrs?|h|/ ?7)\b|\ball day\b)|(?P<closed>\b(?:closed|off|except)\b)"
    r"|(?P<filler>[\s,;:&/|.()]+|\b(?:open|opens|hours|from|on|and)\b)"
)
_TWELVE_HOUR_CLOCK = re.compile(r"\b(?:[7-9]|1[0-2]):\d\d ?- ?[3-9]:")  # 9:00-5:00 is valid OSM, for 20 hours
_WORDINGS = {
    r"[‐-―−~]|\b(?:to|through|thru|until|till?)\b": "-",
    r"(?<=[\d ])([ap])\. ?m\b\.?": r"\1m",
    r"\b(?:12 ?)?(?:noon|midday)\b": "12pm",
    r"\b(?:12 ?)?midnight\b": "12am",
    r"\b(?:daily|every ?day|7 days(?: a week)?|all week)\b": "mo-su",
    r"\bweekdays?\b|\bm-f\b": "mo-fr",
    r"\bweekends?\b": "sa-su",
    r"(?<=[a-z])\.": "",
    r"[^\S\n]+": " ",
    r"\n": ";",
}


def to_osm(text: str) -> str | None:
    """None unless every word is understood: half-read hours would be wrong ones."""
    if len(text) > _LONGEST:
        return None
    is_osm = validate(text) and not text.startswith('"')  # a bare comment tells no hours
    if is_osm and not _TWELVE_HOUR_CLOCK.search(text):
        return text
    text = unicodedata.normalize("NFKC", text).lower()
    for wording, meaning in _WORDINGS.items():
        text = re.sub(wording, meaning, text)
    try:
        return weekly(_week(_runs(text)))
    except ValueError:
        return None


def weekly(week: dict[int, list[Span]]) -> str | None:
    """Days count from Monday, as 0; those that are missing are closed."""
    rules = []
    for spans, run in groupby(range(7), lambda day: week.get(day)):
        if spans:
            names = [DAYS[day][:2].title() for day in run]
            days = names[0] if len(names) == 1 else f"{names[0]}-{names[-1]}"
            rules.append(f"{days} {','.join(f'{_clock(opens)}-{_clock(closes)}' for opens, closes in spans)}")
    # After a semicolon a rule would cancel the hours that the night before runs into its day.
    overnight = any(closes <= opens for spans in week.values() for opens, closes in spans)
    return (", " if overnight else "; ").join(rules) or None


def span(opens: int, closes: int) -> Span:
    if opens >= _WHOLE_DAY[1] or closes > _WHOLE_DAY[1]:
        raise ValueError("no time of day")
    return opens, closes or _WHOLE_DAY[1]


def _clock(minutes: int) -> str:
    return f"{minutes // 60:02}:{minutes % 60:02}"


def _runs(text: str) -> list[list[int] | tuple[Span, ...]]:
    """The text as lists of days, and tuples of spans; an empty tuple for the word "closed"."""
    runs: list[list[int] | tuple[Span, ...]] = []
    position, joins = 0, False
    while position < len(text):
        if not (token := _TOKEN.match(text, position)):
            raise ValueError("an unknown word")
        position, last = token.end(), runs[-1] if runs else None
        if token["days"]:
            first = _DAY_NAMES[token[2]]
            days = [(first + step) % 7 for step in range((_DAY_NAMES[token[3] or token[2]] - first) % 7 + 1)]
            if joins and isinstance(last, list):
                last += days
            else:
                runs.append(days)
        elif token["closed"]:
            runs.append(())
        elif not token["filler"]:
            hours = _WHOLE_DAY if token["always"] else _span(*token.groups()[4:10])
            if isinstance(last, tuple) and last:
                runs[-1] = (*last, hours)
            else:
                runs.append((hours,))
        joins = not token["filler"] or (joins and not set(token[0]) & set(";|"))
    return runs


def _week(runs: list[list[int] | tuple[Span, ...]]) -> dict[int, list[Span]]:
    """Days stand before their hours or after them; hours at the start with no days of their own hold every day."""
    week: dict[int, list[Span]] = {}
    if len(runs) % 2 and isinstance(runs[0], tuple) and runs[0]:
        runs = [list(range(7)), *runs]
    match runs:
        case [[_, _, _, _, _, _, _] as daily, (), list() as but, (_, *_) as hours]:  # "daily except Monday 10-17"
            runs = [daily, hours, but, ()]
    closed: list[int] = []
    for one, other in zip(runs[::2], runs[1::2], strict=True):
        days, spans = (one, other) if isinstance(one, list) else (other, one)
        if not (isinstance(days, list) and isinstance(spans, tuple)):
            raise ValueError("days without hours")
        closed += [] if spans else days
        for day in days:
            # "Mon 9-12, Mon 14-18" adds hours; "daily 9-18, Sun 10-14" replaces them.
            earlier = week.get(day, [])
            adds = spans and all(opens < closes <= spans[0][0] for opens, closes in earlier)
            week[day] = [*earlier, *spans] if adds else list(spans)
    return {day: spans for day, spans in week.items() if day not in closed}


def _span(*parts: str | None) -> Span:
    (opens, opens_half), (closes, closes_half) = _minutes(*parts[:3]), _minutes(*parts[3:])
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
