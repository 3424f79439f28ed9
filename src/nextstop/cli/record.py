"""`nextstop record`."""

from pathlib import Path

from nextstop.cli.arguments import DatabaseUrl, Id, Json, RequiredId
from nextstop.cli.output import print_json, print_text
from nextstop.core.feedback import EventKind
from nextstop.guide import Guide


def run(
    guide: Path,
    user: RequiredId,
    place: RequiredId,
    /,
    *,
    kind: EventKind = "visit",
    rating: float | None = None,
    text: Id = None,
    time: str | None = None,
    list_id: Id = None,
    event_id: Id = None,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Log a visit or other feedback, or take a visit back. It counts in that visitor's next answer.

    Args:
        guide: The guide's folder.
        user: The visitor's id.
        place: By id or name.
        kind: A click with a rating or a text amends the latest visit to the place; retract takes it back.
        rating: From 1 to 5.
        text: A review. An empty one on a click removes that of the visit.
        time: A local time such as 2027-04-03T14:00, or a date. By default now.
        list_id: The logged list that this answers.
        event_id: Makes it safe to repeat the command: the same id again changes nothing.
    """
    is_new = Guide.open(guide, database).record(
        user, place, kind, rating=rating, text=text, time=time, list_id=list_id, event_id=event_id
    )
    if json:
        print_json({"recorded": is_new})
    else:
        print_text("Recorded." if is_new else f"The event {event_id!r} was recorded before, so nothing changed.")
