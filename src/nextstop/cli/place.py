"""`nextstop place`."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

from cyclopts import Parameter

from nextstop.cli.arguments import DatabaseUrl, Id, Json, Several, open_guide
from nextstop.cli.output import print_json, print_text
from nextstop.cli.place_tables import print_details, print_found, print_history, print_todo, print_week
from nextstop.core.errors import RequestError

if TYPE_CHECKING:
    from nextstop.maintenance.editor.editor import Editor

Words = Annotated[list[str] | None, Parameter(consume_multiple=True, json_list=False)]


def run(
    guide: Path,
    place: Id = None,
    /,
    *,
    set: Several = None,
    add: bool = False,
    photo: Path | None = None,
    credit: str | None = None,
    close: tuple[str, str] | None = None,
    hide: bool = False,
    delete: bool = False,
    merge_into: Id = None,
    keep_apart: Id = None,
    checked: bool = False,
    revert: Words = None,
    search: str | None = None,
    hours: str | None = None,
    history: bool = False,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Show or edit a place. Without one, list what most needs attention.

    An edit lies on top of every source, so it outlasts any import.

    Args:
        guide: The guide's folder.
        place: Its id or name.
        set: FIELD=VALUE, such as opening_hours="Tue-Sun 10am-5pm". Repeat it for several. FIELD= empties one, and
            names.de=... and extra.COLUMN=... set one key.
        add: Add a place with this name. With opening_date and end_date, it is an event.
        photo: A JPEG, PNG or WebP file, stored smaller and without its metadata.
        credit: Who took the photo.
        close: A season's first and last day, as 2026-11-01 2027-03-15, or as 11-01 03-15 for every year.
        hide: Keep it from travellers.
        delete: Take it out of the guide, whatever later imports say.
        merge_into: The place that it is the same as, which takes its visits.
        keep_apart: A place that only looks like it.
        checked: Take what the last import changed in it off the to-do list.
        revert: Fields that go back to what the sources say, or `all`. Also listed, closures, deleted and merged_into.
        search: Find places by name, hidden and deleted ones too.
        hours: Show how typed hours are understood, and change nothing.
        history: List the edits of the place, or of all.
    """
    editor = open_guide(guide, database=database).editor
    actions = {
        "--set or --add": set or add,
        "--photo": photo or credit,
        "--close": close,
        "--hide": hide,
        "--delete": delete,
        "--merge-into": merge_into,
        "--keep-apart": keep_apart,
        "--checked": checked,
        "--revert": revert is not None,
    }
    questions = {"--search": search is not None, "--hours": hours is not None, "--history": history}
    if len(asked := [name for name, given in (actions | questions).items() if given]) > 1:
        raise RequestError(f"Give one of {', '.join(asked)} at a time.")
    if search is not None:
        return (print_json if json else print_found)(editor.search(search))
    if hours is not None:
        return (print_json if json else print_week)(_checked(editor, hours))
    if history:
        return (print_json if json else print_history)(editor.history(place))
    if place is None:
        if asked:
            raise RequestError(f"{asked[0]} needs a place. Give its id or name after the guide.")
        return (print_json if json else print_todo)(editor.todo())
    if add:
        details = editor.add(place, **_fields(set or []))
    elif set:
        details = editor.change(place, **_fields(set))
    elif photo or credit:
        if photo is None:
            raise RequestError("--credit goes with --photo. To change only the credit, give --set image_credit=TEXT.")
        details = editor.set_photo(place, photo, credit or "")
    elif close:
        details = editor.close(place, *close)
    elif merge_into:
        details = editor.merge(place, merge_into)
    elif keep_apart:
        details = editor.keep_apart(place, keep_apart)
    elif revert is not None:
        details = editor.revert(place, *([] if revert == ["all"] else revert))
    else:
        act = editor.hide if hide else editor.delete if delete else editor.mark_checked if checked else editor.details
        details = act(place)
    if json:
        return print_json(details)
    print_details(details)
    if (stored := details["fields"]["opening_hours"]["value"]) and (
        week := editor.check_hours(stored, place=details["place_id"])
    )["week"]:
        print_text("")
        print_week(week)
    return None


def _checked(editor: "Editor", hours: str) -> dict[str, Any]:
    if (week := editor.check_hours(hours))["problem"]:
        raise RequestError(week["problem"])
    return week


def _fields(pairs: list[str]) -> dict[str, Any]:
    fields: dict[str, Any] = {}
    for pair in pairs:
        name, equals, value = pair.partition("=")
        if not equals:
            raise RequestError(f"--set {pair} needs the form FIELD=VALUE, such as name=Ateneum.")
        column, _, key = name.strip().partition(".")
        if key and column in ("names", "extra"):
            fields.setdefault(column, {})[key] = value or None
        else:
            fields[name.strip()] = value or None
    return fields
