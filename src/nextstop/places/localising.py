"""An answer in the reader's language: its sentences, and the names of its places."""

from dataclasses import fields, is_dataclass, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np

from nextstop.core.errors import RequestError
from nextstop.core.places import Places
from nextstop.messages import Why
from nextstop.messages.languages import language_of, translated

Answer = TypeVar("Answer")
_NAMING = ("place", "places")  # the parameters of a sentence that hold names of places


class Localiser:
    def __init__(self, places: Places) -> None:
        self._places = places

    def localised(self, answer: Answer, lang: object) -> Answer:
        """`answer` is a dataclass such as a suggestion or a plan, or a list of them. With no `lang` it stays as it is.

        A language without a translation gets English sentences, and still its own names.
        """
        if lang is None:
            return answer
        if (language := language_of(lang)) is None:
            raise RequestError(f"`lang` is a language's code, such as de or pt-BR, not {repr(lang)[:80]}.")
        return self._walk(answer, language)

    def _walk(self, value: Any, language: str) -> Any:
        if isinstance(value, list):
            return [self._walk(each, language) for each in value]
        if not is_dataclass(value) or isinstance(value, type):
            return value
        changes: dict[str, Any] = {}
        for field in fields(value):
            part = getattr(value, field.name)
            if field.name == "why":
                many = isinstance(part, list)
                changes["why"] = [self._why(each, language) for each in part] if many else self._why(part, language)
            elif field.init and isinstance(part, list) and part and is_dataclass(part[0]):
                changes[field.name] = self._walk(part, language)
        local = getattr(value, "local_name", None) or getattr(value, "name", None)
        if local and hasattr(value, "place_id"):
            names = value.names if hasattr(value, "names") else self._names.get(local, {})
            changes["name"] = names.get(language, local)
            if hasattr(value, "local_name"):
                changes["local_name"] = None if changes["name"] == local else local
        return replace(value, **changes)

    def _why(self, why: Why, language: str) -> Why:
        """Parameters keep the local names, so that the sentence can be put into a further language."""

        def renamed(name: Any) -> Any:
            if isinstance(name, list):
                return list(map(renamed, name))
            return self._names.get(name, {}).get(language, name) if isinstance(name, str) else name

        params = {key: renamed(value) if key in _NAMING else value for key, value in why["params"].items()}
        return {**translated({**why, "params": params}, language), "params": why["params"]}

    @cached_property
    def _names(self) -> dict[str, dict[str, str]]:
        """By local name. Of namesakes, the best known counts."""
        places = self._places
        described = np.flatnonzero(places.listed & places.attribute_texts.present)
        by_fame = described[np.argsort(places.importance[described], kind="stable")].tolist()
        return {places.names[place]: names for place in by_fame if (names := places.names_by_language(place))}
