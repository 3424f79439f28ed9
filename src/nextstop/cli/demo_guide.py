"""Making the demo's guide. On a first run most of the time goes on compiling, which two processes share."""

import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from nextstop.core.progress import Progress
from nextstop.experiments.demo import MAP, label_as_simulated, simulate_last_day, simulated_visits
from nextstop.guide import Guide
from nextstop.importing.osm import read_osm
from nextstop.models.base import Run
from nextstop.models.default_rater import DefaultRater
from nextstop.service.processes import leave, settle, start_child
from nextstop.training.edition import dataset_of


def build(scratch: Path, progress: Progress) -> Path:
    with _rehearsing(scratch / "rehearsal"):
        places = read_osm(MAP)
        guide = Guide.create(scratch / "helsinki", places, simulated_visits(places), progress=progress)
        label_as_simulated(guide.path)
        guide.train(encoder="none", progress=progress)
    guide.add(MAP, progress=progress)  # the streets come last, when their code has been compiled
    progress("Simulating a day of feedback", 0.0)
    guide.live.start_experiment(["popular", "live"])
    simulate_last_day(places, guide.edition().snapshot.zone, guide.live.offer, guide.log)
    guide.live.stop_experiment()
    progress("Simulating a day of feedback", 0.5)
    guide.live.learn()
    guide.refresh()
    progress("Simulating a day of feedback", 1.0)
    guide.close()
    return guide.path


@contextmanager
def _rehearsing(folder: Path) -> Iterator[None]:
    helper = start_child("rehearsal", _rehearse, folder)
    try:
        yield
        helper.join()
    finally:
        helper.kill()
        helper.join()


def _rehearse(folder: Path) -> None:
    """Streets and stars, on a guide that is thrown away. What stays is Numba's cache."""
    settle(leave)
    tempfile.tempdir = str(folder.parent)  # it may be killed, and that folder is removed
    places = read_osm(MAP)
    guide = Guide.create(folder, MAP, simulated_visits(places))
    guide.map.path(places.select("lat", "lon").head(2).rows())
    DefaultRater().fit(dataset_of(guide.edition().snapshot), Run())
