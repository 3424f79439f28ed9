"""Telling whether two records are one place, by their names, positions, kinds and contact details."""

import math
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from enum import IntEnum
from functools import cached_property, lru_cache
from itertools import product
from typing import NamedTuple

import polars as pl
from rapidfuzz import fuzz

from nextstop.core.kinds import UNKNOWN, Kind, Role
from nextstop.geo.distance import in_space
from nextstop.places import kinds
from nextstop.places.arrays import place_arrays
from nextstop.places.spelling import telling_words

_REACH_KM = 0.6  # farther apart, only equal names are compared
_MISPLACED_KM = 1.5
_NEAR_KM = 0.15  # a door and the middle of a building, or a position read off a printed map
_NEXT_DOOR_KM = 0.06
_SAME_SPOT_KM = 0.025

_kind_of = lru_cache(maxsize=50_000)(kinds.kind_of)


class Verdict(IntEnum):
    DIFFERENT = 0
    DOUBTFUL = 1
    SAME = 2


@dataclass(eq=False)
class Record:
    names: list[tuple[str, ...]]  # each as its words
    point: tuple[float, ...] | None
    kind: Kind
    is_categorised: bool  # if not, its kind is a guess from its name
    wikidata: str | None
    contacts: set[str] = field(default_factory=set)  # its website and phone number

    @cached_property
    def sorts(self) -> set[str]:
        if self.is_categorised and self.kind is not UNKNOWN:
            return {_sort_of(self.kind)}
        return _sorts_in(word for name in self.names for word in name)

    @cached_property
    def spellings(self) -> set[str]:
        return {"".join(words) for name in self.names for words in (name, sorted(name))}

    @cached_property
    def keys(self) -> set[str]:
        """Records that share none of these are not compared."""
        words = {word[:4] for name in self.names for word in (*name, "".join(name))}
        return words | self.contacts | ({self.wikidata} if self.wikidata else set())


class Match(NamedTuple):
    verdict: Verdict
    likeness: float  # of the names, from 0 to 1, less a little for distance
    other: int


def records_of(table: pl.DataFrame, more_names: Sequence[list[str]] = ()) -> list[Record]:
    """From rows with the columns of the places table."""
    places = place_arrays(table)
    stated = table.select("category", "kind", "wikidata", "website", "phone")
    points = in_space(places.lat, places.lon).T.tolist()
    return [
        Record(
            _variants([places.names[row], *places.other_names(row), *(more_names[row] if more_names else ())]),
            None if math.isnan(points[row][0]) else tuple(points[row]),
            places.kind_of(row),
            bool(category or kind),
            wikidata,
            set(filter(None, (_site(website), _number(phone)))),
        )
        for row, (category, kind, wikidata, website, phone) in enumerate(stated.iter_rows())
    ]


class Matcher:
    def __init__(self, records: list[Record]) -> None:
        self._records = records
        self._near: dict[tuple[str, tuple[int, ...]], list[int]] = defaultdict(list)
        self._named: dict[str, set[int]] = defaultdict(set)
        for number, record in enumerate(records):
            for name in record.names:
                self._named["".join(name)].add(number)
            for key in record.keys if record.point else ():
                self._near[key, _cells(record.point or (), 0)[0]].append(number)

    def matches(self, record: Record) -> list[Match]:
        """Best first. Of two that fit about as well, neither is certain, unless they are one place twice."""
        found = sorted(self._compared(record), key=lambda match: (-match.verdict, -match.likeness, match.other))
        if len(found) > 1 and found[1].verdict == Verdict.SAME and found[0].likeness - found[1].likeness < 0.02:
            first, second = (self._records[match.other] for match in found[:2])
            are_twins = first.point and second.point and math.dist(first.point, second.point) <= _NEAR_KM
            if not (are_twins and set(first.names) & set(second.names)):
                return [match._replace(verdict=Verdict.DOUBTFUL) for match in found]
        return found

    def _compared(self, record: Record) -> Iterator[Match]:
        namesakes = set().union(*(self._named.get("".join(name), ()) for name in record.names))
        cells = _cells(record.point, _REACH_KM) if record.point else []
        for number in namesakes.union(*(self._near.get(key, ()) for key in product(record.keys, cells))):
            other = self._records[number]
            if other is record:
                continue
            if record.point and other.point:
                km = math.dist(record.point, other.point)
                if km <= _REACH_KM:
                    verdict, likeness = _judged(record, other, km, is_only=namesakes <= {number})
                else:  # a position may be wrong, but a restaurant's namesake is more likely a branch
                    may_be = km <= _MISPLACED_KM and namesakes == {number} and other.kind.role != Role.MEAL
                    verdict, likeness = Verdict.DOUBTFUL if may_be else Verdict.DIFFERENT, 1.0
            else:
                km, verdict, likeness = 0.0, Verdict.SAME, 1.0
            if verdict:
                yield Match(verdict, likeness - km / 2, number)


