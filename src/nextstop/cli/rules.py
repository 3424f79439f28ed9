"""`nextstop rules`."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated, Any

from cyclopts import App, Parameter

from nextstop.cli.arguments import DatabaseUrl, Json, RequiredId, Several, open_guide
from nextstop.cli.list_options import with_list_options
from nextstop.cli.output import print_json, print_suggestions, print_table, print_text, printable
from nextstop.ranking.rules import USUAL_REACH_KM, Action

run = App(name="rules", help="Leave out, promote or demote places, and see what that does to a list.")
_Draft = Annotated[
    Several, Parameter(help="Try a rule with this condition, without storing it. Repeat it for several.")
]


@run.command(name="list")
def list_rules(guide: Path, /, *, database: DatabaseUrl = None, json: Json = False) -> None:
    """Show the rules.

    Args:
        guide: The guide's folder.
    """
    _print_rules(open_guide(guide, database=database).rules.all(), json)


@run.command(name="set")
def set_rule(
    guide: Path,
    name: str,
    action: Action,
    /,
    *,
    where: Annotated[list[str], Parameter(json_list=False)],
    first_day: str | None = None,
    last_day: str | None = None,
    within_km: float = USUAL_REACH_KM,
    database: DatabaseUrl = None,
    json: Json = False,
) -> None:
    """Add a rule, or replace the one of that name.

    Args:
        guide: The guide's folder.
        name: What to call the rule.
        action: What it does to the places that it covers.
        where: A condition that they meet, such as "category=Bar|Pub", "price>=3" or "partner". Repeat it for several.
        first_day: On which it holds, as 2027-04-03.
        last_day: On which it holds.
        within_km: How near the visitor a place must be, to be promoted.
    """
    rules = open_guide(guide, database=database).rules
    rule = rules.set(name, action, where, first_day=first_day, last_day=last_day, within_km=within_km)
    return print_json(rule) if json else _print_rules([rule], json)


@run.command
def remove(guide: Path, name: str, /, *, database: DatabaseUrl = None) -> None:
    """Remove a rule.

    Args:
        guide: The guide's folder.
        name: The rule's.
    """
    open_guide(guide, database=database).rules.remove(name)
    print_text(printable(f"Removed the rule {name!r}."))


@run.command
@with_list_options()
def preview(
    guide: Path, rule: str, /, *, draft: _Draft = None, database: DatabaseUrl = None, json: Json = False, **options: Any
) -> None:
    """Show a list with a rule and without it.

    Args:
        guide: The guide's folder.
        rule: A stored rule's name; or with --draft, an action.
    """
    tried = {"name": "draft", "action": rule, "where": draft} if draft else rule
    lists = open_guide(guide, options.get("user"), database).rules.preview(tried, **options)
    if json:
        return print_json({name: list(map(asdict, suggestions)) for name, suggestions in lists.items()})
    for name, suggestions in lists.items():
        print_text(f"{name.capitalize()} the rule:")
        print_suggestions(suggestions, False)
    return None


@run.command
@with_list_options()
def explain(
    guide: Path, place: RequiredId, /, *, database: DatabaseUrl = None, json: Json = False, **options: Any
) -> None:
    """Tell why a place is in a list, or is not.

    Args:
        guide: The guide's folder.
        place: By id or name.
    """
    found = open_guide(guide, options.get("user"), database).rules.explain(place, **options)
    standing = f"is number {found['rank']} in the list" if found["in_list"] else "is not in the list"
    sentence = ": ".join(
        filter(None, [f"{found['name'] or found['place_id']} {standing}", "; ".join(found["reasons"])])
    )
    return print_json(found) if json else print_text(printable(f"{sentence}."))


@run.command
def unmet_wishes(guide: Path, /, *, database: DatabaseUrl = None, json: Json = False) -> None:
    """Show what several travellers wished for and no place matches.

    Args:
        guide: The guide's folder.
    """
    wishes = open_guide(guide, database=database).live.unmet_wishes()
    if json or not wishes:
        return print_json(wishes) if json else print_text("No such wish has been made by several travellers.")
    return print_table(["wish", "times", "last day"], (list(each.values()) for each in wishes))


def _print_rules(rules: list[dict[str, Any]], as_json: bool) -> None:
    if as_json or not rules:
        return print_json(rules) if as_json else print_text("This guide has no rules.")
    rows = (
        [each["name"], each["action"], " and ".join(each["where"]), each["first_day"], each["last_day"], each["places"]]
        for each in rules
    )
    return print_table(["name", "action", "where", "first day", "last day", "places"], rows)
