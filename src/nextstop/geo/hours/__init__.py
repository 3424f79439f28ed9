"""Opening hours in OpenStreetMap's syntax, and the holidays that they name."""

from nextstop.geo.hours.rules import (
    CLOSED,
    DAY_MINUTES,
    OPEN,
    UNKNOWN_DAY,
    UNKNOWN_HOURS,
    Span,
    assumed,
    read_hours,
    spans_on,
)

__all__ = ["CLOSED", "DAY_MINUTES", "OPEN", "UNKNOWN_DAY", "UNKNOWN_HOURS", "Span", "assumed", "read_hours", "spans_on"]
