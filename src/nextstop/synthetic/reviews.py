"""Short reviews whose words tell a place's theme and how the visit went."""

import numpy as np
import polars as pl

from nextstop.core.arrays import Ints

THEMES = (
    ("quiet", "calm", "peaceful", "restful"),
    ("lively", "loud", "festive", "bustling"),
    ("historic", "ancient", "medieval", "traditional"),
    ("modern", "sleek", "futuristic", "minimalist"),
    ("leafy", "green", "wooded", "flowery"),
    ("luxurious", "elegant", "grand", "lavish"),
)
_VERDICTS = (  # a row for each rating
    ("Awful, stay away.", "A terrible waste of time.", "Dreadful."),
    ("Disappointing.", "Rather poor.", "Not worth the walk."),
    ("Fine, nothing special.", "Average.", "All right for an hour."),
    ("Good, I enjoyed it.", "Pleasant.", "Worth a visit."),
    ("Wonderful, I loved it!", "Superb.", "The best of our trip!"),
)


def write_reviews(themes: Ints, ratings: Ints, rng: np.random.Generator) -> pl.Series:
    words, verdicts, count = len(THEMES[0]), len(_VERDICTS[0]), len(themes)
    first = rng.integers(words, size=count)
    second = (first + rng.integers(1, words, size=count)) % words
    word, verdict = pl.Series(np.ravel(THEMES)), pl.Series(np.ravel(_VERDICTS))
    return pl.select(
        pl.format(
            "{} It feels {} and {}.",
            verdict.gather((ratings - 1) * verdicts + rng.integers(verdicts, size=count)),
            word.gather(themes * words + first),
            word.gather(themes * words + second),
        )
    ).to_series()
