"""The files and the guide that the manual's examples speak of. All are generated."""

import shutil
from pathlib import Path

import polars as pl
import pytest

import nextstop
from nextstop.synthetic.city import CENTRE, generate_places
from nextstop.synthetic.visitors import Behaviour, simulate_visits
from nextstop.text.sources import NAMED

SIGHTS = {
    "kinkakuji": "Kinkaku-ji",
    "ginkakuji": "Ginkaku-ji",
    "ryoanji": "Ryoan-ji",
    "nijo": "Nijo Castle",
    "kyoto-station": "Kyoto Station",
    "gion": "Gion",
    "fushimi": "Fushimi Inari",
}


def kyoto_places():
    places = generate_places(40, seed=2)
    others = places[len(SIGHTS) :]
    return places.with_columns(
        place_id=pl.Series([*SIGHTS, *others["place_id"]]),
        name=pl.Series([*SIGHTS.values(), *others["name"]]),
        category=pl.col("category").replace("Church", "Temple"),
        lat=pl.col("lat") - CENTRE[0] + 35.01,
        lon=pl.col("lon") - CENTRE[1] + 135.77,
    )


def write_as_yelp(folder, places, visits):
    businesses = places.select("name", business_id="place_id", latitude="lat", longitude="lon", categories="category")
    businesses.with_columns(city=pl.lit("Philadelphia"), is_open=1).write_ndjson(folder / "business.json")
    visits.select(
        "user_id",
        review_id=pl.format("r{}", pl.int_range(pl.len())),
        business_id="place_id",
        stars="rating",
        text="text",
        date=pl.col("time").dt.strftime("%Y-%m-%d %H:%M:%S"),
    ).write_ndjson(folder / "review.json")


@pytest.fixture(scope="session")
def examples_folder(tmp_path_factory):
    folder, places = tmp_path_factory.mktemp("manual"), kyoto_places()
    visits = simulate_visits(places, 40, behaviour=Behaviour(rated=1, reviewed=1), seed=2)
    places.write_csv(folder / "places.csv")
    visits.write_csv(folder / "visits.csv")
    visits[:20].write_excel(folder / "2025.xlsx")
    visits[20:40].write_excel(folder / "2026.xlsx")
    visits[40:60].write_csv(folder / "april.csv")
    write_as_yelp(folder, places, visits)
    for name in ("helsinki.osm.pbf", "helsinki-transit.zip"):
        shutil.copy(Path(nextstop.__file__).with_name("data") / name, folder)
    nextstop.Guide.create(folder / "kyoto", places, visits).train()
    return folder


@pytest.fixture
def readers_folder(examples_folder, tmp_path, tiny_encoder, monkeypatch):
    """A page's own copy, as the working folder. Named encoders are the tiny one, so nothing is downloaded."""
    for name in NAMED:
        monkeypatch.setitem(NAMED, name, str(tiny_encoder))
    monkeypatch.chdir(shutil.copytree(examples_folder, tmp_path / "reader"))
