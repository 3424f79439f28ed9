"""From what people call places and categories to their indices."""

from collections import defaultdict
from collections.abc import Iterable
from functools import cached_property
from itertools import compress

import numpy as np

from nextstop.core.arguments import is_id, several
from nextstop.core.arrays import Mask
from nextstop.core.attributes import Trait
from nextstop.core.caller import CallerView
from nextstop.core.errors import RequestError
from nextstop.core.kinds import NAMED
from nextstop.core.places import Places
from nextstop.places.localising import Localiser
from nextstop.text.words import without_accents

_LONGEST_NAME = 500


def folded(name: str) -> str:
    """A name without case, accents or stray spaces."""
    return " ".join(without_accents(name.casefold().replace("’", "'")).split())


_KINDS = {folded(name): kind for name, kind in NAMED.items()}


class Lookup(CallerView):
    def __init__(self, places: Places) -> None:
        self._places = places

    @cached_property
    def localiser(self) -> Localiser:
        return Localiser(self._places)

    def by_id(self, place_id: str) -> int | None:
        """The place with this id, if whoever asks may know of it."""
        place = self._places.ids.find(place_id)
        if place is None or self._places.listed[place] or self.caller.is_owner:
            return place
        return place if place in self.caller.been_to() else None

    def place(self, id_or_name: object) -> int:
        """An unlisted place answers to its id alone, so that names cannot be used to look for homes."""
        if not is_id(id_or_name):
            raise RequestError(f"A place is given by its id or name, not as {id_or_name!r}.")
        places, text = self._places, str(id_or_name)
        if (place := self.by_id(text)) is not None:
            return place
        name = folded(text[:_LONGEST_NAME])
        matches = self._by_name.get(name) or self._by_other_name.get(name, [])
        matches = [place for place in matches if not places.closed[place]] or matches
        if len(matches) > 1:
            ids = ", ".join(places.ids[place] for place in matches[:8]) + ", …" * (len(matches) > 8)
            raise RequestError(f"{len(matches)} places are called {text!r}. Give one of their ids: {ids}.")
        if not matches:
            raise RequestError(_not_found("place", text, self._spellings))
        return matches[0]

    def places(self, ids_or_names: object) -> list[int]:
        return [self.place(each) for each in several(ids_or_names)]

    def in_categories(self, names: object) -> Mask:
        """A kind will do, where no category has its name."""
        places, kinds = self._places, []
        wanted = np.zeros(len(places.categories), bool)
        for name in map(str, several(names)):
            matches = self._by_category.get(folded(name[:_LONGEST_NAME]), [])
            if self._listed_categories[matches].any() or self._known_categories()[matches].any():
                wanted[matches] = True
            elif folded(name[:_LONGEST_NAME]) in _KINDS:
                kinds.append(name)
            else:
                known = compress(places.categories, self._known_categories())
                raise RequestError(_not_found("category", name, {each: folded(each) for each in known}))
        return wanted.take(places.category) | self.of_kinds(kinds) if kinds else wanted.take(places.category)

    def of_kinds(self, names: object) -> Mask:
        spelt = {str(name)[:_LONGEST_NAME]: folded(str(name)[:_LONGEST_NAME]) for name in several(names)}
        if unknown := [name for name, plain in spelt.items() if plain not in _KINDS]:
            raise RequestError(f"There is no kind {unknown[0]!r}. The kinds: {', '.join(NAMED)}.")
        return self._places.of_kinds(_KINDS[plain] for plain in spelt.values())

    @cached_property
    def offered_unasked(self) -> Mask:
        return ~(self._places.everyday | self._places.on_request)

    @cached_property
    def off_the_hills(self) -> Mask | None:
        """All but summits and wild land; None if the guide has none."""
        return ~wild if (wild := self._places.having(Trait.HIKING)).any() else None

    def _known_categories(self) -> Mask:
        known = self._listed_categories.copy()
        known[slice(None) if self.caller.is_owner else self._places.category[list(self.caller.been_to())]] = True
        return known

    @cached_property
    def _listed_categories(self) -> Mask:
        places = self._places
        return np.bincount(places.category[places.listed], minlength=len(places.categories)) > 0

    @cached_property
    def _spellings(self) -> dict[str, str]:
        places, listed = self._places, np.flatnonzero(self._places.listed).tolist()
        return {column[place]: folded(column[place]) for column in (places.names, places.ids) for place in listed}

    @cached_property
    def _by_name(self) -> dict[str, list[int]]:
        return _grouped((place, name) for place, name in enumerate(self._places.names) if self._places.listed[place])

    @cached_property
    def _by_other_name(self) -> dict[str, list[int]]:
        listed = np.flatnonzero(self._places.listed).tolist()
        return _grouped((place, name) for place in listed for name in set(map(folded, self._places.other_names(place))))

    @cached_property
    def _by_category(self) -> dict[str, list[int]]:
        return _grouped(enumerate(self._places.categories))


def _grouped(names: Iterable[tuple[int, str]]) -> dict[str, list[int]]:
    groups = defaultdict(list)
    for index, name in names:
        if name:
            groups[folded(name)].append(index)
    return dict(groups)


def _not_found(what: str, text: str, known: dict[str, str]) -> str:
    """`known` maps names to their folded forms."""
    from rapidfuzz import fuzz, process

    text = text[:_LONGEST_NAME]
    choices = [name for name in known if 2 * len(name) >= len(text)]
    # Unlike `extract`, this lets a server's other threads run.
    [scores] = process.cdist([folded(text)], list(map(known.get, choices)), scorer=fuzz.WRatio, score_cutoff=75)
    near = np.argsort(-scores, kind="stable")[: min(3, np.count_nonzero(scores))]
    best = [repr(choices[at]) for at in near if scores[at] >= scores[near[0]] - 3]
    mend = f"Did you mean {' or '.join(best)}?" if best else "Check its spelling, or import it first."
    return f"This guide has no {what} {text!r}. {mend}"
