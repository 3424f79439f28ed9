"""`nextstop discard`."""

from pathlib import Path

from nextstop.cli.arguments import DatabaseUrl, Id, Json
from nextstop.cli.output import print_json, print_table, print_text
from nextstop.core.errors import RequestError
from nextstop.core.wording import counted
from nextstop.guide import Guide

_COLUMNS = ("id", "since", "until", "place_id", "events", "visitors", "voices")


def run(
    guide: Path,
    /,
    *,
    since: str | None = None,
    until: str | None = None,
    place: Id = None,
    named: bool = False,
    dry_run: bool = False,
    restore: int | None = None,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Stop a burst of anonymous feedback from counting for others. Without --since, list the discarded bursts.

    Args:
        guide: The guide's folder.
        since: When its first feedback arrived: a local time such as 2027-04-03T14:00, or a date.
        until: When its last did. By default now.
        place: Only the feedback about this place, by id or name.
        named: Also that of visitors with a token or an id of yours.
        dry_run: Only count it.
        restore: The id of a discarded burst that should count again.
    """
    if (since is None and (until or place or named or dry_run)) or (since is not None and restore is not None):
        raise RequestError("Give --since to discard a burst, --restore to take one back, or neither for the list.")
    moderation = Guide.open(guide, database).moderation
    if since is not None:
        burst = moderation.discard(since, until, place=place, named=named, dry_run=dry_run)
        found = f"{counted(burst['events'], 'event')} of {counted(burst['visitors'], 'visitor')}"
        done = f"Discarded {found}. To undo that: --restore {burst['id']}"
        return print_json(burst) if json else print_text(done if burst["id"] else f"Found {found}. Nothing changed.")
    if restore is not None:
        moderation.restore(restore)
    bursts = moderation.discarded()
    if json:
        return print_json(bursts)
    if not bursts:
        return print_text("No feedback is discarded.")
    return print_table(_COLUMNS, ([burst[name] for name in _COLUMNS] for burst in bursts))
