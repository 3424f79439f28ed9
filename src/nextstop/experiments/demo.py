"""The demo's guide: the real places of central Helsinki, with simulated visitors."""

from pathlib import Path

import polars as pl

from nextstop.storage.writer import writing
from nextstop.synthetic.visitors import Behaviour, simulate_visits

MAP = Path(__file__).parents[1] / "data" / "helsinki.osm.pbf"
NOTICE = (
    "The demo's visitors, ratings and reviews are simulated, and say nothing of the real places. "
    "Places and streets: © OpenStreetMap contributors, ODbL, as of 2019."
)
_VISITORS = 600
_SIGHTSEERS = Behaviour(order=1.5, theme=1.0, returns=0.05)


def simulated_visits(places: pl.DataFrame) -> pl.DataFrame:
    """Visitors see sights and stop to eat. They do not tour hotels and stations."""
    visited = places.filter(~pl.col("category").is_in(["Hotel", "Hostel", "Guest House", "Station"]))
    visits = simulate_visits(visited, _VISITORS, behaviour=_SIGHTSEERS)
    return visits.with_columns(user_id="simulated-" + pl.col("user_id"))


def label_as_simulated(guide: Path) -> None:
    with writing(guide) as draft:
        draft.manifest.notice = NOTICE
