"""From a code and its parameters to words."""

from collections.abc import Callable, Iterable, Mapping
from functools import lru_cache
from string import Formatter
from typing import Any, TypeAlias

from typing_extensions import TypedDict

from nextstop.messages.english import TEMPLATES
from nextstop.messages.formats import Formats

Params: TypeAlias = dict[str, Any]


class Why(TypedDict):
    """A sentence as data. Programs read `code` and `params`; `text` is for people, and its wording may change."""

    code: str
    params: Params
    text: str


class Catalogue:
    """The sentences of one language."""

    def __init__(
        self, templates: Mapping[str, str | tuple[str, ...]], formats: Formats, plural: Callable[[float], int]
    ) -> None:
        """`plural` tells which of a code's templates goes with a count."""
        self._templates, self._formats, self._plural = templates, formats, plural
        self._parsed: dict[str, list[tuple[str, str | None, str | None, str | None]]] = {}

    def text(self, code: str, params: Params) -> str:
        template = self._templates[code]
        if not isinstance(template, str):
            template = template[self._plural(params["count"])]
        if "{" not in template:
            return template
        if (parts := self._parsed.get(template)) is None:
            parts = self._parsed[template] = list(Formatter().parse(template))
        return "".join([words + self._written(params[name], form) if name else words for words, name, form, _ in parts])

    def _written(self, value: Any, form: str | None) -> str:
        if isinstance(value, list):
            return self._formats.joined([self._written(each, form) for each in value])
        if isinstance(value, dict):
            return self.text(value["code"], value["params"])
        if not form:
            return str(value)
        write = getattr(self._formats, form, None)
        return write(value) if write else self.text(f"{form}_{value}", {})


ENGLISH = Catalogue(TEMPLATES, Formats(), lambda count: count != 1)


def say(code: str, **params: Any) -> Why:
    """In English. Parameters are JSON values, and never English words."""
    try:
        text = _said_before(code, **params)
    except TypeError:  # a list or a sentence among them
        text = ENGLISH.text(code, params)
    return {"code": code, "params": params, "text": text}


@lru_cache(maxsize=4096, typed=True)
def _said_before(code: str, /, **params: Any) -> str:
    """Lists give the same few reasons again and again."""
    return ENGLISH.text(code, params)


def verbatim(text: str) -> Why:
    """Words that have no code, such as those of a plan saved before there were codes."""
    return say("text", text=text)


def checked(given: Any) -> list[Why]:
    """Sentences that come back from outside, as in a saved plan. Raises KeyError or TypeError on any other shape."""
    return [{"code": str(each["code"]), "params": dict(each["params"]), "text": str(each["text"])} for each in given]


def texts(why: Iterable[Why]) -> list[str]:
    return [each["text"] for each in why]
