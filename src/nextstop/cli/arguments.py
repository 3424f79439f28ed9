"""Arguments that several commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from cyclopts import Parameter

from nextstop.cli.output import printable

if TYPE_CHECKING:
    from nextstop.guide import Guide

Json = Annotated[bool, Parameter(name="--json", help="Print the result as JSON, and nothing else.")]
Position = Annotated[str | None, Parameter(allow_leading_hyphen=True)]  # south of the equator it starts with a minus
Id = Annotated[str | None, Parameter(allow_leading_hyphen=True)]  # as some of Yelp's do
Several = Annotated[list[str] | None, Parameter(allow_leading_hyphen=True, json_list=False)]


def open_guide(path: Path) -> "Guide":
    """Open a guide, and show its notice if it has one."""
    from nextstop.guide import Guide  # `info` and `--help` do without

    guide = Guide.open(path)
    if notice := guide.info()["notice"]:
        print(printable(notice), file=sys.stderr)
    return guide


def position(text: str | None) -> tuple[float, float] | None:
    """From LAT,LON."""
    from nextstop.ranking.request import checked_position

    return None if text is None else checked_position(text.strip("() ").split(","))


def time_or_none(text: str) -> str | None:
    return None if text == "any" else text
