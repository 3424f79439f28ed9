"""The names of days and months in the languages that an import reads, from Babel's copy of the CLDR."""

import re
import unicodedata
from collections.abc import Mapping
from functools import cache

LANGUAGES = ("en", "es", "fr", "de", "it", "pt")


def unaccented(text: str) -> str:
    """In lower case too. Other scripts keep their marks."""
    return re.sub(r"(?<=[a-z])[\u0300-\u036f]+", "", unicodedata.normalize("NFKD", text).casefold())


@cache
def day_names(language: str) -> dict[str, int]:
    """Monday is 0."""
    from babel import Locale

    names = _in_every_width(Locale(language).days)
    return {name.removesuffix("-feira"): day for name, day in names.items()}


@cache
def month_names(language: str) -> dict[str, int]:
    """January is 1."""
    from babel import Locale

    return _in_every_width(Locale(language).months)


def _in_every_width(calendar: Mapping[str, Mapping[str, Mapping[int, str]]]) -> dict[str, int]:
    """Also the first three to five letters of a name, where they begin no other: `tues`, `sept`."""
    names = {
        unaccented(name).rstrip("."): number
        for widths in calendar.values()
        for width in ("wide", "abbreviated", "short")
        for number, name in widths.get(width, {}).items()
    }
    beginnings = {(name[:size], number) for name, number in names.items() for size in (3, 4, 5)}
    starts = [start for start, _ in beginnings]
    return {start: number for start, number in beginnings if starts.count(start) == 1} | names
