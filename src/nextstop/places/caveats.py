"""What a traveller must know of a place before going there."""

from datetime import date

from nextstop.core.attributes import Trait
from nextstop.core.places import Places
from nextstop.messages import Why, say


def caveats(places: Places, place: int) -> list[Why]:
    traits = int(places.traits[place])
    if not traits & Trait.OUTSIDE_ONLY:
        return []
    return [say("closed_outside_only" if traits & Trait.TEMPORARILY_CLOSED else "outside_only")]


def why_shut(places: Places, place: int, day: date) -> Why:
    """For a place that is `shut_on` the day."""
    if day.toordinal() < (first := int(places.first_day[place])):
        return say("opens_on", day=date.fromordinal(first).isoformat())
    if day.toordinal() > (last := int(places.last_day[place])):
        return say("ended_on", day=date.fromordinal(last).isoformat())
    return say("temporarily_closed")
