"""Which places a request rules out, and for what cause."""

from collections.abc import Iterator

import numpy as np

from nextstop.core.arguments import several
from nextstop.core.arrays import Mask
from nextstop.core.errors import RequestError
from nextstop.core.places import Places
from nextstop.places.kinds import is_about_hiking
from nextstop.places.lookup import Lookup
from nextstop.ranking.list_request import ListRequest
from nextstop.ranking.wishes import Wish


def request_filters(
    places: Places, lookup: Lookup, request: ListRequest, wish: Wish | None
) -> Iterator[tuple[str, Mask]]:
    """The name of each filter that the request sets, with the places that pass it."""
    if request.everyday not in (True, False, None):
        raise RequestError(f"`everyday` is True or False, not {request.everyday!r}.")
    is_asked_for, categories, kinds = False, several(request.categories), several(request.kinds)
    if categories and (wanted := lookup.in_categories(categories)).any():
        is_asked_for = True
        yield "categories", wanted
    if kinds:
        is_asked_for = True
        yield "kinds", lookup.of_kinds(kinds)
    if request.only is not None:
        yield "only", np.bincount(lookup.places(request.only), minlength=len(places)) > 0
    if request.exclude is not None:
        yield "exclude", np.bincount(lookup.places(request.exclude), minlength=len(places)) == 0
    if request.exclude_categories is not None:
        yield "exclude_categories", ~lookup.in_categories(request.exclude_categories)
    if request.needs is not None:
        yield "needs", places.meeting(several(request.needs))
    if request.only is not None:
        return
    is_everyday = request.revisits if request.everyday is None else request.everyday
    usual = lookup.off_the_hills if is_asked_for or is_everyday else lookup.offered_unasked
    asked = map(str, categories + kinds)
    if usual is not None and not any(map(is_about_hiking, asked)):
        yield "everyday", usual | wish.asked_for if wish else usual
