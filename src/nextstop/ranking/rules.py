"""The operator's rules: places to leave out, to promote or to demote, between dates."""

from collections.abc import Callable, Mapping
from dataclasses import asdict, dataclass
from datetime import date
from functools import lru_cache
from typing import Any, Literal, NamedTuple, Self, get_args

import numpy as np

from nextstop.core.arguments import check_number, check_options, several
from nextstop.core.arrays import Floats, Ints, Mask
from nextstop.core.errors import RequestError
from nextstop.core.places import Places
from nextstop.places.conditions import Condition, Conditions

Action = Literal["leave_out", "promote", "demote"]
MOST_RULES, LONGEST_NAME, USUAL_REACH_KM = 200, 100, 3.0
_PROMOTED_AT = (1, 4, 7)  # positions in a list, from 0: never the first, and at most three in ten


@dataclass(frozen=True)
class Rule:
    name: str
    action: Action
    where: tuple[str, ...]  # conditions, all of which a place meets
    first_day: str | None = None  # ISO 8601, like the next; both days are included
    last_day: str | None = None
    within_km: float = USUAL_REACH_KM  # of the visitor, for a place to be promoted

    @classmethod
    def of(cls, given: Mapping[str, Any]) -> Self:
        check_options(given, cls, "A rule")
        name, action, where = given.get("name"), given.get("action"), tuple(several(given.get("where")))
        if not isinstance(name, str) or not name.strip() or len(name) > LONGEST_NAME or not name.isprintable():
            raise RequestError(f"A rule needs a `name` of 1 to {LONGEST_NAME} printable characters.")
        if action not in get_args(Action):
            raise RequestError(f"`action` is one of {', '.join(get_args(Action))}; not {repr(action)[:80]}.")
        if not where:
            raise RequestError('A rule needs at least one condition in `where`, such as "category=Bar".')
        first, last = (_checked_day(given.get(key), key) for key in ("first_day", "last_day"))
        if first and last and last < first:
            raise RequestError(f"`last_day` is {last}, which is before `first_day`, {first}.")
        check_number(reach := given.get("within_km", USUAL_REACH_KM), "within_km", 0, 20_000)
        return cls(name.strip(), action, where, first, last, float(reach))  # type: ignore[arg-type]

    def to_dict(self) -> dict[str, Any]:
        return asdict(self) | {"where": list(self.where)}

    def holds_on(self, day: date) -> bool:
        return (self.first_day or "0") <= day.isoformat() <= (self.last_day or "9")


class InForce(NamedTuple):
    """All the rules of a day, joined, so that many cost a list no more than one. None stands for no place."""

    allowed: Mask | None
    demoted: Mask | None
    promoted: Ints  # that no rule leaves out or demotes, the best known first
    reach_km: Floats  # for every place; negative where it is not promoted


class Rules:
    def __init__(self, places: Places, appeal: Floats, conditions: Conditions, rules: tuple[Rule, ...]) -> None:
        self._places, self._appeal, self._conditions, self.all = places, appeal, conditions, rules
        self.on: Callable[[date], InForce | None] = lru_cache(8)(self._on)

    def covering(self, rule: Rule) -> Mask:
        return self._conditions.meeting([Condition.of(text) for text in rule.where])

    def _on(self, day: date) -> InForce | None:
        if not (rules := [rule for rule in self.all if rule.holds_on(day)]):
            return None
        covered = {action: np.zeros(len(self._places), bool) for action in get_args(Action)}
        reach = np.full(len(self._places), -1, np.float32)
        for rule in rules:
            covered[rule.action] |= (places := self.covering(rule))
            if rule.action == "promote":
                reach[places] = np.maximum(reach[places], rule.within_km)
        left_out, demoted = covered["leave_out"], covered["demote"]
        reach[left_out | demoted | ~self._places.public] = -1
        promoted = np.flatnonzero(reach >= 0)
        promoted = promoted[np.argsort(-self._appeal[promoted], kind="stable")]
        return InForce(~left_out if left_out.any() else None, demoted if demoted.any() else None, promoted, reach)


def with_promoted(order: list[int], promoted: list[int]) -> list[int]:
    """The best few of `promoted` move up to their positions, unless they stand higher already."""
    order = list(order)
    standing = [each for each in order[: _PROMOTED_AT[-1]] if each in promoted]
    for position, each in zip(_PROMOTED_AT, dict.fromkeys(standing + promoted), strict=False):
        if each not in order[: position + 1]:
            if each in order:
                order.remove(each)
            order.insert(position, each)
    return order


def _checked_day(given: object, name: str) -> str | None:
    try:
        return None if given is None else date.fromisoformat(str(given)).isoformat()
    except ValueError:
        raise RequestError(f"`{name}` is {str(given)[:60]!r}. Write it as 2027-04-03.") from None
