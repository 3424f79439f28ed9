"""Keeping the operator's rules, and seeing what they do."""

from collections.abc import Callable, Iterable, Mapping
from datetime import date
from pathlib import Path
from typing import Any

from nextstop.core.arguments import check_options
from nextstop.core.caller import OWNER
from nextstop.core.errors import RequestError
from nextstop.core.suggestion import Suggestion
from nextstop.ranking.explaining import explain_place
from nextstop.ranking.list_request import ListRequest
from nextstop.ranking.listing import Listing
from nextstop.ranking.recommender import Recommender
from nextstop.ranking.rules import MOST_RULES, USUAL_REACH_KM, Action, Rule
from nextstop.serving.loaded_version import LoadedVersion
from nextstop.storage.log.decisions import decide_rule
from nextstop.storage.log.event_log import EventLog
from nextstop.storage.manifest import Manifest


class RuleBook:
    """Reached as `guide.rules`. A change holds at once here, and on other replicas when they refresh."""

    def __init__(
        self,
        guide: Path,
        log: EventLog,
        loaded: Callable[[], LoadedVersion],
        recommender: Callable[[LoadedVersion], Recommender],
        refresh: Callable[..., object],
    ) -> None:
        self._guide, self._log, self._loaded_version = guide, log, loaded
        self._recommender, self._refresh = recommender, refresh

    def all(self) -> list[dict[str, Any]]:
        """Each with the number of `places` that it covers, and whether it is `in_force` today."""
        return [self._described(rule) for rule in self._stored()]

    def fields(self) -> list[str]:
        """What a condition may ask about: the fields of every place, and the operator's own columns."""
        return self._loaded_version().recommender.conditions.fields(OWNER)

    def set(
        self,
        name: str,
        action: Action,
        where: Iterable[str] | str,
        *,
        first_day: date | str | None = None,
        last_day: date | str | None = None,
        within_km: float = USUAL_REACH_KM,
    ) -> dict[str, Any]:
        """Add a rule, or replace the one of that name. It covers the places that meet every condition in `where`."""
        dates = {"first_day": first_day, "last_day": last_day}
        rule = self._checked({"name": name, "action": action, "where": where, "within_km": within_km} | dates)
        if sum(each.name != rule.name for each in self._stored()) >= MOST_RULES:
            raise RequestError(f"A guide holds {MOST_RULES} rules at most. Remove one, or join some with `|`.")
        decide_rule(self._log, rule.name, rule.to_dict())
        self._refresh(urgent=True)
        return self._described(rule)

    def remove(self, name: str) -> None:
        self._refresh(urgent=True)  # another replica may have just made it
        decide_rule(self._log, self._named(name).name, None)
        self._refresh(urgent=True)

    def preview(
        self, rule: str | Mapping[str, Any], user: str | None = None, **request: Any
    ) -> dict[str, list[Suggestion]]:
        """The list that `recommend` gives, "with" a rule and "without" it. Nothing changes, and nothing is logged.

        `rule` is a stored rule's name, or a mapping with the arguments of `set`.
        """
        tried = self._checked(rule) if isinstance(rule, Mapping) else self._named(rule)
        others, asked = tuple(each for each in self._stored() if each.name != tried.name), _request(user, request)
        lists = {"with": (*others, tried), "without": others}
        return {name: self._listing(asked, rules).suggestions() for name, rules in lists.items()}

    def explain(self, place: str, user: str | None = None, **request: Any) -> dict[str, Any]:
        """Why a place is in the list that `recommend` gives, or is not: `in_list`, `rank`, `reasons` and `why`."""
        listing = self._listing(_request(user, request), self._stored())
        return explain_place(listing, listing.recommender.lookup.seen_by(OWNER).place(place))

    def _listing(self, request: ListRequest, rules: tuple[Rule, ...]) -> Listing:
        loaded = self._loaded_version()
        return Listing(self._recommender(loaded).with_rules(rules), loaded.context_of(request, OWNER), request, OWNER)

    def _stored(self) -> tuple[Rule, ...]:
        """From the manifest, which a server's loaded version follows only after a moment."""
        return tuple(map(Rule.of, Manifest.read(self._guide).rules))

    def _named(self, name: object) -> Rule:
        rules = {rule.name: rule for rule in self._stored()}
        if not isinstance(name, str) or name not in rules:
            raise RequestError(
                f"There is no rule {repr(name)[:120]}. The rules: {', '.join(map(repr, rules)) or 'none'}."
            )
        return rules[name]

    def _checked(self, given: Mapping[str, Any]) -> Rule:
        """A slip in a category or a kind would make a rule that silently covers nothing."""
        rule, recommender = Rule.of(given), self._loaded_version().recommender
        lookup = recommender.lookup.seen_by(OWNER)
        for condition in recommender.conditions.checked(rule.where, OWNER):
            if condition.relation not in ("=", "!="):
                continue
            if condition.field == "kind":
                lookup.of_kinds(condition.values)
            elif condition.field == "category":
                lookup.in_categories(condition.values)
            elif condition.field == "place_id":
                for name in (each for each in condition.values if lookup.by_id(each) is None):
                    raise RequestError(
                        f"{name!r} is a name. Give its id, {recommender.places.ids[lookup.place(name)]}."
                    )
        return rule

    def _described(self, rule: Rule) -> dict[str, Any]:
        loaded = self._loaded_version()
        recommender = loaded.recommender
        covered = int((recommender.rules.covering(rule) & recommender.places.public).sum())
        return rule.to_dict() | {"places": covered, "in_force": rule.holds_on(recommender.day_of(loaded.context()))}


def _request(user: str | None, options: Mapping[str, Any]) -> ListRequest:
    check_options(options, ListRequest, "A list")
    return ListRequest(user, **options).settled()
