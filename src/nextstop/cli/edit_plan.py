"""`nextstop edit-plan`."""

from pathlib import Path
from typing import Annotated, Any

from cyclopts import Parameter

from nextstop.cli.arguments import DatabaseUrl, Id, Json, Position, RequiredId, Several, open_guide
from nextstop.cli.saved_plan import print_saved
from nextstop.core.errors import RequestError
from nextstop.planning.editing.saved import Operation


def run(
    guide: Path,
    operation: Operation,
    stop: Id = None,
    /,
    *,
    user: RequiredId,
    place: Id = None,
    day: str | None = None,
    at: str | None = None,
    minutes: int | None = None,
    order: Several = None,
    done: Several = None,
    here: Position = None,
    from_: Annotated[str | None, Parameter(name="--from")] = None,
    until: str | None = None,
    options: str | None = None,
    revision: int | None = None,
    now: str = "now",
    lang: str | None = None,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Change a visitor's saved plan, and say what else moved.

    Args:
        guide: The guide's folder.
        operation: What to do.
        stop: The stop to do it to, or the place to add, by id or name.
        user: Whose plan it is.
        place: For swap, the place to put in. By default the best that fits.
        day: For add, move and hours: a day's number or date.
        at: For add and move: a time of day, to which the stop is pinned.
        minutes: For stay and add: how long the visit takes.
        order: For reorder: a stop. Repeat it for each, in their new order.
        done: For go_on: a stop that was done. Repeat it for several.
        here: For go_on: where the visitor is, a place or LAT,LON. By default at the last stop done.
        from_: For hours: when the day starts.
        until: For hours: when the day ends.
        options: For replan: the options to change, as JSON, such as '{"pace": "relaxed"}'.
        revision: Refuse the change unless the plan is still at this revision.
        now: The time that divides the past from what can change.
        lang: The language of names and reasons, such as de.
    """
    arguments: dict[str, Any] = {"place": place, "day": day, "at": at, "minutes": minutes, "order": order}
    arguments |= {"done": done, "here": here, "from": from_, "until": until, "options": options and _object(options)}
    plans = open_guide(guide, None, database).plans
    edited = plans.edit(user, operation, stop, revision=revision, now=now, lang=lang, **arguments)
    if edited.applied or json:
        print_saved(edited, json)
    if not edited.applied:
        raise RequestError(edited.problems[0]["text"])


def _object(text: str) -> Any:
    import orjson

    try:
        return orjson.loads(text)
    except ValueError as error:
        raise RequestError(f"""--options is not JSON ({error}). Write it as '{{"pace": "relaxed"}}'.""") from None
