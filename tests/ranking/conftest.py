import polars as pl
import pytest

import nextstop

_COLUMNS = ["place_id", "name", "category", "diet", "price", "wheelchair", "partner", "opening_hours", "other_names"]
_PLACES = [
    ("art", "Tower Gallery", "Art Museum", None, None, True, None, "Tu-Su 10:00-18:00", "Museum of Modern Art"),
    ("history", "Town Museum", "Museum", None, None, False, None, "Tu-Su 10:00-18:00", None),
    ("park", "Oak Common", "Park", None, None, True, None, None, None),
    ("church", "St Olaf's", "Church", None, None, None, None, None, None),
    ("zoo", "Little Ark", "Zoo", None, None, None, None, None, None),
    ("fish", "The Net", "Seafood Restaurant", None, 3, True, "gold", None, None),
    ("pizza", "Da Mario", "Pizzeria", None, 1, None, "silver", None, None),
    ("green", "Sprout", "Restaurant", "vegan", 2, True, None, None, None),
    ("thai", "Baan", "Thai Restaurant", None, 2, None, None, "Mo-Su 11:00-03:00", None),
    ("bean1", "Bean There", "Coffee Shop", "vegan", None, None, None, None, None),
    ("bean2", "Bean There", "Coffee Shop", "vegan", None, None, None, None, None),
    ("bean3", "Bean There - Harbour", "Coffee Shop", None, None, None, None, None, None),
    ("own", "Aino's", "Café", None, None, None, None, None, None),
    ("hotel", "Park Hotel", "Hotel", None, None, None, None, None, None),
    ("chemist", "Owl", "Pharmacy", None, None, None, None, None, None),
]


def _harbour(folder):
    places = pl.DataFrame(_PLACES, _COLUMNS, orient="row")
    return nextstop.Guide.create(
        folder / "harbour", places.with_columns(lat=60 + pl.int_range(pl.len()) / 1000, lon=25.0)
    )


@pytest.fixture(scope="session")
def quay(tmp_path_factory):
    """Places of many kinds along one street, 111 m apart, without visits or an encoder. Only to be asked."""
    return _harbour(tmp_path_factory.mktemp("quay"))


@pytest.fixture
def own_quay(tmp_path):
    return _harbour(tmp_path)
