"""`nextstop forget`."""

from pathlib import Path

from nextstop.cli.arguments import DatabaseUrl, Json, RequiredId
from nextstop.cli.output import print_json, print_text
from nextstop.core.wording import counted
from nextstop.guide import Guide


def run(
    guide: Path, user: RequiredId, /, *, finish: bool = True, database: DatabaseUrl = None, json: Json = False
) -> None:
    """Erase a visitor. This cannot be undone, and later imports leave their old rows out.

    Args:
        guide: The guide's folder.
        user: The visitor's id.
        finish: Also take them out of the models now, which may mean fitting one again.
    """
    erased = Guide.open(guide, database).forget(user, finish=finish)
    if json:
        print_json(erased)
    elif any(erased.values()):
        print_text(
            f"Erased {counted(erased['stored_visits'], 'stored visit')} and {counted(erased['events'], 'event')}."
        )
        if not finish:
            print_text("They leave the models at the next `forget` or `train`, or by a running service's upkeep.")
    else:
        print_text(f"The guide had no visits or events by {user!r}. Later imports will leave out their old rows.")
