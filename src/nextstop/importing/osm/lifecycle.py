"""Whether a mapped place still stands, is in use, and lets the public in."""

import re
from datetime import date
from enum import Enum

from nextstop.importing.osm.map_file import Tags
from nextstop.importing.places.attributes import iso_day

_VANISHED = ("demolished", "razed", "destroyed", "removed")
_OUT_OF_USE = ("disused", "abandoned", "closed", "was", *_VANISHED)
_NOT_BUILT = ("proposed", "planned")
_FABRIC = ("building", "man_made", "historic")
_USES = ("amenity", "tourism", "shop", "leisure", "railway")
_REMAINS = ("ruins", "archaeological_site", "memorial", "tomb", "monument")  # these outlast what they stand for
_BARRED = ("private", "no", "military", "members", "employees", "students", "residents")
_ALWAYS_CLOSED = re.compile(r'(?i)(?:(?:24/7|Mo-Su)\s+)?(?:closed|off)\s*(".*")?')


class State(Enum):
    """The values are the words of an import's account."""

    OPEN = "open"
    PRIVATE = "private"
    PAUSED = "temporarily closed"
    DISUSED = "closed for good"
    GONE = "demolished or not built"


def state_of(tags: Tags) -> State:
    is_remains = tags.get("historic") in _REMAINS or ("historic" in tags and tags.get("ruins") == "yes")
    was_moved_away = any(key.partition(":")[0] == "removed" and value != "no" for key, value in tags.items())
    if _is_gone(tags) if not is_remains else was_moved_away:
        return State.GONE
    closed = _ALWAYS_CLOSED.fullmatch(tags.get("opening_hours", "").strip())
    if _is_paused(tags) or (closed and closed[1]):
        # An `opening_date` keeps it out of lists and plans until then, and no longer.
        return State.OPEN if iso_day(first_day(tags) or "") and not closed else State.PAUSED
    if closed or (_is_disused(tags) and not (is_remains and "amenity" not in tags)):
        return State.DISUSED
    is_private = tags.get("foot", tags.get("access")) in _BARRED or tags.get("garden:type") in (
        "private",
        "residential",
    )
    for_guests = (
        tags.get("access") == "customers"
        and (tags.get("natural") == "beach" or "leisure" in tags)
        and "fee" not in tags
    )
    return State.PRIVATE if is_private or for_guests or tags.get("landuse") == "military" else State.OPEN


def first_day(tags: Tags) -> str | None:
    """`start_date` counts only while it lies ahead."""
    begins = iso_day(tags.get("start_date", "")) or ""
    return tags.get("opening_date") or (begins if begins > date.today().isoformat() else None)


def last_day(tags: Tags) -> str | None:
    """On a historic object, `end_date` is when it lost its first use."""
    is_past_use = "historic" in tags and tags.get("amenity", "place_of_worship") == "place_of_worship"
    return None if is_past_use else iso_day(tags.get("end_date", ""), last=True)


def _is_gone(tags: Tags) -> bool:
    if any(tags.get(stage, "no") != "no" or tags.get("building") == stage for stage in (*_VANISHED, *_NOT_BUILT)):
        return True
    lost = {f"{stage}:{key}" for stage in _VANISHED for key in _FABRIC} | {"was:building", "former:building"}
    return "building" not in tags and not lost.isdisjoint(tags)


def _is_paused(tags: Tags) -> bool:
    in_works = "construction" in (tags.get("building"), tags.get("landuse")) or tags.get("construction") == "yes"
    return (
        in_works
        or "yes" in (tags.get("temporarily_closed"), tags.get("temporary:closed"))
        or tags.get("temporary:access") in _BARRED
        or tags.get("temporary:opening_hours") in ("closed", "off")
    )


def _is_disused(tags: Tags) -> bool:
    """A new use ends an old one: `disused:amenity=bank` beside `amenity=cafe` is a café."""
    if any(tags.get(stage) == "yes" for stage in _OUT_OF_USE) or (last_day(tags) or "9999") < date.today().isoformat():
        return True
    if tags.get("operational_status") == "closed":
        return True
    ended = {(key, tags[f"{stage}:{key}"]) for stage in _OUT_OF_USE for key in _USES if f"{stage}:{key}" in tags}
    in_use = {(key, tags[key]) for key in _USES if key in tags} - ended
    # An attraction or a castle that was once a station or an inn is one still.
    return (
        bool(ended)
        and not in_use
        and ("historic" not in tags or any(key == "tourism" or key in tags for key, _ in ended))
    )
