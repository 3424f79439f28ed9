"""`nextstop saved-plan`."""

from pathlib import Path

from nextstop.cli.arguments import DatabaseUrl, Id, Json, open_guide
from nextstop.cli.output import print_json, print_text
from nextstop.cli.plan_table import print_plan
from nextstop.core.errors import RequestError
from nextstop.messages import texts
from nextstop.planning.editing.saved import SavedPlan
from nextstop.planning.exports.formats import save


def run(
    guide: Path,
    /,
    *,
    user: Id = None,
    link: Id = None,
    share: bool = False,
    unshare: bool = False,
    delete: bool = False,
    lang: str | None = None,
    out: list[Path] | None = None,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Show, share or delete a visitor's saved plan.

    Args:
        guide: The guide's folder.
        user: Whose plan it is.
        link: Show the plan that this link shares. With --user, make a copy of it that visitor's own.
        share: Give the plan a link by which companions see it.
        unshare: Withdraw its link.
        delete: Delete it, with its earlier revisions and its link.
        lang: The language of names and reasons, such as de.
        out: Also write the plan to a .ics, .gpx, .geojson or .json file. Repeat it for several.
    """
    if share + unshare + delete > 1:
        raise RequestError("Give only one of --share, --unshare and --delete.")
    plans = open_guide(guide, None, database).plans
    if user is None:
        if link is None or share or unshare or delete:
            raise RequestError("Say whose plan is meant with --user, or show a shared one with --link.")
        saved = plans.shared(link, lang)
    elif delete:
        plans.delete(user)
        return print_json({"request": None, "plan": None}) if json else print_text("The plan is deleted.")
    else:
        if link is not None:
            plans.adopt(user, link)
        if share or unshare:
            (plans.share if share else plans.unshare)(user)
        saved = plans.required(user, lang)
    for path in out or []:
        save(saved.export, path)
    return print_saved(saved, json)


def print_saved(saved: SavedPlan, as_json: bool) -> None:
    if as_json:
        print_json(saved.to_dict())
        return
    if told := texts([*saved.problems, *saved.changes]):
        print_text("\n".join([*told, ""]))
    print_plan(saved.plan)
    print_text(f"Revision {saved.revision}." + (f" Shared by the link {saved.link}" if saved.link else ""))
