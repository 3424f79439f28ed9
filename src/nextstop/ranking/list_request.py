"""What a visitor asks of a list. The library's keywords, the command's options and the HTTP body are made from this."""

# ruff: noqa: RUF009 - `_option` is `field`

from collections.abc import Callable, Iterable
from dataclasses import KW_ONLY, dataclass, field, fields, replace
from datetime import date
from functools import wraps
from inspect import signature
from typing import Any, Concatenate, Literal, ParamSpec, Self, TypeAlias, TypeVar

from nextstop.core.arguments import several
from nextstop.core.attributes import NEEDS
from nextstop.core.errors import RequestError
from nextstop.core.visits import Visit

When: TypeAlias = date | Literal["now"] | str | None
Names: TypeAlias = Iterable[str] | None


def _option(default: object, help: str, *, repeat: str = "", flag: str = "", http: str = "") -> Any:
    """`repeat` ends the command's help, `flag` is its option if not the field's name, and `http` replaces `help`."""
    return field(default=default, metadata={"help": help, "repeat": repeat, "flag": flag, "http": http or help})


@dataclass(slots=True)
class ListRequest:
    """Values are as the caller gave them, in outside names. They are checked where they are used."""

    user: str | None = _option(None, "A visitor's id. One never seen is a new visitor.")
    _: KW_ONLY
    visited: Iterable[Visit | str] | None = _option(
        None, "A place just visited, by id or name.", repeat="for several, earliest first"
    )
    near: tuple[float, float] | str | None = _option(
        None,
        "Where the visitor stands, as LAT,LON or a place. By default at the last visit.",
        http="Latitude and longitude, or a place. By default the visitor stands at the last visit.",
    )
    at: When = _option(
        "now",
        'A local time such as 2027-04-03T14:00, a date, or "any" to leave hours out of it.',
        http="An ISO 8601 time or date. Left out it is now; null means not known, so that hours play no part.",
    )
    like: str | None = _option(None, 'What the visitor is in the mood for, such as "quiet gardens".')
    interests: Names = _option(
        None, "A kind of place to favour, such as museum.", repeat="for several", flag="--interest"
    )
    categories: Names = _option(None, "Keep to this category.", repeat="for several", flag="--category")
    kinds: Names = _option(None, "Keep to this kind of place, such as museum.", repeat="for several", flag="--kind")
    exclude_categories: Names = _option(
        None, "Leave out this category or kind.", repeat="for several", flag="--exclude-category"
    )
    needs: Names = _option(
        None, f"Keep to places known to meet this need: {', '.join(NEEDS)}.", repeat="for several", flag="--need"
    )
    where: Names = _option(
        None, 'Keep to places that meet this condition, such as "price<=2" or "cuisine!=pizza".', repeat="for several"
    )
    within_km: float | None = _option(None, "Keep within this distance.")
    only: Names = _option(None, "Choose among these places.", repeat="for each")
    exclude: Names = _option(None, "Leave this place out.", repeat="for several")
    revisits: bool = _option(False, "Let places that the visitor knows compete.")
    lang: str | None = _option(None, "The language of names and reasons, such as de.")
    everyday: bool | None = _option(
        None, "Let stations, offices, hotels and errands compete. By default they do when known places do."
    )
    variety: float | None = _option(
        None, "How far to mix kinds of place, from 0, the ranker's own order, to 10. By default 1."
    )
    offset: int = _option(0, "How many places to skip, for a later page of the list.")
    k: int = _option(10, "How many places to suggest.", flag="-k")

    @classmethod
    def shared(cls, at: When, options: dict[str, Any]) -> Self:
        """One for every visitor."""
        if unknown := [name for name in options if name not in SHARED_OPTIONS]:
            raise RequestError(f"Lists for everyone have no option {unknown[0]!r}. Choose {', '.join(SHARED_OPTIONS)}.")
        return cls(at=at, **options)

    def settled(self) -> Self:
        """With lists for the values that can be read only once, such as generators."""
        given: dict[str, Any] = {
            name: several(value) for name in _REPEATED if (value := getattr(self, name)) is not None
        }
        return replace(self, **given) if given else self


SHARED_OPTIONS = (  # that lists for every visitor can have in common
    "categories", "kinds", "exclude_categories", "needs", "where", "only", "exclude",
    "revisits", "everyday", "variety", "k",
)  # fmt: skip
_REPEATED = [each.name for each in fields(ListRequest) if each.metadata["repeat"]]


Fields = ParamSpec("Fields")
Request = TypeVar("Request")
Owner = TypeVar("Owner")
Result = TypeVar("Result")


def takes_fields_of(
    form: Callable[Fields, Request],
) -> Callable[[Callable[[Owner, Request], Result]], Callable[Concatenate[Owner, Fields], Result]]:
    """Turn a method that takes a request into one that takes its fields, for callers, `help` and type checkers."""

    def decorate(method: Callable[[Owner, Request], Result]) -> Callable[Concatenate[Owner, Fields], Result]:
        @wraps(method)
        def with_fields(self: Owner, /, *arguments: Fields.args, **keywords: Fields.kwargs) -> Result:
            return method(self, form(*arguments, **keywords))

        own = signature(method)
        parameters = [own.parameters["self"], *signature(form).parameters.values()]
        vars(with_fields)["__signature__"] = own.replace(parameters=parameters)
        return with_fields

    return decorate
