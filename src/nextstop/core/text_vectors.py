"""Texts as vectors."""

from dataclasses import dataclass

from nextstop.core.arrays import Floats, Ints


@dataclass(frozen=True, eq=False)
class TextVectors:
    """The guide's texts as unit vectors of one encoder."""

    places: Floats  # from name, category and description; zeros for a place with none
    reviews: Floats  # one for each distinct text
    review_of_row: Ints  # for each row of the visits table; -1 without text
