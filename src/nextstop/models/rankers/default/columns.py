"""The operator's own columns as signals. Each sorts the places into a few bins, and each bin has a learned effect."""

import json
from collections import Counter
from collections.abc import Sequence
from difflib import get_close_matches
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np

from nextstop.core.arrays import Array, Floats, Ints
from nextstop.core.errors import RequestError
from nextstop.core.places import Places

RECENT_VISITS = 20  # from which a visitor's own leaning toward a bin is read
_MOST_LABELS, _QUANTILES = 30, 6

Values: TypeAlias = dict[str, list[Any]]  # by column, each place's value or None


class Column(NamedTuple):
    """Bin 0 holds the places without a value, or with a rare label."""

    name: str
    labels: list[str]  # those with a bin of their own; none in a column of numbers
    edges: list[float]  # between the bins of a column of numbers
    effects: list[float]  # by bin, in log odds
    affinity: float = 0.0  # times the logarithm of 1 plus the visitor's recent visits to the same bin

    @classmethod
    def unfitted(cls, name: str, values: list[Any]) -> Self:
        given = [value for value in values if value is not None]
        numbers = [value for value in given if _is_number(value)]
        if 2 * len(numbers) > len(given) and len(set(numbers)) > _QUANTILES:
            edges = np.unique(np.quantile(numbers, np.arange(1, _QUANTILES) / _QUANTILES)).tolist()
            return cls(name, [], edges, [0.0] * (len(edges) + 2))
        labels = [label for label, count in Counter(map(_label, given)).most_common(_MOST_LABELS) if count > 1]
        return cls(name, labels, [], [0.0] * (len(labels) + 1))

    def bins(self, values: list[Any]) -> Ints:
        if self.edges:
            numbers = np.array([value if _is_number(value) else np.nan for value in values], np.float64)
            return np.where(np.isnan(numbers), 0, 1 + np.searchsorted(self.edges, numbers))
        number = {label: bin for bin, label in enumerate(self.labels, 1)}
        return np.array([0 if value is None else number.get(_label(value), 0) for value in values], np.int64)

    def scores(self, bins: Ints, recent_visits: Array) -> Floats:
        """For places in these bins, to which the visitor has lately made so many visits."""
        return np.take(self.effects, bins) + self.affinity * np.log1p(recent_visits) * (bins > 0)


def values_of(places: Places, names: Sequence[str]) -> Values:
    rows = (_row(places, place) for place in range(len(places))) if names else ()
    table = [[row.get(name) for name in names] for row in rows]
    return {name: [row[column] for row in table] for column, name in enumerate(names)}


def column_names(places: Places) -> set[str]:
    return {name for place in range(len(places)) for name in _row(places, place)}


def check_names(places: Places, names: Sequence[str]) -> None:
    known = sorted(column_names(places)) if names else []
    for name in names:
        if name not in known:
            close = get_close_matches(name, known, 1)
            mend = f"Did you mean {close[0]}?" if close else f"Their own columns: {', '.join(known[:30]) or 'none'}."
            raise RequestError(f"No place has a value in a column {name!r}. {mend}")


def packed_columns(columns: list[Column]) -> Array:
    return np.frombuffer(json.dumps(columns).encode(), np.uint8)


def unpacked_columns(packed: Array) -> list[Column]:
    return [Column(*fields) for fields in json.loads(packed.tobytes())]


def _row(places: Places, place: int) -> dict[str, Any]:
    return json.loads(places.extras[place] or "{}") | places.attributes(place)


def _is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _label(value: object) -> str:
    return str(value).strip().casefold()
