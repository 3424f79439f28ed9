"""Counts of requests, in memory that all workers share. Each writes its own part, so none needs a lock."""

from bisect import bisect_left
from dataclasses import dataclass
from math import prod
from typing import Any, Self

from nextstop.service.runtime.processes import SPAWN

SECONDS = (0.0005, 0.001, 0.0025, 0.005, 0.01, 0.025, 0.05, 0.1, 0.25, 0.5, 1.0, 2.5, 5.0, 10.0, 30.0)
STATUSES = (200, 204, 304, 400, 401, 403, 404, 405, 413, 422, 429, 500, 503)
MOST_ENDPOINTS = 128
BUCKETS, ANSWERS, TOTAL = slice(0, len(SECONDS) + 1), slice(len(SECONDS) + 1, -1), -1  # the columns of a row
_WIDTH = len(SECONDS) + 1 + len(STATUSES) + 1
_USUAL = {2: 200, 3: 304, 4: 400, 5: 500}  # what a rare status counts as
_COLUMN = {n: ANSWERS.start + STATUSES.index(n if n in STATUSES else _USUAL[n // 100]) for n in range(200, 600)}


@dataclass(frozen=True)
class Counters:
    """A row for each worker, guide and endpoint. Its size is fixed, so no request can add a label."""

    guides: list[str]  # the last, "", is for requests to none
    shape: tuple[int, int, int, int]
    cells: Any

    @classmethod
    def shared(cls, workers: int, guides: list[str]) -> Self:
        shape = workers, len(guides) + 1, MOST_ENDPOINTS, _WIDTH
        return cls([*guides, ""], shape, SPAWN.RawArray("d", prod(shape)))

    def count(self, worker: int, guide: int, endpoint: int, status: int, seconds: float) -> None:
        cells, row = self.cells, ((worker * len(self.guides) + guide) * MOST_ENDPOINTS + endpoint) * _WIDTH
        cells[row + bisect_left(SECONDS, seconds)] += 1
        cells[row + _COLUMN[status]] += 1
        cells[row + _WIDTH + TOTAL] += seconds
