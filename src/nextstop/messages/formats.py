"""How numbers, distances, dates and lists are written inside a sentence."""

from datetime import datetime


class Formats:
    """English. Each public method is a format that a template may name; dates and times come as ISO 8601 text."""

    def number(self, value: float) -> str:
        return f"{value:,.0f}" if value == int(value) else f"{value:,}"

    def distance(self, km: float) -> str:
        value, unit = shown_distance(km)
        return f"{value:.1f} km" if unit == "km" and km < 9.95 else f"{value:,.0f} {unit}"

    def date(self, day: str) -> str:
        return day

    def time(self, moment: str) -> str:
        return f"{datetime.fromisoformat(moment):%H:%M}"

    def moment(self, moment: str) -> str:
        return f"{self.date(moment[:10])} {self.time(moment)}"

    def span(self, interval: str) -> str:
        """Of two moments with a slash between."""
        return "–".join(map(self.time, interval.split("/")))

    def joined(self, items: list[str]) -> str:
        return " and ".join(items) if len(items) < 3 else f"{', '.join(items[:-1])} and {items[-1]}"


def shown_distance(km: float) -> tuple[float, str]:
    if km < 0.995:
        return max(10, round(km * 100) * 10), "m"
    return round(km, 1 if km < 9.95 else 0), "km"
