"""How much a mapped place matters, from the traces that fame leaves in a map."""

import math
import re
from datetime import date, timedelta
from zoneinfo import ZoneInfo

from nextstop.core import kinds
from nextstop.core.kinds import Role
from nextstop.geo.hours import OPEN, Span, read_hours, spans_on
from nextstop.importing.osm.attributes import is_chain
from nextstop.importing.osm.map_file import Tags
from nextstop.importing.osm.tags import (
    LANDMARK,
    MapCategory,
    is_attraction,
    is_linked,
    is_notable,
    is_relic,
    is_vague,
    names_by_language,
    names_of,
)
from nextstop.places.kinds import kind_of

_BUILDING_KM, _OPEN_SPACE_KM = 0.035, 0.12  # radii at which size starts to count
_SLIGHT_MEMORIALS = {"plaque", "blue_plaque", "stolperstein", "stone", "grave", "bust", "bench", "ghost_bike"}
_CARE = {"website", "contact:website", "opening_hours", "image", "wikimedia_commons", "architect", "cuisine", "fee"}
_LATE_ITEM = 2e7
_SUMMER_WEEK = [date(2027, 7, 5) + timedelta(days=day) for day in range(7)]  # from a Monday
_FULL_WEEK_HOURS = 40


def importance(category: MapCategory, tags: Tags, radius_km: float) -> float:
    """From 0 to 1."""
    if is_chain(tags) and category.kind.role != Role.SIGHT:  # its links and translations are not this branch's
        return round(-math.expm1(-category.points), 3)
    linked = is_linked(tags)
    languages = len(names_by_language(tags))
    seniority = _seniority(tags.get("wikidata", ""), "wikipedia" in tags)
    fame = (
        0.15 * ("wikipedia" in tags)
        + 0.08 * linked
        + 0.12 * seniority
        + (0.06 + 0.09 * linked + 0.08 * min(seniority, 2)) * is_attraction(tags)
        + {None: 0.0, "1": 0.5}.get(tags.get("heritage"), 0.08)  # 1 is the World Heritage list
        + (0.12 if linked else 0.05) * math.log1p(max(languages - 2, 0))  # a bilingual town names everything twice
        + _for_size(category, tags, radius_km)
        + 0.25 * _is_busy_museum(category, tags)
        + 0.03 * len(tags.keys() & _CARE)
    )
    points = category.points + _reach(category, tags, radius_km, seniority) * fame
    return round(-math.expm1(-1.4 * points * (0.4 if _is_slight(category, tags) else 1)), 3)


def _reach(category: MapCategory, tags: Tags, radius_km: float, seniority: float) -> float:
    if is_linked(tags) and is_attraction(tags) and category.kind.role == Role.SIGHT:
        return max(category.reach, 0.85)
    is_in_passing = not radius_km and "opening_hours" not in tags and tags.get("fee") != "yes"
    if category.kind == kinds.MUSEUM and is_linked(tags) and is_in_passing and seniority < 1:
        return 0.5  # a few rooms of a firm or a society, which an encyclopedia describes as it does any museum
    is_designed = "architect" in tags and tags.get("building") != "office"  # every tower names its architect
    is_admired = is_designed or tags.keys() & {"heritage", "building:architecture", "tourism", "historic"}
    return category.reach * (0.6 if category == LANDMARK and not is_admired else 1)


def _seniority(item: str, has_article: bool) -> float:
    """From 0 to 3. Wikidata numbered first the subjects that many Wikipedias describe, so a low number tells fame."""
    if not (found := re.fullmatch(r"Q([1-9]\d{0,11})", item)):
        return 1.0 * has_article
    return min(max(math.log10(_LATE_ITEM / int(found[1])), 0), 3)


def _for_size(category: MapCategory, tags: Tags, radius_km: float) -> float:
    """A large park has more to see. A large building may be a shed, so its size only adds to other fame."""
    if "building" not in tags and not category.kind.has_door:
        return 0.1 * math.log1p(min(radius_km / _OPEN_SPACE_KM, 3) ** 2)
    weight = (
        0.18 if category.kind in (kinds.MUSEUM, kinds.WORSHIP, kinds.CASTLE) or category.name == "Library" else 0.07
    )
    return weight * is_linked(tags) * math.log1p(min(radius_km / _BUILDING_KM, 2.5) ** 2)


def _is_busy_museum(category: MapCategory, tags: Tags) -> bool:
    """Only a museum with a public opens all week and into an evening. That tells where a new one has no links yet."""
    if category.kind != kinds.MUSEUM or is_linked(tags):
        return False
    spans = [span for day in _week(tags) for span in day]
    is_late = any(19 * 60 < span.end < 23 * 60 for span in spans) and any(span.end <= 18 * 60 for span in spans)
    return is_late and sum(span.end - span.start for span in spans) >= 60 * _FULL_WEEK_HOURS


def _is_canteen(category: MapCategory, tags: Tags) -> bool:
    """It feeds those who work nearby, and so is shut in the evening and at the weekend."""
    if category.kind.role != Role.MEAL:
        return False
    week = _week(tags)
    ends = [span.end for day in week for span in day]
    return tags.get("fast_food") == "cafeteria" or (0 < max(ends, default=0) <= 18 * 60 and not any(week[5:]))


def _week(tags: Tags) -> list[list[Span]]:
    """When it is known to be open on each day of a week."""
    hours = read_hours(tags["opening_hours"], ZoneInfo("UTC"), None) if "opening_hours" in tags else None
    return [[span for span in spans_on(hours, day) if span.state == OPEN] for day in _SUMMER_WEEK]


def _is_slight(category: MapCategory, tags: Tags) -> bool:
    """A plaque, a statue in a lobby, a relic, a canteen, a part of a building, or what is not for everyone."""
    is_upstairs = category.kind == kinds.MONUMENT and bool(tags.keys() & {"level", "indoor"})
    is_in_a_mall = category.kind == kinds.CAFE and tags.get("level", "0") != "0"
    is_by_request = tags.get("reservation") == "required" or "appointment" in tags.get("opening_hours", "")[:20]
    is_aloft = "min_height" in tags and is_vague(category)
    hidden = tags.get("tunnel") == "yes" or tags.get("nudism") in ("yes", "obligatory", "designated")
    return (
        tags.get("memorial") in _SLIGHT_MEMORIALS
        or is_upstairs
        or is_in_a_mall
        or (is_by_request and not is_linked(tags))
        or is_relic(tags)
        or _is_canteen(category, tags)
        or is_aloft
        or hidden
        or "min_age" in tags
        or _is_doubtful_museum(category, tags)
    )


def _is_doubtful_museum(category: MapCategory, tags: Tags) -> bool:
    """Halls and showrooms are often tagged as museums, with nothing else to bear it out."""
    is_bare = category.name == "Museum" and not is_notable(tags) and not tags.keys() & (_CARE | {"museum", "phone"})
    return is_bare and kind_of(" ".join(names_of(tags))) != kinds.MUSEUM
