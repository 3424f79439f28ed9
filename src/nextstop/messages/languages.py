"""Translations: one gettext file a language in `locales/`. What a file lacks stays in English."""

import re
from collections.abc import Callable
from functools import cache
from gettext import c2py
from pathlib import Path
from typing import Any, NamedTuple

from nextstop.messages.english import TEMPLATES
from nextstop.messages.sentences import ENGLISH, Catalogue, Why

LOCALES = Path(__file__).with_name("locales")
_TAG = re.compile(r"([a-z]{2,3})(?:[-_][a-z0-9]{2,8})*", re.ASCII | re.IGNORECASE)


class _Translation(NamedTuple):
    sentences: dict[str, str | tuple[str, ...]]  # by code
    page: dict[str, str | tuple[str, ...]]  # by the English text
    plural: Callable[[Any], int]


@cache
def languages() -> tuple[str, ...]:
    return ("en", *sorted(file.stem for file in LOCALES.glob("*.po")))


def language_of(tag: object) -> str | None:
    """The language of a tag such as de-AT, or None if it is no tag."""
    found = _TAG.fullmatch(tag.strip()) if isinstance(tag, str) else None
    return found[1].lower() if found else None


def translated(why: Why, language: str) -> Why:
    """A sentence that this version cannot word, as from a stored or a forged plan, stays as it is."""
    try:
        return {
            **why,
            "text": _catalogue(language if language in languages() else "en").text(why["code"], why["params"]),
        }
    except (LookupError, TypeError, ValueError, AttributeError, ArithmeticError):
        return why


def page_words(language: str) -> dict[str, Any]:
    """For the page. `forms` gives the plural form of each count below 200; larger ones go by their last two digits."""
    translation = _translation(language)
    return {"words": translation.page, "forms": list(map(translation.plural, range(200)))}


@cache
def _catalogue(language: str) -> Catalogue:
    if language == "en":
        return ENGLISH
    from nextstop.messages.local_formats import LocalFormats

    translation = _translation(language)
    return Catalogue(TEMPLATES | translation.sentences, LocalFormats(language), translation.plural)


@cache
def _translation(language: str) -> _Translation:
    from babel.messages.pofile import read_po

    with (LOCALES / f"{language}.po").open("rb") as file:
        entries = read_po(file, language, ignore_obsolete=True)
    translation = _Translation({}, {}, c2py(entries.plural_expr))
    for entry in entries:
        text = entry.string if isinstance(entry.string, str) else tuple(entry.string or ())
        if entry.id and text and all(text) and not entry.fuzzy:
            english = entry.id if isinstance(entry.id, str) else entry.id[0]
            (translation.sentences if entry.context else translation.page)[entry.context or english] = text
    return translation
