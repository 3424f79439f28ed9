"""Who is asking. To anyone but the guide's owner, an unlisted place where they have not been does not exist, so that no
answer or error tells a home's id from an id that was made up."""

from collections.abc import Callable, Collection
from typing import NamedTuple, Self


class Caller(NamedTuple):
    is_owner: bool = False
    been_to: Callable[[], Collection[int]] = tuple  # place indices; asked for only when an unlisted place is named


STRANGER, OWNER = Caller(), Caller(is_owner=True)


class CallerView:
    """An object whose answers depend on who is asking: a stranger, unless it is told otherwise."""

    __slots__ = ("__dict__", "__weakref__", "_caller")
    _caller: Caller

    @property
    def caller(self) -> Caller:
        return getattr(self, "_caller", STRANGER)

    def seen_by(self, caller: Caller) -> Self:
        """The same object, with all its state and caches shared, answering another caller."""
        view = object.__new__(type(self))
        view.__dict__, view._caller = self.__dict__, caller
        return view
