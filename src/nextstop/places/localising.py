"""An answer in the reader's language: its sentences, and the names of its places."""

import re
from dataclasses import replace
from functools import cache, cached_property
from typing import Any, cast

import numpy as np

from nextstop.core.errors import RequestError
from nextstop.core.places import Places
from nextstop.core.suggestion import Suggestion
from nextstop.messages import Why, texts
from nextstop.messages.languages import language_of, translated

_NAMING = ("place", "places")  # the parameters of a sentence that hold names of places
_WORDS_OF_WHY = ("reasons", "notes", "reason")
_LATIN = re.compile("[A-Za-z]")


def checked_language(lang: object) -> str | None:
    """Any language will do: one without a translation gets English sentences, and still its own names."""
    if (language := language_of(lang)) is None and lang is not None:
        raise RequestError(f"`lang` is a language's code, such as de or pt-BR, not {repr(lang)[:80]}.")
    return language


def name_in(language: str, local: str | None, names: dict[str, str]) -> str | None:
    """Without one in their language, readers of Latin script get the English name in place of one such as 金閣寺."""
    if language in names:
        return names[language]
    return names["en"] if "en" in names and not _LATIN.search(local or "") and _is_in_latin_script(language) else local


class Localiser:
    """With no `lang`, an answer stays as it is: English sentences, and local names."""

    def __init__(self, places: Places) -> None:
        self._places = places

    def suggestions(self, suggestions: list[Suggestion], lang: object) -> list[Suggestion]:
        if (language := checked_language(lang)) is None:
            return suggestions
        return [
            replace(each, why=[self._why(why, language) for why in each.why], **_named(each.name, each.names, language))
            for each in suggestions
        ]

    def plain(self, answer: Any, lang: object) -> Any:
        """A copy of JSON that holds plans, or sentences as data."""
        return answer if (language := checked_language(lang)) is None else self._walk(answer, language)

    def _walk(self, value: Any, language: str) -> Any:
        if isinstance(value, list):
            return [self._walk(each, language) for each in value]
        if not isinstance(value, dict):
            return value
        if value.keys() == {"code", "params", "text"}:
            return self._why(cast(Why, value), language)
        value = {key: self._walk(each, language) for key, each in value.items()}
        if why := value.get("why"):
            words = texts(why) if isinstance(why, list) else why["text"]
            value |= {key: words for key in _WORDS_OF_WHY if key in value}
        if "names" in value and "name" in value:
            return value | _named(value.get("local_name") or value["name"], value["names"], language)
        return value | {key: self._name(value[key], language) for key in ("name", "from", "to") if key in value}

    def _name(self, name: Any, language: str) -> Any:
        if isinstance(name, list):
            return [self._name(each, language) for each in name]
        return name_in(language, name, self._names.get(name, {})) if isinstance(name, str) else name

    def _why(self, why: Why, language: str) -> Why:
        """Parameters keep the local names, so that the sentence can be put into a further language."""
        params = {key: self._name(value, language) if key in _NAMING else value for key, value in why["params"].items()}
        return {**translated({**why, "params": params}, language), "params": why["params"]}

    @cached_property
    def _names(self) -> dict[str, dict[str, str]]:
        """By local name. Of namesakes, the best known counts."""
        places = self._places
        described = np.flatnonzero(places.listed & places.attribute_texts.present)
        by_fame = described[np.argsort(places.importance[described], kind="stable")].tolist()
        return {places.names[place]: names for place in by_fame if (names := places.names_by_language(place))}


def _named(local: str | None, names: dict[str, str], language: str) -> dict[str, Any]:
    name = name_in(language, local, names)
    return {"name": name, "local_name": None if name == local else local}


@cache
def _is_in_latin_script(language: str) -> bool:
    from babel.core import get_global

    return "_Latn" in get_global("likely_subtags").get(language, "")
