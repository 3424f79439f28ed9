"""What travellers wish for, as topics with the words that stand for each. The tables beside this file hold them."""

import tomllib
from collections.abc import Iterator
from functools import cache
from importlib.resources import files
from typing import Any, Literal, NamedTuple

from nextstop.core.attributes import Trait
from nextstop.core.kinds import NAMED, Kind
from nextstop.text.words import split_words, words_of

Phrase = tuple[str, ...]  # stems
LONGEST_PHRASE = 4
_KIND = "kind:"
_SHORTEST_HEAD, _SHORTEST_PREFIX = 5, 3  # of a compound such as "Kunst-museum"


class Topic(NamedTuple):
    name: str
    among: Literal["food", "places", "any", "qualities"]  # which places it is about; a quality narrows another topic
    is_: tuple[str, ...]  # phrases that say what a place is, as its category or name would
    has: tuple[str, ...]  # phrases that are a sign of it, such as a dish
    asks: tuple[str, ...]  # phrases that ask for it, but say nothing about a place in whose text they stand
    family: tuple[str, ...]  # itself, and the topics that it `includes`
    kinds: tuple[Kind, ...]  # that fit it
    traits: int  # any of which fits it
    suits: tuple[str, ...]  # topics whose places may well fit it, though nothing says so
    suited_kinds: tuple[Kind, ...]  # likewise
    broad: bool = False  # "food" adds nothing to "Thai"
    strict: bool = False  # a diet or a need, without which a place is of little use
    by_meaning: bool = True  # False where an encoder misleads: to one, "nut free" is close to "nuts"
    opposite: str | None = None  # what its negation asks for
    open_at: float | None = None  # an hour of the day
    least_price: int | None = None


@cache
def topics() -> dict[str, Topic]:
    stated: dict[str, dict[str, Any]] = {}
    for among in ("food", "places", "qualities"):
        table = tomllib.loads(files(__name__).joinpath(f"{among}.toml").read_text("utf-8"))
        stated |= {name: {"among": among} | keys for name, keys in table.items()}

    def family(name: str) -> Iterator[str]:
        yield name
        for included in stated[name].get("includes", ()):
            yield from family(included)

    def topic(name: str, keys: dict[str, Any]) -> Topic:
        members, suits = [stated[each] for each in family(name)], keys.get("suits", ())
        is_, has, asks = (tuple(keys[key].split(", ")) if key in keys else () for key in ("is", "has", "asks"))
        return Topic(
            name,
            keys["among"],
            is_,
            has,
            asks,
            tuple(dict.fromkeys(family(name))),
            tuple(NAMED[kind] for member in members for kind in member.get("kinds", ())),
            sum({Trait[member["trait"].upper()] for member in members if "trait" in member}),
            tuple(each for each in suits if not each.startswith(_KIND)),
            tuple(NAMED[each.removeprefix(_KIND)] for each in suits if each.startswith(_KIND)),
            **{key: keys[key] for key in Topic._field_defaults if key in keys},
        )

    return {name: topic(name, keys) for name, keys in stated.items()}


@cache
def spellings() -> dict[str, str]:
    """Each phrase as it is written, and the topic that it asks for."""
    found: dict[str, str] = {}
    for role in ("is_", "asks", "has"):
        for topic in topics().values():
            for phrase in getattr(topic, role):
                found.setdefault(phrase, topic.name)
    return found


@cache
def asked_by() -> dict[Phrase, str]:
    """The topic of each phrase: by its stems, and by its very words, which tell "dîner" from "diner"."""
    written = list(spellings().items())
    return {tuple(read(text)): topic for read in (words_of, split_words) for text, topic in reversed(written)}


@cache
def evidence_of() -> dict[Phrase, dict[str, bool]]:
    """The topics that each phrase in a place's text speaks for, and whether it says that the place is one."""
    found: dict[Phrase, dict[str, bool]] = {}
    for topic in topics().values():
        for member in map(topics().__getitem__, topic.family):
            for text in (*member.has, *member.is_):
                spoken_for = found.setdefault(tuple(words_of(text)), {})
                spoken_for[topic.name] = spoken_for.get(topic.name) or text in member.is_
    return found


def head_of(compound: str) -> str | None:
    """The last part of a word such as "Tuomiokirkko", if it says what a place is."""
    ends = (compound[start:] for start in range(_SHORTEST_PREFIX, len(compound) - _SHORTEST_HEAD + 1))
    return next((end for end in ends if any(evidence_of().get((end,), {}).values())), None)
