"""What a comparison is run on: a guide's data, split into rows to learn from and rows to ask about."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Literal, Self, get_args

import numpy as np
import polars as pl
from pydantic import TypeAdapter, ValidationError

from nextstop.core.arguments import check_options
from nextstop.core.arrays import Ints, Mask
from nextstop.core.context import Dataset
from nextstop.core.errors import RequestError
from nextstop.core.progress import Progress, silent
from nextstop.maintenance.encoding import EncoderChoice, Encoding
from nextstop.parallel.executors import TaskExecutor
from nextstop.signals.aggregator import Aggregator
from nextstop.signals.crowd import Crowd
from nextstop.storage.snapshot import Snapshot

Split = Literal["validation", "test"]
_SHARES = [0.8, 0.9]
_DEEPEST_K = 1000
_CURVE_SIZES = (0, *(step * 10**power for power in range(2, 9) for step in (1, 3)))


@dataclass(frozen=True)
class Protocol:
    split: Split = "test"  # the rows to ask about
    published: bool = False  # choose cases as the next-visit literature does
    ks: tuple[int, ...] = (1, 5, 10, 100)
    max_cases: int = 10_000
    device: str = "cpu"
    hold_out: float | None = None  # the latest share of the visits is the test rows, whatever a split column says
    encoder: EncoderChoice = None  # by default, the one that `train` would use
    curve: bool = False  # also fit on ever fewer of the latest train rows: a learning curve
    sizes: tuple[int, ...] = ()  # those numbers of rows; giving any asks for the curve

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> Self:
        check_options(options, cls, "An evaluation")
        try:
            return TypeAdapter(cls).validate_python(options)
        except ValidationError as error:
            fault = error.errors()[0]
            raise RequestError(f"`{fault['loc'][0]}` cannot be {fault['input']!r}. {fault['msg']}.") from None

    def __post_init__(self) -> None:
        if not self.ks or not all(1 <= k <= _DEEPEST_K for k in self.ks):
            raise RequestError(f"Each K must be a whole number from 1 to {_DEEPEST_K:,}, not {self.ks!r}.")
        if self.hold_out is not None and not 0 < self.hold_out < 1:
            raise RequestError(f"The share to hold out must lie between 0 and 1, not {self.hold_out!r}.")
        if self.max_cases < 1:
            raise RequestError(f"The limit on cases must be at least 1, not {self.max_cases!r}.")
        if min(self.sizes, default=0) < 0:
            raise RequestError(f"A size is a number of visits, from 0, not {min(self.sizes)!r}.")


@dataclass(frozen=True, eq=False)
class Study:
    snapshot: Snapshot
    protocol: Protocol
    data: Dataset
    train: Mask  # over `data.visits.records`, like the next
    held_out: Mask
    description: str
    size: int | None = None  # how many of the latest train rows are learned from; by default all

    @classmethod
    def of(
        cls,
        snapshot: Snapshot,
        protocol: Protocol,
        with_text: bool = False,
        progress: Progress = silent,
        executor: TaskExecutor | None = None,
    ) -> Self:
        text = (
            Encoding.of(snapshot, protocol.encoder, progress, executor, resumable=False).vectors if with_text else None
        )
        data, labels = Dataset(snapshot.places, snapshot.visits, text), snapshot.tables().visits["split"]
        records = data.visits.records
        if protocol.hold_out is not None:
            kept = 1 - protocol.hold_out  # validation splits the train rows in the same way again
            shares = [kept] if protocol.split == "test" else [kept**2, kept]
            period = np.searchsorted(data.visits.cuts(shares), records["instant"], side="right")
            train, held_out, how = period == 0, period == 1, f"by time, {kept:.0%} to {protocol.hold_out:.0%}"
        elif labels.null_count() == len(labels):
            period = np.searchsorted(data.visits.cuts(_SHARES), records["instant"], side="right")
            train, held_out = period == 0, period == 1 + get_args(Split).index(protocol.split)
            how = "by time, 80/10/10"
        else:
            train, held_out = (labels.eq_missing(name).to_numpy()[records["row"]] for name in ("train", protocol.split))
            how = "by the split column"
            if unlabelled := labels.null_count():
                how += f" ({unlabelled:,} rows without a label serve as history only)"
            if train.any() and held_out.any() and records["instant"][train].max() > records["instant"][held_out].min():
                how += ", which is not in time order, so models learn from the future"
        rows = f"{train.sum():,} train rows, {held_out.sum():,} {protocol.split} rows"
        return cls(snapshot, protocol, data, train, held_out, f"Split {how}: {rows}.")

    @cached_property
    def past(self) -> Dataset:
        if self.size is None:
            return self.data.where(self.train)
        order, latest = self.data.visits.time_order, np.zeros_like(self.train)
        latest[order[self.train[order]][::-1][: self.size]] = True
        return self.data.where(latest)

    def smaller(self) -> list[Self]:
        """For the learning curve, if one is asked for: the same cases, with fewer rows to learn from."""
        sizes = self.protocol.sizes or _CURVE_SIZES * self.protocol.curve
        return [replace(self, size=size) for size in sorted(set(sizes)) if size < self.train.sum()]

    @cached_property
    def crowd(self) -> Crowd:
        return Aggregator(self.data.places, self.data.text).crowd(self.past.visits)

    def knows(self, positions: Ints) -> Mask:
        """For some records, whether their visitor is in the rows to learn from."""
        return np.diff(self.past.visits.starts)[self.data.visits.records["user"][positions]] > 0

    def identify(self, positions: Ints) -> pl.DataFrame:
        """The row in the visits table, the visitor and the place of some records."""
        records = self.data.visits.records.take(positions)
        return pl.DataFrame(
            {
                "case": np.ascontiguousarray(records["row"]),
                "user_id": [self.snapshot.users[user] for user in records["user"].tolist()],
                "place_id": [self.data.places.ids[place] for place in records["place"].tolist()],
            },
            schema_overrides={"user_id": pl.String, "place_id": pl.String},
        )
