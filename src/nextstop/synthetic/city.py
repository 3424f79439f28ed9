"""A made-up city: a dense centre, smaller districts around it, and the usual kinds of place."""

import numpy as np
import polars as pl

KM_PER_DEGREE = 111.2
CENTRE = (60.17, 24.94)
CATEGORIES = ("Museum", "Park", "Church", "Gallery", "Viewpoint", "Market", "Restaurant", "Café", "Bar")
_NAMES = ("Amber", "Birch", "Copper", "Harbour", "Juniper", "Lantern", "Meadow", "Raven", "Saffron", "Willow")
_PLACES_PER_DISTRICT = 40
_DISTRICT_KM = 0.35


def generate_places(count: int, seed: int = 0) -> pl.DataFrame:
    """A places table with ids `p0`, `p1`, ... The city's area grows with `count`."""
    rng = np.random.default_rng(seed)
    districts = 2 + count // _PLACES_PER_DISTRICT
    centres = rng.normal(0, 0.5 * np.sqrt(districts), (districts, 2))
    km = centres[rng.integers(districts, size=count)] + rng.normal(0, _DISTRICT_KM, (count, 2))
    north, east = km.T / KM_PER_DEGREE
    number = pl.int_range(count)
    return pl.DataFrame({"word": rng.choice(_NAMES, count), "category": rng.choice(CATEGORIES, count)}).select(
        place_id=pl.format("p{}", number),
        name=pl.format("{} {} {}", "word", "category", number),
        category="category",
        lat=pl.Series(CENTRE[0] + north),
        lon=pl.Series(CENTRE[1] + east / np.cos(np.radians(CENTRE[0]))),
    )
