"""The counters in Prometheus's words."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass

import numpy as np
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily, HistogramMetricFamily, Metric
from prometheus_client.registry import Collector

from nextstop.service.runtime.counters import ANSWERS, BUCKETS, SECONDS, STATUSES, TOTAL, Counters
from nextstop.service.served import Served


@dataclass
class Metrics(Collector):
    counters: Counters
    endpoints: list[str]
    guides: Collection[Served]  # those that the caller's key opens

    def collect(self) -> Iterator[Metric]:
        labels = ["guide", "endpoint"]
        answers = CounterMetricFamily("nextstop_requests", "Requests answered.", labels=[*labels, "status"])
        times = HistogramMetricFamily("nextstop_request_seconds", "Time taken to answer.", labels=labels)
        rows = np.frombuffer(self.counters.cells).reshape(self.counters.shape).sum(axis=0)
        shown = {"", *(served.name for served in self.guides)}
        for guide, endpoint in np.argwhere(rows.any(axis=2)).tolist():
            row, names = rows[guide, endpoint], [self.counters.guides[guide], self.endpoints[endpoint]]
            if names[0] not in shown:
                continue
            buckets = zip([*map(str, SECONDS), "+Inf"], row[BUCKETS].cumsum().tolist(), strict=True)
            times.add_metric(names, list(buckets), row[TOTAL])
            for status, count in zip(STATUSES, row[ANSWERS].tolist(), strict=True):
                if count:
                    answers.add_metric([*names, str(status)], count)
        yield from (answers, times, GaugeMetricFamily("nextstop_workers", "Worker processes.", self.counters.shape[0]))
        yield from self._of_guides()

    def _of_guides(self) -> Iterator[Metric]:
        revision = GaugeMetricFamily("nextstop_guide_revision", "The version being served.", labels=["guide"])
        models = GaugeMetricFamily("nextstop_active_model", "The active model's id.", labels=["guide", "role"])
        for served in self.guides:
            manifest = served.guide.loaded_version().snapshot.manifest
            revision.add_metric([served.name], manifest.revision)
            for job, model in manifest.active.items():
                models.add_metric([served.name, job], model)
        yield from (revision, models)
