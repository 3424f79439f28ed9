"""The demo's people: a year of simulated visitors to the real places of central Helsinki, and a day of feedback."""

import time
from collections.abc import Callable
from datetime import datetime
from pathlib import Path
from typing import Any
from zoneinfo import ZoneInfo

import numpy as np
import polars as pl

from nextstop.core.arrays import Floats
from nextstop.core.feedback import Event, EventKind
from nextstop.core.moments import DAY, HOUR
from nextstop.storage.log.demo import backdate
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.writer import writing
from nextstop.synthetic.audience import Audience
from nextstop.synthetic.traits import Party, Town
from nextstop.synthetic.visitors import Behaviour, simulate_visits

MAP = Path(__file__).parents[2] / "data" / "helsinki.osm.pbf"
TIMETABLE = MAP.with_name("helsinki-transit.zip")
NOTICE = (
    "The demo's visitors, ratings, reviews and past feedback are simulated, and say nothing of the real places. "
    "Places and streets: © OpenStreetMap contributors, ODbL, as of 2019. "
    "Timetable: © HSL, CC BY 4.0; one Tuesday of 2022, repeated on every day."
)
_VISITORS, _RECENT_VISITORS, _LISTS_EACH = 600, 240, 4
_SIGHTSEERS = Behaviour(order=1.5, theme=1.0, returns=0.05)
# Simulated visitors go by a place's importance, which the map's tags misjudge for these.
_FAME = {
    "Senaatintori": 0.85, "Kauppatori": 0.85, "Esplanadinpuisto": 0.8, "Helsingin keskustakirjasto Oodi": 0.8,
    "Amos Rex": 0.72, "Kampin kappeli": 0.72, "Päivälehden museo": 0.45, "Amos Anderson taidemuseo": 0.4,
    "Suomen Pankin rahamuseo": 0.4,
}  # fmt: skip
_AS_KNOWN = pl.col("name").replace_strict(_FAME, default=pl.col("importance")).alias("importance")
_IS_TOURED = ~pl.col("category").is_in(["Hotel", "Hostel", "Guest House", "Station"])
_SETTING_OUT_HOUR, _SPREAD_HOURS, _HOURS_APART = 12.0, 2.2, 1.0


def simulated_visits(places: pl.DataFrame) -> pl.DataFrame:
    visits = simulate_visits(places.filter(_IS_TOURED).with_columns(_AS_KNOWN), _VISITORS, behaviour=_SIGHTSEERS)
    return visits.with_columns(user_id="simulated-" + pl.col("user_id"))


def label_as_simulated(guide: Path) -> None:
    with writing(guide) as draft:
        draft.manifest.notice = NOTICE


def simulate_last_day(places: pl.DataFrame, zone: ZoneInfo, offer: Callable[..., Any], log: EventLog) -> None:
    """Visitors are given real lists by `offer`, and take a place or dismiss the first. The log dates it all back."""
    rng, ids = np.random.default_rng(1), places["place_id"].to_list()
    number = {place_id: at for at, place_id in enumerate(ids)}
    positions = places.select("lat", "lon").rows()
    party = Party.draw(Town.draw(places.with_columns(_AS_KNOWN), _SIGHTSEERS, rng), _SIGHTSEERS, _RECENT_VISITORS, rng)
    audience = Audience(party, places.select(_IS_TOURED).to_series().to_numpy(), seed=1)
    visitors = {f"simulated-recent-{who}": audience.visitor(who) for who in range(_RECENT_VISITORS)}
    starts, shown_at = _starts(zone, rng), {}
    for turn in range(_LISTS_EACH):
        events = []
        for (user, visitor), instant in zip(
            visitors.items(), (starts + turn * _HOURS_APART * HOUR).tolist(), strict=True
        ):
            at = datetime.fromtimestamp(instant, zone)
            list_id, suggestions, _ = offer(user, near=positions[visitor.at], at=at)
            shown_at[list_id] = instant
            shown = np.array([number[place.place_id] for place in suggestions])
            position, stars, tells = visitor.choose(shown, at.hour) or (None, None, False)
            kind: EventKind = "dismiss" if position is None else "visit"
            place_id, rating, later = ids[shown[position or 0]], stars if tells else None, instant + 60
            events.append(Event(user, f"{user}-{turn}", place_id, kind, rating, None, later, True, later, list_id))
        log.append_all(events)
    log.flush()
    backdate(log, shown_at)


def _starts(zone: ZoneInfo, rng: np.random.Generator) -> Floats:
    """When each visitor sets out: mostly around noon, on the latest day that lets them finish before now."""
    latest = time.time() - _LISTS_EACH * _HOURS_APART * HOUR
    midnight = datetime.fromtimestamp(latest, zone).replace(hour=0, minute=0, second=0).timestamp()
    starts = midnight + HOUR * rng.normal(_SETTING_OUT_HOUR, _SPREAD_HOURS, _RECENT_VISITORS)
    return np.where(starts > latest, starts - DAY, starts)
