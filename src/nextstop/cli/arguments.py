"""Arguments that several commands share."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Literal

from cyclopts import Parameter

from nextstop.cli.output import printable
from nextstop.storage.manifest import Manifest

if TYPE_CHECKING:
    from nextstop.guide import Guide

Json = Annotated[bool, Parameter(name="--json", help="Print the result as JSON, and nothing else.")]
DatabaseUrl = Annotated[
    str | None,
    Parameter(name="--database", help="The PostgreSQL URL of the guide's event log. By default NEXTSTOP_DATABASE."),
]
Cluster = Annotated[
    str | None, Parameter(help="The address of a Dask scheduler to work on. Its machines see the visits.")
]
Device = Annotated[Literal["cpu", "cuda"], Parameter(help="Where networks are fitted.")]
Position = Annotated[str | None, Parameter(allow_leading_hyphen=True)]  # south of the equator it starts with a minus
Id = Annotated[str | None, Parameter(allow_leading_hyphen=True)]  # as some of Yelp's do
RequiredId = Annotated[str, Parameter(allow_leading_hyphen=True)]
Several = Annotated[list[str] | None, Parameter(allow_leading_hyphen=True, json_list=False)]


def open_guide(path: Path, user: str | None = None, database: str | None = None) -> "Guide":
    """Open a guide, show its notice if it has one, and say so if it does not know the visitor."""
    from nextstop.guide import Guide  # `info` and `--help` do without

    guide = Guide.open(path, database)
    if notice := Manifest.read(guide.path).notice:
        print(printable(notice), file=sys.stderr)
    if user is not None and not guide.knows(user):
        print(f"The guide has no visits by {user!r}, so this is for a new visitor.", file=sys.stderr)
    return guide
