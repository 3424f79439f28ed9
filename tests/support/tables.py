"""Tiny hand-made guides."""

from datetime import datetime, timedelta

import polars as pl

import nextstop

NOON = datetime(2024, 5, 6, 12)


def walks(*paths, step=timedelta(hours=1), start=NOON):
    """Visitor `u0` walks the first path, `u1` the second a day later, and so on. A place is a letter."""
    return pl.DataFrame(
        [
            {"user_id": f"u{user}", "place_id": place, "time": start + timedelta(days=user) + number * step}
            for user, path in enumerate(paths)
            for number, place in enumerate(path)
        ]
    )


def street(letters="abcdef", **columns):
    """Places from south to north, 0.01° (1.112 km) apart."""
    ids = list(letters)
    return pl.DataFrame(
        {"place_id": ids, "name": [f"Place {i.upper()}" for i in ids], "lat": [60 + i / 100 for i in range(len(ids))]}
        | {"lon": [25.0] * len(ids)}
        | columns
    )


def guide_of(folder, places, visits=None, model=None):
    guide = nextstop.Guide.create(folder / "guide", places, visits)
    if model:
        guide.train(model)
    return guide


def ids(suggestions):
    return [suggestion.place_id for suggestion in suggestions]
