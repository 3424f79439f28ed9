"""What most needs the operator's attention, each with a weight from 0 to 1."""

from collections.abc import Iterator
from typing import Any

import numpy as np

from nextstop.core.arrays import Floats
from nextstop.core.attributes import Trait
from nextstop.core.kinds import KINDS, Role
from nextstop.core.places import Places
from nextstop.geo.distance import distance_km
from nextstop.importing.change import HEADINGS
from nextstop.importing.places.typed_hours import to_osm
from nextstop.maintenance.editor.view import PlacesView
from nextstop.places.edits import DISTINCT_FROM, TIME
from nextstop.places.matching import Matcher, Verdict, records_of

Task = dict[str, Any]
_TOP_SIGHTS = 50
_COMPARED = 5_000  # of the best-known places, for duplicates
_ALIKE, _OF_A_CHAIN = 0.85, 0.99  # likeness falls with distance, and a chain's branches can face each other
_URGENCY = {"retired": 0.8, "overruled": 0.8, "changed": 0.4, "added": 0.3, "reopened": 0.3, "redrawn": 0.1}


def place_tasks(view: PlacesView, places: Places, appeal: Floats) -> Iterator[Task]:
    """What is wrong with a place weighs more, the more travellers are sent there."""
    order = np.argsort(-appeal, kind="stable")
    standing = np.empty(len(order))
    standing[order] = 1 / (1 + np.log10(1 + np.arange(len(order)) / 10))

    def task(kind: str, urgency: float, place: int, text: str, other: int | None = None) -> Task:
        weight = round(urgency * float(standing[place if other is None else [place, other]].max()), 3)
        return {"task": kind, "weight": weight, "text": text, "place": place, "other": other}

    public = order[places.public[order]]
    is_sight = np.array([kind.role == Role.SIGHT for kind in KINDS])[places.kind]
    for place in public[(is_sight & ~places.on_request)[public]][:_TOP_SIGHTS].tolist():
        hours = places.opening_hours[place]
        is_entered = places.kind_of(place).has_door and not places.traits[place] & Trait.OUTSIDE_ONLY
        if is_entered and (not hours or not to_osm(hours)):
            text = "A top sight whose hours cannot be read" if hours else "A top sight without opening hours"
            yield task("hours", 0.9, place, text)
    for place, other in view.doubts.items():
        yield task("match", 1.0, place, f"Perhaps one place: {_compared(places, place, other)}", other)
    for place, other in _duplicates(view, public[:_COMPARED].tolist()):
        yield task("duplicate", 0.85, place, f"Probably one place: {_compared(places, place, other)}", other)
    for source, time, place, change, fields in view.tables.changes.iter_rows():
        seen = max((edit.get(TIME, 0) for edit in view.history.get(place, ())), default=0)
        if change in _URGENCY and seen < time and view.state(place) not in ("merged", "deleted"):
            text = f"{HEADINGS[change]} ({source})" + (f": {', '.join(fields)}".replace("_", " ") if fields else "")
            yield task("import", _URGENCY[change], place, text)


def _compared(places: Places, one: int, other: int) -> str:
    categories = " and ".join(places.categories[places.category[each]] or "no category" for each in (one, other))
    km = float(distance_km(places.lat[one], places.lon[one], places.lat[other], places.lon[other]))
    return categories if np.isnan(km) else f"{categories}, {1000 * km:,.0f} m apart"


def _duplicates(view: PlacesView, rows: list[int]) -> Iterator[tuple[int, int]]:
    """Each with the better-known place that it seems to repeat. `rows` are in that order."""
    located = [row for row in rows if view.tables.places["lat"][row] is not None and view.names[row]]
    records = records_of(view.tables.places[located]) if located else []
    matcher, parts = Matcher(records), view.tables.places["part_of"]
    for number, (place, record) in enumerate(zip(located, records, strict=True)):
        least = _OF_A_CHAIN if view.tables.places["chain"][place] else _ALIKE
        same = (each for each in matcher.matches(record) if each.verdict == Verdict.SAME and each.likeness > least)
        other = next((located[each.other] for each in same if each.other < number), None)
        if other is None or place in view.doubts or other in view.doubts:
            continue
        pairs = (place, view.ids[other]), (other, view.ids[place])
        if not any(its in view.edits.get(one, {}).get(DISTINCT_FROM, ()) or parts[one] == its for one, its in pairs):
            yield place, other
