"""`nextstop forget`."""

from pathlib import Path

from nextstop.cli.arguments import DatabaseUrl, Json, RequiredId
from nextstop.cli.output import print_json, print_text
from nextstop.core.wording import counted
from nextstop.guide import Guide


def run(guide: Path, user: RequiredId, /, *, database: DatabaseUrl = None, json: Json = False) -> None:
    """Erase a visitor. This cannot be undone, and later imports leave their old rows out.

    Args:
        guide: The guide's folder.
        user: The visitor's id.
    """
    erased = Guide.open(guide, database).forget(user)
    if json:
        print_json(erased)
    elif any(erased.values()):
        print_text(
            f"Erased {counted(erased['stored_visits'], 'stored visit')} and {counted(erased['events'], 'event')}."
        )
        print_text(f"To take them out of the models too, run `nextstop train {guide}`.")
    else:
        print_text(f"The guide had no visits or events by {user!r}. Later imports will leave out their old rows.")