def _judged(one: Record, other: Record, km: float, is_only: bool) -> tuple[Verdict, float]:
    """`is_only`: no third place has the first one's name, as a chain's other branches would."""
    if one.wikidata and one.wikidata == other.wikidata:
        return Verdict.SAME, 1.5
    if km > _NEAR_KM and not any(fuzz.ratio(*pair) >= 84 for pair in product(one.spellings, other.spellings)):
        return Verdict.DIFFERENT, 0.0  # as most pairs are, and this is quick
    likeness, clashes = max(
        (_likeness(mine, theirs, one, other) for mine, theirs in product(one.names, other.names)), default=(0.0, False)
    )
    if one.wikidata and other.wikidata:
        return Verdict.DOUBTFUL if likeness == 1 and km <= _NEXT_DOOR_KM else Verdict.DIFFERENT, likeness
    if likeness >= 0.95 or (one.is_categorised and other.is_categorised):
        clashes |= _differ(one.sorts, other.sorts)
    in_touch = not one.contacts.isdisjoint(other.contacts)
    is_spread = any(each.is_categorised and not each.kind.has_door for each in (one, other))
    if likeness >= 0.95:
        if clashes and not in_touch:  # a station or a café named after the square that it is on
            may_be = not (one.is_categorised and other.is_categorised) or km <= _SAME_SPOT_KM
            return Verdict.DOUBTFUL if may_be and km <= _NEAR_KM else Verdict.DIFFERENT, likeness
        if km <= (_NEAR_KM if is_only or in_touch else _NEXT_DOOR_KM) or (is_only and (is_spread or in_touch)):
            return Verdict.SAME, likeness
        return Verdict.DOUBTFUL if is_only or km <= _NEAR_KM else Verdict.DIFFERENT, likeness
    if km > _NEAR_KM or (clashes and not in_touch):
        return Verdict.DIFFERENT, likeness
    if likeness < 0.85 and is_spread and km > _SAME_SPOT_KM:  # much is named after the park or the square nearby
        return Verdict.DIFFERENT, likeness
    if likeness >= 0.85 or (likeness >= 0.7 and (in_touch or km <= _NEXT_DOOR_KM) and not clashes):
        return Verdict.SAME if not clashes else Verdict.DOUBTFUL, likeness + 0.05 * in_touch
    is_doubtful = likeness >= 0.7 or (km <= _NEXT_DOOR_KM and (in_touch or (likeness >= 0.6 and km <= _SAME_SPOT_KM)))
    return Verdict.DOUBTFUL if is_doubtful else Verdict.DIFFERENT, likeness


