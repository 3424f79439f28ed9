"""Stored weights name their signals, so that they read the right ones after a signal has been added or moved.

Weights are put in today's order as they are loaded, with zeros for new signals. Requests pay nothing for it.
"""

from collections.abc import Sequence
from typing import NamedTuple, Self

import numpy as np

from nextstop.core.arrays import Array, Bundle, packed_names, unpacked_names
from nextstop.core.errors import GuideError
from nextstop.models import format_1
from nextstop.signals.catalog import CANDIDATE, OWN, REQUEST

CANDIDATE_NAMES = [signal.name for signal in CANDIDATE]
ANY_PLACE_NAMES = CANDIDATE_NAMES[: -len(OWN)]
REQUEST_NAMES = [signal.name for signal in REQUEST]


def signal_names(**groups: Sequence[str]) -> Bundle:
    """To store beside weights."""
    return {f"signals.{group}": packed_names(names) for group, names in groups.items()}


def stored_names(arrays: Bundle, group: str) -> list[str]:
    packed = arrays.get(f"signals.{group}")
    return format_1.SIGNALS[group] if packed is None else unpacked_names(packed)


def without_names(arrays: Bundle) -> Bundle:
    return {name: array for name, array in arrays.items() if not name.startswith("signals.")}


class Alignment(NamedTuple):
    """From the signals that some weights were fitted on to those that they will be given."""

    stored: Sequence[str]
    current: Sequence[str]

    @classmethod
    def of(cls, arrays: Bundle, group: str, current: Sequence[str]) -> Self:
        return cls(stored_names(arrays, group), current)

    def apply(self, weights: Array, axis: int = 0, start: int = 0, fill: float = 0) -> Array:
        """The signals lie along `axis`, from `start`. What comes before and after them stays."""
        if self.stored == self.current:
            return weights
        if unknown := [name for name in self.stored if name not in self.current]:
            raise GuideError(f"A model reads the signal {unknown[0]}, which this nextstop lacks. Upgrade nextstop.")
        before, named, after = np.split(np.moveaxis(weights, axis, 0), [start, start + len(self.stored)])
        moved = np.full((len(self.current), *named.shape[1:]), fill, weights.dtype)
        moved[[self.current.index(name) for name in self.stored]] = named
        return np.ascontiguousarray(np.moveaxis(np.concatenate([before, moved, after]), 0, axis))
