"""`nextstop next`."""

import sys
from pathlib import Path
from typing import Any

from nextstop.cli.arguments import DatabaseUrl, Json, open_guide
from nextstop.cli.list_options import with_list_options
from nextstop.cli.output import print_suggestions
from nextstop.ranking.wishes import MATCHES


@with_list_options()
def run(guide: Path, /, *, database: DatabaseUrl = None, json: Json = False, **options: Any) -> None:
    """Suggest where to go next.

    Args:
        guide: The guide's folder.
    """
    suggestions = open_guide(guide, options.get("user"), database).recommend(**options)
    like = options.get("like")
    if like and not any(why["code"] == MATCHES for place in suggestions for why in place.why):
        print(f"No place that can be suggested matches {like!r}.", file=sys.stderr)
    print_suggestions(suggestions, json)