def _likeness(mine: tuple[str, ...], theirs: tuple[str, ...], one: Record, other: Record) -> tuple[float, bool]:
    """With whether the words that one name adds tell of another sort of place: "Park Grill" is not the park."""
    if "".join(mine) == "".join(theirs) or sorted(mine) == sorted(theirs):
        return 1.0, False
    only_mine, only_theirs = _unshared(mine, theirs), _unshared(theirs, mine)
    if any(word.isdigit() for word in only_mine) and any(word.isdigit() for word in only_theirs):
        return 0.0, False
    if not only_mine and not only_theirs:
        return 0.95, False
    clashes = _adds_another_sort(only_mine, other) or _adds_another_sort(only_theirs, one)
    shared = [word for word in mine if word not in only_mine]
    shorter, longer = sorted(map("".join, (mine, theirs)), key=len)
    if all(map(_kind_of, shared)) and (len(shared) < 2 or (only_mine and only_theirs)):  # "Museum" names nothing
        begins_alike = longer.startswith(shorter) and len(shorter) > 5
        return (0.7 if begins_alike and not _kind_of(shorter) else 0.6 * begins_alike), clashes
    my_own, their_own = ([word for word in words if not _kind_of(word)] for words in (only_mine, only_theirs))
    if not my_own and not their_own:  # "Ginger Man" and "Ginger Man Pub", but not "Park Café" and "Park Grill"
        return (0.6 if only_mine and only_theirs else 0.9), clashes
    share = len(shared) / max(len(mine), len(theirs))
    is_within = not only_mine or not only_theirs or (len(shared) > 1 and not (my_own and their_own))
    return (0.7 + 0.1 * share if is_within else 0.4 + 0.45 * share), clashes


def _adds_another_sort(words: list[str], record: Record) -> bool:
    """A hotel's name often goes on with the square or the park that it stands by."""
    return _differ(_sorts_in(words) - ({"sight"} if record.sorts == {"lodging"} else set()), record.sorts)


def _sorts_in(words: Iterable[str]) -> set[str]:
    """Many a sight is called a building, a bank or an exchange, so offices and errands tell nothing."""
    return {_sort_of(kind) for word in words if (kind := _kind_of(word))} - {"office", "errand"}


def _differ(sorts: set[str], others: set[str]) -> bool:
    return bool(sorts and others) and sorts.isdisjoint(others)


def _unshared(words: tuple[str, ...], others: tuple[str, ...]) -> list[str]:
    """A word is shared despite a slip in it, unless it is short or a number."""
    return [
        word
        for word in words
        if word not in others
        and not (len(word) > 3 and word.isalpha() and any(fuzz.ratio(word, other) >= 84 for other in others))
    ]


def _sort_of(kind: Kind) -> str:
    """Sources differ on whether a place is a bar or a café, a museum or a gallery."""
    return kind.name if kind.group == "everyday" else "food" if kind.group in ("food", "drink") else "sight"


def _variants(names: Iterable[str]) -> list[tuple[str, ...]]:
    """A name also counts without what it has in brackets, and so does that alone: "Museum of Art (MoA)"."""
    texts = (
        part for name in names for part in (name, re.sub(r"\(.*?\)", " ", name), *re.findall(r"\((.{3,}?)\)", name))
    )
    return list(dict.fromkeys(filter(None, map(telling_words, texts))))


def _site(address: str | None) -> str | None:
    """The host alone, since sources link to different pages; with its first folder on hosts that many share."""
    found = re.match(r"(?i)https?://(?:www\.)?([^/?#]+)(/[^/?#]*)?", address or "")
    is_shared = found and re.search(r"facebook|instagram|twitter|google|yelp|tripadvisor|wikipedia|\.gov", found[1])
    return found and (address if is_shared else found[1].lower())


def _number(phone: str | None) -> str | None:
    digits = re.sub(r"\D", "", phone or "")
    return digits[-8:] if len(digits) >= 7 else None


def _cells(point: tuple[float, ...], reach_km: float) -> list[tuple[int, ...]]:
    """The cubes of space that hold all within reach of a point."""
    return list(product(*({int((axis + off) // (2 * _REACH_KM)) for off in (-reach_km, reach_km)} for axis in point)))
