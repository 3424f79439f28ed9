"""What a traveller must know of a place before going there."""

TEMPLATES: dict[str, str | tuple[str, str]] = {
    "outside_only": "seen from outside",
    "closed_outside_only": "closed for now, so seen from outside",
    "temporarily_closed": "closed for now",
    "opens_on": "it does not open until {day:date}",
    "ended_on": "its last day is {day:date}",
}
