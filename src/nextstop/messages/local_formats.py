"""Numbers, distances, dates and lists as a language other than English writes them."""

from datetime import date, datetime

from babel import Locale, dates, lists, numbers, units

from nextstop.messages.formats import Formats, shown_distance

_UNITS = {"m": "length-meter", "km": "length-kilometer"}


class LocalFormats(Formats):
    def __init__(self, language: str) -> None:
        self._locale = Locale.parse(language)

    def number(self, value: float) -> str:
        return numbers.format_decimal(value, locale=self._locale)

    def distance(self, km: float) -> str:
        value, unit = shown_distance(km)
        return units.format_unit(value, _UNITS[unit], "short", locale=self._locale)

    def date(self, day: str) -> str:
        return dates.format_date(date.fromisoformat(day), "medium", self._locale)

    def time(self, moment: str) -> str:
        return dates.format_time(datetime.fromisoformat(moment).time(), "short", locale=self._locale)

    def joined(self, items: list[str]) -> str:
        return lists.format_list(items, locale=self._locale)
