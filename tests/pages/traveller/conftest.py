import shutil
from itertools import cycle, islice

import polars as pl
import pytest
from pages.traveller.awkward import AWKWARD, HUGE, REVIEW, SHUT
from support.servers import serving
from support.travelling import Traveller

import nextstop
from nextstop.storage.writer import writing

AWAY = {"timezone_id": "America/Los_Angeles", "now": "2031-06-02T10:30+03:00"}  # the town keeps Helsinki's time


@pytest.fixture(scope="module")
def server(trained, town, tmp_path_factory):
    """`town`, in which every name is awkward, and `no-map`, which has no coordinates."""
    folder = tmp_path_factory.mktemp("traveller")
    guide = nextstop.Guide.open(shutil.copytree(trained.path, folder / "town"))
    places = town[0].with_columns(
        name=pl.Series(islice(cycle(AWKWARD), len(town[0]))) + " " + pl.col("place_id"),
        description=pl.lit(REVIEW),
        opening_hours=pl.when(category="Museum").then(pl.lit("10:00-18:00")),
        website=pl.lit("javascript:alert(1)"),
    )
    shut = {"place_id": "a/b ü?", "name": SHUT, "lat": 60.17, "lon": 24.94, "opening_hours": "Jan 10:00-18:00"}
    huge = {"place_id": "huge", "name": HUGE, "closed": True}
    guide.add(pl.concat([places, pl.DataFrame([shut]), pl.DataFrame([huge])], how="diagonal"))
    with writing(guide.path) as draft:
        draft.manifest.notice = f"Simulated {AWKWARD[0]}"
    bare = nextstop.Guide.create(folder / "no-map", places.select("place_id", "name").head(10), timezone="Asia/Tokyo")
    with serving(guide.path, bare.path, "--workers", 1, "--exploration", 0) as running:
        yield running


@pytest.fixture
def traveller(open_page, server):
    def new(size="desktop", guide="town", **options):
        return Traveller(open_page(size, **AWAY | options), server, guide)

    return new
