"""A kind from a publisher's own tree of categories."""

from collections.abc import Sequence

from nextstop.core.kinds import NAMED, Kind


class Taxonomy:
    """Branches of a tree by the kind that they stand for. The deepest one that is named here decides."""

    def __init__(self, separator: str | None, **branches: str) -> None:
        self._kinds = {
            branch.strip(): NAMED[kind.replace("_", " ")]
            for kind, listed in branches.items()
            for branch in listed.split(separator)
        }

    def kind_of(self, path: Sequence[str]) -> Kind | None:
        """`path` leads from the root to a leaf."""
        return next((self._kinds[branch] for branch in reversed(path) if branch in self._kinds), None)

    def first_among(self, categories: Sequence[str]) -> Kind | None:
        """Of categories that come in no order, the kind that was given here first."""
        return next((kind for branch, kind in self._kinds.items() if branch in categories), None)
