"""Whether a day is a public or a school holiday somewhere, as far as that is known."""

from collections import Counter
from dataclasses import dataclass
from datetime import date
from enum import Enum
from functools import cache, lru_cache
from importlib.resources import files
from typing import Self
from zoneinfo import ZoneInfo

_NEARLY_ALL = 0.75  # of a country's regions
_WHOLE_SCHOOL_YEAR = 40  # days off; some calendars list only a few single days


class IsHoliday(Enum):
    """The likelier answer, and the other one where it cannot be ruled out."""

    NO = (False, False)
    UNLIKELY = (False, True)
    LIKELY = (True, False)
    YES = (True, True)


@dataclass(frozen=True)
class Holidays:
    country: str | None  # ISO 3166-1
    region: str | None  # as the `holidays` library names it
    southern: bool

    @classmethod
    def of(cls, zone: ZoneInfo, position: tuple[float, float] | None, region: str | None) -> Self:
        """The country is the time zone's: the globe's coarse borders put a harbour in none, and Monaco in France."""
        country = _countries().get(zone.key)
        if country is None and position:
            from tzfpy import get_tz

            country = _countries().get(get_tz(position[1], position[0]))
        known = _regions(country).get(region.casefold().strip()) if country and region else None
        return cls(country, known, position is not None and position[0] < 0)

    def public(self, day: date) -> IsHoliday:
        if self.country is None or not _calendar(self.country, None, day.year):
            return IsHoliday.UNLIKELY
        if day in _calendar(self.country, self.region, day.year):
            return IsHoliday.YES
        share = 0 if self.region else _regional_shares(self.country, day.year).get(day, 0)
        return IsHoliday.LIKELY if share >= _NEARLY_ALL else IsHoliday.UNLIKELY if share else IsHoliday.NO

    def school(self, day: date) -> IsHoliday:
        """Without the region's own calendar, only the seasons in which most schools close are in doubt."""
        from dateutil.easter import easter

        if self.country and len(days := _calendar(self.country, self.region, day.year, "school")) >= _WHOLE_SCHOOL_YEAR:
            return IsHoliday.YES if day in days else IsHoliday.NO
        when = day.month, day.day
        summer = not (2, 15) < when < (12, 15) if self.southern else (6, 15) <= when <= (9, 10)
        feast = not (1, 6) < when < (12, 20) or abs((day - easter(day.year)).days) <= 7
        return IsHoliday.UNLIKELY if summer or feast else IsHoliday.NO


@cache
def _countries() -> dict[str, str]:
    lines = files("tzdata").joinpath("zoneinfo/zone.tab").read_text("utf-8").splitlines()
    return {line.split()[2]: line[:2] for line in lines if not line.startswith("#")}


@cache
def _regions(country: str) -> dict[str, str]:
    """By code ("BY"), full code ("DE-BY") and name ("Bayern"), without case."""
    from holidays import country_holidays

    try:
        calendar = country_holidays(country)
    except NotImplementedError:
        return {}
    codes = {spelling: code for code in calendar.subdivisions for spelling in (code, f"{country}-{code}")}
    return {spelling.casefold(): code for spelling, code in (calendar.subdivisions_aliases | codes).items()}


@lru_cache(maxsize=1024)
def _calendar(country: str, region: str | None, year: int, category: str = "public") -> frozenset[date]:
    """Empty where the library knows nothing of the country, the year or the category."""
    from holidays import country_holidays

    try:
        return frozenset(country_holidays(country, region, year, categories=category))
    except (NotImplementedError, ValueError):
        return frozenset()


@lru_cache(maxsize=64)
def _regional_shares(country: str, year: int) -> dict[date, float]:
    regions = set(_regions(country).values())
    counts = Counter(day for region in regions for day in _calendar(country, region, year))
    return {day: count / len(regions) for day, count in counts.items()}
