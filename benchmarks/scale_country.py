"""A generated country of any size, shaped like the Italy data set but with coordinates.

Towns, and the places in each, are famous by a power law. A visitor makes trips to a home region's towns and to famous
ones anywhere, so the whole country is one connected crowd. It is for timing, and says nothing about accuracy.
"""

import argparse
from datetime import date
from pathlib import Path

import numpy as np
import polars as pl

PLACES, VISITORS, VISITS, TOWNS = 46_000, 540_000, 1_340_000, 400  # at scale 1
CATEGORIES = ["Museum", "Church", "Park", "Beach", "Castle", "Market", "Theatre", "Square", "Gallery", "Viewpoint"]
_SYLLABLES = np.array([consonant + vowel for consonant in "bcdfglmnprstv" for vowel in "aeiou"])
_FIRST_DAY, _DAYS = (date(2012, 1, 1) - date(1970, 1, 1)).days, 3650


def write_country(folder: Path, scale: float, seed: int = 0) -> None:
    rng = np.random.default_rng(seed)
    places, visitors, visits, towns = (round(scale * count) for count in (PLACES, VISITORS, VISITS, TOWNS))
    town_fame = rng.permutation(1 / np.arange(5, towns + 5))
    town_fame /= town_fame.sum()
    sizes = 1 + rng.multinomial(places - towns, town_fame)
    starts, town_of = sizes.cumsum() - sizes, np.repeat(np.arange(towns), sizes)
    centres = np.stack([np.linspace(37, 47, towns), rng.uniform(7, 17, towns)])
    lat, lon = centres[:, town_of] + rng.laplace(0, 0.001 * np.sqrt(sizes[town_of]), (2, places))
    category, name = rng.choice(CATEGORIES, places), rng.choice(_SYLLABLES, (4, places))
    pl.select(
        place_id=pl.int_range(places).cast(pl.String),
        name=pl.concat_str(*map(pl.Series, name), pl.lit(" "), pl.Series(category)).str.to_titlecase(),
        category=pl.Series(category),
        lat=lat,
        lon=lon,
    ).write_csv(folder / "places.csv")

    zeal = rng.lognormal(0, 1.5, visitors)
    user = np.repeat(np.arange(visitors), 1 + rng.multinomial(visits - visitors, zeal / zeal.sum()))
    opens_trip = (np.diff(user, prepend=-1) > 0) | (rng.random(visits) < 0.4)
    trip, trips = opens_trip.cumsum() - 1, np.count_nonzero(opens_trip)
    near_home = (rng.integers(towns, size=visitors)[user[opens_trip]] + rng.integers(20, size=trips)) % towns
    town = np.where(rng.random(trips) < 0.3, near_home, rng.choice(towns, trips, p=town_fame))[trip]
    place = starts[town] + ((sizes[town] + 1) ** rng.random(visits)).astype(int) - 1
    day = _FIRST_DAY + (_DAYS * np.sqrt(rng.random(trips))).astype(int)[trip] + rng.integers(2, size=visits)
    stars = rng.normal(4.3, 0.4, places)[place] + rng.normal(0, 0.4, visitors)[user] + rng.normal(0, 0.7, visits)
    pl.DataFrame({"user_id": user, "place_id": place, "time": day, "rating": stars.round().clip(1, 5)}).cast(
        {"user_id": pl.String, "place_id": pl.String, "time": pl.Date}
    ).sort("time", maintain_order=True).write_parquet(folder / "visits.parquet")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path)
    parser.add_argument("--scale", type=float, default=10, help="times the size of the Italy data set")
    args = parser.parse_args()
    args.folder.mkdir(parents=True, exist_ok=True)
    write_country(args.folder, args.scale)
