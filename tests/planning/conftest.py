import itertools

import polars as pl
import pytest

import nextstop
from nextstop.planning.solver import search

HOTEL = (60.17, 24.94)


@pytest.fixture
def hasty(monkeypatch):
    """A short search, for tests of what holds however long the search is."""
    monkeypatch.setattr(search, "STEPS_PER_DAY", 4)


@pytest.fixture
def make(tmp_path):
    """A guide from rows of name, category, km north and km east of the hotel, and further columns."""
    numbers = itertools.count()

    def row(name, category, north, east, more=()):
        position = {"lat": HOTEL[0] + north / 111.2, "lon": HOTEL[1] + east / 55.3}
        return {"place_id": name.lower(), "name": name, "category": category} | position | dict(more)

    def guide(*rows, visits=None):
        places = pl.DataFrame([row(*each) for each in (("Hotel", "Hotel", 0, 0), *rows)], infer_schema_length=None)
        return nextstop.Guide.create(tmp_path / f"guide{next(numbers)}", places, visits)

    return guide


@pytest.fixture
def village(make):
    return make(
        ("Museum", "Museum", 0.5, 0, {"opening_hours": "Tu-Su 10:00-17:00; PH off", "importance": 0.9}),
        ("Cathedral", "Church", 0, 0.6, {"importance": 0.8, "other_names": "Tuomiokirkko; 大聖堂"}),
        ("Tower", "Viewpoint", -0.4, 0, {"opening_hours": "09:00-10:00,15:00-16:00", "dwell_minutes": 45}),
        ("Garden", "Park", 0.3, -0.5),
        ("Far Fort", "Castle", 40, 0),
        ("Station", "Train Station", -1, -1),
        ("Office", "Office", 0.1, 0),
        ("Flat", "Home (private)", 0.1, 0.1),
        ("Ruin", "Museum", 0.2, 0, {"closed": True}),
        ("Lost", "Museum", 0, 0, {"lat": None, "lon": None}),
        *((f"Inn {n}", "Restaurant", 0.1 * n, 0.2, {"opening_hours": "11:00-23:00"}) for n in range(4)),
    )
