"""Arguments that several commands share."""

from typing import Annotated

from cyclopts import Parameter

Json = Annotated[bool, Parameter(name="--json", help="Print the result as JSON, and nothing else.")]
Position = Annotated[str | None, Parameter(allow_leading_hyphen=True)]  # south of the equator it starts with a minus
Id = Annotated[str | None, Parameter(allow_leading_hyphen=True)]  # as some of Yelp's do
Several = Annotated[list[str] | None, Parameter(allow_leading_hyphen=True, json_list=False)]


def position(text: str | None) -> tuple[float, float] | None:
    """From LAT,LON."""
    from nextstop.ranking.request import checked_position

    return None if text is None else checked_position(text.strip("() ").split(","))


def time_or_none(text: str) -> str | None:
    return None if text == "any" else text
